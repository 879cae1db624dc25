#pragma once
// Finds the two pieces of work whose order decides a result. Any order that CUDA allows can be
// turned into any other by exchanging neighbours, and each order on that way is allowed too. So a
// bisection of the way ends at two orders that differ in one exchange, and give other data.

#include "core/rerun/Plan.h"

#include <functional>
#include <optional>

namespace core::rerun {

struct Exchange {
    Name first = 0; ///< in the order that gives the usual result
    Name second = 0;
    std::vector<Name> usual{};
    std::vector<Name> other{};
};

/// `usual` gives the usual result, and `other` is taken not to. `changesResult` runs an order.
/// Pairs for which `isSuspect` holds are tried first, so that a good guess takes at most four runs,
/// and none about twice the logarithm of the pieces. Empty if the two orders are the same.
std::optional<Exchange>
narrowDown(const std::vector<Name>& usual, const std::vector<Name>& other,
           const std::function<bool(const std::vector<Name>&)>& changesResult,
           const std::function<bool(Name, Name)>& isSuspect);

} // namespace core::rerun
