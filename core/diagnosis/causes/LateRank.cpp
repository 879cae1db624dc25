// A collective cannot go on until its last rank has come, so the others stand idle inside it.

#include "core/diagnosis/Descriptor.h"
#include "core/trace/Names.h"

#include <fmt/format.h>

namespace core::causes {
namespace {

/// What one rank did on its way from one collective to the next.
struct Leg {
    std::vector<Index> operations{};
    std::vector<Index> calls{};
    Nanos busy = 0;
};

/// What made a rank late, over all its legs.
struct Lateness {
    double total = 0;
    double onHost = 0;
    std::int64_t meetings = 0;
    Index collective = none;
    std::map<Index, double> kernels{}; ///< by name: their time, less that of a usual rank's
};

class RankComparer {
public:
    explicit RankComparer(const Subject& subject)
        : m_subject(subject), m_trace(subject.trace), m_collectives(m_trace)
    {
        subject.forEachOperation([&](Index index, const Operation& op, const Wait&) {
            if (!m_collectives.has(op))
                m_operations[rankOf(op)].push_back(index);
        });
        for (const Index call : subject.part.calls.all())
            m_calls[m_trace.threads[m_trace.calls[call].thread].process].push_back(call);
    }

    /// The cure lets each rank come as soon as the usual one did, which is the median.
    void add(const Meeting& meeting, Suspect& suspect)
    {
        const Operation& usual = m_trace.operations[meeting[(meeting.size() - 1) / 2]];
        const Leg usualLeg = legTo(usual);
        for (const Index index : meeting) {
            const Operation& op = m_trace.operations[index];
            if (op.start - usual.start <= slowCall)
                continue;
            const Leg leg = legTo(op);
            const auto late = static_cast<double>(op.start - usual.start);
            const double onGpu =
                std::clamp(static_cast<double>(leg.busy - usualLeg.busy), 0.0, late);
            if (onGpu > 0)
                suspect.cure.emplace_back(
                    edit::ScaleTasks{leg.operations, 1 - onGpu / static_cast<double>(leg.busy)});
            double work = 0;
            for (const Index call : leg.calls)
                work += m_subject.lifted.program.steps[call].work;
            if (work > 0)
                suspect.cure.emplace_back(
                    edit::ScaleWork{leg.calls, std::max(0.0, 1 - (late - onGpu) / work)});
            if (index != meeting.back())
                continue;
            suspect.evidence.noteOperation(meeting.front(), op.start - usual.start);
            suspect.evidence.records.addOperation(index);
            Lateness& own = m_lateness[rankOf(op)];
            own.total += late;
            own.onHost += late - onGpu;
            own.collective = index;
            ++own.meetings;
            addKernels(leg, 1, own);
            addKernels(usualLeg, -1, own);
        }
        for (const Index index : meeting)
            m_lastMet[rankOf(m_trace.operations[index])] = m_trace.operations[meeting.back()].start;
    }

    /// Names the rank that cost most, and what it did meanwhile.
    std::string describeLatest() const
    {
        const Lateness& worst = std::ranges::max_element(m_lateness, {}, [](const auto& one) {
                                    return one.second.total;
                                })->second;
        const auto kernel =
            std::ranges::max_element(worst.kernels, {}, [](const auto& one) { return one.second; });
        const std::string who = fmt::format("Most of that was for {}, which came last to {}.",
                                            rankName(m_trace, m_trace.operations[worst.collective]),
                                            formatCount(worst.meetings, "collective"));
        if (2 * worst.onHost > worst.total || kernel == worst.kernels.end())
            return fmt::format(
                "{} Its GPU stood idle for {} longer than the others', so its host was behind", who,
                formatDuration(std::llround(worst.onHost)));
        return fmt::format("{} Its GPU had {} more work than the others', above all in {}", who,
                           formatDuration(std::llround(worst.total - worst.onHost)),
                           kernel->first == none
                               ? "copies"
                               : "kernel " + shortKernelName(m_trace.names[kernel->first]));
    }

private:
    using Rank = std::pair<std::uint32_t, std::uint32_t>; ///< a process and a GPU

    Rank rankOf(const Operation& op) const
    {
        const StreamKey& key = m_trace.streams[op.stream].key;
        return {key.process, key.device};
    }

    Leg legTo(const Operation& collective)
    {
        const Rank rank = rankOf(collective);
        const auto within = [&](const std::vector<Index>& all, const auto& records) {
            const auto startOf = [&](Index index) { return records[index].start; };
            return std::vector(std::ranges::lower_bound(
                                   all, std::min(m_lastMet[rank], collective.start), {}, startOf),
                               std::ranges::lower_bound(all, collective.start, {}, startOf));
        };
        Leg leg{within(m_operations[rank], m_trace.operations),
                within(m_calls[rank.first], m_trace.calls)};
        SpanSet busy;
        for (const Index op : leg.operations)
            busy.merge({m_trace.operations[op].start, m_trace.operations[op].end});
        leg.busy = busy.total();
        return leg;
    }

    void addKernels(const Leg& leg, double sign, Lateness& lateness) const
    {
        for (const Index index : leg.operations) {
            const Operation& op = m_trace.operations[index];
            lateness.kernels[op.kind == OperationKind::Kernel ? op.name : none] +=
                sign * static_cast<double>(op.end - op.start);
        }
    }

    const Subject& m_subject;
    const Trace& m_trace;
    Collectives m_collectives;
    std::map<Rank, std::vector<Index>> m_operations;
    std::map<std::uint32_t, std::vector<Index>> m_calls; ///< by process
    std::map<Rank, Nanos> m_lastMet;
    std::map<Rank, Lateness> m_lateness;
};

std::optional<Suspect> lateRank(const Subject& subject)
{
    constexpr Wording wording{
        .title = "The ranks wait for a late one",
        .summary = "A collective goes on only once its last rank has come, and the others waited "
                   "{time} for that. {detail}.",
        .advice =
            "Even out the ranks' work. A faster link or more overlap cannot shorten this wait."};
    if (subject.schedule.meetings.empty())
        return std::nullopt;
    Suspect suspect{Cause::LateRank, wording, Evidence(subject.trace)};
    RankComparer comparer(subject);
    for (const Meeting& meeting : subject.schedule.meetings) {
        if (subject.part.operations.has(meeting.front()) &&
            subject.part.operations.has(meeting.back()))
            comparer.add(meeting, suspect);
    }
    if (suspect.evidence.count == 0)
        return std::nullopt;
    suspect.detail = comparer.describeLatest();
    suspect.doubt = {"Can the late rank do its work as fast as the others?", false};
    suspect.caveats = {"It is for ranks that all come as soon as the median one. Kernels count as "
                       "one collective if they end together."};
    return suspect;
}

} // namespace

Descriptor describeLateRank()
{
    return {.name = "late-rank",
            .label = "a late rank",
            .detect = lateRank,
            .overlapsCopies = false,
            .isPlanned = false};
}

} // namespace core::causes
