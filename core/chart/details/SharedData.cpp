#include "core/chart/details/SharedData.h"

#include <fmt/format.h>

namespace core {
namespace {

std::string describe(const Access& access, const Chart& chart)
{
    const std::string& name = chart.data->buffers[access.buffer];
    if (!chart.trace->data)
        return name;
    const std::string at = access.from == 0 ? "the start" : formatRoundBytes(access.from);
    return access.isInferred
               ? fmt::format("{}, from {} on", name, at)
               : fmt::format("{} at {} of {}", formatRoundBytes(access.to - access.from), at, name);
}

std::vector<Access> widest(std::span<const Access> accesses)
{
    std::vector<Access> wide(accesses.size());
    std::ranges::transform(accesses, wide.begin(), &Access::widest);
    return wide;
}

} // namespace

std::vector<Attribute> dataFacts(const Chart& chart, Index op)
{
    constexpr std::size_t most = 8;
    std::vector<Attribute> facts;
    const Access* last = nullptr;
    for (const Access& access : chart.data ? chart.data->of(op) : std::span<const Access>()) {
        // The rows of a pitched copy get one line.
        const bool isRow = last != nullptr && !access.isInferred && access.buffer == last->buffer &&
                           access.writes == last->writes;
        if (isRow || access.from == access.to || facts.size() == most)
            continue;
        last = &access;
        const char* verb = access.writes                          ? "Writes"
                           : access.mayWrite && access.isInferred ? "Uses"
                                                                  : "Reads";
        facts.push_back({verb, describe(access, chart)});
    }
    return facts;
}

std::vector<Index> sharersOf(const Chart& chart, Index op, Span within)
{
    constexpr std::size_t most = 200;
    constexpr std::size_t mostCompared = 16;
    std::vector<Index> sharers;
    if (!chart.data)
        return sharers;
    const std::span<const Access> all = chart.data->of(op);
    const std::span<const Access> own = all.first(std::min(all.size(), mostCompared));
    const auto isShared = [&](const Access& other) {
        return std::ranges::any_of(own, [&](const Access& one) { return one.overlaps(other); });
    };
    for (Index index = 0; const Operation& other : chart.trace->operations) {
        if (other.start > within.end || sharers.size() == most)
            break;
        if (index != op && other.end >= within.start &&
            std::ranges::any_of(chart.data->of(index), isShared))
            sharers.push_back(index);
        ++index;
    }
    return sharers;
}

Need needOfWait(const Chart& chart, Index op)
{
    if (!chart.data)
        return Need::Unknown;
    const Wait& wait = chart.diagnosis.waits[op];
    if (wait.after == none || wait.hold != wait.dependency)
        return Need::Unknown;
    const std::span<const Access> own = chart.data->of(op);
    const std::span<const Access> other = chart.data->of(wait.after);
    if (needsOrder(other, own))
        return Need::Needed;
    return own.empty() || other.empty() || needsOrder(widest(other), widest(own)) ? Need::Unknown
                                                                                  : Need::OnlyAsked;
}

} // namespace core
