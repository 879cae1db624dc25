// A limit: ready copies wait because another has their engine.

#include "core/diagnosis/Descriptor.h"

namespace core::causes {
namespace {

std::optional<Suspect> linkSaturated(const Subject& subject)
{
    Wording wording{
        .title = "Copies take turns on the link",
        .summary = "{operations} {were} ready, but another copy had the engine. Copies in one "
                   "direction never gain by running together.",
        .advice = "More streams cannot shorten the copies. Move less data, or keep it on the GPU."};

    Evidence evidence = subject.ofHolds({Hold::CopyEngine, Hold::IssueOrder});
    if (evidence.count == 0)
        return std::nullopt;
    if (subject.schedule.hardwareOf(subject.trace.operations[evidence.worst.index]).copyEngines ==
        1)
        wording.summary =
            "{operations} {were} ready, but another copy had the engine. This GPU has "
            "only one, so even uploads and downloads take turns.";
    return Suspect{.cause = Cause::LinkSaturated,
                   .wording = wording,
                   .evidence = std::move(evidence),
                   .pathWait = &CriticalPath::behindCopies};
}

} // namespace

Descriptor describeLinkSaturated()
{
    return {.name = "link-saturated",
            .label = "a full link",
            .kind = CauseKind::Limit,
            .detect = linkSaturated};
}

} // namespace core::causes
