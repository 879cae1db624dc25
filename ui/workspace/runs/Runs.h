#pragma once

#include "core/chart/drawing/Stack.h"
#include "ui/workspace/runs/Run.h"

#include <QObject>

namespace ui {

/// How a run became the current one.
enum class Arrival {
    JustRan, ///< an experiment ended, and the form may already hold the next settings
    Chosen,  ///< the user went to it or opened it
};

/// Every run and file of a window, which of them is current, and which is the baseline. A pointer
/// to a run lasts until the next change; keep the id instead. Commands ignore an id that is gone.
class Runs : public QObject {
    Q_OBJECT

public:
    /// In the order of the list.
    const std::vector<Run>& all() const { return m_runs; }
    /// Each of these is null if there is no such run.
    const Run* find(RunId id) const;
    const Run* find(const core::Example& recording) const;
    const Run* find(const core::Chart& chart) const;
    const Run* current() const { return m_current ? find(*m_current) : nullptr; }
    /// Null while each run is compared with the baseline that came with it.
    const Run* baseline() const { return m_baseline ? find(*m_baseline) : nullptr; }

    /// Adds the run in place of a fleeting one, and makes it current.
    RunId add(Run run);
    /// Adds the run, and leaves the current one as it is.
    RunId append(Run run);
    /// For runs that were in a list before. With `replaces` the others go, so there must be some.
    std::vector<RunId> restore(std::vector<Run> runs, bool replaces);
    /// Adds a copy with the same notes and edits after the run, and makes it current.
    RunId duplicate(RunId id, const QString& name);
    /// A live prediction is then no longer replaced by the next.
    void keep(RunId id);
    /// Signals even if the run is current already.
    void select(RunId id);
    /// With `isNew`, all runs that are there are compared with it.
    void setBaseline(std::optional<RunId> id, bool isNew = true);
    /// Makes the current run the baseline, or stops it being that.
    void toggleBaseline();
    /// The only run stays.
    bool canRemove(RunId id) const;
    void remove(RunId id);

    /// For the same chart with its findings.
    void replaceChart(const core::Chart& early, const std::shared_ptr<const core::Chart>& judged);
    void setMarkers(RunId id, std::vector<core::Marker> markers);
    void setChanges(RunId id, std::vector<core::Change> changes);
    /// `chart` is the simulation of these changes, or null.
    void setEdited(RunId id, std::vector<core::Change> changes,
                   std::shared_ptr<const core::Chart> chart);
    /// A file now holds it.
    void setPath(RunId id, const QString& path);
    /// An empty name brings back the usual one.
    void rename(RunId id, const QString& name);
    /// Up the list by a negative number of places.
    void move(RunId id, int by);
    void setOnAxis(RunId id, bool isOn);
    void setRows(RunId id, core::Look rows);
    /// Those on one axis, in the order of the list: the ticked ones if there are two, and the
    /// current.
    std::vector<const Run*> onAxis() const;
    /// What the user calls each; else what tells it from the others; else its own name.
    static std::vector<QString> namesAmong(const std::vector<const Run*>& runs);
    std::vector<core::Panel> panels() const;

    /// Whether that axis is in view. Leaving it keeps the ticks.
    bool showsAxis() const { return m_showsAxis && !onAxis().empty(); }
    void setShowsAxis(bool isShown);

signals:
    void added(ui::RunId id);
    /// Its markers or its edits changed, or their simulation.
    void edited(ui::RunId id);
    void removed(ui::RunId id);
    void currentChanged(ui::Arrival arrival);
    void baselineChanged();
    /// A name, the order, or what is on the axis changed.
    void arranged();
    void renamed();

private:
    void edit(RunId id, const std::function<void(Run&)>& change);
    void erase(RunId id);
    void arrange(RunId id, const std::function<void(Run&)>& change);

    std::vector<Run> m_runs;
    std::optional<RunId> m_current;
    std::optional<RunId> m_baseline;
    bool m_showsAxis = false;
    int m_lastId = 0;
    int m_lastNumber = 0;
};

} // namespace ui
