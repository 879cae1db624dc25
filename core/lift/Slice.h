#pragma once
// The Program of one part of a trace. Simulating it costs what that part costs, however long the
// rest of the trace is.

#include "core/lift/Lift.h"
#include "core/trace/Part.h"

namespace core {

class Slice {
public:
    /// `whole` is as lifted. What the part waited for outside itself counts as done. It is for
    /// timing alone, and has no accesses.
    Slice(const Trace& trace, const Program& whole, const Part& part);

    const Program& program() const { return m_program; }
    /// An edit of the whole Program, for this one. It leaves out what lies outside.
    Edit renumbered(Edit edit) const;

private:
    void number(const Trace& trace, const Program& whole, const Part& part);
    void addStep(Step step, const Program& whole);
    Index stepOf(Index step) const { return step == none ? none : m_steps[step]; }
    Index taskOf(Index task) const { return task == none ? none : m_tasks[task]; }

    Program m_program;
    // By the whole Program's indices; `none` for what is left out.
    std::vector<Index> m_steps;
    std::vector<Index> m_tasks;
};

} // namespace core
