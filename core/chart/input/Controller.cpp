#include "core/chart/input/Controller.h"

#include "core/chart/drawing/TieScene.h"
#include "core/chart/layout/Tidying.h"

#include <algorithm>
#include <cmath>

namespace core {

double zoomOfTurn(double turn)
{
    // A touchpad's fling can add up to any number of notches.
    return std::pow(1.3, std::clamp(turn / 120, -10.0, 10.0));
}

void Controller::setChart(std::shared_ptr<const Chart> chart, std::vector<Marker> markers)
{
    m_chart = std::move(chart);
    m_markers = std::move(markers);
    m_seen = m_range = m_chart->work;
    m_history = {};
    m_drag.reset();
    m_look.spotlight.reset();
    tidy();
    select(std::nullopt);
    changed(Changed::Chart);
}

void Controller::refocus(std::shared_ptr<const Chart> chart)
{
    // A drag's viewport refers to the folds of the chart that goes.
    if (m_drag && m_drag->view.folds != nullptr)
        m_drag->view.folds = &chart->folds;
    m_chart = std::move(chart);
    m_look.spotlight.reset();
    tidy();
    changed(Changed::View);
}

void Controller::tidy()
{
    m_tidied =
        m_chart ? tidied(*m_chart, m_look, chartLayout().frame(), m_seen, m_keptOpen) : m_look;
}

Layout Controller::chartLayout() const
{
    const auto [width, height] = chartSize();
    return {*m_chart, m_tidied, {width, height, m_range, m_scroll, true, m_markers}};
}

void Controller::setLook(Look look)
{
    m_look = std::move(look);
    tidy();
    changed(Changed::Look);
}

void Controller::setMarkers(std::vector<Marker> markers)
{
    m_markers = std::move(markers);
    std::ranges::sort(m_markers, {}, &Marker::time);
    changed(Changed::Markers);
}

void Controller::setRange(Span range, Move move)
{
    if (range != m_range)
        m_history.leave(std::exchange(m_range, range), move == Move::Gradual);
    if (range.start < m_seen.start || range.end > m_seen.end) {
        m_seen = {std::min(m_seen.start, range.start), std::max(m_seen.end, range.end)};
        tidy();
    }
    changed(Changed::View);
}

void Controller::setScroll(double scroll)
{
    m_scroll = m_chart ? std::max(0.0, std::min(scroll, std::ceil(chartLayout().overflow()))) : 0;
    changed(Changed::View);
}

void Controller::zoom(double factor)
{
    if (!m_chart)
        return;
    const Viewport view = chartLayout().viewport();
    const Span around = selectedSpan().value_or(m_range);
    const double x = m_pointer ? m_pointer->x : view.x(around.start + around.length() / 2);
    setRange(view.zoomed(std::clamp(x, view.left, view.right()), factor, m_chart->extent),
             Move::Gradual);
}

void Controller::pan(double pixels)
{
    if (m_chart)
        setRange(chartLayout().viewport().panned(pixels, m_chart->extent), Move::Gradual);
}

void Controller::zoomTo(Span span)
{
    if (m_chart)
        setRange(rangeAround(span, m_chart->extent));
}

void Controller::fit()
{
    if (const auto span = selectedSpan())
        zoomTo({span->start - span->length() / 10, span->end + span->length() / 10});
    else if (m_chart)
        setRange(m_chart->work);
}

void Controller::back()
{
    m_range = m_history.back(m_range);
    changed(Changed::View);
}

void Controller::forward()
{
    m_range = m_history.forward(m_range);
    changed(Changed::View);
}

std::optional<Span> Controller::selectedSpan() const
{
    const std::optional<Hit>& bar = selected();
    return bar ? m_chart->spanOf(bar->record) : selectedRange();
}

void Controller::reveal(const Hit& hit)
{
    select(hit);
    setRange(rangeShowing(chartLayout(), hit.record));
    setScroll(m_scroll + scrollTo(chartLayout(), hit.row));
}

void Controller::reveal(Record record)
{
    // Its row shows only once its time has.
    setRange(rangeShowing(chartLayout(), record));
    reveal(locate(chartLayout(), record));
}

bool Controller::revealMatch(bool backwards)
{
    const std::optional<Hit>& bar = selected();
    const std::optional<Record> found = nextMatch(
        *m_chart, m_look.search, bar ? std::optional(bar->record) : std::nullopt, backwards);
    found ? reveal(*found) : select(std::nullopt);
    return found.has_value();
}

void Controller::setPointer(std::optional<Point> pointer)
{
    m_pointer = pointer;
    changed(Changed::Hover);
}

std::optional<Hit> Controller::hovered() const
{
    return m_chart && m_pointer ? chartLayout().hit(m_pointer->x, m_pointer->y) : std::nullopt;
}

std::optional<Tooltip> Controller::tooltip() const
{
    if (!m_chart || !m_pointer)
        return std::nullopt;
    const auto [x, y] = *m_pointer;
    const Layout layout = chartLayout();
    if (const EventMark* event = eventAt(layout, x, y))
        return eventTooltip(*m_chart, *event);
    if (const auto hit = layout.hit(x, y))
        return tooltipFor(*m_chart, *hit);
    const auto marker = markerAt(layout, x, y);
    if (!marker)
        return idleTooltip(layout, x, y);
    const Marker& found = m_markers[*marker];
    return Tooltip{found.note.empty() ? "A note with no text" : found.note,
                   {"At " + formatInstant(found.time, 1, found.time)}};
}

Overlay Controller::overlay() const
{
    const std::optional<Hit>& bar = selected();
    Overlay overlay{.range = selectedRange()};
    for (const auto& hit : {bar, hovered()}) {
        if (hit && hit->record.index != none)
            overlay.lit.push_back(hit->record);
    }
    if (bar && bar->record.source == Source::Operation)
        overlay.explained = bar->record.index;
    return overlay;
}

void Controller::press(Point point, Modifiers modifiers)
{
    const Layout layout = chartLayout();
    DragKind kind = DragKind::Pan;
    if (point.y < layout.overview().bottom() && point.x >= layout.viewport().left)
        kind = DragKind::Overview;
    else if (modifiers.control)
        kind = DragKind::ZoomTo;
    else if (modifiers.shift || point.y < layout.axis().bottom())
        kind = DragKind::Measure;
    m_drag = {kind,
              point,
              layout.viewport(),
              m_scroll,
              snappedTime(layout, point.x, point.y),
              kind == DragKind::Overview};
    movePointer(point);
}

void Controller::movePointer(Point point)
{
    const Point moved =
        m_drag ? Point{point.x - m_drag->from.x, point.y - m_drag->from.y} : Point();
    if (!m_drag || (!m_drag->hasMoved && std::abs(moved.x) + std::abs(moved.y) < leastDrag)) {
        setPointer(point);
        return;
    }
    m_drag->hasMoved = true;
    const Drag drag = *m_drag;
    setPointer(std::nullopt);
    const Layout layout = chartLayout();
    if (drag.kind == DragKind::Pan) {
        setRange(drag.view.panned(moved.x, m_chart->extent), Move::Gradual);
        setScroll(drag.scroll - moved.y);
    } else if (drag.kind == DragKind::Overview) {
        const Nanos length = drag.view.range.length();
        const Nanos start = layout.wholeView().timeAt(point.x) - length / 2;
        setRange(rangeAround({start, start + length}, m_chart->extent), Move::Gradual);
    } else {
        const Nanos time = snappedTime(layout, point.x, point.y);
        selectRange({std::min(drag.anchor, time), std::max(drag.anchor, time)});
    }
}

void Controller::release()
{
    const std::optional<Drag> drag = std::exchange(m_drag, std::nullopt);
    if (drag && !drag->hasMoved) {
        click(drag->from);
    } else if (const auto range = selectedRange();
               drag && range && drag->kind == DragKind::ZoomTo) {
        zoomTo(*range);
        select(std::nullopt);
    }
}

void Controller::click(Point point)
{
    const Layout layout = chartLayout();
    const auto index = layout.rowAt(point.y);
    if (!index || point.x >= layout.viewport().left) {
        select(layout.hit(point.x, point.y));
    } else if (const Row& row = m_chart->rows[*index]; row.hasChildren) {
        m_keptOpen.insert(row.key);
        m_look.setOpen(row, !m_tidied.isOpen(row));
        tidy();
        changed(Changed::Look);
    }
}

void Controller::doubleClick(Point point)
{
    if (point.x < chartLayout().viewport().left)
        return;
    m_drag.reset();
    click(point);
    fit();
}

void Controller::turnWheel(Point point, Point turn, Modifiers modifiers)
{
    constexpr double scrollOfTurn = 0.6; // a notch scrolls by about three rows
    setPointer(point);
    if (point.x < chartLayout().viewport().left)
        setScroll(m_scroll - turn.y * scrollOfTurn);
    else if (std::abs(turn.x) > std::abs(turn.y))
        pan(turn.x);
    else if (modifiers.shift)
        pan(turn.y);
    else
        zoom(zoomOfTurn(turn.y));
}

void Controller::step(Direction direction)
{
    setPointer(std::nullopt);
    const std::optional<Hit>& from = selected();
    if (const auto next =
            from ? neighbour(chartLayout(), *from, direction) : firstInView(chartLayout()))
        reveal(*next);
}

} // namespace core
