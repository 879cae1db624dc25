// NCCL's kernels move data between GPUs while no other kernel runs.

#include "core/diagnosis/Descriptor.h"
#include "core/trace/Names.h"

namespace core::causes {
namespace {

std::optional<Suspect> exposedCommunication(const Subject& subject)
{
    constexpr Wording wording{
        .title = "No compute hides the communication",
        .summary =
            "For {time} in all, a GPU only communicated or waited for others, in {operations} "
            "such as {name}.",
        .advice = "Send each result in a stream of its own as soon as it is ready, while the next "
                  "is computed.",
        .code = "cudaStreamWaitEvent(sending, ready[i]);\n"
                "ncclAllReduce(part[i], part[i], count, type, ncclSum, comm, sending);",
        .idiom = Idiom::OverlapCommunication};
    const Trace& trace = subject.trace;
    const Collectives collectives(trace);
    if (std::ranges::none_of(trace.names, isCollective))
        return std::nullopt;
    struct Kernels {
        SpanSet computing{};
        SpanSet communicating{};
    };
    std::vector<Kernels> gpus(subject.lifted.gpus.size());
    subject.forEachOperation([&](Index, const Operation& op, const Wait&) {
        Kernels& gpu = gpus[subject.schedule.gpuOf[op.stream]];
        if (op.kind == OperationKind::Kernel)
            (collectives.has(op) ? gpu.communicating : gpu.computing).merge({op.start, op.end});
    });
    // Only compute that hides nothing yet can hide more.
    std::vector<double> hideable;
    for (const auto& [computing, communicating] : gpus) {
        const Nanos hidden = coveredBy(2, {&computing, &communicating}).total();
        hideable.push_back(std::min(
            1.0, static_cast<double>(computing.total() - hidden) /
                     static_cast<double>(std::max<Nanos>(1, communicating.total() - hidden))));
    }
    Evidence evidence(trace);
    edit::Retime hide;
    subject.forEachOperation([&](Index index, const Operation& op, const Wait&) {
        if (!collectives.has(op))
            return;
        const Index gpu = subject.schedule.gpuOf[op.stream];
        // The wait for a later rank is `late-rank`.
        const Span transfer{trace.operations[subject.schedule.lastToMeet(index)].start, op.end};
        const Nanos exposed = transfer.length() - gpus[gpu].computing.busyWithin(transfer);
        if (exposed <= longestHandOver)
            return;
        evidence.noteOperation(index, exposed);
        const double share = static_cast<double>(exposed) / static_cast<double>(transfer.length());
        hide.tasks.push_back({index, scaledTime(subject.lifted.program.tasks[index].time,
                                                1 - share * hideable[gpu])});
    });
    if (evidence.count == 0)
        return std::nullopt;
    Suspect suspect{Cause::ExposedCommunication,
                    wording,
                    std::move(evidence),
                    {std::move(hide)},
                    {"Can the other kernels run before these results have arrived?", false},
                    {"It is the most that hiding it behind the other kernels could gain."}};
    if (subject.schedule.meetings.empty())
        suspect.caveats.emplace_back("A collective that waits for a later rank cannot be hidden. "
                                     "Open all ranks' traces together to see that.");
    // With next to no compute to hide it behind, there is nothing to advise.
    suspect.isNote = std::ranges::max(hideable) < 0.05;
    // A host that waits for a collective in a call that the trace lacks seems to be at work.
    suspect.hiddenBy = Cause::HostWork;
    return suspect;
}

} // namespace

Descriptor describeExposedCommunication()
{
    return {.name = "exposed-communication",
            .label = "exposed communication",
            .detect = exposedCommunication,
            .overlapsCopies = false,
            .isPlanned = false};
}

} // namespace core::causes
