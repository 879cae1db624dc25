#include "ui/panels/StackView.h"

#include "core/chart/input/Controller.h"
#include "ui/panels/RunList.h"
#include "ui/timeline/Captions.h"
#include "ui/timeline/RowPicker.h"

#include <QMenu>
#include <QMouseEvent>
#include <QPainter>
#include <QScrollBar>

namespace ui {

StackView::StackView(Runs& runs) : m_runs(runs)
{
    setAccessibleName("Runs on one axis");
    setFrameShape(NoFrame);
    setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
    viewport()->setMouseTracking(true);
    verticalScrollBar()->setSingleStep(24);
    connect(&runs, &Runs::arranged, this, &StackView::follow);
    connect(&runs, &Runs::edited, this, &StackView::follow);
}

void StackView::follow()
{
    const std::size_t before = std::exchange(m_panels, m_runs.panels()).size();
    const core::Span whole = std::exchange(m_extent, core::Stack::extentOf(m_panels));
    setRange(m_panels.size() != before || m_range == whole ? m_extent : m_range);
}

void StackView::setRange(core::Span range)
{
    m_range = range;
    refresh();
}

std::size_t StackView::currentPanel() const
{
    const std::vector<const Run*> runs = m_runs.onAxis();
    return static_cast<std::size_t>(std::ranges::find(runs, m_runs.current()) - runs.begin());
}

std::optional<core::Layout> StackView::noteLayout() const
{
    return currentPanel() < m_panels.size() ? std::optional(stack().layout(currentPanel()))
                                            : std::nullopt;
}

QPointF StackView::toChart(QPointF inViewport) const
{
    return inViewport / theme().scale - QPointF(0, stack().topOf(currentPanel()));
}

void StackView::setNotes(std::vector<core::Marker> markers)
{
    m_runs.setMarkers(m_runs.current()->id, std::move(markers));
}

void StackView::setSketch(core::Layer sketch)
{
    m_sketch = std::move(sketch);
    viewport()->update();
}

core::Stack StackView::stack() const
{
    const QSizeF size = QSizeF(viewport()->size()) / theme().scale;
    return {
        m_panels,
        {size.width(), size.height(), m_range, static_cast<double>(verticalScrollBar()->value())},
        {}};
}

void StackView::refresh()
{
    verticalScrollBar()->setPageStep(viewport()->height());
    verticalScrollBar()->setRange(
        0,
        m_panels.empty() ? 0 : qCeil(stack().leastHeight() - viewport()->height() / theme().scale));
    viewport()->update();
    emit viewChanged();
}

void StackView::zoom(double factor)
{
    const core::Viewport view = stack().viewport();
    m_range =
        view.zoomed(std::clamp(m_pointer ? m_pointer->x() : view.left, view.left, view.right()),
                    factor, m_extent);
}

/// The menu's keys of these names are the timeline's, which is hidden.
bool StackView::event(QEvent* event)
{
    const bool isKey =
        event->type() == QEvent::ShortcutOverride || event->type() == QEvent::KeyPress;
    const QString key =
        isKey && !m_panels.empty() ? static_cast<QKeyEvent*>(event)->text().toLower() : "";
    if (key.size() != 1 || !QString("wsadf+-").contains(key))
        return QAbstractScrollArea::event(event);
    event->accept();
    if (event->type() == QEvent::ShortcutOverride)
        return true;
    if (key == "a" || key == "d")
        m_range = stack().viewport().panned(key == "a" ? core::panStep : -core::panStep, m_extent);
    else if (key == "f")
        m_range = m_extent;
    else
        zoom(key == "w" || key == "+" ? core::zoomStep : 1 / core::zoomStep);
    refresh();
    return true;
}

bool StackView::handlePointer(const QSinglePointEvent& event)
{
    const QPointF point = event.position() / theme().scale;
    const core::Viewport view = stack().viewport();
    m_pointer = point;
    if (event.type() == QEvent::Wheel) {
        if (point.x() < view.left)
            return false; // over the rows' names, it scrolls
        zoom(core::zoomOfTurn(static_cast<const QWheelEvent&>(event).angleDelta().y()));
    } else if (event.type() == QEvent::MouseButtonDblClick) {
        const std::optional<core::Layout> layout = noteLayout();
        const QPointF own = layout ? toChart(event.position()) : QPointF();
        if (const auto marker = layout ? markerAt(*layout, own.x(), own.y()) : std::nullopt)
            editMarker(*this, *marker);
        else
            m_range = m_extent;
    } else if (!event.buttons().testFlag(Qt::LeftButton)) {
        m_drag.reset();
    } else if (m_drag) {
        m_range = m_drag->second.panned(point.x() - m_drag->first, m_extent);
    } else {
        m_drag.emplace(point.x(), view);
        if (const std::optional<core::Stack::Place> place = stack().placeAt(point.y()))
            m_runs.select(m_runs.onAxis().at(place->panel)->id);
    }
    return true;
}

bool StackView::viewportEvent(QEvent* event)
{
    if (event->type() == QEvent::Leave)
        m_pointer.reset();
    const bool isTaken = event->isSinglePointEvent() && !m_panels.empty() &&
                         handlePointer(*static_cast<QSinglePointEvent*>(event));
    if (isTaken || event->type() == QEvent::Leave || event->type() == QEvent::Resize)
        refresh();
    return isTaken || QAbstractScrollArea::viewportEvent(event);
}

void StackView::paintEvent(QPaintEvent*)
{
    QPainter painter(viewport());
    painter.fillRect(viewport()->rect(), theme().paper);
    if (m_panels.empty())
        return;
    painter.scale(theme().scale, theme().scale);
    const core::Stack shown = stack();
    m_painter.paint(painter, shown.scene(m_painter.textWidth()), theme());
    if (const std::size_t panel = currentPanel(); panel < m_panels.size()) {
        const double top = shown.topOf(panel);
        painter.translate(0, top);
        // The panels under the chart are about this run.
        painter.fillRect(QRectF(6, -20, 3, shown.layout(panel).frame().height + 16),
                         theme().accent);
        m_painter.paint(painter, {m_sketch}, theme());
        painter.translate(0, -top);
    }
    if (!m_pointer || m_drag)
        return;
    const std::optional<core::Stack::Place> place = shown.placeAt(m_pointer->y());
    if (const std::optional<core::Hit> hit =
            place ? shown.layout(place->panel).hit(m_pointer->x(), place->y) : std::nullopt;
        hit && place)
        paintTooltip(painter, tooltipFor(*m_panels[place->panel].chart, *hit), *m_pointer,
                     QSizeF(viewport()->size()) / theme().scale);
}

void StackView::contextMenuEvent(QContextMenuEvent* event)
{
    const std::optional<core::Stack::Place> place =
        m_panels.empty() ? std::nullopt : stack().placeAt(event->pos().y() / theme().scale);
    if (!place)
        return;
    const RunId id = m_runs.onAxis().at(place->panel)->id;
    m_runs.select(id);
    // A run that was there only as the current one has now gone.
    const std::size_t panel = currentPanel();
    const std::vector<const Run*> runs = m_runs.onAxis();
    const Run* run = runs.at(panel);
    QMenu menu(this);
    addNoteActions(*this, menu, toChart(event->pos()), {});
    menu.addSeparator();
    menu.addAction("&Rows of this run…", this, [this, id, own = m_panels[panel]] {
        askForRows(*this, own.chart, own.look,
                   [this, id](const core::Look& look) { m_runs.setRows(id, look); });
    });
    menu.addAction("R&ename…", this, [this, id] { askToRename(*this, m_runs, id); });
    // The list may have other runs between two that are on the axis.
    if (panel > 0)
        menu.addAction("Move &up", this, [this, id, by = runs[panel - 1] - run] {
            m_runs.move(id, static_cast<int>(by));
        });
    if (panel + 1 < runs.size())
        menu.addAction("Move &down", this, [this, id, by = runs[panel + 1] - run] {
            m_runs.move(id, static_cast<int>(by));
        });
    menu.addAction("&Take it off the axis", this, [this, id] { m_runs.setOnAxis(id, false); });
    menu.exec(event->globalPos());
}

} // namespace ui
