#include "ui/timeline/TimelineView.h"

#include "core/chart/details/Details.h"
#include "ui/Widgets.h"
#include "ui/timeline/Captions.h"

#include <QMouseEvent>
#include <QPainter>
#include <QScrollBar>

namespace ui {

TimelineView::TimelineView(Selection& selection) : Controller(selection)
{
    setAccessibleName("Timeline");
    setFrameShape(NoFrame);
    setMinimumHeight(180);
    setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
    viewport()->setMouseTracking(true);
    viewport()->setAttribute(Qt::WA_OpaquePaintEvent);
    verticalScrollBar()->setSingleStep(24);
    connect(verticalScrollBar(), &QScrollBar::valueChanged, this,
            [this](int value) { setScroll(value); });
    connect(&selection, &Selection::changed, this, &TimelineView::followSelection);
}

core::Point TimelineView::chartSize() const
{
    return {viewport()->width() / theme().scale, viewport()->height() / theme().scale};
}

void TimelineView::changed(Changed what)
{
    viewport()->update();
    if (what == Changed::Chart) {
        m_outlined.clear();
        m_sketch = {};
    }
    // Any other change can alter the rows' height, if only by the notes that come into view.
    if (what != Changed::Hover && chart()) {
        const core::Layout layout = chartLayout();
        const int scroll = qRound(layout.frame().scroll);
        verticalScrollBar()->setPageStep(viewport()->height());
        verticalScrollBar()->setRange(0, qCeil(layout.overflow()));
        verticalScrollBar()->setValue(scroll);
    }
    if (what != Changed::Hover)
        emit viewChanged();
    if (what == Changed::Look)
        emit lookChanged();
    if (what == Changed::Markers)
        emit markersChanged();
}

void TimelineView::setPlayhead(std::optional<core::Nanos> time)
{
    m_playhead = time;
    viewport()->update();
}

void TimelineView::setOutlined(std::vector<core::Record> records)
{
    m_outlined = std::move(records);
    viewport()->update();
}

void TimelineView::setSketch(core::Layer sketch)
{
    m_sketch = std::move(sketch);
    viewport()->update();
}

void TimelineView::followSelection()
{
    const std::optional<core::Hit>& bar = selected();
    const std::optional<core::Span>& span = selectedRange();
    setAccessibleDescription(bar    ? qt(tooltipFor(*chart(), *bar).title)
                             : span ? qt(rangeCaption(*chart(), *span))
                                    : "Arrow keys step through the bars.");
    viewport()->update();
}

bool TimelineView::takePointer(const QSinglePointEvent& event)
{
    const QPointF position = toChart(event.position());
    const core::Point point{position.x(), position.y()};
    const Modifiers modifiers{event.modifiers().testFlag(Qt::ShiftModifier),
                              event.modifiers().testFlag(Qt::ControlModifier)};
    const bool isDouble = event.type() == QEvent::MouseButtonDblClick;
    if (event.type() == QEvent::MouseButtonPress || isDouble) {
        if (event.button() == Qt::BackButton)
            back();
        if (event.button() == Qt::ForwardButton)
            forward();
        if (event.button() != Qt::LeftButton && event.button() != Qt::MiddleButton)
            return true;
        if (const auto marker = markerAt(chartLayout(), point.x, point.y); marker && isDouble) {
            editMarker(*this, *marker);
            return true;
        }
        press(point, modifiers);
        if (isDouble)
            doubleClick(point);
    } else if (event.type() == QEvent::MouseMove || event.type() == QEvent::Enter) {
        movePointer(point);
    } else if (event.type() == QEvent::MouseButtonRelease) {
        release();
        setPointer(point);
    } else if (event.type() == QEvent::Wheel) {
        const QPointF turn = static_cast<const QWheelEvent&>(event).angleDelta();
        turnWheel(point, {turn.x(), turn.y()}, modifiers);
    } else if (event.type() == QEvent::NativeGesture) {
        const auto& gesture = static_cast<const QNativeGestureEvent&>(event);
        setPointer(point);
        if (gesture.gestureType() == Qt::ZoomNativeGesture)
            zoom(std::max(0.1, 1 + gesture.value()));
    } else {
        return false;
    }
    return true;
}

bool TimelineView::viewportEvent(QEvent* event)
{
    if (event->type() == QEvent::Leave)
        setPointer(std::nullopt);
    const bool wasPanning = isPanning();
    if (!chart() || !event->isSinglePointEvent() ||
        !takePointer(*static_cast<QSinglePointEvent*>(event)))
        return QAbstractScrollArea::viewportEvent(event);
    if (isPanning() != wasPanning)
        viewport()->setCursor(wasPanning ? Qt::ArrowCursor : Qt::ClosedHandCursor);
    return true;
}

void TimelineView::keyPressEvent(QKeyEvent* event)
{
    using enum core::Direction;
    static const std::map<int, core::Direction> arrows{
        {Qt::Key_Left, Earlier}, {Qt::Key_Right, Later}, {Qt::Key_Up, Up}, {Qt::Key_Down, Down}};
    if (event->key() == Qt::Key_Escape)
        select(std::nullopt);
    if (const auto arrow = arrows.find(event->key()); arrow != arrows.end() && chart())
        step(arrow->second);
    else
        QAbstractScrollArea::keyPressEvent(event);
}

void TimelineView::paintEvent(QPaintEvent*)
{
    QPainter painter(viewport());
    painter.fillRect(viewport()->rect(), theme().paper);
    if (!chart()) {
        painter.setPen(theme().muted);
        painter.drawText(viewport()->rect(), Qt::AlignCenter,
                         "Run a workload or open a trace to see its timeline.");
        return;
    }
    core::Overlay shown = overlay();
    shown.playhead = m_playhead;
    shown.sketch = m_sketch;
    shown.outlined = m_outlined;
    if (hasFocus())
        painter.fillRect(0, 0, 2, viewport()->height(), theme().tint(theme().accent, 0.5F));
    painter.scale(theme().scale, theme().scale);
    const core::Layout layout = chartLayout();
    m_painter.paint(painter, layout, theme(), shown);
    std::optional<core::Tooltip> tip = tooltip();
    const std::optional<core::Point>& at = pointer();
    if (!tip || !at)
        return;
    if (markerAt(layout, at->x, at->y))
        tip->lines.emplace_back("Double-click to edit or remove the note.");
    paintTooltip(painter, *tip, {at->x, at->y}, QSizeF(viewport()->size()) / theme().scale);
}

void TimelineView::resizeEvent(QResizeEvent*)
{
    tidy();
    changed(Changed::View);
}

void TimelineView::changeEvent(QEvent* event)
{
    QAbstractScrollArea::changeEvent(event);
    if (event->type() == QEvent::StyleChange)
        changed(Changed::View);
}

} // namespace ui
