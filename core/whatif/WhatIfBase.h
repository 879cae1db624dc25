#pragma once
// A trace made ready for what-ifs. It is lifted once, and then any number of lists of changes can
// be tried on it, from any thread.

#include "core/lift/Lift.h"
#include "core/phases/Focus.h"

#include <mutex>

namespace core {

/// The original's Program and GPUs with some changes made. The Program keeps its origins.
struct Edited {
    Lifted model;
    bool isEdited = false;
};

class WhatIfBase {
public:
    /// Throws an Error if the trace has no GPU work.
    explicit WhatIfBase(std::shared_ptr<const Trace> original, const Progress& progress = {});

    const std::shared_ptr<const Trace>& original() const { return m_original; }
    const Schedule& schedule() const { return m_schedule; }
    const Lifted& lifted() const { return m_lifted; }
    const Phases& phases() const { return m_phases; }
    /// The main phase, where there are several; else the whole trace.
    Scope mainScope() const { return scopeOf(mainFocus(*m_original, m_phases)); }
    /// Of the original. A scope from a damaged file may lie outside it, and then has no operations.
    Part partIn(const Scope& scope) const;
    /// How much longer the original's whole span is than the scope's.
    Nanos outside(const Scope& scope) const;

    /// The simulated span of the edited Program that these changes gave. It remembers the latest
    /// answers, so a slider costs only the changes from its own on.
    Nanos spanOf(const Edited& edited, const std::vector<Change>& changes,
                 const Progress& progress) const;

    /// What these operations of the original take when it is simulated with no edit. The first call
    /// simulates it.
    Nanos replayOf(Indices operations, const Progress& progress) const;

    /// Changes a lifted Program's guessed waits, and is false if it has none of that kind.
    using Reguess = bool (*)(const Schedule& schedule, Program& program);
    /// How much longer the unedited simulation takes after that. Empty if it changes nothing.
    std::optional<Nanos> shiftBy(Reguess reguess, const Progress& progress) const;

private:
    std::shared_ptr<const Trace> m_original;
    Phases m_phases;
    Schedule m_schedule;
    Lifted m_lifted;
    mutable std::mutex m_mutex;
    mutable std::vector<Span> m_replay; ///< by operation
    mutable std::map<Reguess, std::optional<Nanos>> m_shifts;
    mutable std::vector<std::pair<std::vector<Change>, Nanos>> m_spans; ///< the latest used is last
};

Nanos simulatedSpan(const Edited& edited, const Progress& progress);

/// An edited Program's timeline as a trace.
struct Rendering {
    Trace trace;
    Origins origins; ///< by the trace's calls and operations
};
Rendering render(const Edited& edited, const Progress& progress);

} // namespace core
