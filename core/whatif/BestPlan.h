#pragma once
// Searches the edits that a programmer could make without a faster kernel or other hardware: the
// findings' fixes, pinning, chunks and streams, the issue order and graphs.

#include "core/whatif/WhatIfBase.h"

namespace core {

/// A plan is good enough if its time is within this share of the best found.
inline constexpr double nearlyBest = 0.05;

struct PlanSearch {
    Scope scope{}; ///< with none, it is for the main phase
    /// Else a plan has no edit whose safety is unknown.
    bool assumesIndependence = false;
};

struct BestPlan {
    std::vector<Change> changes{}; ///< empty if those before it are good enough already
    std::string remark{};          ///< if it is empty, or assuming independence would gain more
};

/// The shortest list that is good enough, to follow `changes`. It removes any race first, and makes
/// none. It takes up to a few hundred simulations, and fewer for a large trace.
BestPlan bestPlan(const WhatIfBase& base, const std::vector<Change>& changes,
                  const Progress& progress = {}, PlanSearch search = {});

} // namespace core
