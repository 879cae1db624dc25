// Two uses of the same data have no order that CUDA promises. The cure is no list of edits: every
// cured Program gets the waits that its data needs.

#include "core/diagnosis/Descriptor.h"

#include <fmt/format.h>

namespace core::causes {
namespace {

std::optional<Suspect> findRacesAmong(const Trace& trace, Indices calls)
{
    constexpr Wording wording{
        .title = "The result depends on timing",
        .summary = "There is a race: {detail}",
        .advice = "Ending first is no order. Make the later one wait for the earlier one.",
        .code = "cudaEventRecord(done, earlier);\ncudaStreamWaitEvent(later, done);  // for the "
                "host, cudaEventSynchronize(done)",
        .idiom = Idiom::WaitForData};
    Suspect suspect{Cause::Race, wording, Evidence(trace)};
    std::int64_t count = 0;
    for (const Race& race : trace.races) {
        const bool isOnGpu = race.second.source == Source::Operation;
        if (calls != indicesOf(trace.calls) &&
            !(isOnGpu && calls.has(trace.operations[race.second.index].call)))
            continue;
        if (count++ == 0)
            suspect.detail = race.text;
        for (const Record bar : {race.second, race.first}) {
            if (bar.source == Source::Operation)
                suspect.evidence.noteOperation(bar.index, 0);
        }
    }
    if (count == 0)
        return std::nullopt;
    if (count > 1)
        suspect.detail += fmt::format(" The chart marks {}.", formatCount(count, "race"));
    suspect.isCuredByWaits = trace.flow || trace.data;
    suspect.cost = "No gain is estimated, since the result can be wrong.";
    return suspect;
}

} // namespace

Descriptor describeRace()
{
    return {.name = "race",
            .label = "a race",
            .kind = CauseKind::Fault,
            .detectFault = findRacesAmong,
            .overlapsCopies = false};
}

} // namespace core::causes
