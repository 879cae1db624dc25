// Kernels have so few blocks that most SMs stand empty, and nothing else fills them.

#include "core/diagnosis/Descriptor.h"
#include "core/trace/Names.h"

#include <cmath>
#include <fmt/format.h>
#include <utility>

namespace core::causes {
namespace {

/// Whether most of the kernels need the one before.
bool isChain(const edit::Retime& kernels, const Program& program)
{
    std::size_t links = 0;
    std::span<const Access> before;
    for (const auto& [task, time] : kernels.tasks) {
        const std::span<const Access> own = program.accesses[program.tasks[task].accesses];
        links += needsOrder(std::exchange(before, own), own) ? 1U : 0U;
    }
    return links > kernels.tasks.size() / 2;
}

std::optional<Suspect> smallGrid(const Subject& subject)
{
    // A shorter kernel is mostly its start, which more blocks would not shorten.
    constexpr Nanos shortest = 50'000;
    constexpr Wording alone{
        .title = "Kernels leave most of the GPU empty",
        .summary =
            "{operations} ran alone for {time} with too few blocks for the GPU. The longest, "
            "{name}, has {detail}.",
        .advice = "Spread each kernel's work over more blocks, or run independent ones side by "
                  "side in several streams.",
        .code = "kernel<<<(count + 255) / 256, 256, 0, stream>>>(...);  // a thread for each item",
        .idiom = Idiom::MoreBlocks};
    constexpr Wording chained{
        .title = alone.title,
        .summary = alone.summary,
        .advice = "Spread each kernel's work over more blocks. More streams would not help, since "
                  "each kernel uses the data of the one before.",
        .code = alone.code,
        .idiom = alone.idiom};
    constexpr Wording together{
        .title = "Small kernels run side by side",
        .summary = "{operations} are too small to fill the GPU, but run side by side. The longest, "
                   "{name}, has {detail}.",
        .advice = ""};
    const Trace& trace = subject.trace;
    const Collectives collectives(trace);
    // Where the trace does not say, this is about the fewest that any GPU in use has.
    const auto smsOf = [&](const Operation& op) {
        const double known =
            subject.lifted.gpus[subject.schedule.gpuOf[op.stream]].knownMultiprocessors();
        return known > 0 ? known : 10;
    };
    Evidence evidence(trace);
    edit::Retime spread;
    edit::Spread sideBySide;
    std::set<Index> streams;
    std::vector<Nanos> busyUntil(subject.lifted.gpus.size());
    // A framework's own kernels are mostly bound by memory, which fewer SMs can keep busy.
    const double smallShare = dialectOf(trace) == Dialect::PyTorch ? 0.25 : 0.5;
    double beside = 0;
    subject.forEachOperation([&](Index index, const Operation& op, const Wait&) {
        if (op.kind != OperationKind::Kernel)
            return;
        Nanos& until = busyUntil[subject.schedule.gpuOf[op.stream]];
        beside += static_cast<double>(std::clamp(until, op.start, op.end) - op.start);
        until = std::max(until, op.end);
        if (op.shape == none || op.end - op.start < shortest || collectives.has(op))
            return;
        if (const double share = trace.shapes[op.shape].blocks() / smsOf(op); share < smallShare) {
            evidence.noteOperation(index, op.end - op.start);
            streams.insert(op.stream);
            sideBySide.tasks.push_back(index);
            spread.tasks.push_back(
                {index, scaledTime(subject.lifted.program.tasks[index].time, share)});
        }
    });
    if (evidence.count == 0)
        return std::nullopt;
    const Operation& worst = trace.operations[evidence.worst.index];
    const LaunchShape& shape = trace.shapes[worst.shape];
    const bool isNote = beside >= evidence.total / 3;
    const Wording& wording = isNote                                    ? together
                             : isChain(spread, subject.lifted.program) ? chained
                                                                       : alone;
    Suspect suspect{Cause::SmallGrid,
                    wording,
                    std::move(evidence),
                    {std::move(spread)},
                    {"Can each kernel's work be done by more blocks at once?", false},
                    {"It is for work that is spread evenly over all SMs."}};
    suspect.isNote = isNote;
    suspect.cureFromOutside = {std::move(sideBySide)};
    // Small grids would run side by side but for what keeps them apart, so that comes first.
    // Kernels in one stream take turns whatever else is cured.
    suspect.yieldsTo = [areSeveral = suspect.evidence.count > 1,
                        inStreams = streams.size() > 1](const Descriptor& other, bool canHide) {
        return other.holdup == Holdup::Delay ||
               (other.holdup == Holdup::OneStream ? areSeveral : canHide && inStreams);
    };
    suspect.detail = fmt::format("{} of {}", formatCount(std::llround(shape.blocks()), "block"),
                                 formatCount(std::llround(shape.threads()), "thread"));
    if (const auto sms = trace.device(trace.streams[worst.stream].key.device).multiprocessors)
        suspect.detail += " for " + formatCount(*sms, "SM");
    return suspect;
}

} // namespace

Descriptor describeSmallGrid()
{
    return {.name = "small-grid",
            .label = "small grids",
            .detect = smallGrid,
            .overlapsCopies = false,
            .isPlanned = false};
}

} // namespace core::causes
