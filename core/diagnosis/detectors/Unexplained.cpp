// The GPU idles, and no other cause fits. Mostly the host is in its own code.

#include "core/diagnosis/DetectorTable.h"

namespace core::detectors {
namespace {

/// In a trace with no host calls: it started only when another stream's work had ended, although
/// its engine was free.
bool tookTurns(const Schedule& schedule, Index index)
{
    const Trace& trace = schedule.trace;
    const Wait& wait = schedule.waits[index];
    if (!trace.calls.empty() || wait.hold != Hold::Unknown || wait.rival == none)
        return false;
    const Operation& own = trace.operations[index];
    const Operation& other = trace.operations[wait.rival];
    return own.stream != other.stream && other.end <= own.start + trace.resolution &&
           schedule.unitOf(own) != schedule.unitOf(other) && !isMigration(trace, own) &&
           !isMigration(trace, other);
}

/// The host's own code between calls, and long calls that wait for nothing.
void findHostPauses(const Subject& subject, Suspect& suspect)
{
    const Trace& trace = subject.trace;
    const Span work = subject.schedule.work;
    edit::ShortenWork shorten{{}, longestHandOver};
    std::vector<bool> hasWaited(trace.threads.size()); // since its last submission
    for (Index call = 0; call < trace.calls.size() && trace.calls[call].start < work.end; ++call) {
        const CallFacts& facts = subject.schedule.calls[call];
        const Step& step = subject.lifted.program.steps[call];
        const auto pause = static_cast<Nanos>(step.work);
        // A short pause amid a run of launches is part of issuing them, which is `launch-bound`.
        if (pause >= (hasWaited[step.thread] ? longestHandOver : hostPause) &&
            facts.previous != none &&
            trace.calls[call].start - pause >= work.start - longestHandOver) {
            suspect.evidence.noteCall(call, pause);
            shorten.steps.push_back(call);
        }
        hasWaited[step.thread] = (facts.awaits != Await::Nothing && !facts.isThrottled) ||
                                 (hasWaited[step.thread] && facts.submitted == none);
    }
    edit::Unblock unblock;
    subject.forEachCall([&](Index call, const CallFacts& facts) {
        const bool hasReason = facts.awaits != Await::Nothing || facts.isThrottled ||
                               facts.type == CallType::GraphLaunch ||
                               facts.type == CallType::Sync || facts.type == CallType::DeviceSync;
        if (!hasReason && subject.lengthOf(call) >= hostPause) {
            suspect.evidence.noteCall(call, subject.lengthOf(call));
            suspect.evidence.records.addOperation(facts.submitted);
            unblock.steps.push_back(call);
        }
    });
    suspect.cure.emplace_back(std::move(shorten));
    suspect.cure.emplace_back(std::move(unblock));
}

/// Operations that were ready, as far as the trace shows, and did not start.
void findIdleOperations(const Subject& subject, Suspect& suspect)
{
    const Trace& trace = subject.trace;
    subject.forEachOperation([&](Index index, const Operation& op, const Wait& wait) {
        if (wait.hold != Hold::Unknown || index == subject.schedule.first)
            return;
        const bool tookItsTurn = tookTurns(subject.schedule, index);
        const Nanos rivalEnded =
            wait.rival == none || tookItsTurn ? 0 : trace.operations[wait.rival].end;
        const Nanos idle = op.start - std::max(rivalEnded, readyAt(trace, op, wait));
        if (idle <= 0)
            return;
        suspect.evidence.noteOperation(index, idle);
        if (tookItsTurn)
            suspect.evidence.records.addOperation(wait.rival);
        if (op.call != none)
            suspect.unmodelled =
                std::min(suspect.unmodelled + idle, subject.schedule.work.length());
    });

    // Lifting has put such a pause down to an inferred submission, or to a host function.
    const Program& program = subject.lifted.program;
    edit::ShortenWork shorten{{}, clockError};
    edit::Unblock unblock;
    for (auto index = static_cast<Index>(trace.calls.size()); index < program.steps.size();
         ++index) {
        const Index op = program.steps[index].task;
        if (op == none || !suspect.evidence.records.has({Source::Operation, op}))
            continue;
        shorten.steps.push_back(index);
        unblock.steps.push_back(index);
        if (tookTurns(subject.schedule, op))
            unblock.steps.push_back(index - 1); // the inferred sync before it
    }
    edit::ScaleTasks functions{{}, 0};
    for (auto task = static_cast<Index>(trace.operations.size()); task < program.tasks.size();
         ++task)
        functions.tasks.push_back(task);
    suspect.cure.emplace_back(std::move(shorten));
    suspect.cure.emplace_back(std::move(unblock));
    suspect.cure.emplace_back(std::move(functions));
}

/// By the longest pause.
Wording chooseWording(const Subject& subject, const Evidence& evidence)
{
    const Trace& trace = subject.trace;
    const auto pauses = [](const char* summary) {
        return Wording{
            .title = "The GPU idles, and the trace does not say why",
            .summary = summary,
            .advice = "Mark the host's work with NVTX ranges or use a CPU profiler to see what it "
                      "does then. Do that while the GPU has work queued.",
            .code = "nvtxRangePush(\"load batch\");  /* host work */  nvtxRangePop();",
            .inPyTorch = "look at the data loader first"};
    };
    const Index worst = evidence.worst.index;
    if (evidence.worst.source == Source::HostCall) {
        return pauses(subject.lengthOf(worst) == evidence.worstTime
                          ? "No known cause accounts for these pauses. In the longest, {worst}, "
                            "the host was in {name}."
                          : "No known cause accounts for these pauses. In the longest, {worst} "
                            "before {name}, the host was in its own code.");
    }
    if (isMigration(trace, trace.operations[worst])) {
        return {.title = "The GPU idles between page migrations",
                .summary = "No known cause accounts for these pauses. The longest, {worst}, ended "
                           "in a migration of unified memory, so the host was most likely touching "
                           "it page by page.",
                .advice = "Move the memory in one piece before it is used.",
                .code = "cudaMemPrefetchAsync(data, bytes, location, 0, stream);"};
    }
    if (tookTurns(subject.schedule, worst)) {
        return {.title = "Streams take turns, and the trace does not say why",
                .summary = "No known cause accounts for these pauses. In the longest, {name} "
                           "started only when another stream's work had ended, although its engine "
                           "was free. A sync, a blocking copy, an event and the default stream all "
                           "look like this.",
                .advice = "Record the program with its host calls.",
                .code = "streamscope record -- ./program"};
    }
    return pauses(trace.operations[worst].call == none
                      ? "No known cause accounts for these pauses. The longest, {worst}, came "
                        "before {name}, whose host call the trace lacks."
                      : "No known cause accounts for these pauses. The longest, {worst}, came "
                        "before {name}, which was ready by then.");
}

} // namespace

std::optional<Suspect> unexplained(const Subject& subject)
{
    Suspect suspect{Cause::Unexplained, {}, Evidence(subject.trace)};
    findHostPauses(subject, suspect);
    findIdleOperations(subject, suspect);
    const Record worst = suspect.evidence.worst;
    if (suspect.evidence.count == 0)
        return std::nullopt;
    suspect.wording = chooseWording(subject, suspect.evidence);
    if (worst.source == Source::Operation && tookTurns(subject.schedule, worst.index))
        suspect.caveats.emplace_back(assumesIndependence);
    suspect.caveats.emplace_back("It is the most that removing these pauses could gain.");
    return suspect;
}

} // namespace core::detectors
