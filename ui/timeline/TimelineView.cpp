#include "ui/TimelineView.h"

#include "ui/ScenePainter.h"
#include "ui/Widgets.h"

#include <QApplication>
#include <QMouseEvent>
#include <QPainter>
#include <QScrollBar>

namespace ui {
namespace {

/// Painted by hand, since a QToolTip would read markup in a kernel's name.
void paintTooltip(QPainter& painter, const core::Tooltip& tip, QPointF pointer, QSizeF room)
{
    constexpr double padding = 11;
    constexpr double lineHeight = 19;
    const QFont titleFont = font(13, true);
    const QFont lineFont = font(12);
    double width = QFontMetricsF(titleFont).horizontalAdvance(qt(tip.title));
    for (const std::string& line : tip.lines)
        width = std::max(width, QFontMetricsF(lineFont).horizontalAdvance(qt(line)));
    width = std::min(std::ceil(width) + 1, room.width() - 2 * padding - 8);

    QRectF card(pointer.toPoint() + QPointF(14.5, 18.5),
                QSizeF(width + 2 * padding,
                       lineHeight * static_cast<double>(tip.lines.size() + 1) + 2 * padding - 4));
    card.moveRight(std::min(card.right(), room.width() - 4.5));
    if (card.bottom() > room.height())
        card.moveBottom(pointer.toPoint().y() - 14.5);
    painter.setRenderHint(QPainter::Antialiasing);
    painter.setPen(theme().tint(theme().muted, 0.5F));
    painter.setBrush(theme().paper);
    painter.drawRoundedRect(card, 6, 6);

    QPointF baseline = card.topLeft() + QPointF(padding, padding + 12);
    const auto write = [&](const std::string& text, const QFont& style, const QColor& colour) {
        painter.setFont(style);
        painter.setPen(colour);
        painter.drawText(baseline,
                         QFontMetricsF(style).elidedText(qt(text), Qt::ElideRight, width));
        baseline.ry() += lineHeight;
    };
    write(tip.title, titleFont, theme().text);
    for (const std::string& line : tip.lines)
        write(line, lineFont, theme().muted);
}

} // namespace

TimelineView::TimelineView(QWidget* parent) : QAbstractScrollArea(parent)
{
    setAccessibleName("Timeline");
    setFrameShape(NoFrame);
    setMinimumHeight(200);
    setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
    viewport()->setMouseTracking(true);
    verticalScrollBar()->setSingleStep(24);
}

void TimelineView::setChart(std::shared_ptr<const core::Chart> chart)
{
    m_chart = std::move(chart);
    m_selected.reset();
    m_drag.reset();
    fit();
    updateScrollBar();
}

core::Layout TimelineView::chartLayout() const
{
    const QSizeF size = viewport()->size();
    return {*m_chart, size.width(), size.height(), m_range,
            static_cast<double>(verticalScrollBar()->value())};
}

std::optional<core::Hit> TimelineView::hovered() const
{
    if (!m_chart || !m_pointer || (m_drag && m_drag->moved))
        return std::nullopt;
    return chartLayout().hit(m_pointer->x(), m_pointer->y());
}

std::optional<core::Tooltip> TimelineView::tooltip() const
{
    const auto hit = hovered();
    return hit ? std::optional(tooltipFor(*m_chart, *hit)) : std::nullopt;
}

void TimelineView::setRange(core::Span range)
{
    m_range = range;
    viewport()->update();
}

void TimelineView::zoom(double factor)
{
    if (!m_chart)
        return;
    const core::Viewport view = chartLayout().viewport();
    setRange(view.zoomed(view.left + view.width / 2, factor, m_chart->extent));
}

void TimelineView::pan(double pixels)
{
    if (m_chart)
        setRange(chartLayout().viewport().panned(pixels, m_chart->extent));
}

void TimelineView::fit()
{
    if (m_chart)
        setRange(m_chart->work);
}

void TimelineView::updateScrollBar()
{
    verticalScrollBar()->setPageStep(viewport()->height());
    verticalScrollBar()->setRange(0, m_chart ? static_cast<int>(chartLayout().overflow()) : 0);
}

void TimelineView::paintEvent(QPaintEvent*)
{
    QPainter painter(viewport());
    painter.fillRect(viewport()->rect(), theme().paper);
    if (!m_chart) {
        painter.setPen(theme().muted);
        painter.drawText(viewport()->rect(), Qt::AlignCenter,
                         "Run a workload or open a trace to see its timeline.");
        return;
    }
    std::vector<core::Hit> marked;
    for (const auto& hit : {m_selected, hovered()}) {
        if (hit)
            marked.push_back(*hit);
    }
    paintChart(painter, chartLayout(), theme(), marked);
    if (const auto tip = tooltip(); tip && m_pointer)
        paintTooltip(painter, *tip, *m_pointer, viewport()->size());
}

void TimelineView::resizeEvent(QResizeEvent*)
{
    updateScrollBar();
}

void TimelineView::wheelEvent(QWheelEvent* event)
{
    if (!m_chart)
        return;
    const core::Viewport view = chartLayout().viewport();
    const QPoint turn = event->angleDelta();
    const double x = event->position().x();
    if (x < view.left)
        QAbstractScrollArea::wheelEvent(event);
    else if (std::abs(turn.x()) > std::abs(turn.y()))
        pan(turn.x());
    else if (event->modifiers().testFlag(Qt::ShiftModifier))
        pan(turn.y());
    else
        setRange(view.zoomed(x, std::pow(1.3, turn.y() / 120.0), m_chart->extent));
}

void TimelineView::mousePressEvent(QMouseEvent* event)
{
    m_pointer = event->position();
    if (m_chart && event->button() == Qt::LeftButton)
        m_drag = {event->position(), chartLayout().viewport(), verticalScrollBar()->value()};
}

void TimelineView::mouseMoveEvent(QMouseEvent* event)
{
    m_pointer = event->position();
    if (m_drag) {
        const QPointF moved = event->position() - m_drag->from;
        m_drag->moved |= moved.manhattanLength() >= QApplication::startDragDistance();
        if (m_drag->moved) {
            viewport()->setCursor(Qt::ClosedHandCursor);
            m_range = m_drag->view.panned(moved.x(), m_chart->extent);
            verticalScrollBar()->setValue(m_drag->scroll - static_cast<int>(moved.y()));
        }
    }
    viewport()->update();
}

void TimelineView::mouseReleaseEvent(QMouseEvent*)
{
    if (m_drag && !m_drag->moved) {
        m_selected = hovered();
        emit callSelected(m_selected ? callOf(*m_chart, *m_selected) : core::none);
    }
    m_drag.reset();
    viewport()->unsetCursor();
    viewport()->update();
}

void TimelineView::mouseDoubleClickEvent(QMouseEvent*)
{
    if (!hovered())
        fit();
}

void TimelineView::keyPressEvent(QKeyEvent* event)
{
    switch (event->key()) {
    case Qt::Key_Left: pan(80); break;
    case Qt::Key_Right: pan(-80); break;
    case Qt::Key_Plus:
    case Qt::Key_Equal: zoom(1.5); break;
    case Qt::Key_Minus: zoom(1 / 1.5); break;
    case Qt::Key_F: fit(); break;
    default: QAbstractScrollArea::keyPressEvent(event);
    }
}

bool TimelineView::viewportEvent(QEvent* event)
{
    if (event->type() == QEvent::Leave) {
        m_pointer.reset();
        viewport()->update();
    }
    return QAbstractScrollArea::viewportEvent(event);
}

} // namespace ui
