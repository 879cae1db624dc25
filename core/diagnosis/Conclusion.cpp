#include "core/diagnosis/Conclusion.h"

#include "core/diagnosis/Descriptor.h"
#include "core/trace/Reruns.h"

#include <fmt/ranges.h>

#include <cmath>

namespace core {
namespace {

std::string percentOf(Nanos part, Nanos whole)
{
    return formatPercent(static_cast<double>(part) /
                         static_cast<double>(std::max<Nanos>(whole, 1)));
}

std::string limitReached(const Diagnosis& diagnosis)
{
    const CriticalPath& path = diagnosis.path;
    const Nanos work = diagnosis.span;
    if (diagnosis.floor >= work / 2)
        return fmt::format("The {} set the pace.", diagnosis.busiest);
    if (path[PathPart::HandOver] >= work / 4)
        return "The operations are so short that the hand-overs between them set the pace. Fewer, "
               "larger ones would gain.";
    return "The longest chain of dependent work sets the pace.";
}

/// Empty unless most of the critical path is the host's, or unexplained.
std::string timeOffTheGpu(const Subject& subject, const Diagnosis& diagnosis)
{
    using enum PathPart;
    const CriticalPath& path = diagnosis.path;
    if (path[HostCalls] + path[HostCode] + path[Unexplained] <= diagnosis.span / 2)
        return {};
    std::map<Index, double> times; // by name
    path.records.forEachCall(subject.part.calls, [&](Index call) {
        times[subject.trace.calls[call].name] += static_cast<double>(subject.lengthOf(call));
    });
    const auto longest =
        std::ranges::max_element(times, {}, [](const auto& one) { return one.second; });
    std::vector<std::string> parts;
    for (const PathPart part : path.ranked()) {
        const std::string share = percentOf(path[part], diagnosis.span);
        if (!matters(path[part], diagnosis.span))
            continue;
        if (part == HostCalls && longest != times.end())
            parts.push_back(fmt::format("{} of the time goes to CUDA calls, above all {}", share,
                                        printable(subject.trace.names[longest->first], 80)));
        else if (part == HostCode)
            parts.push_back(share + " is the host's own code between calls");
        else if (part == Unexplained)
            parts.push_back(share + " is pauses that the trace does not explain");
    }
    return fmt::format("The GPU mostly waits: {}.", fmt::join(parts, "; "));
}

/// Whether anything ran beside anything else, for more than tails do by chance.
bool hasOverlap(const Subject& subject)
{
    double sum = 0;
    double beside = 0;
    Nanos busyUntil = 0;
    subject.forEachOperation([&](Index, const Operation& op, const Wait&) {
        sum += static_cast<double>(op.end - op.start);
        beside += static_cast<double>(std::clamp(busyUntil, op.start, op.end) - op.start);
        busyUntil = std::max(busyUntil, op.end);
    });
    return beside > sum / 50;
}

void noteGaps(const Subject& subject, Diagnosis& diagnosis)
{
    const Schedule& schedule = subject.schedule;
    const Trace& trace = subject.trace;
    const auto note = [&](const std::string& text) { diagnosis.notes.push_back(text); };
    const auto callless = std::ranges::count_if(
        subject.part.operations.of(trace.operations),
        [&](const Operation& op) { return op.call == none && !isMigration(trace, op); });
    if (trace.calls.empty())
        note("Without host calls, it cannot be known when work was submitted, or whether a sync, "
             "an allocation or a blocking copy delayed it. Submissions are inferred from the "
             "starts, so estimated gains are rougher.");
    else if (callless > 0)
        note(fmt::format("The trace lacks the host call for {}, so late submission cannot be told "
                         "from waiting there.",
                         formatCount(callless, "operation")));
    if (trace.loss.dropped > 0 || trace.loss.untimed > 0 || trace.loss.cutShort)
        note("Records are missing, so a gap may hide work and a cause may have gone unseen.");
    if (!trace.possibleRaces.empty())
        note(fmt::format("There may be a race: {} {}", trace.possibleRaces.front().text,
                         trace.reruns
                             ? "No rerun showed it."
                             : "The trace cannot be sure, since a kernel's pointer has no "
                               "length. `streamscope check` runs the program to find out."));
    if (trace.reruns)
        note(describeReruns(trace));
    if (!trace.allocations.empty() && !trace.data && trace.loss == Loss())
        note(
            fmt::format("The data is followed for up to {} operations, and for fewer on over 100 "
                        "streams. Record a shorter run to learn of races and which fixes are safe.",
                        formatCount(mostWithData)));
    if (schedule.hasUnknownEvents)
        note("The trace does not say which events the streams waited for. Those waits are inferred "
             "from the timing.");
    if (std::ranges::any_of(schedule.rules.uses, &SyncUse::inferred))
        note("The trace does not say on which streams events were recorded. That some were on the "
             "default stream is inferred from the timing.");
}

void noteProfiling(const Subject& subject, Diagnosis& diagnosis)
{
    if (subject.profiling().empty())
        return;
    // Its work on a thread of its own, while the GPU is busy, delays nothing.
    Nanos time = 0;
    Nanos busyUntil = subject.part.span.start;
    subject.forEachOperation([&](Index, const Operation& op, const Wait&) {
        if (op.start > busyUntil)
            time += subject.profiling().busyWithin({busyUntil, op.start});
        busyUntil = std::max(busyUntil, op.end);
    });
    if (matters(time, diagnosis.span))
        diagnosis.notes.push_back(fmt::format(
            "The GPU idled for {} while the profiler itself worked. That is no finding.",
            formatDuration(time)));
}

} // namespace

/// Each unit needs its tasks' times alone. A kernel counts for the share of the SMs that it uses.
void findFloor(const Subject& subject, Diagnosis& diagnosis)
{
    const Schedule& schedule = subject.schedule;
    const Lifted& lifted = subject.lifted;
    std::vector<double> needed(lifted.gpus.size() * unitsPerGpu);
    subject.forEachOperation([&](Index index, const Operation& op, const Wait&) {
        const double share = op.kind == OperationKind::Kernel ? subject.demandOf(op).share : 1;
        needed[schedule.unitOf(op)] += lifted.program.tasks[index].time * share;
    });
    // Uploads and downloads that slow each other need the link for longer than either does alone.
    const auto busiest = static_cast<Index>(std::ranges::max_element(needed) - needed.begin());
    const Profile& gpu = lifted.gpus[busiest / unitsPerGpu];
    const auto neededOn = [&](Unit unit) {
        return needed[busiest / unitsPerGpu * unitsPerGpu + static_cast<Index>(unit)];
    };
    const double link = linkTime(neededOn(Unit::UploadEngine), neededOn(Unit::DownloadEngine), gpu);
    const auto unit = static_cast<Unit>(busiest % unitsPerGpu);
    const bool byLink = link > 1.05 * needed[busiest];
    constexpr EnumNames<Unit, unitsPerGpu> users{
        {"kernels", "uploads", "downloads", "copies within the GPU"}};
    diagnosis.busiest = byLink || (unit == Unit::UploadEngine && gpu.hardware.copyEngines < 2)
                            ? "copies over the link"
                            : users[unit];
    if (lifted.gpus.size() > 1)
        diagnosis.busiest += fmt::format(" of GPU {}", gpu.device.index);
    diagnosis.floor = std::llround(
        std::min(byLink ? link : needed[busiest], static_cast<double>(subject.part.span.length())));
    diagnosis.floorLine =
        fmt::format("The {} need {}{}, so no overlap can beat that floor. It is {} of this time.",
                    diagnosis.busiest, formatDuration(diagnosis.floor),
                    byLink              ? ""
                    : unit == Unit::Sms ? " of the whole GPU"
                                        : " of their engine",
                    percentOf(diagnosis.floor, subject.part.span.length()));
}

void conclude(const Subject& subject, Diagnosis& diagnosis)
{
    const Trace& trace = subject.trace;
    findFloor(subject, diagnosis);
    noteGaps(subject, diagnosis);
    noteProfiling(subject, diagnosis);
    if (trace.run && trace.run->verdict && !trace.run->verdict->correct) {
        diagnosis.verdict = "The result is wrong, so some of this overlap is a race. Make each "
                            "stream wait for the data that it uses.";
    } else if (const std::int64_t problems = diagnosis.problemCount(); problems > 0) {
        diagnosis.verdict = fmt::format("{} found.", formatCount(problems, "problem"));
    } else if (!diagnosis.findings.empty() &&
               descriptorOf(diagnosis.findings[0].cause).detectHarm != nullptr) {
        diagnosis.verdict = "No fix that keeps the result would gain 5%. The data sets the order.";
    } else if (!trace.possibleRaces.empty() && !trace.reruns) {
        diagnosis.verdict = "No known fix would gain 5%, but there may be a race.";
    } else if (const std::string waits = timeOffTheGpu(subject, diagnosis); !waits.empty()) {
        diagnosis.verdict = waits;
    } else if (diagnosis.floor < diagnosis.span * 3 / 4 && !hasOverlap(subject)) {
        diagnosis.verdict =
            "Nothing overlaps here, but no known fix would gain 5%. " + limitReached(diagnosis);
    } else {
        const bool whole = !trace.calls.empty() && trace.loss == Loss();
        diagnosis.verdict =
            fmt::format("Nothing {}blocks the overlap. {}", whole ? "" : "that this trace shows ",
                        limitReached(diagnosis));
    }
}

} // namespace core
