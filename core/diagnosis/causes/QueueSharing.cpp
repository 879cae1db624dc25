// Ready work stands behind another stream's waiting work in a hardware queue that they share.

#include "core/diagnosis/Descriptor.h"

namespace core::causes {
namespace {

std::optional<Suspect> queueSharing(const Subject& subject)
{
    constexpr std::int64_t mostQueues = 32; // CUDA's limit
    constexpr Wording wording{
        .title = "Streams share a hardware queue",
        .summary = "{operations} {were} ready and had room, yet stood behind another stream's "
                   "waiting work in the same hardware queue, for up to {worst}.",
        .advice = "Ask for more queues before CUDA starts, or issue each stream's first operation "
                  "before any stream's second.",
        .code = R"(setenv("CUDA_DEVICE_MAX_CONNECTIONS", "32", 1);)",
        .idiom = Idiom::MoreQueues};

    Evidence evidence = subject.ofHolds({Hold::SharedQueue});
    if (evidence.count == 0)
        return std::nullopt;
    // Without Hyper-Q, or with all its queues in use, only the order can help.
    const Operation& worst = subject.trace.operations[evidence.worst.index];
    // AMD's GPUs, whose calls are HIP's, have no such setting.
    const Trace& trace = subject.trace;
    const bool isHip =
        worst.call != none && trace.names[trace.calls[worst.call].name].starts_with("hip");
    const bool hasMore = !isHip &&
                         subject.schedule.hardwareOf(worst).queueing == Queueing::HyperQ &&
                         subject.lifted.program.queues != mostQueues;
    Suspect suspect{
        Cause::QueueSharing, wording, std::move(evidence), {edit::SetQueues{mostQueues}}};
    if (!hasMore) {
        suspect.wording.advice = "Issue each stream's first operation before any stream's second.";
        suspect.wording.code = "for (s...) first(stream[s]);  for (s...) second(stream[s]);";
        suspect.wording.idiom = Idiom::Any;
        suspect.cure = {edit::Reorder{edit::IssueOrder::StageByStage, subject.within()}};
        suspect.doubt = issuesSooner;
    }
    return suspect;
}

} // namespace

Descriptor describeQueueSharing()
{
    return {.name = "queue-sharing",
            .label = "shared hardware queues",
            .detect = queueSharing,
            .canHide = true};
}

} // namespace core::causes
