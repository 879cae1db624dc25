#pragma once

#include "core/chart/model/Chart.h"

#include <QWidget>

class QTabBar;
class QToolButton;

namespace ui {

class TimelineView;

/// A program's phases to click, with jumps to its steps and the switch for true time. It hides for
/// a trace that has neither phases nor steps.
class PhaseStrip : public QWidget {
    Q_OBJECT

public:
    explicit PhaseStrip(TimelineView& timeline);

    /// Call it once the timeline has another chart.
    void followChart();

signals:
    void phaseChosen(core::Index phase);

private:
    void showStep(core::Span core::Steps::* step);

    TimelineView& m_timeline;
    QTabBar* m_phases;
    QToolButton* m_all;
    QToolButton* m_typical;
    QToolButton* m_slowest;
    QToolButton* m_trueTime;
};

} // namespace ui
