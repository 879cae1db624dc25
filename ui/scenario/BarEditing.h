#pragma once

#include "core/chart/input/Handles.h"
#include "ui/timeline/TimelineView.h"

namespace ui {

class Workspace;

/// Whether the chart in view is of the editor's text as it is now, so that its lines hold.
bool showsScenario(Workspace& workspace);

/// Lets the mouse and the Delete key rewrite the scenario through its bars. It sees the view's
/// input before the view does, and leaves that whatever is not on such a bar.
class BarEditing : public QObject {
public:
    /// The view owns it.
    BarEditing(Workspace& workspace, TimelineView& view);

protected:
    bool eventFilter(QObject* watched, QEvent* event) override;

private:
    bool handleMouse(const QMouseEvent& event);
    bool pressKey(int key);
    void showDrag();
    void letGo();

    void addToMenu(QMenu& menu, QPointF point);

    Workspace& m_workspace;
    TimelineView& m_view;
    ScenePainter m_measurer;
    core::BarDrag m_drag;
};

} // namespace ui
