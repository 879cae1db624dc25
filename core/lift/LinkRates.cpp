#include "core/lift/LinkRates.h"

#include <fmt/format.h>

#include <cmath>

namespace core {
namespace {

/// A smaller copy's time is mostly its fixed cost, and says little of the link.
constexpr std::int64_t largeCopy = MiB;
/// A link faster than this, in bytes per nanosecond, is often held back by the host's memory when
/// both directions are busy.
constexpr double strainsTheHost = 35;

/// Each is by direction.
struct LinkFigures {
    std::array<double, 2> rates{};
    std::array<double, 2> beside{1, 1};
};

/// The large copies of one direction.
struct Direction {
    struct Sums {
        double bytes = 0;
        double time = 0;
    };
    SpanSet busy;
    Sums alone;
    Sums others;
    double besideTime = 0; ///< the part of the others' time with the other direction busy
    double fastest = 0;    ///< of any copy, pageable or not
};

std::array<Direction, 2> tallyCopies(const Schedule& schedule, Index gpu)
{
    const Trace& trace = schedule.trace;
    std::array<Direction, 2> directions;
    std::vector<const Operation*> copies;
    constexpr std::size_t enough = 100'000; // in each direction
    for (const Operation& op : trace.operations) {
        if (std::min(directions[0].busy.size(), directions[1].busy.size()) == enough)
            break;
        if (op.bytes >= largeCopy && crossesLink(op) && schedule.gpuOf[op.stream] == gpu &&
            op.end > op.start && !isMigration(trace, op)) {
            copies.push_back(&op);
            directions[directionOf(op)].busy.merge({op.start, op.end});
        }
    }
    std::array<std::size_t, 2> cursors{};
    for (const Operation* op : copies) {
        Direction& own = directions[directionOf(*op)];
        const auto time = static_cast<double>(op->end - op->start);
        const double moving = std::max(time - taskOverhead, time * 0.8);
        own.fastest = std::max(own.fastest, static_cast<double>(op->bytes) / time);
        if (isPageable(*op))
            continue;
        const SpanSet& other = directions[1 - directionOf(*op)].busy;
        std::size_t& cursor = cursors[directionOf(*op)];
        cursor = other.firstEndingAfter(op->start, cursor);
        const auto beside =
            static_cast<double>(other.busyBefore(op->end, other.firstEndingAfter(op->end, cursor)) -
                                other.busyBefore(op->start, cursor));
        const bool isAlone = beside < time / 20;
        Direction::Sums& sums = isAlone ? own.alone : own.others;
        sums = {sums.bytes + static_cast<double>(op->bytes), sums.time + moving};
        own.besideTime += isAlone ? 0 : beside;
    }
    return directions;
}

Curve curveAt(double rate)
{
    constexpr double fixedCost = 1000;
    constexpr double size = GiB;
    return {{{1, fixedCost}, {size, fixedCost + size / std::clamp(rate, 1e-2, 1e4)}}};
}

LinkFigures figuresOf(const Link& link)
{
    return {{link.upload.topSpeed(), link.download.topSpeed()},
            {link.uploadBeside, link.downloadBeside}};
}

void setLink(const LinkFigures& figures, Link& link)
{
    constexpr double slowestBeside = 0.3;
    link.upload = link.pageableUpload = link.stagingIn = curveAt(figures.rates[0]);
    link.download = link.pageableDownload = link.stagingOut = curveAt(figures.rates[1]);
    link.uploadBeside = std::clamp(figures.beside[0], slowestBeside, 1.0);
    link.downloadBeside = std::clamp(figures.beside[1], slowestBeside, 1.0);
    link.bothWays = curveAt(link.upload.topSpeed() * link.uploadBeside +
                            link.download.topSpeed() * link.downloadBeside);
}

/// The device's own word, or else what cards of its age were made for.
int pcieGeneration(const Device& device)
{
    constexpr std::string_view prefix = "PCIe ";
    if (device.link.starts_with(prefix)) {
        if (const auto named = parseCount(device.link.substr(prefix.size(), 1)))
            return static_cast<int>(std::clamp<std::int64_t>(*named, 1, 6));
    }
    const int capability = device.computeCapability.empty() ? 70 : capabilityOf(device);
    return capability >= 90 ? 5 : capability >= 80 ? 4 : capability >= 50 ? 3 : 2;
}

/// What is known of the link apart from this trace's copies.
LinkFigures lookUp(const Trace& trace, const Device& device, LinkKnowledge& known)
{
    // Sixteen lanes carry about 50 GB/s in the fifth generation, and half in each before it.
    const int generation = pcieGeneration(device);
    LinkFigures figures;
    figures.rates.fill(std::ldexp(50.0, generation - 5));
    known.rates = known.sharing = Provenance::Typical;
    known.source = fmt::format("PCIe {}", generation);
    if (const auto found = trace.references.find(device.index); found != trace.references.end()) {
        const auto& [profile, isCalibration] = found->second;
        figures = figuresOf(profile->link);
        known.rates = isCalibration ? Provenance::Calibration : Provenance::Profile;
        known.sharing = isCalibration ? Provenance::Calibration : Provenance::Typical;
        known.source = profile->label();
    }
    // The host decides this and the GPU does not, so another host's profile is no guide. Hosts of
    // one model of GPU have kept from 60% to 95%.
    if (known.sharing == Provenance::Typical)
        figures.beside.fill(figures.rates[0] > strainsTheHost ? 0.8 : 0.9);
    // A built-in run measures the link before it starts.
    if (const Rates& given = device.rates; given.upload > 0 && given.download > 0) {
        figures.rates = {given.upload, given.download};
        known.rates = Provenance::Trace;
        if (given.bothWays > 0) {
            figures.beside.fill(given.bothWays / (given.upload + given.download));
            known.sharing = Provenance::Trace;
        }
    }
    return figures;
}

std::string sourceOf(Provenance provenance, const LinkKnowledge& known)
{
    switch (provenance) {
    case Provenance::Chosen: return "as the chosen hardware has it";
    case Provenance::Trace: return "as in the trace";
    case Provenance::Calibration: return "as calibrated on this computer";
    case Provenance::Profile: return "a guess from the bundled profile of the " + known.source;
    case Provenance::Typical: break;
    }
    return "a guess from what is typical of " + known.source;
}

} // namespace

LinkKnowledge readLink(const Schedule& schedule, Index gpu, Profile& profile)
{
    const std::array<Direction, 2> seen = tallyCopies(schedule, gpu);
    LinkKnowledge known{.fastest = std::max(seen[0].fastest, seen[1].fastest)};
    known.carriesMuch = known.fastest > 0;
    LinkFigures figures = lookUp(schedule.trace, profile.device, known);
    const bool wasMeasured = known.rates == Provenance::Trace;
    for (std::size_t i = 0; i < seen.size(); ++i) {
        // The two directions are much alike, so one that the trace shows beats any other source.
        const Direction::Sums& alone =
            seen[i].alone.time > 0 || wasMeasured ? seen[i].alone : seen[1 - i].alone;
        if (alone.time > 0) {
            figures.rates[i] = alone.bytes / alone.time;
            known.rates = Provenance::Trace;
        }
        if (seen[i].alone.time == 0)
            figures.rates[i] = std::max(figures.rates[i], seen[i].fastest);
    }
    for (std::size_t i = 0; i < seen.size(); ++i) {
        // All the time that copies took beyond their time alone is put down to the other direction.
        if (const Direction& own = seen[i];
            own.besideTime > (own.alone.time + own.others.time) / 20) {
            figures.beside[i] =
                1 - (own.others.time - own.others.bytes / figures.rates[i]) / own.besideTime;
            known.sharing = Provenance::Trace;
        }
    }
    setLink(figures, profile.link);
    return known;
}

void guessLink(const LinkKnowledge& known, Guess guess, Link& link)
{
    const bool slowest = guess == Guess::Slowest;
    LinkFigures figures = figuresOf(link);
    if (known.rates >= Provenance::Profile) {
        // With no profile, the slot may be so narrow that the trace's own copies filled it.
        const double least = known.rates == Provenance::Profile ? 0.75
                             : known.carriesMuch                ? 0
                                                                : 0.5;
        for (double& rate : figures.rates)
            rate = std::max(known.fastest, rate * (slowest ? least : 1.25));
    }
    if (known.sharing >= Provenance::Profile) {
        const double least = figures.rates[0] > strainsTheHost ? 0.6 : 0.75;
        for (double& beside : figures.beside)
            beside = slowest ? std::min(beside, least) : 1;
    }
    setLink(figures, link);
}

edit::PinnedRates pinnedRates(const Link& link)
{
    return {link.upload.topSpeed(), link.download.topSpeed()};
}

std::string describeRates(const LinkKnowledge& known, const Link& link)
{
    return fmt::format("Pinned copies go at {} up and {} down, {}.",
                       formatBandwidth(link.upload.topSpeed()),
                       formatBandwidth(link.download.topSpeed()), sourceOf(known.rates, known)) +
           (known.rates == Provenance::Typical && known.carriesMuch
                ? fmt::format(" In a narrow slot they would be no faster than the trace's {}.",
                              formatBandwidth(known.fastest))
                : "");
}

std::string describeSharing(const LinkKnowledge& known, const Link& link)
{
    return fmt::format("Side by side, uploads keep {} of their speed and downloads {}, {}.",
                       formatPercent(link.uploadBeside), formatPercent(link.downloadBeside),
                       known.sharing == Provenance::Typical ? "a guess from typical hosts"
                                                            : sourceOf(known.sharing, known));
}

} // namespace core
