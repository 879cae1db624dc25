#pragma once
// Compares the order that a Program's data needs with the order that CUDA promises it. Times play
// no part: work that merely happens to end first still races.
//
// Each function is linear in the steps and tasks, times the streams.

#include "core/program/Edit.h"

#include <set>

namespace core {

/// Two uses of the same data, of which at least one writes. `first` was issued first, or comes
/// first in a scenario's text.
struct Conflict {
    User first;
    User second;
    Access firstAccess;
    Access secondAccess;
    bool needsJoin = false; ///< from `removeRaces`: nothing says which thread issues first
};

/// The conflicts that nothing promised puts in an order, up to `most` of them. An access is
/// compared with the last write before it, and a write also with the reads since.
std::vector<Conflict> findRaces(const Program& program, std::size_t most);

/// Adds the waits that remove all races, and returns the race that each is for. No wait is implied
/// by the others, and each holds back only work that needs it. Where no event can, because nothing
/// says which thread issues first, the second thread joins the first.
std::vector<Conflict> removeRaces(Program& program);

/// The order in which a lifted Program uses its data, against which edits of it are checked.
class DataOrder {
public:
    explicit DataOrder(const Program& program);

    struct Damage {
        std::optional<Conflict> race{};     ///< one that the Program did not have
        std::optional<Conflict> reversal{}; ///< now in the other order, so the result changes
    };
    Damage damageIn(const Program& edited) const;

private:
    std::vector<Index> m_turns;                 ///< by the accesses' ids
    std::set<std::pair<Index, Index>> m_racing; ///< ids, the smaller first
};

/// Whether all the GPU's work says exactly which data it uses.
bool hasExactAccesses(const Program& program);

} // namespace core
