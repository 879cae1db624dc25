#include "core/diagnosis/Detections.h"

#include "core/base/Parallel.h"
#include "core/diagnosis/Descriptor.h"

#include <utility>

namespace core {
namespace {

std::optional<Suspect> runDetector(Cause cause, const Subject& subject, const Progress& progress)
{
    progress.throwIfCancelled();
    const auto detect = descriptorOf(cause).detect;
    return detect != nullptr ? detect(subject) : std::nullopt;
}

} // namespace

Detections::Detections(const Subject& subject, const Progress& progress)
    : m_subject(subject), m_progress(progress), m_detections(allCauses().size())
{
    if (policyFor(subject.part.operations.size()) == std::launch::async)
        m_helper = std::async(std::launch::async, &Detections::workBack, this, subject);
}

/// If it throws, `take` finds the work undone, and meets the same error.
void Detections::workBack(const Subject& unclaimed)
{
    for (std::size_t index = m_detections.size(); index-- > 0;) {
        Detection& detection = m_detections[index];
        const std::unique_lock lock(detection.mutex, std::try_to_lock);
        if (!lock || detection.isDone)
            return;
        unclaimed.wasAskedForClaims = false;
        detection.suspect = runDetector(allCauses()[index], unclaimed, m_progress);
        detection.restsOnNoClaims = unclaimed.wasAskedForClaims;
        detection.isDone = true;
    }
}

std::optional<Suspect> Detections::take(Cause cause)
{
    Detection& detection = m_detections[static_cast<std::size_t>(cause)];
    const std::scoped_lock lock(detection.mutex);
    if (!std::exchange(detection.isDone, true) ||
        (detection.restsOnNoClaims && m_subject.hasClaims()))
        return runDetector(cause, m_subject, m_progress);
    return std::move(detection.suspect);
}

} // namespace core
