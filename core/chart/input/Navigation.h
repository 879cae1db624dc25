#pragma once
// Finding the next bar: for arrow keys, snapping and search.

#include "core/chart/layout/Layout.h"

namespace core {

enum class Direction { Earlier, Later, Up, Down };

/// The next record along the row, or the nearest in time in the next row that has any.
std::optional<Hit> neighbour(const Layout& layout, const Hit& from, Direction direction);
/// A bar near the start of the view, to begin stepping from.
std::optional<Hit> firstInView(const Layout& layout);
/// The record in the last row that shows it; in row 0 if none does.
Hit locate(const Layout& layout, Record record);
/// The range in view, if the record can be seen in it. Else one round the record.
Span rangeShowing(const Layout& layout, Record record);
/// How much further to scroll for the row to be in view.
double scrollTo(const Layout& layout, std::size_t row);

/// The time at `x`, moved to a bar's edge if one is within 8 pixels: in the row at `y` if that has
/// one, or else in any row of the GPU.
Nanos snappedTime(const Layout& layout, double x, double y);

/// The next record after or before `from` whose name holds `sought`, wrapping round. Host calls,
/// ranges and operators are searched if no operation matches.
std::optional<Record> nextMatch(const Chart& chart, std::string_view sought,
                                std::optional<Record> from, bool backwards);

} // namespace core
