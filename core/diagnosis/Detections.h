#pragma once
// Runs the detectors on two threads. Each sees the claims of those before it, so their order
// counts. The second thread works back from the last, as if there were no claims. What it finds
// holds if there are none by then, or if the detector never asked for them.

#include "core/diagnosis/Detector.h"

#include <future>
#include <mutex>

namespace core {

/// It refers to its arguments.
class Detections {
public:
    /// The subject must have no claims yet.
    Detections(const Subject& subject, const Progress& progress);

    /// Call it once for each cause, in their order, and let the subject claim what it gives.
    std::optional<Suspect> take(Cause cause);

private:
    struct Detection {
        std::mutex mutex;
        bool isDone = false;
        bool restsOnNoClaims = false;
        std::optional<Suspect> suspect;
    };

    void workBack(const Subject& unclaimed);

    const Subject& m_subject;
    const Progress& m_progress;
    std::vector<Detection> m_detections; ///< by cause
    std::future<void> m_helper;          ///< last, so that it ends first
};

} // namespace core
