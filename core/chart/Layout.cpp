#include "core/chart/Layout.h"

#include <algorithm>
#include <cmath>

namespace core {
namespace {

constexpr double gutter = 124;
constexpr double rightMargin = 24;
constexpr double axisHeight = 26;
constexpr double legendHeight = 32;
constexpr double headingHeight = 24;
constexpr double footHeight = 28; ///< for the time saved, under the baseline
constexpr int fullPitch = 32;
constexpr int leastPitch = 14;
constexpr double reach = 3;

/// Streams can be many, so they give up height before the other rows do.
std::vector<double> rowTops(const Chart& chart, int streamPitch)
{
    std::vector<double> tops{0};
    for (const Row& row : chart.rows) {
        const double pitch = row.kind == RowKind::Stream ? streamPitch : std::max(streamPitch, 24);
        const auto lanes = static_cast<double>(std::max<std::size_t>(row.lanes.size(), 1));
        const double height = std::max(std::round(pitch * std::sqrt(lanes)), 3 * lanes + 6);
        tops.push_back(tops.back() + (row.kind == RowKind::Heading ? headingHeight : height));
    }
    return tops;
}

double footOf(const Chart& chart)
{
    return chart.trace->baseline ? footHeight : 4;
}

} // namespace

Layout::Layout(const Chart& chart, double width, double height, Span range, double scroll)
    : m_chart(chart),
      m_body{0, axisHeight, width, std::max(0.0, height - axisHeight - legendHeight)},
      m_viewport{range, gutter, std::max(1.0, width - gutter - rightMargin)},
      m_scroll(scroll)
{
    for (int pitch = fullPitch; pitch >= leastPitch; pitch -= 2) {
        m_tops = rowTops(chart, pitch);
        if (overflow() == 0)
            break;
    }
}

double Layout::naturalHeight(const Chart& chart)
{
    return axisHeight + rowTops(chart, fullPitch).back() + footOf(chart) + legendHeight;
}

Rect Layout::axis() const
{
    return {0, 0, m_body.width, axisHeight};
}

Rect Layout::legend() const
{
    return {0, m_body.bottom(), m_body.width, legendHeight};
}

double Layout::overflow() const
{
    return std::max(0.0, m_tops.back() + footOf(m_chart) - m_body.height);
}

Rect Layout::row(std::size_t index) const
{
    return {m_viewport.left, m_body.y + m_tops[index] - m_scroll, m_viewport.width,
            m_tops[index + 1] - m_tops[index]};
}

Rect Layout::lane(std::size_t rowIndex, std::size_t laneIndex) const
{
    const Rect whole = row(rowIndex);
    const double margin = std::clamp(std::floor(whole.height / 8), 1.0, 4.0);
    const std::size_t lanes = std::max<std::size_t>(m_chart.rows[rowIndex].lanes.size(), 1);
    const double pitch = std::floor((whole.height - 2 * margin + 1) / static_cast<double>(lanes));
    return {whole.x, whole.y + margin + pitch * static_cast<double>(laneIndex), whole.width,
            pitch - 1};
}

std::optional<Hit> Layout::hit(double x, double y) const
{
    if (y < m_body.y || y >= m_body.bottom() || x < m_viewport.left || x > m_viewport.right())
        return std::nullopt;
    const auto after = std::ranges::upper_bound(m_tops, y - m_body.y + m_scroll);
    if (after == m_tops.begin() || after == m_tops.end())
        return std::nullopt;
    const auto index = static_cast<std::size_t>(after - m_tops.begin() - 1);
    const Row& found = m_chart.rows[index];
    const Nanos time = m_viewport.timeAt(x);
    if (found.kind == RowKind::Overlap) {
        const SpanSet& overlap = m_chart.activities[found.activity].twoEngines;
        return overlap.busyWithin({time, time + 1}) > 0 ? std::optional(Hit{index, none, time})
                                                        : std::nullopt;
    }
    if (found.lanes.empty())
        return std::nullopt;
    std::size_t laneIndex = 0;
    while (laneIndex + 1 < found.lanes.size() && y >= lane(index, laneIndex + 1).y)
        ++laneIndex;
    const Lane& under = found.lanes[laneIndex];

    std::optional<Hit> nearest;
    double least = reach;
    const std::size_t next = under.spans.firstEndingAfter(time);
    for (std::size_t i = next > 0 ? next - 1 : 0; i <= next && i < under.spans.size(); ++i) {
        const Span span = under.spans[i];
        const double distance =
            std::max({0.0, m_viewport.x(span.start) - x, x - m_viewport.x(span.end)});
        if (distance <= least) {
            least = distance;
            nearest = Hit{index, under.records[i], time};
        }
    }
    return nearest;
}

} // namespace core
