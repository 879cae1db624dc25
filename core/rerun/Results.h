#pragma once
// Compares the data that the host got in two runs of a program.

#include "core/rerun/Plan.h"

#include <set>

namespace core::rerun {

struct Difference {
    std::vector<Name> changed{}; ///< the results with other data, as they were issued
    std::int64_t compared = 0;
    /// The first work of `base` that the other run did not come to; 0 if it took the same path.
    /// Nothing after that in its thread is compared.
    Name leftPathAt = 0;
};

/// Results that are `ignored` do not count.
Difference compareResults(const Log& base, const Log& other, const std::set<Name>& ignored = {},
                          Closeness closeness = Closeness::Rounding);

/// The work in the order that it ran in, and then the graphs' nodes in theirs.
std::vector<Name> orderOf(const Log& log);

} // namespace core::rerun
