#pragma once
// What the edits that cut work into other pieces share: they write the list of steps anew, and make
// tasks of another size.

#include "core/program/Program.h"

namespace core::edit {

class Rewriter {
public:
    /// `multiprocessors` is 0 if unknown.
    Rewriter(Program& program, double multiprocessors);

    /// Call it for each old step in turn, and then add at least one step in its place. Returns the
    /// step, with its references to earlier steps and to replaced tasks brought up to date.
    Step enter(Index old);
    /// `like` is the old step that it stands for, or `none`. Returns its index.
    Index add(const Step& step, Index like = none);
    /// Adds a copy of the task. From then on, what waits for the old one waits for the copy.
    Index repeatTask(Index task);
    void finish();

    /// Gives the task `factor` times as much data. `chunkBytes` is the largest copy that goes with
    /// it now, which tells how a kernel's grid follows the data.
    void resize(Task& task, double factor, std::int64_t chunkBytes);

    /// The accesses of the part of a task's work between two shares of it.
    std::vector<Access> partOf(Index accesses, double from, double to) const;

private:
    Program& m_program;
    double m_multiprocessors;
    std::vector<Step> m_steps;
    std::vector<Index> m_origins;
    std::vector<Index> m_newIndex;                            ///< by old step
    std::vector<Index> m_lastRepeat;                          ///< by old task
    std::map<std::pair<Index, double>, Index> m_resizedGrids; ///< by grid and factor
};

} // namespace core::edit
