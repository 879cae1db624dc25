#pragma once
// Gives a trace what only its Program knows: the data flow, and the races.

#include "core/engine/Races.h"

namespace core {

inline constexpr std::size_t mostRaces = 20;

/// Which records of a trace stand for the parts of a Program. Any may be `none`.
struct Bars {
    explicit Bars(const Program& program)
        : calls(program.steps.size(), none),
          tasks(program.tasks.size()),
          ranges(program.hostWork.size(), none)
    {
    }

    Record of(User user) const
    {
        return user.task != none ? tasks[user.task] : Record{Source::Range, ranges[user.hostWork]};
    }

    std::vector<Index> calls;     ///< by step
    std::vector<Record> tasks;    ///< an operation, or a host function's range
    std::vector<Index> ranges;    ///< by host work
    std::vector<Index> threads{}; ///< by the Program's; none is `none`
};

/// The first few.
std::vector<Race> racesOf(const Program& program, const Bars& bars, Reading reading);

/// Replaces the trace's races. It gets a flow too, if the Program knows all its waits and the trace
/// has all its work. Inferred accesses become its DataMap.
void attachFlow(Trace& trace, const Program& program, const Bars& bars);

} // namespace core
