#pragma once

#include "core/chart/input/Controller.h"
#include "ui/timeline/Notes.h"
#include "ui/timeline/ScenePainter.h"
#include "ui/workspace/runs/Selection.h"

#include <QAbstractScrollArea>
#include <QMenu>
#include <QSinglePointEvent>

namespace ui {

/// The Gantt chart in the window. It gives the Controller Qt's events, and TimelineActions gives it
/// the menu's commands.
class TimelineView : public QAbstractScrollArea, public core::Controller, public NoteBoard {
    Q_OBJECT

public:
    explicit TimelineView(Selection& selection);

    QAbstractScrollArea& area() override { return *this; }
    std::optional<core::Layout> noteLayout() const override { return chartLayout(); }
    QPointF toChart(QPointF inViewport) const override { return inViewport / theme().scale; }
    void setNotes(std::vector<core::Marker> markers) override { setMarkers(std::move(markers)); }

    const std::optional<core::Nanos>& playhead() const { return m_playhead; }
    void setPlayhead(std::optional<core::Nanos> time);

    /// Both are for the chart in view, and go with it.
    void setOutlined(std::vector<core::Record> records);
    void setSketch(core::Layer sketch) override;

signals:
    void markersChanged();
    void lookChanged();
    /// The range, the look or the size.
    void viewChanged();
    /// The context menu is about to open at this point, and is still empty.
    void menuOpening(QMenu* menu, QPointF point);

protected:
    bool viewportEvent(QEvent* event) override;
    void keyPressEvent(QKeyEvent* event) override;
    void paintEvent(QPaintEvent* event) override;
    void resizeEvent(QResizeEvent* event) override;
    void changeEvent(QEvent* event) override;

private:
    core::Point chartSize() const override;
    void changed(Changed what) override;
    bool takePointer(const QSinglePointEvent& event);
    void followSelection();

    std::optional<core::Nanos> m_playhead;
    std::vector<core::Record> m_outlined;
    core::Layer m_sketch{};
    ScenePainter m_painter;
};

} // namespace ui
