// Copies of pageable memory are slow, and hold the host even if they are called asynchronous.

#include "core/diagnosis/Descriptor.h"
#include "core/diagnosis/HostCode.h"

namespace core::causes {
namespace {

/// The driver takes a small upload into its own buffer at once. It cannot do that for a download.
bool heldByStaging(const Subject& subject, Index call, const Operation& copy)
{
    constexpr std::int64_t takenAtOnce = 64 * KiB;
    return isPageable(copy) && copy.start < subject.trace.calls[call].end + longestHandOver &&
           (subject.lengthOf(call) > slowCall || copy.bytes > takenAtOnce ||
            copy.kind == OperationKind::Download);
}

/// Where the trace does not name the buffers, copies of one size and direction count as one.
Nanos timeToPin(const std::vector<Index>& copies, const Trace& trace)
{
    constexpr double nanosPerMiB = 330'000; // measured; see docs/measurements.md
    std::map<std::pair<std::int64_t, std::int64_t>, std::int64_t> sizes;
    for (const Index index : copies) {
        const Operation& copy = trace.operations[index];
        const bool isUpload = copy.kind == OperationKind::Upload;
        const std::span<const DataUse> uses = trace.usesOf(copy.call);
        const auto use =
            std::ranges::find(uses, isUpload ? UseKind::Read : UseKind::Write, &DataUse::kind);
        std::int64_t& size = use == uses.end() ? sizes[{isUpload ? -1 : -2, copy.bytes}]
                                               : sizes[{use->buffer, use->offset}];
        size = std::max(size, copy.bytes);
    }
    double bytes = 0;
    for (const auto& [place, size] : sizes)
        bytes += static_cast<double>(size);
    return std::llround(std::min(bytes / MiB * nanosPerMiB, 1e18));
}

std::optional<Suspect> pageableMemory(const Subject& subject)
{
    constexpr Wording wording{
        .title = "Pageable memory holds up the host",
        .summary = "Copies of pageable memory go through the driver's staging buffer, and the host "
                   "can issue nothing else meanwhile. That took {time} in {calls}.",
        .advice = "Pin the host buffers.",
        .code = "cudaMallocHost(&host, bytes);  // not malloc or new",
        .idiom = Idiom::Pin};

    const Trace& trace = subject.trace;
    std::vector<Index> calls;
    edit::Pin pin;
    subject.forEachCall([&](Index call, const CallFacts& facts) {
        if (facts.type == CallType::AsyncCopy && facts.submitted != none &&
            heldByStaging(subject, call, trace.operations[facts.submitted])) {
            calls.push_back(call);
            pin.tasks.push_back(facts.submitted);
        }
    });
    Evidence evidence = subject.ofCalls(calls);
    // A large copy gains from pinning by its speed alone, whatever its call does.
    subject.forEachOperation([&](Index index, const Operation& op, const Wait&) {
        if (op.bytes >= MiB && isPageable(op) &&
            !evidence.records.has({Source::Operation, index})) {
            evidence.noteOperation(index, op.end - op.start);
            pin.tasks.push_back(index);
        }
    });
    if (pin.tasks.empty())
        return std::nullopt;

    const Operation& example = trace.operations[pin.tasks.front()];
    const Index gpu = subject.schedule.gpuOf[example.stream];
    const Link& link = subject.lifted.gpus[gpu].link;
    pin.rates = pinnedRates(link);
    const std::string caveat = describeRates(subject.lifted.links[gpu], link);
    const Nanos setUp = timeToPin(pin.tasks, trace);
    Suspect suspect{Cause::PageableMemory,
                    wording,
                    std::move(evidence),
                    {std::move(pin)},
                    // A pageable copy has mostly used its buffer when the call returns.
                    calls.empty() ? Doubt() : copiesMeanwhile,
                    {caveat}};
    suspect.setUp = setUp;
    if (example.kind == OperationKind::Upload && std::ranges::any_of(trace.names, isDataLoaders))
        suspect.wording.idiom = Idiom::PinInLoader;
    return suspect;
}

} // namespace

Descriptor describePageableMemory()
{
    return {.name = "pageable-memory",
            .label = "pageable memory",
            .detect = pageableMemory,
            .canHide = true};
}

} // namespace core::causes
