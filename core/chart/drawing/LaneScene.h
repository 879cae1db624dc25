#pragma once

#include "core/chart/layout/Layout.h"

#include <atomic>
#include <future>

namespace core {

/// Makes the bars, their labels and the strips of these rows. For a large trace other threads start
/// on them at once, since the time goes in waiting for memory.
class LaneJob {
public:
    LaneJob(const Layout& layout, std::vector<std::size_t> rows);

    /// Helps with the rows that are left, and adds them all.
    void finish(Layer& layer);

private:
    void work();

    const Layout& m_layout;
    std::vector<std::size_t> m_rows;
    std::vector<Layer> m_made; ///< by place in `m_rows`
    std::atomic<std::size_t> m_next = 0;
    std::vector<std::future<void>> m_helpers;
};

/// Adds spans that are not records, in the place, ink and shape of `style`.
void addSpans(Layer& layer, const SpanSet& spans, const Viewport& view, const Box& style);

} // namespace core
