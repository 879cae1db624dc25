#pragma once

#include "core/whatif/WhatIf.h"
#include "core/whatif/Worth.h"
#include "ui/workspace/jobs/Job.h"
#include "ui/workspace/runs/EditHistory.h"
#include "ui/workspace/runs/Runs.h"

namespace ui {

/// The current run, simulated with a list of edits.
struct Simulated {
    std::vector<core::Change> changes;
    core::WhatIfInfo info{};
    SharedProfile gpu{}; ///< its first GPU, as the edits left it
    /// Both are null if no edit applied, so that the run is shown as it is.
    std::shared_ptr<const core::Chart> chart{};
    std::shared_ptr<const core::Origins> origins{};
};

/// Edits the current run's list of changes, and keeps its simulation in step. With no current run,
/// the commands do nothing.
class WhatIfs : public QObject {
    Q_OBJECT

public:
    /// How an entry is set: in one go, or by a control that sets it many times in a row.
    enum class Pace { Once, Dragging };

    explicit WhatIfs(Runs& runs);

    std::vector<core::Change> changes() const;
    /// New entries and searches are confined to it, until another run becomes the current one.
    void setScope(core::Scope scope);
    /// The phase that the chart of the edits is about.
    void setPhase(core::Index phase) { m_phase = phase; }
    /// The entry that `like` would override, or null.
    const core::Change* find(const core::Change& like) const;
    /// Replaces the entry that it overrides, or else goes at the end.
    void put(const core::Change& wanted, Pace pace = Pace::Once);
    void replace(std::size_t index, const core::Change& change, Pace pace = Pace::Once);
    void removeAt(std::size_t index);
    void removeIf(const std::function<bool(const core::Change&)>& isUnwanted);
    void switchAllOff();
    /// Moves the edits to a new run of this name, which becomes the current one.
    void keepAsVariant(const QString& name);
    bool canUndo() const;
    bool canRedo() const;
    void undo();
    void redo();

    /// Null until it is ready. While a slider moves, it can be of the list a moment ago.
    const Simulated* simulated() const { return m_simulated ? &*m_simulated : nullptr; }
    /// While a view needs the run's GPU, even a run with no edits is lifted.
    void setWatched(bool isWatched);
    /// Its simulation takes long enough to need a progress bar.
    bool isLarge() const;

    /// Adds the plan to the list, as one step to undo.
    void findBestPlan();
    void setAssumesIndependence(bool assumes) { m_assumesIndependence = assumes; }
    void rankWorth();
    /// Both are of the list as it is, and go when it changes.
    const std::vector<core::Worth>& ranking() const { return m_ranking; }
    const QString& remark() const { return m_remark; }

    const Job& simulation() const { return m_simulation; }
    const Job& search() const { return m_search; }
    bool isBusy() const { return m_simulation.isBusy() || m_search.isBusy() || m_others.isBusy(); }
    /// Ends a search, and the simulation of a large trace. That leaves the edits switched off.
    void cancel();

signals:
    /// The list, the ranking or the remark.
    void changed();
    /// The user has added an edit or asked for a search, and will want to see the result.
    void asked();
    void simulatedChanged();

private:
    class Bench;

    void followRun();
    void set(std::vector<core::Change> list, std::optional<std::size_t> dragged = {});
    void take(std::vector<core::Change> list);
    void simulate();
    /// The other runs' edits, for the list and the axis.
    void simulateOthers();
    void startSearch(
        const std::function<Job::Finish(const core::WhatIfBase&, const core::Progress&)>& work);
    void fail(const QString& message);

    Runs& m_runs;
    std::optional<RunId> m_run;
    std::shared_ptr<Bench> m_bench; ///< of that run
    std::map<RunId, EditHistory> m_histories;
    std::optional<Simulated> m_simulated;
    std::vector<core::Worth> m_ranking;
    QString m_remark;
    bool m_assumesIndependence = false;
    core::Scope m_scope;
    core::Index m_phase = core::none;
    bool m_isWatched = false;
    Job m_simulation;
    Job m_search;
    Job m_others;
};

} // namespace ui
