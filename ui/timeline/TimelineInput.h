#pragma once

#include "ui/timeline/TimelineView.h"

namespace ui {

/// Turns the mouse, the touchpad and the arrow keys into changes of a TimelineView.
class TimelineInput : public QObject {
public:
    /// The view owns it.
    explicit TimelineInput(TimelineView& view);

protected:
    bool eventFilter(QObject* watched, QEvent* event) override;

private:
    enum class Gesture { Pan, Measure, ZoomTo, Overview };
    struct Drag {
        Gesture gesture;
        QPointF from;
        core::Viewport view;
        core::Nanos anchor = 0;
        int scroll = 0;
        bool moved = false;
    };

    bool handlePointer(QEvent* event);
    bool turnWheel(const QWheelEvent& event);
    void press(const QMouseEvent& event);
    void drag(Drag& drag, QPointF to);
    void release(const Drag& drag);
    void doubleClick(QPointF point);
    bool pressKey(const QKeyEvent& event);

    TimelineView& m_view;
    std::optional<Drag> m_drag;
};

} // namespace ui
