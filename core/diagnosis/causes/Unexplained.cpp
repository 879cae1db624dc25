// The GPU idles, and no other cause fits.

#include "core/diagnosis/Descriptor.h"
#include "core/trace/Names.h"

namespace core::causes {
namespace {

/// In a trace with no host calls: it started only when another stream's work had ended, although
/// its engine was free. After a long pause of the whole GPU, that work was not what it waited for.
bool tookTurns(const Schedule& schedule, Index index)
{
    const Trace& trace = schedule.trace;
    const Wait& wait = schedule.waits[index];
    if (!trace.calls.empty() || wait.hold != Hold::Unknown || wait.rival == none)
        return false;
    const Operation& own = trace.operations[index];
    const Operation& other = trace.operations[wait.rival];
    return own.stream != other.stream && other.end <= own.start + trace.resolution &&
           own.start - other.end <
               std::max(hostPause, other.end - other.start) + trace.resolution &&
           schedule.unitOf(own) != schedule.unitOf(other) && !isMigration(trace, own) &&
           !isMigration(trace, other);
}

/// Calls that submit work and take long, although they wait for nothing.
void findSlowCalls(const Subject& subject, Suspect& suspect)
{
    edit::Unblock unblock;
    subject.forEachCall([&](Index call, const CallFacts& facts) {
        const bool hasReason = facts.awaits != Await::Nothing || facts.isThrottled ||
                               facts.type == CallType::GraphLaunch;
        if (facts.submitted != none && !hasReason && subject.lengthOf(call) >= hostPause) {
            suspect.evidence.noteCall(call, subject.lengthOf(call));
            suspect.evidence.records.addOperation(facts.submitted);
            unblock.steps.push_back(call);
        }
    });
    suspect.cure.emplace_back(std::move(unblock));
}

/// Operations that were ready, as far as the trace shows, and did not start.
void findIdleOperations(const Subject& subject, Suspect& suspect)
{
    const Trace& trace = subject.trace;
    // NCCL makes its kernels wait for each other, with events that no trace names.
    const Collectives collectives(trace);
    subject.forEachOperation([&](Index index, const Operation& op, const Wait& wait) {
        if (wait.hold != Hold::Unknown || collectives.has(op) || wait.followsFunction ||
            wait.followsBacklog || isMigration(trace, op) || index == subject.part.operations.first)
            return;
        const bool tookItsTurn = tookTurns(subject.schedule, index);
        const Nanos rivalEnded =
            wait.rival == none || tookItsTurn ? 0 : trace.operations[wait.rival].end;
        const Nanos idle = op.start - std::max(rivalEnded, readyAt(trace, op, wait));
        if (idle <= 0 || subject.isProfilers({op.start - idle, op.start}))
            return;
        suspect.evidence.noteOperation(index, idle);
        if (tookItsTurn)
            suspect.evidence.records.addOperation(wait.rival);
        if (op.call != none)
            suspect.unmodelled = std::min(suspect.unmodelled + idle, subject.part.span.length());
    });

    // Lifting has put such a pause down to an inferred submission.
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
    suspect.cure.emplace_back(std::move(shorten));
    suspect.cure.emplace_back(std::move(unblock));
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
            .idiom = Idiom::MarkRanges};
    };
    const Index worst = evidence.worst.index;
    if (evidence.worst.source == Source::HostCall)
        return pauses("No known cause accounts for these pauses. In the longest, {worst}, the host "
                      "was in {name}.");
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

std::optional<Suspect> unexplained(const Subject& subject)
{
    Suspect suspect{Cause::Unexplained, {}, Evidence(subject.trace)};
    findSlowCalls(subject, suspect);
    findIdleOperations(subject, suspect);
    const Record worst = suspect.evidence.worst;
    if (suspect.evidence.count == 0)
        return std::nullopt;
    suspect.wording = chooseWording(subject, suspect.evidence);
    if (worst.source == Source::Operation && tookTurns(subject.schedule, worst.index))
        suspect.doubt = dropsWait;
    suspect.caveats.emplace_back("It is the most that removing these pauses could gain.");
    return suspect;
}

} // namespace

Descriptor describeUnexplained()
{
    return {.name = "unexplained",
            .label = "unexplained pauses",
            .detect = unexplained,
            .isPlanned = false};
}

} // namespace core::causes
