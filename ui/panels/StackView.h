#pragma once

#include "ui/timeline/Notes.h"
#include "ui/timeline/ScenePainter.h"
#include "ui/workspace/runs/Runs.h"

#include <QAbstractScrollArea>
#include <QSinglePointEvent>

namespace ui {

/// The runs that are ticked in the list, on one axis. It zooms and pans as the timeline does.
class StackView : public QAbstractScrollArea, NoteBoard {
    Q_OBJECT

public:
    explicit StackView(Runs& runs);

    const std::vector<core::Panel>& panels() const { return m_panels; }
    core::Span range() const { return m_range; }
    void setRange(core::Span range);
    /// There must be panels.
    core::Stack stack() const;

signals:
    void viewChanged();

protected:
    bool event(QEvent* event) override;
    bool viewportEvent(QEvent* event) override;
    void paintEvent(QPaintEvent* event) override;
    void contextMenuEvent(QContextMenuEvent* event) override;

private:
    // The notes are those of the current run.
    QAbstractScrollArea& area() override { return *this; }
    std::optional<core::Layout> noteLayout() const override;
    QPointF toChart(QPointF inViewport) const override;
    void setNotes(std::vector<core::Marker> markers) override;
    void setSketch(core::Layer sketch) override;
    std::size_t currentPanel() const;

    void follow();
    void refresh();
    void zoom(double factor);
    bool handlePointer(const QSinglePointEvent& event);

    Runs& m_runs;
    std::vector<core::Panel> m_panels;
    core::Span m_extent{0, 1};
    core::Span m_range{0, 1};
    std::optional<QPointF> m_pointer;
    std::optional<std::pair<double, core::Viewport>> m_drag; ///< where it began
    core::Layer m_sketch{};
    ScenePainter m_painter;
};

} // namespace ui
