#pragma once

#include "core/chart/Layout.h"

namespace core {

/// Adds the bars, their labels and the strips of these rows. A large trace is done on two threads,
/// since the time goes in waiting for memory.
void addLanes(Layer& layer, const Layout& layout, const std::vector<std::size_t>& rows);

/// Adds spans that are not records, in the place, ink and shape of `style`.
void addSpans(Layer& layer, const SpanSet& spans, const Viewport& view, const Box& style);

} // namespace core
