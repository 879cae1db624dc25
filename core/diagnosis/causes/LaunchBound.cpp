// The host issues work as fast as it can, and the work is so short that the GPU still waits.

#include "core/diagnosis/Descriptor.h"

#include <utility>

namespace core::causes {
namespace {

/// Fewer late launches than this are chance, and no case for a graph.
constexpr std::int64_t fewestLateLaunches = 10;

struct SteadyCalls {
    /// Those that a graph could replace: they wait for nothing, and follow no pause.
    std::vector<Index> capturable;
    /// Those that record or await an event, or queue a host function, at the same pace.
    std::vector<Index> ordering;
    /// By call: the same, less the first submission after a wait, which that wait made late.
    std::vector<bool> atFullPace;
};

SteadyCalls findSteadyCalls(const Subject& subject)
{
    const Trace& trace = subject.trace;
    SteadyCalls found{{}, {}, std::vector<bool>(trace.calls.size())};
    std::vector<bool> hasWaited(trace.threads.size()); // since its last submission
    for (const Index call : subject.part.calls.all()) {
        const CallFacts& facts = subject.schedule.calls[call];
        const Step& step = subject.lifted.program.steps[call];
        if (facts.isNested || trace.calls[call].end < subject.part.span.start - hostPause)
            continue;
        const bool isEarly = trace.calls[call].end < subject.part.span.start;
        const bool waits = (!subject.isUnclaimed(call) && !isEarly) ||
                           step.action == Action::Sync ||
                           (facts.awaits != Await::Nothing && !facts.isThrottled);
        // A copy within the GPU does not wait, even in a call that could.
        const bool fitsGraph = step.action == Action::Launch || step.action == Action::AsyncCopy ||
                               step.action == Action::BlockingCopy ||
                               step.action == Action::Memset || step.action == Action::Other;
        const bool isSteady = !waits && !facts.isThrottled && subject.lengthOf(call) < hostPause &&
                              step.work < hostPause;
        if (isSteady && (step.action == Action::RecordEvent || step.action == Action::WaitEvent ||
                         step.action == Action::HostFunction))
            found.ordering.push_back(call);
        if (isSteady && fitsGraph) {
            found.capturable.push_back(call);
            found.atFullPace[call] = !hasWaited[step.thread] && !isEarly;
        }
        hasWaited[step.thread] = waits || (hasWaited[step.thread] && facts.submitted == none);
    }
    return found;
}

/// Where a launch takes long to reach the GPU, or its clock runs ahead, the next call returns
/// before the last kernel seems to end. The GPU still idles for longer than it works.
bool waitedForHost(const Trace& trace, const Operation& op, const Wait& wait)
{
    if (wait.hold != Hold::Stream || op.kind != OperationKind::Kernel)
        return wait.hold == Hold::Host;
    const Operation& before = trace.operations[wait.after];
    return op.start - trace.calls[op.call].end < longestHandOver &&
           op.start - before.end > std::max(before.end - before.start, clockError);
}

/// Copies that cost more to issue than to run, on any host. A quick host keeps ahead of them, but
/// the engine's hand-overs then cost as much. They must be nine in ten of all operations. Where
/// each is awaited, one copy of them all needs only one wait.
std::optional<Suspect> findTinyCopies(const Subject& subject)
{
    constexpr std::int64_t tiny = 16 * KiB;
    constexpr Wording wording{
        .title = "The copies are too small",
        .summary = "Issuing and starting a copy costs more than moving so few bytes. The "
                   "{operations} ran for only {time} in all.",
        .advice = "Gather the data in one buffer, and copy that.",
        .code =
            "cudaMemcpyAsync(gpu, host, count * bytes, kind, stream);  // not one for each piece",
        .idiom = Idiom::Gather};

    Evidence evidence(subject.trace);
    edit::Gather gather;
    std::int64_t operations = 0;
    subject.forEachOperation([&](Index index, const Operation& op, const Wait&) {
        ++operations;
        if ((op.kind == OperationKind::Upload || op.kind == OperationKind::Download) &&
            op.bytes > 0 && op.bytes <= tiny && op.call != none &&
            subject.lifted.program.steps[op.call].work < hostPause) {
            evidence.noteOperation(index, op.end - op.start);
            evidence.records.addCall(op.call);
            gather.steps.push_back(op.call);
            gather.rate =
                subject.lifted.gpus[subject.schedule.gpuOf[op.stream]].link.upload.topSpeed();
        }
    });
    if (evidence.count < fewestLateLaunches || evidence.count * 10 < operations * 9)
        return std::nullopt;
    edit::Unblock between;
    std::vector<Index> syncs; // since the last of the copies
    for (bool isAmidCopies = false; const Index call : subject.calls.all()) {
        const CallFacts& facts = subject.schedule.calls[call];
        if (facts.submitted != none) {
            const bool isTiny = evidence.records.has({Source::HostCall, call});
            if (std::exchange(isAmidCopies, isTiny) && isTiny)
                between.steps.insert(between.steps.end(), syncs.begin(), syncs.end());
            syncs.clear();
        } else if (facts.type == CallType::Sync || facts.type == CallType::DeviceSync) {
            syncs.push_back(call);
        }
    }
    return Suspect{Cause::LaunchBound,  wording,
                   std::move(evidence), {std::move(between), std::move(gather)},
                   issuesSooner,        {"It leaves out the time that gathering the data takes."}};
}

/// A graph cannot reach across a wait. Where only a few launches lie between two, the waits must go
/// first.
bool isBrokenByWaits(const Subject& subject)
{
    std::int64_t runs = 0;
    for (bool hasIssued = false; const Index call : subject.calls.all()) {
        const CallFacts& facts = subject.schedule.calls[call];
        hasIssued |= facts.submitted != none;
        if (facts.awaits != Await::Nothing && !facts.isThrottled)
            runs += std::exchange(hasIssued, false) ? 1 : 0;
    }
    return runs * fewestLateLaunches > subject.part.operations.size();
}

std::optional<Suspect> launchBound(const Subject& subject)
{
    constexpr Wording wording{
        .title = "The GPU outruns the host's launches",
        .summary = "{operations} found the GPU waiting for them: the work ends sooner than the "
                   "host can issue more. They ran for only {time} in all.",
        .advice = "Do more in each launch, or capture the launches in a graph and launch that.",
        .code = "cudaStreamBeginCapture(stream, mode);  /* launches */  "
                "cudaStreamEndCapture(stream, &graph);\n"
                "cudaGraphInstantiate(&exec, graph);  cudaGraphLaunch(exec, stream);",
        .idiom = Idiom::Graph};

    if (std::optional<Suspect> copies = findTinyCopies(subject))
        return copies;
    SteadyCalls steady = findSteadyCalls(subject);

    const std::vector<Operation>& ops = subject.trace.operations;
    Evidence evidence(subject.trace);
    subject.forEachOperation([&](Index index, const Operation& op, const Wait& wait) {
        const bool endsBeforeNext =
            index + 1 == ops.size() || op.end <= ops[index + 1].start + longestHandOver;
        if (op.call != none && steady.atFullPace[op.call] && endsBeforeNext &&
            waitedForHost(subject.trace, op, wait)) {
            evidence.noteOperation(index, op.end - op.start);
            evidence.records.addCall(op.call);
        }
    });
    if (evidence.count < fewestLateLaunches)
        return std::nullopt;
    const Doubt doubt = doubtOfGraphs(steady.capturable, subject.lifted.program);
    // A graph has up to 1,000 nodes, as in edit::Capture. docs/measurements.md has the cost of one.
    const Nanos setUp = 5400 * std::min<Nanos>(std::ssize(steady.capturable), 1000);
    // A framework that puts events round each launch leaves no run to capture. A graph still saves
    // the host's work between them.
    edit::ShortenWork dispatch;
    if (std::ssize(steady.ordering) >= evidence.count)
        std::ranges::merge(steady.ordering, steady.capturable, std::back_inserter(dispatch.steps));
    Suspect suspect{Cause::LaunchBound,
                    wording,
                    std::move(evidence),
                    {std::move(dispatch), edit::Capture{std::move(steady.capturable)}},
                    doubt,
                    {"It assumes graphs that are built once and launched many times. Tracing slows "
                     "launches, so the gain without it is smaller."}};
    suspect.setUp = setUp;
    if (isBrokenByWaits(subject))
        suspect.yieldsTo = [](const Descriptor& /*other*/, bool canHide) { return canHide; };
    return suspect;
}

} // namespace

Descriptor describeLaunchBound()
{
    return {.name = "launch-bound",
            .label = "too many small launches",
            .detect = launchBound,
            .isAmplified = true,
            .overlapsCopies = false};
}

} // namespace core::causes
