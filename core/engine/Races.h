#pragma once
// Compares the order that a Program's data needs with the order that CUDA promises it. Times play
// no part: work that merely happens to end first still races.
//
// Each function is linear in the steps and tasks, times the streams.

#include "core/program/Edit.h"

#include <functional>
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

/// How much of a recording's accesses counts. A script's are the same in all three.
enum class Reading : std::uint8_t { Certain, Likely, Possible };

/// The conflicts that nothing promised puts in an order, up to `most` of them. An access is
/// compared with the last write before it, and a write also with the reads since.
std::vector<Conflict> findRaces(const Program& program, std::size_t most,
                                Reading reading = Reading::Certain);

/// Adds the waits that remove all races, and returns the race that each is for. No wait is implied
/// by the others, and each holds back only work that needs it. Where no event can, because nothing
/// says which thread issues first, the second thread joins the first.
std::vector<Conflict> removeRaces(Program& program);

/// What an edit does to a Program's data. The conflicts name the unedited Program's work, in the
/// order that it had there.
struct Harm {
    std::vector<Conflict> conflicts{}; ///< the first few that have lost their order
    bool isReversal = false;           ///< the first is now in the other order, which no wait cures
};

/// The order in which a lifted Program uses its data, against which edits of it are checked.
class DataOrder {
public:
    explicit DataOrder(const Program& program);

    /// Certain ones.
    bool hasRaces() const { return !m_certain.empty(); }
    /// Races that the Program had already are no harm.
    Harm harmIn(const Program& edited) const;
    /// As the function of that name, but for inferred races that the Program had already.
    std::vector<Conflict> removeRaces(Program& edited) const;

private:
    struct Place {
        Index turn = 0;
        User user{};
    };

    std::vector<Place> m_places;                ///< by the accesses' ids
    std::set<std::pair<Index, Index>> m_racing; ///< ids, the smaller first
    std::set<std::pair<Index, Index>> m_certain;
};

/// Whether an edit of a recording would do harm if each pointer reached as far as it can.
bool mayHarm(const Program& original, const Program& edited);

/// Whether all the GPU's work says which data it uses. Of a recording's operations, only those for
/// which `counts` holds are asked.
bool knowsAccesses(const Program& program, const std::function<bool(Index task)>& counts = {});

} // namespace core
