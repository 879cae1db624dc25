#pragma once

#include "core/chart/Tooltip.h"

#include <QAbstractScrollArea>

namespace ui {

/// The Gantt chart. The wheel zooms at the pointer, a drag pans, and a click selects.
class TimelineView : public QAbstractScrollArea {
    Q_OBJECT

public:
    explicit TimelineView(QWidget* parent = nullptr);

    void setChart(std::shared_ptr<const core::Chart> chart);
    core::Span range() const { return m_range; }
    /// There must be a chart.
    core::Layout chartLayout() const;
    /// What is shown for the bar under the pointer.
    std::optional<core::Tooltip> tooltip() const;

    void zoom(double factor);
    void fit();

signals:
    /// The host call behind the selected bar, or `core::none`.
    void callSelected(core::Index call);

protected:
    void paintEvent(QPaintEvent* event) override;
    void resizeEvent(QResizeEvent* event) override;
    void wheelEvent(QWheelEvent* event) override;
    void mousePressEvent(QMouseEvent* event) override;
    void mouseMoveEvent(QMouseEvent* event) override;
    void mouseReleaseEvent(QMouseEvent* event) override;
    void mouseDoubleClickEvent(QMouseEvent* event) override;
    void keyPressEvent(QKeyEvent* event) override;
    bool viewportEvent(QEvent* event) override;

private:
    struct Drag {
        QPointF from;
        core::Viewport view;
        int scroll = 0;
        bool moved = false;
    };

    void setRange(core::Span range);
    void pan(double pixels);
    void updateScrollBar();
    std::optional<core::Hit> hovered() const;

    std::shared_ptr<const core::Chart> m_chart;
    core::Span m_range{0, 1};
    std::optional<QPointF> m_pointer;
    std::optional<core::Hit> m_selected;
    std::optional<Drag> m_drag;
};

} // namespace ui
