#pragma once

#include "core/workload/Fix.h"
#include "ui/workspace/Job.h"
#include "ui/workspace/Messages.h"
#include "ui/workspace/Runs.h"
#include "ui/workspace/Selection.h"
#include "ui/workspace/WhatIfs.h"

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

/// Keeps the chart in view in step with the current run, its edits and the baseline. A chart with a
/// chosen baseline is made off the UI thread, and the old one stays in view until then.
class Comparer : public QObject {
    Q_OBJECT

public:
    /// It clears `selection` before each new chart, in which the old indices would mean nothing.
    Comparer(Runs& runs, const WhatIfs& whatIfs, Selection& selection, Messages& messages);

    /// Null until there is a run.
    const Shown* shown() const { return m_shown ? &*m_shown : nullptr; }
    /// If the next run in view has the fix's settings, it is compared with the one in view now.
    void expectTrial(const core::Fix& fix, core::Nanos estimate);
    bool isBusy() const { return m_job.isBusy(); }

signals:
    void shownChanged();

private:
    struct Trial {
        Run unfixed;
        core::Fix fix;
        core::Nanos estimate = 0;
    };

    void compare();
    void followEdits();
    std::optional<Trial> takeTrialOf(const Run& run);
    void show(RunId id, std::shared_ptr<const core::Chart> chart,
              std::optional<core::Nanos> estimate,
              std::shared_ptr<const core::Origins> origins = {});

    Runs& m_runs;
    const WhatIfs& m_whatIfs;
    Selection& m_selection;
    std::optional<Shown> m_shown;
    std::optional<Trial> m_trial;
    Job m_job;
};

} // namespace ui
