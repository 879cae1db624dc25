#include "core/chart/input/Navigation.h"

#include "core/chart/model/Search.h"

#include <algorithm>

namespace core {
namespace {

constexpr double snapPixels = 8;

/// Passes the spans on each side of `time`, in every lane, to `visit(span, record)`.
template <typename Visit>
void around(const Row& row, Nanos time, const Visit& visit)
{
    for (const Lane& lane : row.lanes) {
        const std::size_t next = lane.spans.firstEndingAfter(time);
        for (std::size_t i = next > 0 ? next - 1 : 0; i <= next && i < lane.spans.size(); ++i)
            visit(lane.spans[i], lane.records[i]);
    }
}

Hit nearestInRow(const Chart& chart, std::size_t row, Nanos time)
{
    Hit nearest{row, {chart.rows[row].source}, time};
    Nanos least = std::numeric_limits<Nanos>::max();
    around(chart.rows[row], time, [&](Span span, Index record) {
        if (const Nanos distance = std::max({Nanos{0}, span.start - time, time + 1 - span.end});
            distance < least) {
            least = distance;
            nearest.record.index = record;
        }
    });
    return nearest;
}

std::optional<Hit> alongRow(const Row& row, const Hit& from, bool later)
{
    std::optional<Index> best;
    for (const Lane& lane : row.lanes) {
        const auto same = std::ranges::equal_range(lane.records, from.record.index);
        if (later && same.end() != lane.records.end())
            best = std::min(best.value_or(none), *same.end());
        if (!later && same.begin() != lane.records.begin())
            best = std::max(best.value_or(0), *(same.begin() - 1));
    }
    return best ? std::optional(Hit{from.row, {row.source, *best}}) : std::nullopt;
}

} // namespace

std::optional<Hit> neighbour(const Layout& layout, const Hit& from, Direction direction)
{
    const Chart& chart = layout.chart();
    if (direction == Direction::Earlier || direction == Direction::Later)
        return alongRow(chart.rows[from.row], from, direction == Direction::Later);
    const Span span = chart.spanOf(from.record);
    const auto next = [&](std::size_t row) {
        return direction == Direction::Down ? row + 1 : row - 1;
    };
    // Going up from row 0 wraps to a huge index, which ends the loop too.
    for (std::size_t row = next(from.row); row < chart.rows.size(); row = next(row)) {
        if (layout.shows(row) && !chart.rows[row].lanes.empty())
            return nearestInRow(chart, row, span.start + span.length() / 2);
    }
    return std::nullopt;
}

std::optional<Hit> firstInView(const Layout& layout)
{
    const std::span<const Row> rows = layout.chart().rows;
    std::optional<Hit> first;
    for (std::size_t row = 0; row < rows.size(); ++row) {
        if (!layout.shows(row) || rows[row].lanes.empty())
            continue;
        first = nearestInRow(layout.chart(), row, layout.viewport().range.start);
        if (rows[row].kind != RowKind::Host)
            break;
    }
    return first;
}

Hit locate(const Layout& layout, Record record)
{
    Hit hit{0, record};
    for (std::size_t row = 0; row < layout.chart().rows.size(); ++row)
        hit.row = layout.bar(row, record) ? row : hit.row;
    return hit;
}

Span rangeShowing(const Layout& layout, Record record)
{
    const Span span = layout.chart().spanOf(record);
    const Span range = layout.frame().range;
    // A bar too narrow to find gets a twentieth of the width; else the zoom stays.
    const bool tiny = layout.viewport().x(span.end) - layout.viewport().x(span.start) < 1;
    const Nanos half = tiny ? span.length() * 10 : range.length() / 2;
    const Nanos middle = span.start + std::min(span.length() / 2, half);
    return tiny || span.end <= range.start || span.start >= range.end
               ? rangeAround({middle - half, middle + half}, layout.chart().extent)
               : range;
}

double scrollTo(const Layout& layout, std::size_t row)
{
    const Rect rect = layout.row(row);
    return std::min(rect.y - layout.body().y,
                    std::max(0.0, rect.bottom() - layout.body().bottom()));
}

Nanos snappedTime(const Layout& layout, double x, double y)
{
    const Viewport& view = layout.viewport();
    x = std::clamp(x, view.left, view.right());
    const Nanos time = view.timeAt(x);
    std::optional<Nanos> snapped;
    double least = snapPixels;
    const auto tryRow = [&](const Row& row) {
        around(row, time, [&](Span span, Index) {
            for (const Nanos edge : {span.start, span.end}) {
                if (const double distance = std::abs(view.x(edge) - x); distance <= least) {
                    least = distance;
                    snapped = edge;
                }
            }
        });
    };
    const std::span<const Row> rows = layout.chart().rows;
    if (const auto under = layout.rowAt(y))
        tryRow(rows[*under]);
    if (snapped)
        return *snapped;
    for (std::size_t row = 0; row < rows.size(); ++row) {
        if (layout.shows(row) && rows[row].kind != RowKind::Host)
            tryRow(rows[row]);
    }
    return snapped.value_or(time);
}

std::optional<Record> nextMatch(const Chart& chart, std::string_view sought,
                                std::optional<Record> from, bool backwards)
{
    const Trace& trace = *chart.trace;
    // Most searches fail on the names alone, without a pass over the records.
    Search search(chart, sought);
    const auto fits = [&](std::string_view name) { return search.isIn(name); };
    if (std::ranges::none_of(trace.names, fits) && std::ranges::none_of(operationNames.names, fits))
        return std::nullopt;

    for (const auto& [source, count] : {std::pair(Source::Operation, trace.operations.size()),
                                        {Source::HostCall, trace.calls.size()},
                                        {Source::Range, trace.ranges.size()},
                                        {Source::Operator, trace.operators.size()}}) {
        std::size_t at = from && from->source == source ? from->index : backwards ? 0 : count - 1;
        for (std::size_t step = 0; step < count; ++step) {
            at = backwards ? (at == 0 ? count : at) - 1 : at + 1 == count ? 0 : at + 1;
            const Record record{source, static_cast<Index>(at)};
            if (search.names(record))
                return record;
        }
    }
    return std::nullopt;
}

} // namespace core
