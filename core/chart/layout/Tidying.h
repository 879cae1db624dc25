#pragma once
// Makes room for the streams' rows in a view of limited height.

#include "core/chart/layout/Layout.h"

namespace core {

/// Hides the rows of a user's program that have nothing in this time. Then, while the first streams
/// would be out of sight, it closes the groups above them, except for those that are `keptOpen`.
Look tidied(const Chart& chart, Look look, const Frame& frame, Span time,
            const std::set<std::string>& keptOpen);

} // namespace core
