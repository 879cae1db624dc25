#include "ui/sweep/SweepView.h"

#include "ui/Widgets.h"
#include "ui/timeline/Captions.h"

#include <QMouseEvent>
#include <QPainter>

namespace ui {

SweepView::SweepView(QWidget* parent) : QWidget(parent)
{
    setObjectName("sweep-plot");
    setAccessibleName("Sweep plot");
    setMouseTracking(true);
    setFocusPolicy(Qt::StrongFocus);
    setMinimumSize(420, 230);
}

void SweepView::setSweep(std::shared_ptr<const core::Sweep> sweep)
{
    m_sweep = std::move(sweep);
    if (m_lit >= m_sweep->points.size())
        m_lit.reset();
    update();
}

core::SweepPlot SweepView::plot() const
{
    return {*m_sweep, width() / theme().scale, height() / theme().scale};
}

void SweepView::paintEvent(QPaintEvent*)
{
    QPainter painter(this);
    painter.fillRect(rect(), theme().paper);
    if (!m_sweep) {
        painter.setPen(theme().muted);
        painter.drawText(rect(), Qt::AlignCenter, "Choose what to vary, then Predict or Measure.");
        return;
    }
    const QSizeF room = QSizeF(size()) / theme().scale;
    painter.scale(theme().scale, theme().scale);
    m_painter.paint(painter, plot().scene(m_painter.textWidth(), m_lit), theme());
    paintOrigin(painter, {0, 2, room.width() - pageMargin, 30}, m_sweep->origin, theme());
    if (m_lit)
        paintTooltip(painter, describePoint(*m_sweep, m_sweep->points[*m_lit]), m_tipAt, room);
}

void SweepView::light(std::optional<std::size_t> index, QPointF at)
{
    m_lit = index;
    m_tipAt = at;
    setCursor(index ? Qt::PointingHandCursor : Qt::ArrowCursor);
    setAccessibleDescription(index ? qt(describePoint(*m_sweep, m_sweep->points[*index]).title)
                                   : "");
    update();
}

void SweepView::mouseMoveEvent(QMouseEvent* event)
{
    const QPointF at = event->position() / theme().scale;
    if (m_sweep)
        light(plot().pointAt(at.x(), at.y()), at);
}

void SweepView::mousePressEvent(QMouseEvent* event)
{
    mouseMoveEvent(event);
    if (m_lit && event->button() == Qt::LeftButton)
        emit pointChosen(*m_lit);
}

void SweepView::keyPressEvent(QKeyEvent* event)
{
    const int key = event->key();
    const bool isArrow = key >= Qt::Key_Left && key <= Qt::Key_Down;
    if (m_lit && (key == Qt::Key_Return || key == Qt::Key_Enter)) {
        emit pointChosen(*m_lit);
    } else if (isArrow && m_sweep && !m_sweep->points.empty()) {
        const std::size_t stride =
            key == Qt::Key_Up || key == Qt::Key_Down ? m_sweep->columns() : 1;
        // Going back past the first point wraps round to far beyond the last.
        const std::size_t next = !m_lit ? 0 : key <= Qt::Key_Up ? *m_lit - stride : *m_lit + stride;
        if (const core::Rect cell = plot().cell(next); next < m_sweep->points.size())
            light(next, {cell.x + cell.width / 2, cell.y + cell.height / 2});
    } else {
        QWidget::keyPressEvent(event);
    }
}

void SweepView::leaveEvent(QEvent*)
{
    light(std::nullopt, {});
}

} // namespace ui
