#include "core/diagnosis/Diagnosis.h"

#include "core/diagnosis/Assessment.h"
#include "core/diagnosis/Conclusion.h"

#include <fmt/format.h>

namespace core {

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
    const Nanos before = finding.spanAfter + finding.lost;
    if (const Nanos startUp = path[PathPart::StartUp]; startUp > 0)
        return fmt::format("Estimated gain {}, from {} to {} after start-up.",
                           formatDuration(finding.lost), formatDuration(before - startUp),
                           formatDuration(finding.spanAfter - startUp));
    return fmt::format("Estimated gain {}, from {} to {}.", time, formatDuration(before),
                       formatDuration(finding.spanAfter));
}

Diagnosis diagnose(const Trace& trace, const Progress& progress, const Remedies& remedies)
{
    Diagnosis diagnosis;
    if (trace.operations.empty()) {
        diagnosis.verdict = "The trace holds no GPU work to explain.";
        return diagnosis;
    }
    Schedule schedule(trace, progress);
    diagnosis.span = schedule.work.end - trace.operations.front().start;
    diagnosis.path = findCriticalPath(schedule);
    const Lifted lifted = lift(schedule, progress);
    Assessment(schedule, lifted, progress).addFindings(diagnosis, remedies);
    conclude(schedule, lifted, diagnosis);
    diagnosis.waits = std::move(schedule.waits);
    return diagnosis;
}

} // namespace core
