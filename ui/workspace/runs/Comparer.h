#pragma once

#include "core/workload/Fix.h"
#include "ui/workspace/jobs/Job.h"
#include "ui/workspace/jobs/Messages.h"
#include "ui/workspace/runs/Runs.h"
#include "ui/workspace/runs/Selection.h"
#include "ui/workspace/runs/WhatIfs.h"

#include <QTimer>

namespace ui {

/// The chart in view.
struct Shown {
    Run run; ///< as it was when the chart was ready
    /// The run's own chart, one that has the chosen baseline under it, or that of its edits.
    std::shared_ptr<const core::Chart> chart;
    /// The GPU time that a finding expected, if the run is a trial of its fix.
    std::optional<core::Nanos> estimate;
    /// For the chart of its edits, which of the run's records each stands for; else null.
    std::shared_ptr<const core::Origins> origins{};
};

/// Keeps the chart in view in step with the current run, its edits, the baseline, the chosen phase
/// and the selection. A new chart is made off the UI thread, and the old one stays until then.
class Comparer : public QObject {
    Q_OBJECT

public:
    /// It clears `selection` before each new chart, in which the old indices would mean nothing.
    Comparer(Runs& runs, WhatIfs& whatIfs, Selection& selection, Messages& messages);

    /// Null until there is a run.
    const Shown* shown() const { return m_shown ? &*m_shown : nullptr; }
    /// If the next run in view has the fix's settings, it is compared with the one in view now.
    void expectTrial(const core::Fix& fix, core::Nanos estimate);
    core::Index phase() const { return m_phase; }
    void choosePhase(core::Index phase);
    /// Lays the ideal GPU beside each chart.
    void setWithIdeal(bool isShown);
    /// Whether a selected range or stretch of time narrows the figures. It does, unless a lesson is
    /// speaking of them.
    void setFollowsSelection(bool follows) { m_followsSelection = follows; }

    /// Goes back to the run's own chart, or to the whole phase, if another is being made.
    void cancel();

    const Job& job() const { return m_job; }
    /// Finds the causes in a large chart, which is in view meanwhile.
    Job& judging() { return m_judging; }
    bool isBusy() const { return m_job.isBusy() || m_judging.isBusy() || m_settling.isActive(); }

signals:
    void shownChanged();
    /// The chart in view has the same rows as before, and its findings or figures of another part.
    void focusChanged();

private:
    struct Trial {
        Run unfixed;
        core::Fix fix;
        core::Nanos estimate = 0;
    };

    void compare();
    void followEdits();
    void followSelection();
    void narrow();
    void setChart(std::shared_ptr<const core::Chart> chart);
    void judge(const std::shared_ptr<const core::Chart>& early);
    std::optional<Trial> takeTrialOf(const Run& run);
    void show(RunId id, std::shared_ptr<const core::Chart> chart,
              std::optional<core::Nanos> estimate,
              std::shared_ptr<const core::Origins> origins = {});

    Runs& m_runs;
    WhatIfs& m_whatIfs;
    Selection& m_selection;
    std::optional<Shown> m_shown;
    std::optional<Trial> m_trial;
    core::Index m_phase = core::none;             ///< the main one, until the user chooses
    std::shared_ptr<const core::Chart> m_ofPhase; ///< the chart in view, before any narrowing
    bool m_followsSelection = true;
    bool m_withIdeal = false;
    QTimer m_settling; ///< runs while the selection is still moving
    Job m_job;
    Job m_judging;
};

} // namespace ui
