// Between two kernels, as many bytes go down to the host as then come up again. They may be the
// same data. Only a trace that knows its buffers can tell that from one chunk after another.

#include "core/diagnosis/Descriptor.h"

namespace core::causes {
namespace {

enum class Sameness : std::uint8_t { No, Perhaps, Yes };

/// Tells whether an upload brings back what a download took, and nothing else needed that.
class TripMatcher {
public:
    explicit TripMatcher(const Subject& subject)
        : m_trace(subject.trace), m_program(subject.lifted.program)
    {
        const auto note = [this](Index accesses) {
            for (const Access& access : m_program.accesses[accesses])
                m_usedOtherwise.insert(access.buffer);
        };
        for (const HostWork& work : m_program.hostWork)
            note(work.accesses);
        for (const Task& task : m_program.tasks)
            note(stageOf(task.kind) == Stage::Compute ? task.accesses : none);
    }

    Sameness operator()(Index download, Index upload) const
    {
        const Operation& down = m_trace.operations[download];
        const Operation& up = m_trace.operations[upload];
        const Sameness onHost = compare(sideOf(download, true), sideOf(upload, false));
        if (down.bytes != up.bytes || onHost == Sameness::No ||
            compare(sideOf(download, false), sideOf(upload, true)) == Sameness::No)
            return Sameness::No;
        for (const Access* side : {sideOf(download, true), sideOf(upload, false)}) {
            if (side != nullptr && m_usedOtherwise.contains(side->buffer))
                return Sameness::No;
        }
        const auto from = placeOf(down, UseKind::Write);
        const auto to = placeOf(up, UseKind::Read);
        return !from || !to ? onHost : from == to ? Sameness::Yes : Sameness::No;
    }

private:
    /// The buffer and the offset that a tracer noted.
    std::optional<std::pair<Index, std::int64_t>> placeOf(const Operation& copy, UseKind kind) const
    {
        const std::span<const DataUse> uses = m_trace.usesOf(copy.call);
        const auto found = std::ranges::find(uses, kind, &DataUse::kind);
        return found == uses.end() ? std::nullopt
                                   : std::optional(std::pair(found->buffer, found->offset));
    }

    /// What a script says that the copy writes, or else reads. Null if it does not.
    const Access* sideOf(Index copy, bool writes) const
    {
        const std::span<const Access> accesses = m_program.accesses[m_program.tasks[copy].accesses];
        const auto found = std::ranges::find(accesses, writes, &Access::writes);
        return found == accesses.end() || !m_program.knowsAllWaits ? nullptr : &*found;
    }

    static Sameness compare(const Access* a, const Access* b)
    {
        if (a == nullptr || b == nullptr)
            return Sameness::Perhaps;
        return a->buffer == b->buffer && a->from == b->from ? Sameness::Yes : Sameness::No;
    }

    const Trace& m_trace;
    const Program& m_program;
    std::set<Index> m_usedOtherwise; ///< buffers that the host's work or a kernel uses
};

std::optional<Suspect> roundTrip(const Subject& subject)
{
    // Smaller results are mostly values that the host must see, such as an error.
    constexpr std::int64_t fewestBytes = 64 * KiB;
    constexpr std::size_t mostArrays = 64;
    constexpr Wording wording{
        .title = "The same data may go down and up again",
        .summary =
            "Between kernels, downloads are followed by uploads of the very same size. These "
            "{operations} took {time}. The trace has no addresses, so they may also be "
            "different data.",
        .advice = "If it is the same data, keep it on the GPU from one kernel to the next, and "
                  "download it once at the end.",
        .code = "upload(gpu, host);\nfor (...) kernel<<<grid, block>>>(gpu);\ndownload(host, gpu);",
        .idiom = Idiom::KeepOnGpu};
    constexpr Wording certain{.title = "The same data goes down and up again",
                              .summary =
                                  "Between kernels, a result is downloaded into a host buffer, and "
                                  "that buffer is uploaded again. These {operations} took {time}.",
                              .advice = "Keep the data on the GPU from one kernel to the next, and "
                                        "download it once at the end.",
                              .code = wording.code,
                              .idiom = wording.idiom};
    const Trace& trace = subject.trace;
    const TripMatcher sameness(subject);
    struct Between {
        Index stream = none; ///< of the kernel before
        std::vector<Index> downloads{};
        std::vector<Index> pairs{};
        bool isCertain = true;
    };
    Between between;
    Evidence evidence(trace);
    edit::Remove remove;
    Nanos busyUntil = 0;
    bool isCertain = true;
    subject.forEachOperation([&](Index index, const Operation& op, const Wait&) {
        // Copies that run beside other work are a pipeline's.
        const bool isAlone = op.start + trace.resolution > busyUntil;
        busyUntil = std::max(busyUntil, op.end);
        if (op.kind == OperationKind::Kernel) {
            // A kernel in another stream has another chunk.
            if (op.stream != between.stream)
                between.pairs.clear();
            for (const Index copy : between.pairs) {
                evidence.noteOperation(copy,
                                       trace.operations[copy].end - trace.operations[copy].start);
                remove.tasks.push_back(copy);
                isCertain &= between.isCertain;
            }
            between = {op.stream};
            return;
        }
        if (!isAlone || op.bytes < fewestBytes)
            return;
        if (op.kind == OperationKind::Download && between.downloads.size() < mostArrays) {
            between.downloads.push_back(index);
        } else if (op.kind == OperationKind::Upload) {
            const auto same = std::ranges::find_if(between.downloads, [&](Index down) {
                return sameness(down, index) != Sameness::No;
            });
            if (same != between.downloads.end()) {
                between.pairs.insert(between.pairs.end(), {*same, index});
                between.isCertain &= sameness(*same, index) == Sameness::Yes;
                between.downloads.erase(same);
            }
        }
    });
    if (evidence.count == 0)
        return std::nullopt;
    Suspect suspect{
        Cause::RoundTrip,
        isCertain ? certain : wording,
        std::move(evidence),
        {std::move(remove)},
        {isCertain ? "Does the host neither need nor change the data in between?"
                   : "Is it the same data, which the host neither needs nor changes in between?",
         isCertain && subject.lifted.program.knowsAllWaits}};
    suspect.isPossibility = !isCertain;
    return suspect;
}

} // namespace

Descriptor describeRoundTrip()
{
    return {.name = "round-trip",
            .label = "round trips of the data",
            .detect = roundTrip,
            .overlapsCopies = false,
            .isPlanned = false};
}

} // namespace core::causes
