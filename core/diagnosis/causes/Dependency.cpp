// A limit: work takes turns because each piece needs the data of the one before.

#include "core/diagnosis/Descriptor.h"
#include "core/engine/RaceWords.h"
#include "core/lift/LiftFlow.h"

#include <fmt/format.h>

namespace core::causes {
namespace {

std::optional<Suspect> neededOrder(const Subject& subject, const Suspect& cured, const Harm& harm)
{
    constexpr Wording wording{
        .title = "The data needs this order",
        .summary = "{detail}",
        .advice = "Keep the order. More can overlap only if each turn has a buffer of its own, or "
                  "if other work that does not need this data is issued in between."};
    Suspect suspect{Cause::Dependency, wording, Evidence(subject.trace)};
    for (const Conflict& conflict : harm.conflicts) {
        for (const User user : {conflict.second, conflict.first}) {
            if (const Record bar = barOf(user, subject.schedule); bar.source == Source::Operation)
                suspect.evidence.noteOperation(bar.index, 0);
        }
    }
    suspect.detail =
        fmt::format("The usual fix for {} would break the result: {}", causeLabel(cured.cause),
                    describeNeed(harm.conflicts.front(), subject.lifted.program));
    return suspect;
}

} // namespace

Descriptor describeDependency()
{
    return {.name = "dependency",
            .label = "an order that the data needs",
            .kind = CauseKind::Limit,
            .detectHarm = neededOrder};
}

} // namespace core::causes
