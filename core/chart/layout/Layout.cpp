#include "core/chart/layout/Layout.h"

#include <algorithm>
#include <cmath>

namespace core {
namespace {

constexpr double leastGutter = 128;
constexpr double widestGutter = 250;
constexpr double rightMargin = 24;
constexpr double overviewHeight = 20;
constexpr double bandHeight = 24;
constexpr double axisHeight = 26;

constexpr double headingHeight = 22;
constexpr double savingHeight = 26; ///< under the baseline
constexpr int fullPitch = 32;
constexpr int leastPitch = 14;
constexpr double reach = 3;

} // namespace

Layout::Layout(const Chart& chart, const Look& look, const Frame& frame)
    : m_chart(chart), m_look(look), m_frame(frame), m_shown(look.shownRows(chart.rows))
{
    double gutter = std::max(leastGutter, frame.gutter);
    m_foot = 4;
    for (std::size_t i = 0; i < chart.rows.size(); ++i) {
        const Row& each = chart.rows[i];
        if (!m_shown[i] || each.kind == RowKind::Heading)
            continue;
        const double indent = each.kind == RowKind::Kernel ? 96 : 44;
        gutter = std::max(
            gutter, std::min(indent + 7 * static_cast<double>(each.label.size()), widestGutter));
        m_foot = each.kind == RowKind::Baseline ? savingHeight : 4;
    }
    m_viewport = {frame.range, gutter,
                  std::max(1.0, std::floor(frame.width - gutter - rightMargin))};
    if (!look.isTrueTime && !chart.folds.pauses().empty())
        m_viewport.folds = &chart.folds;
    m_notes = placeNotes(frame.markers, m_viewport, frame.interactive ? 5 : 40);
    const double top = axis().bottom() + m_notes.height;
    m_body = {0, top, frame.width, std::max(0.0, frame.height - top - legend().height)};

    for (int pitch = fullPitch; pitch >= leastPitch; pitch -= 2) {
        placeRows(pitch);
        if (overflow() == 0)
            break;
    }
}

/// Streams and kernels can be many, so they give up height before the other rows do.
void Layout::placeRows(int streamPitch)
{
    m_tops.assign(1, 0);
    for (std::size_t i = 0; i < m_chart.rows.size(); ++i) {
        const Row& each = m_chart.rows[i];
        // A scenario is edited in its streams' rows, so there the others give way.
        const bool many = !m_chart.trace->scenario.operations.empty()
                              ? each.kind != RowKind::Stream
                              : each.kind == RowKind::Prediction || each.kind == RowKind::Stream ||
                                    each.kind == RowKind::Kernel;
        const double pitch =
            many ? streamPitch : std::max(streamPitch, std::min(streamPitch + 6, 24));
        const auto lanes = static_cast<double>(std::max<std::size_t>(each.lanes.size(), 1));
        // Nested ranges are of no use without their names, so their lanes never get thin.
        const double thinnest =
            each.source == Source::Range || each.source == Source::Operator ? 14 : 3;
        const double height = std::max(std::round(pitch * std::sqrt(lanes)), thinnest * lanes + 6);
        // The saving is drawn under the baseline's last row.
        const bool isUnderBaseline =
            i > 0 && m_shown[i - 1] && m_chart.rows[i - 1].kind == RowKind::Baseline;
        m_tops.push_back(m_tops.back() +
                         (!m_shown[i] ? 0
                          : each.kind == RowKind::Heading
                              ? (m_look.hasHeadings ? headingHeight + (isUnderBaseline ? 6 : 0) : 0)
                              : height));
    }
}

double Layout::naturalHeight(const Chart& chart, const Look& look, Frame frame)
{
    frame.height = 1e9;
    const Layout roomy(chart, look, frame);
    return roomy.body().y + roomy.m_tops.back() + roomy.m_foot + roomy.legend().height;
}

double Layout::leastHeight(const Chart& chart, const Look& look, Frame frame)
{
    frame.height = 0;
    const Layout tight(chart, look, frame);
    return tight.body().y + tight.overflow() + tight.legend().height;
}

Rect Layout::overview() const
{
    return {0, 0, m_frame.width, m_frame.interactive ? overviewHeight : 0};
}

Rect Layout::phaseBand() const
{
    const bool isShown = !m_frame.interactive && m_frame.gutter == 0 && m_chart.phases.areSeveral();
    return {0, overview().bottom(), m_frame.width, isShown ? bandHeight : 0};
}

Rect Layout::axis() const
{
    return {0, phaseBand().bottom(), m_frame.width, m_frame.hasAxis ? axisHeight : 0};
}

Rect Layout::legend() const
{
    return {0, m_body.bottom(), m_body.width, m_frame.hasLegend ? legendHeight : 0};
}

double Layout::overflow() const
{
    return std::max(0.0, m_tops.back() + m_foot - m_body.height);
}

Rect Layout::row(std::size_t index) const
{
    return {m_viewport.left, m_body.y + m_tops[index] - m_frame.scroll, m_viewport.width,
            m_tops[index + 1] - m_tops[index]};
}

Rect Layout::lane(std::size_t rowIndex, std::size_t laneIndex) const
{
    const Rect whole = row(rowIndex);
    const double margin = std::clamp(std::floor(whole.height / 8), 1.0, 3.0);
    const std::size_t lanes = std::max<std::size_t>(m_chart.rows[rowIndex].lanes.size(), 1);
    const double pitch = std::floor((whole.height - 2 * margin + 1) / static_cast<double>(lanes));
    return {whole.x, whole.y + margin + pitch * static_cast<double>(laneIndex), whole.width,
            pitch - 1};
}

std::optional<std::size_t> Layout::rowAt(double y) const
{
    const auto after = std::ranges::upper_bound(m_tops, y - m_body.y + m_frame.scroll);
    if (y < m_body.y || y >= m_body.bottom() || after == m_tops.begin() || after == m_tops.end())
        return std::nullopt;
    return static_cast<std::size_t>(after - m_tops.begin() - 1);
}

std::optional<Hit> Layout::hit(double x, double y) const
{
    const std::optional<std::size_t> index = rowAt(y);
    if (!index || x < m_viewport.left || x > m_viewport.right())
        return std::nullopt;
    const Row& found = m_chart.rows[*index];
    const Nanos time = m_viewport.timeAt(x);
    if (found.kind == RowKind::Overlap) {
        const SpanSet& overlap = m_chart.activities[found.activity].twoEngines;
        return overlap.busyWithin({time, time + 1}) > 0 ? std::optional(Hit{*index, {}, time})
                                                        : std::nullopt;
    }
    if (found.lanes.empty())
        return std::nullopt;

    std::size_t laneIndex = 0;
    while (laneIndex + 1 < found.lanes.size() && y >= lane(*index, laneIndex + 1).y)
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
            nearest = Hit{*index, {found.source, under.records[i]}, time};
        }
    }
    return nearest;
}

std::optional<Rect> Layout::bar(std::size_t rowIndex, Record record) const
{
    const Row& holder = m_chart.rows[rowIndex];
    if (!m_shown[rowIndex] || holder.source != record.source)
        return std::nullopt;
    for (std::size_t i = 0; i < holder.lanes.size(); ++i) {
        if (!std::ranges::binary_search(holder.lanes[i].records, record.index))
            continue;
        const Rect rect = lane(rowIndex, i);
        const Span span = m_chart.spanOf(record);
        const double left = std::clamp(m_viewport.x(span.start), rect.x - 8, rect.right() + 8);
        const double right = std::clamp(m_viewport.x(span.end), left + 2, rect.right() + 10);
        return Rect{left, rect.y, right - left, rect.height};
    }
    return std::nullopt;
}

} // namespace core
