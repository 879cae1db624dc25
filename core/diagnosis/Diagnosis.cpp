#include "core/diagnosis/Diagnosis.h"

#include "core/diagnosis/Advice.h"
#include "core/diagnosis/Conclusion.h"

#include <fmt/format.h>

namespace core {
namespace {

/// One of these can hide another: no sync costs anything while a pageable copy blocks anyway.
bool canHide(Cause cause)
{
    return !isLimit(cause) && cause != Cause::LaunchBound && cause != Cause::Unexplained;
}

class Assessor {
public:
    Assessor(const Schedule& schedule, const Progress& progress, Diagnosis& diagnosis)
        : m_schedule(schedule), m_progress(progress), m_diagnosis(diagnosis), m_replay(schedule)
    {
    }

    void assess()
    {
        std::map<Cause, Evidence> all = gatherEvidence(m_schedule, m_replay);
        // A fence costs far more than its own time, and a queue of launches than theirs.
        std::erase_if(all, [&](const auto& one) {
            return one.first != Cause::DefaultStream && one.first != Cause::LaunchBound &&
                   one.second.time * 100 < static_cast<double>(m_schedule.work.length());
        });
        for (const auto& [cause, evidence] : all)
            m_hiding = m_hiding.with(cause, canHide(cause));
        for (auto& [cause, evidence] : all)
            weigh(cause, std::move(evidence));

        std::optional<SingleStream> single = findSingleStream(m_schedule);
        if (single && isLarge(single->gain))
            m_diagnosis.findings.push_back(advise(m_schedule, std::move(*single)));
    }

private:
    bool isLarge(Nanos time) const { return matters(time, m_schedule.work.length()); }

    Nanos replay(Causes cured)
    {
        m_progress.throwIfCancelled();
        return m_replay.without(cured);
    }

    /// A replay is only compared with another, so that what both get wrong cancels.
    Nanos gainOf(Cause cause)
    {
        if (!m_asItRan)
            m_asItRan = replay({});
        return *m_asItRan - replay(Causes().with(cause));
    }

    Nanos gainAfterOthers(Cause cause)
    {
        if (!canHide(cause) || m_hiding.count() < 2)
            return 0;
        if (!m_allCured)
            m_allCured = replay(m_hiding);
        return replay(m_hiding.with(cause, false)) - *m_allCured;
    }

    void weigh(Cause cause, Evidence evidence)
    {
        const Nanos alone = cause == Cause::GpuSaturated    ? m_diagnosis.path.behindKernels
                            : cause == Cause::LinkSaturated ? m_diagnosis.path.behindCopies
                                                            : gainOf(cause);
        const Nanos lost = isLarge(alone) ? alone : std::max(alone, gainAfterOthers(cause));
        Finding finding = advise(m_schedule, m_replay, cause, std::move(evidence));
        finding.lost = std::min(lost, m_schedule.work.length());
        if (lost != alone)
            finding.caveats.emplace_back(
                "Another cause hides this one. The gain comes only once that is fixed too.");
        if (isLarge(lost)) {
            m_diagnosis.findings.push_back(std::move(finding));
        } else if (canHide(cause) && lost > m_schedule.work.length() / 100) {
            m_diagnosis.notes.push_back(fmt::format("Too small to matter, at {}: {}.",
                                                    formatDuration(lost), finding.title));
        }
    }

    const Schedule& m_schedule;
    const Progress& m_progress;
    Diagnosis& m_diagnosis;
    Replay m_replay;
    Causes m_hiding;
    std::optional<Nanos> m_asItRan;
    std::optional<Nanos> m_allCured;
};

} // namespace

std::int64_t Diagnosis::problemCount() const
{
    return std::ranges::count_if(findings, [](const Finding& one) { return !isLimit(one.cause); });
}

std::string Diagnosis::timeAndShare(Nanos time) const
{
    return fmt::format("{} ({})", formatDuration(time), formatPercent(shareOf(time)));
}

std::string Diagnosis::describeCost(const Finding& finding) const
{
    const std::string time = timeAndShare(finding.lost);
    if (isLimit(finding.cause))
        return fmt::format("The critical path waited {} for it.", time);
    if (const Nanos startUp = path[Leg::StartUp]; startUp > 0)
        return fmt::format("Estimated gain {}, from {} to {} after start-up.",
                           formatDuration(finding.lost), formatDuration(span - startUp),
                           formatDuration(span - startUp - finding.lost));
    return fmt::format("Estimated gain {}, from {} to {}.", time, formatDuration(span),
                       formatDuration(span - finding.lost));
}

Diagnosis diagnose(const Trace& trace, const Progress& progress)
{
    Diagnosis diagnosis;
    if (trace.operations.empty()) {
        diagnosis.verdict = "The trace holds no GPU work to explain.";
        return diagnosis;
    }
    Schedule schedule(trace, progress);
    diagnosis.span = schedule.work.end - trace.operations.front().start;
    diagnosis.path = findCriticalPath(schedule);
    Assessor(schedule, progress, diagnosis).assess();
    std::ranges::sort(diagnosis.findings, {}, [](const Finding& one) {
        return std::tuple(isLimit(one.cause), -one.lost, one.cause);
    });
    conclude(schedule, diagnosis);
    diagnosis.waits = std::move(schedule.waits);
    return diagnosis;
}

} // namespace core
