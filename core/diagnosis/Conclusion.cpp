#include "core/diagnosis/Conclusion.h"

#include "core/diagnosis/Detector.h"

#include <fmt/format.h>

#include <cmath>

namespace core {
namespace {

std::string percentOf(Nanos part, Nanos whole)
{
    return formatPercent(static_cast<double>(part) /
                         static_cast<double>(std::max<Nanos>(whole, 1)));
}

/// Each unit needs its tasks' times alone. A kernel counts for the share of the SMs that it uses.
void findFloor(const Schedule& schedule, const Lifted& lifted, Diagnosis& diagnosis)
{
    std::vector<Occupancy> occupancies;
    occupancies.reserve(lifted.gpus.size());
    for (const Profile& gpu : lifted.gpus)
        occupancies.emplace_back(gpu, lifted.program.grids);
    std::vector<double> needed(lifted.gpus.size() * unitsPerGpu);
    for (Index i = schedule.first; i < schedule.trace.operations.size(); ++i) {
        const Task& task = lifted.program.tasks[i];
        const double share = task.kind == TaskKind::Kernel
                                 ? occupancies[schedule.gpuOf[task.stream]].demandOf(task).share
                                 : 1;
        needed[schedule.unitOf(schedule.trace.operations[i])] += task.time * share;
    }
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
                            ? "copies"
                            : users[unit];
    if (lifted.gpus.size() > 1)
        diagnosis.busiest += fmt::format(" of GPU {}", gpu.device.index);
    diagnosis.floor = std::llround(
        std::min(byLink ? link : needed[busiest], static_cast<double>(schedule.work.length())));
    diagnosis.floorLine = fmt::format(
        "The {} need {} of {}, so no overlap can beat that floor. It is {} of this run.",
        diagnosis.busiest, formatDuration(diagnosis.floor),
        byLink              ? "the link"
        : unit == Unit::Sms ? "the whole GPU"
                            : "their engine",
        percentOf(diagnosis.floor, schedule.work.length()));
}

std::string limitReached(const Schedule& schedule, const Diagnosis& diagnosis)
{
    const CriticalPath& path = diagnosis.path;
    const Nanos work = schedule.work.length();
    if (diagnosis.floor >= work / 2)
        return fmt::format("The {} set the pace.", diagnosis.busiest);
    if (path[PathPart::HostCalls] + path[PathPart::HostCode] >= work / 2)
        return "The host's calls set the pace.";
    if (path[PathPart::HandOver] >= work / 4)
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
             "an allocation or a blocking copy delayed it. Submissions are inferred from the "
             "starts, so estimated gains are rougher.");
    else if (callless > 0)
        note(fmt::format("The trace lacks the host call for {}, so late submission cannot be told "
                         "from waiting there.",
                         formatCount(callless, "operation")));
    if (trace.loss.dropped > 0 || trace.loss.untimed > 0 || trace.loss.cutShort)
        note("Records are missing, so a gap may hide work and a cause may have gone unseen.");
    if (schedule.hasUnknownEvents)
        note("The trace does not say which events the streams waited for. Those waits are inferred "
             "from the timing.");
    if (std::ranges::any_of(schedule.rules.uses, &SyncUse::inferred))
        note("The trace does not say on which streams events were recorded. That some were on the "
             "default stream is inferred from the timing.");
    if (const Nanos startUp = diagnosis.path[PathPart::StartUp]; startUp > 0)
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

void conclude(const Schedule& schedule, const Lifted& lifted, Diagnosis& diagnosis)
{
    const Trace& trace = schedule.trace;
    findFloor(schedule, lifted, diagnosis);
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
