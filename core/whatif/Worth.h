#pragma once
// What is worth speeding up? A part of a run is worth what the whole would gain if that part took
// half its time. A kernel that hides behind copies is worth nothing, however long it runs.

#include "core/whatif/WhatIfBase.h"

namespace core {

struct Worth {
    std::string name; ///< "blur", "Uploads"
    Change change;    ///< that halves it
    Nanos time = 0;   ///< that it takes now, each piece as if alone
    Nanos gain = 0;
};

inline constexpr std::size_t mostKernelsRanked = 20;

/// The longest kernels, each direction of copies and the host's work, on top of these changes, by
/// falling gain. It takes one simulation for each. All its figures are of the scope.
std::vector<Worth> rankWorth(const WhatIfBase& base, const std::vector<Change>& changes,
                             const Progress& progress = {}, const Scope& scope = {});
/// "1.20 ms", or "nothing" for under a hundredth of the time that it saves itself.
std::string describeWorth(const Worth& part);

} // namespace core
