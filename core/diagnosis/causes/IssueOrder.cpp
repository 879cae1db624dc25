// On a GPU whose engines serve in issue order, that order leaves a copy engine idle.

#include "core/diagnosis/Descriptor.h"

namespace core::causes {
namespace {

std::optional<Suspect> issueOrder(const Subject& subject)
{
    constexpr Wording behindCopy{
        .title = "The issue order blocks the copy engine",
        .summary = "This copy engine serves in issue order. It stood idle for a copy that was not "
                   "ready, while {operations} behind it were, for up to {worst}.",
        .advice = "Issue breadth-first: all uploads, then all kernels, then all downloads.",
        .code = "for (c...) upload(c);  for (c...) launch(c);  for (c...) download(c);"};
    constexpr Wording behindKernels{
        .title = "The issue order holds the copies back",
        .summary = "Without Hyper-Q, the copy engines hear of kernels issued back to back only "
                   "when the last has ended. So {operations} waited, for up to {worst}.",
        .advice = "Issue depth-first, chunk by chunk, so that a copy stands between each kernel "
                  "and the next.",
        .code = "for (c...) { upload(c); launch(c); download(c); }"};

    Evidence evidence = subject.ofHolds({Hold::IssueOrder});
    if (evidence.count == 0)
        return std::nullopt;
    const Index rival = subject.schedule.waits[evidence.worst.index].rival;
    const bool byKernel = subject.trace.operations[rival].kind == OperationKind::Kernel;
    return Suspect{
        Cause::IssueOrder,
        byKernel ? behindKernels : behindCopy,
        std::move(evidence),
        {edit::Reorder{byKernel ? edit::IssueOrder::ChunkByChunk : edit::IssueOrder::StageByStage,
                       subject.within()}},
        issuesSooner};
}

} // namespace

Descriptor describeIssueOrder()
{
    return {
        .name = "issue-order", .label = "the issue order", .detect = issueOrder, .canHide = true};
}

} // namespace core::causes
