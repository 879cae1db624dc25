#pragma once
// A trace made ready for what-ifs. It is lifted once, and then any number of lists of changes can
// be tried on it, from any thread.

#include "core/lift/Lift.h"

#include <mutex>

namespace core {

/// The original's Program and GPUs with some changes made. The Program keeps its origins.
struct Draft {
    Lifted model;
    bool isEdited = false;
};

class Study {
public:
    /// Throws an Error if the trace has no GPU work.
    explicit Study(std::shared_ptr<const Trace> original, const Progress& progress = {});

    const std::shared_ptr<const Trace>& original() const { return m_original; }
    const Schedule& schedule() const { return m_schedule; }
    const Lifted& lifted() const { return m_lifted; }
    /// The time before the work that is judged. No change is meant to shorten it.
    Nanos startUp() const { return m_schedule.work.start - m_original->operations.front().start; }

    /// The simulated span of the draft that these changes gave. It remembers the latest answers, so
    /// a slider costs only the changes from its own on.
    Nanos spanOf(const Draft& draft, const std::vector<Change>& changes,
                 const Progress& progress) const;

private:
    std::shared_ptr<const Trace> m_original;
    Schedule m_schedule;
    Lifted m_lifted;
    mutable std::mutex m_mutex;
    mutable std::vector<std::pair<std::vector<Change>, Nanos>> m_spans; ///< the latest used is last
};

Nanos simulatedSpan(const Draft& draft, const Progress& progress);

/// A draft's timeline as a trace.
struct Rendering {
    Trace trace;
    Origins origins; ///< by the trace's calls and operations
};
Rendering render(const Draft& draft, const Progress& progress);

} // namespace core
