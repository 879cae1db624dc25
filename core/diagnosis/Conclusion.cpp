#include "core/diagnosis/Conclusion.h"

#include <fmt/format.h>

#include <cmath>

namespace core {
namespace {

std::string percentOf(Nanos part, Nanos whole)
{
    return formatPercent(static_cast<double>(part) /
                         static_cast<double>(std::max<Nanos>(whole, 1)));
}

void findFloor(const Schedule& schedule, Diagnosis& diagnosis)
{
    const Resources& resources = schedule.resources;
    std::vector<double> needed(resources.count());
    for (Index i = schedule.first; i < schedule.trace.operations.size(); ++i) {
        const Operation& op = schedule.trace.operations[i];
        needed[resources.of(op)] += static_cast<double>(op.end - op.start) * resources.demand(i);
    }
    const auto busiest = static_cast<Index>(std::ranges::max_element(needed) - needed.begin());
    const Device& device = resources.device(busiest);
    const Engine engine = Resources::engine(busiest);
    constexpr EnumNames<Engine, 4> users{
        {"kernels", "uploads", "downloads", "copies within the GPU"}};
    diagnosis.busiest =
        engine == Engine::Uploads && device.copyEngines == 1 ? "copies" : users[engine];
    if (resources.count() > enginesPerGpu)
        diagnosis.busiest += fmt::format(" of GPU {}", device.index);
    diagnosis.floor = std::min<Nanos>(std::llround(needed[busiest]), schedule.work.length());
    diagnosis.floorLine = fmt::format(
        "The {} need {} of {}, so no overlap can beat that floor. It is {} of this run.",
        diagnosis.busiest, formatDuration(diagnosis.floor),
        engine == Engine::Compute ? "the whole GPU" : "their engine",
        percentOf(diagnosis.floor, schedule.work.length()));
}

std::string limitReached(const Schedule& schedule, const Diagnosis& diagnosis)
{
    const CriticalPath& path = diagnosis.path;
    const Nanos work = schedule.work.length();
    if (diagnosis.floor >= work / 2)
        return fmt::format("The {} set the pace.", diagnosis.busiest);
    if (path[Leg::HostCalls] + path[Leg::HostCode] >= work / 2)
        return "The host's calls set the pace.";
    if (path[Leg::HandOver] >= work / 4)
        return "The operations are so short that the hand-overs between them set the pace. Fewer, "
               "larger ones would gain.";
    return "The longest chain of dependent work sets the pace.";
}

void noteGaps(const Schedule& schedule, Diagnosis& diagnosis)
{
    const Trace& trace = schedule.trace;
    const auto note = [&](const std::string& text) { diagnosis.notes.push_back(text); };
    const auto callless = std::ranges::count_if(trace.operations, [&](const Operation& op) {
        return op.call == none && !isMigration(trace, op);
    });
    if (trace.calls.empty())
        note("Without host calls, it cannot be known when work was submitted, or whether a sync, "
             "an allocation or a blocking copy delayed it.");
    else if (callless > 0)
        note(fmt::format("The trace lacks the host call for {}, so late submission cannot be told "
                         "from waiting there.",
                         formatCount(callless, "operation")));
    if (trace.loss.dropped > 0 || trace.loss.untimed > 0 || trace.loss.cutShort)
        note("Records are missing, so a gap may hide work and a cause may have gone unseen.");
    if (schedule.hasUnknownEvents)
        note("The trace does not say which events the streams waited for. Those waits are inferred "
             "from the timing.");
    if (std::ranges::any_of(schedule.rules.eventUses, &EventUse::isFence))
        note("The trace does not say on which streams events were recorded. That some were on the "
             "default stream is inferred from the timing.");
    if (const Nanos startUp = diagnosis.path[Leg::StartUp]; startUp > 0)
        note(fmt::format("The first {} hold almost no GPU work. They count as start-up, and are "
                         "not judged.",
                         formatDuration(startUp)));
}

void noteSideEffects(const Schedule& schedule, Diagnosis& diagnosis)
{
    const Trace& trace = schedule.trace;
    SpanSet tracing;
    for (const Overhead& overhead : trace.overheads) {
        if (trace.names[overhead.name].starts_with("Tracer"))
            tracing.merge({overhead.start, overhead.end});
    }
    SpanSet migrating;
    for (const Operation& op : trace.operations) {
        if (isMigration(trace, op))
            migrating.merge({op.start, op.end});
    }
    if (const Nanos time = tracing.busyWithin(schedule.work); matters(time, schedule.work.length()))
        diagnosis.notes.push_back(
            fmt::format("The tracer itself worked for {}, so some pauses may not be the program's.",
                        formatDuration(time)));
    if (matters(migrating.total(), schedule.work.length()))
        diagnosis.notes.push_back(fmt::format(
            "Unified memory migrated for {}. The stalls that this causes hide inside kernels and "
            "host code; cudaMemPrefetchAsync avoids them.",
            formatDuration(migrating.total())));
}

} // namespace

void conclude(const Schedule& schedule, Diagnosis& diagnosis)
{
    const Trace& trace = schedule.trace;
    findFloor(schedule, diagnosis);
    noteGaps(schedule, diagnosis);
    noteSideEffects(schedule, diagnosis);
    if (trace.run && trace.run->verdict && !trace.run->verdict->correct) {
        diagnosis.verdict = "The result is wrong, so some of this overlap is a race. Make each "
                            "stream wait for the data that it uses.";
    } else if (const std::int64_t problems = diagnosis.problemCount(); problems > 0) {
        diagnosis.verdict = fmt::format("{} found.", formatCount(problems, "problem"));
    } else {
        const bool whole = !trace.calls.empty() && trace.loss == Loss();
        diagnosis.verdict =
            fmt::format("Nothing {}blocks the overlap. {}", whole ? "" : "that this trace shows ",
                        limitReached(schedule, diagnosis));
    }
}

} // namespace core
