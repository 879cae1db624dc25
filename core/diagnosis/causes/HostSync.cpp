// The host waits for the GPU while it has more work to issue: in a sync, in a loop of queries, or
// in a launch that blocks.

#include "core/diagnosis/Descriptor.h"

#include <utility>

namespace core::causes {
namespace {

bool isSync(const CallFacts& facts)
{
    return facts.type == CallType::Sync || facts.type == CallType::DeviceSync;
}

/// The work submitted between two syncs. A memset or a copy within the GPU prepares data for the
/// kernels, so it counts as an upload.
struct Batch {
    int streams = 0;
    Stage firstStage = Stage::Download;
    Stage lastStage = Stage::Upload;
    Nanos start = std::numeric_limits<Nanos>::max();
    Nanos end = 0;
    double busy = 0;

    void add(const Operation& op)
    {
        const Stage stage = op.kind == OperationKind::Download ? Stage::Download
                            : op.kind == OperationKind::Kernel ? Stage::Compute
                                                               : Stage::Upload;
        firstStage = std::min(firstStage, stage);
        lastStage = std::max(lastStage, stage);
        start = std::min(start, op.start);
        end = std::max(end, op.end);
        busy += static_cast<double>(op.end - op.start);
    }

    /// Tails that overlap by chance stay well under a fifth.
    bool overlaps() const { return streams > 1 && busy > 1.2 * static_cast<double>(end - start); }
};

/// Where a trace does not show the data exactly, dropping every sync would promise false gains. One
/// seems needed where a stream forks into several or several join, and between rounds that overlap
/// within themselves.
bool needsSyncBetween(const Batch& before, const Batch& after)
{
    if (before.streams == 0)
        return false;
    if (before.lastStage < after.firstStage)
        return before.streams != after.streams;
    return before.overlaps() && after.streams > 1;
}

/// Where most turns of a loop end in one sync and a few in a device sync on top, that one ends an
/// outer loop's turn. It is the wait that stays once the inner ones have gone.
void keepOuterSyncs(const Schedule& schedule, Indices calls, std::vector<bool>& needed)
{
    std::vector<Index> outer;
    std::size_t inner = 0;
    std::vector<bool> hasSynced(schedule.trace.threads.size(), true); // since its last submission
    for (const Index call : calls.all()) {
        const CallFacts& facts = schedule.calls[call];
        auto synced = hasSynced[schedule.trace.calls[call].thread];
        if (facts.type == CallType::DeviceSync && synced && !facts.isNested && inner > 0)
            outer.push_back(call);
        inner += isSync(facts) && !synced ? 1U : 0U;
        synced = isSync(facts) || (synced && facts.submitted == none);
    }
    for (const Index call : outer)
        needed[call] = needed[call] || outer.size() < inner;
}

/// By call.
std::vector<bool> findNeededSyncs(const Schedule& schedule, Indices calls)
{
    const Trace& trace = schedule.trace;
    std::vector<bool> needed(trace.calls.size());
    std::vector<Index> batchOf(trace.streams.size(), none); // the last that used each stream
    std::vector<Index> syncs;                               // between `before` and `after`
    Batch before;
    Batch after;
    Index batches = 0;
    const auto closeBatch = [&] {
        if (after.streams == 0)
            return;
        for (const Index sync : syncs)
            needed[sync] = needsSyncBetween(before, after);
        syncs.clear();
        before = std::exchange(after, {});
        ++batches;
    };
    for (const Index call : calls.all()) {
        for (const Index index : schedule.submissions.at(call)) {
            const Operation& op = trace.operations[index];
            after.streams += std::exchange(batchOf[op.stream], batches) != batches ? 1 : 0;
            after.add(op);
        }
        if (isSync(schedule.calls[call])) {
            closeBatch();
            syncs.push_back(call);
        }
    }
    closeBatch();
    keepOuterSyncs(schedule, calls, needed);
    return needed;
}

/// Null if the call submitted nothing.
const Operation* lastSubmittedBy(const Subject& subject, Index call)
{
    const auto own = subject.schedule.submissions.at(call);
    return own.empty() ? nullptr : &subject.trace.operations[own.back()];
}

bool fetchesFewValues(const Operation* op)
{
    return op != nullptr && op->kind == OperationKind::Download && op->bytes <= 64 * KiB;
}

/// Reading one value back, as PyTorch's item() does, is a small pageable download and then a sync.
/// The wait falls in the download, or in its graph's launch, yet pinning would only move it to the
/// sync.
Index readBackBefore(const Subject& subject, Index sync)
{
    // A library may record an event, or ask about the stream, in between.
    constexpr int mostBetween = 8;
    Index call = subject.schedule.calls[sync].previous;
    for (int between = 0; between < mostBetween && subject.isUnclaimed(call); ++between) {
        const CallFacts& facts = subject.schedule.calls[call];
        if (const Operation* copy = lastSubmittedBy(subject, call);
            copy != nullptr || isSync(facts))
            return fetchesFewValues(copy) && isPageable(*copy) && facts.awaits != Await::Nothing &&
                           facts.type != CallType::BlockingCopy
                       ? call
                       : none;
        call = facts.previous;
    }
    return none;
}

/// The last work that the thread gave the GPU before most of the time of these calls, if that is a
/// download.
const Operation* downloadAwaitedBy(const Subject& subject, const Evidence& evidence)
{
    std::vector<const Operation*> lasts(subject.trace.threads.size());
    const Operation* download = nullptr;
    double time = 0;
    for (const Index call : subject.calls.all()) {
        const Operation*& last = lasts[subject.trace.calls[call].thread];
        if (const Operation* own = lastSubmittedBy(subject, call))
            last = own;
        if (last != nullptr && last->kind == OperationKind::Download &&
            evidence.records.has({Source::HostCall, call})) {
            time += static_cast<double>(subject.lengthOf(call));
            download = last;
        }
    }
    return time > evidence.total / 2 ? download : nullptr;
}

std::optional<Suspect> hostSync(const Subject& subject)
{
    constexpr Wording syncs{
        .title = "The host waits before it issues more",
        .summary = "The host spent {time} in {calls}, such as {name}, while it had more work to "
                   "issue.",
        .advice = "Issue everything, then wait once. Where one stream needs another's result, use "
                  "cudaStreamWaitEvent.",
        .code = "for (c...) issue(stream[c]);\ncudaDeviceSynchronize();  // once, after the loop",
        .idiom = Idiom::SyncLess};
    constexpr Wording readsValues{
        .title = "The host waits for a value in every turn",
        .summary = "The host spent {time} in {calls}, such as {name}, to read a few bytes back, as "
                   "a test for convergence or a loss to print does.",
        .advice =
            "Read the value only every so many turns, or test it on the GPU. Download it into "
            "pinned memory, so that the call returns at once.",
        .code = "if (step % 10 == 0) { /* wait for the download, and read the value */ }",
        .idiom = Idiom::ReadLess};
    constexpr Wording launchesBlock{
        .title = "Launches wait for their kernels",
        .summary = "Launches returned only when their kernels had ended. The host waited {time} in "
                   "{calls}.",
        .advice = "Run without CUDA_LAUNCH_BLOCKING, and without a tool that runs kernels one at a "
                  "time.",
        .code = "unset CUDA_LAUNCH_BLOCKING"};

    std::vector<bool> needed; // found only once there is a sync to ask about
    std::vector<Index> calls;
    subject.forEachCall([&](Index call, const CallFacts& facts) {
        if (isSync(facts)) {
            if (needed.empty())
                needed =
                    subject.lifted.program.knowsAllWaits && knowsAccesses(subject.lifted.program)
                        ? std::vector<bool>(subject.trace.calls.size())
                        : findNeededSyncs(subject.schedule, subject.part.calls);
            if (const Index copy = readBackBefore(subject, call); copy != none)
                calls.push_back(copy);
            if (!needed[call])
                calls.push_back(call);
        } else if (facts.isSpinning ||
                   (facts.type == CallType::Launch && facts.awaits == Await::OwnTask)) {
            calls.push_back(call);
        }
    });
    if (calls.empty())
        return std::nullopt;
    std::ranges::sort(calls);
    Evidence evidence = subject.ofCalls(calls);
    const bool inLaunch = subject.schedule.calls[evidence.worst.index].type == CallType::Launch;
    const Operation* download = downloadAwaitedBy(subject, evidence);
    Wording wording = inLaunch ? launchesBlock : fetchesFewValues(download) ? readsValues : syncs;
    if (!inLaunch && download != nullptr)
        wording.idiom = Idiom::ReadLess;
    return Suspect{
        Cause::HostSync, wording, std::move(evidence), {edit::Unblock{calls}}, dropsSync};
}

} // namespace

Descriptor describeHostSync()
{
    return {.name = "host-sync", .label = "the host's waits", .detect = hostSync, .canHide = true};
}

} // namespace core::causes
