#include "ui/workspace/runs/WhatIfs.h"

#include "core/whatif/BestPlan.h"
#include "core/whatif/ChangeText.h"

namespace ui {

/// One run's WhatIfBase, which the first job that needs it makes.
class WhatIfs::Bench {
public:
    explicit Bench(std::shared_ptr<const core::Trace> trace) : m_trace(std::move(trace)) {}

    const core::WhatIfBase& base(const core::Progress& progress)
    {
        const std::scoped_lock lock(m_mutex);
        if (!m_base)
            m_base = std::make_unique<core::WhatIfBase>(m_trace, progress);
        return *m_base;
    }

private:
    std::shared_ptr<const core::Trace> m_trace;
    std::mutex m_mutex;
    std::unique_ptr<core::WhatIfBase> m_base;
};

namespace {

Simulated simulateList(const core::WhatIfBase& base, const std::vector<core::Change>& changes,
                       core::Index phase, const core::Scope& scope, const core::Progress& progress)
{
    if (changes.empty())
        return {changes, {}, std::make_shared<const core::Profile>(base.lifted().gpus.front())};
    core::WhatIf result = whatIf(base, changes, progress, scope);
    Simulated made{changes, result.trace->whatIf.value_or(core::WhatIfInfo()),
                   result.trace->models.begin()->second};
    if (result.differs) {
        made.chart = core::makeChart(result.trace, progress, {}, {}, {phase});
        made.origins = std::make_shared<const core::Origins>(std::move(result.origins));
    }
    return made;
}

} // namespace

WhatIfs::WhatIfs(Runs& runs) : m_runs(runs)
{
    connect(&runs, &Runs::currentChanged, this, &WhatIfs::followRun);
    connect(&runs, &Runs::added, this, &WhatIfs::simulateOthers, Qt::QueuedConnection);
    connect(&runs, &Runs::removed, this, [this](RunId id) { m_histories.erase(id); });
    connect(&m_search, &Job::failed, this,
            [this](core::Fault, const QString& message) { fail(message); });
    connect(&m_simulation, &Job::failed, this, [this](core::Fault, const QString& message) {
        m_simulated.reset();
        m_runs.setEdited(m_runs.current()->id, changes(), nullptr);
        fail(message);
        emit simulatedChanged();
    });
}

void WhatIfs::followRun()
{
    const Run& run = *m_runs.current();
    if (std::exchange(m_run, run.id) == run.id)
        return;
    m_simulation.cancel();
    m_search.cancel();
    m_bench = std::make_shared<Bench>(run.chart->trace);
    m_simulated.reset();
    m_phase = core::none;
    m_scope = scopeOf(run.chart->focus);
    m_ranking.clear();
    m_remark.clear();
    simulate();
    simulateOthers();
    emit changed();
}

void WhatIfs::simulateOthers()
{
    const auto stale = std::ranges::find_if(m_runs.all(), [this](const Run& run) {
        return run.id != m_run && run.changes != run.editedWith;
    });
    if (stale == m_runs.all().end() || m_others.isBusy())
        return;
    m_others.start([this, run = *stale](const core::Progress& progress) -> Job::Finish {
        std::shared_ptr<const core::Chart> chart;
        try {
            chart = simulateList(core::WhatIfBase(run.chart->trace, progress), run.changes,
                                 core::none, scopeOf(run.chart->focus), progress)
                        .chart;
        } catch (const core::Error&) {
            // The reason shows when the run is chosen.
            progress.throwIfCancelled();
        }
        return [this, run, chart] {
            if (run.id != m_run)
                m_runs.setEdited(run.id, run.changes, chart);
            simulateOthers();
        };
    });
}

void WhatIfs::keepAsVariant(const QString& name)
{
    if (!m_run)
        return;
    const RunId original = *m_run;
    m_histories[original].leave(changes(), {});
    m_runs.duplicate(original, name);
    m_runs.setChanges(original, {});
    m_runs.setEdited(original, {}, nullptr);
}

std::vector<core::Change> WhatIfs::changes() const
{
    const Run* run = m_runs.current();
    return run != nullptr ? run->changes : std::vector<core::Change>();
}

void WhatIfs::setScope(core::Scope scope)
{
    if (scope == m_scope)
        return;
    m_scope = std::move(scope);
    m_search.cancel();
    m_ranking.clear();
    emit changed();
}

const core::Change* WhatIfs::find(const core::Change& like) const
{
    const Run* run = m_runs.current();
    if (run == nullptr)
        return nullptr;
    const auto found = std::ranges::find_if(run->changes, [&](const core::Change& listed) {
        return overrides(scoped(like, m_scope), listed);
    });
    return found == run->changes.end() ? nullptr : &*found;
}

void WhatIfs::put(const core::Change& wanted, Pace pace)
{
    const core::Change change = scoped(wanted, m_scope);
    std::vector<core::Change> list = changes();
    if (const core::Change* listed = find(change)) {
        replace(static_cast<std::size_t>(listed - m_runs.current()->changes.data()), change, pace);
    } else if (list.size() == core::mostChanges) {
        fail(QString("A list holds at most %1 edits. Remove some.").arg(core::mostChanges));
    } else {
        // Another GPU replaces all the hardware, so the knobs and the edits must come after it.
        const std::size_t index = change.kind == core::ChangeKind::Profile ? 0 : list.size();
        list.insert(list.begin() + static_cast<std::ptrdiff_t>(index), change);
        set(std::move(list), pace == Pace::Dragging ? std::optional(index) : std::nullopt);
    }
    emit asked();
}

void WhatIfs::replace(std::size_t index, const core::Change& change, Pace pace)
{
    std::vector<core::Change> list = changes();
    if (index >= list.size())
        return;
    list[index] = change;
    set(std::move(list), pace == Pace::Dragging ? std::optional(index) : std::nullopt);
}

void WhatIfs::removeAt(std::size_t index)
{
    std::vector<core::Change> list = changes();
    if (index < list.size())
        list.erase(list.begin() + static_cast<std::ptrdiff_t>(index));
    set(std::move(list));
}

void WhatIfs::removeIf(const std::function<bool(const core::Change&)>& isUnwanted)
{
    std::vector<core::Change> list = changes();
    std::erase_if(list, isUnwanted);
    set(std::move(list));
}

void WhatIfs::switchAllOff()
{
    std::vector<core::Change> list = changes();
    for (core::Change& change : list)
        change.isOn = false;
    set(std::move(list));
}

void WhatIfs::set(std::vector<core::Change> list, std::optional<std::size_t> dragged)
{
    if (!m_run || list == changes())
        return;
    m_histories[*m_run].leave(changes(), dragged);
    take(std::move(list));
}

void WhatIfs::take(std::vector<core::Change> list)
{
    m_search.cancel();
    m_ranking.clear();
    m_remark.clear();
    if (m_run)
        m_runs.setChanges(*m_run, std::move(list));
    // A small trace is left to finish, or a steady drag would never show a chart.
    if (isLarge() || !m_simulation.isBusy())
        simulate();
    emit changed();
}

bool WhatIfs::canUndo() const
{
    return m_run && m_histories.contains(*m_run) && m_histories.at(*m_run).canUndo();
}

bool WhatIfs::canRedo() const
{
    return m_run && m_histories.contains(*m_run) && m_histories.at(*m_run).canRedo();
}

void WhatIfs::undo()
{
    if (m_run && canUndo())
        take(m_histories[*m_run].undo(changes()));
}

void WhatIfs::redo()
{
    if (m_run && canRedo())
        take(m_histories[*m_run].redo(changes()));
}

void WhatIfs::setWatched(bool isWatched)
{
    m_isWatched = isWatched;
    if (!m_simulated && !m_simulation.isBusy())
        simulate();
}

bool WhatIfs::isLarge() const
{
    constexpr std::size_t simulatedInABlink = 50'000;
    const Run* run = m_runs.current();
    return run != nullptr &&
           run->chart->trace->operations.size() + run->chart->trace->calls.size() >
               simulatedInABlink;
}

void WhatIfs::simulate()
{
    const std::vector<core::Change> list = changes();
    const bool isNeeded =
        !list.empty() || m_simulated || (m_run && m_runs.current()->edited) ||
        m_simulation.isBusy() ||
        (m_isWatched && m_run && !m_runs.current()->chart->focus.part.operations.empty());
    if (!isNeeded)
        return;
    m_simulation.start([this, list, phase = m_phase, scope = m_scope,
                        bench = m_bench](const core::Progress& progress) -> Job::Finish {
        progress.report(0, "Simulating");
        return [this, made = simulateList(bench->base(progress), list, phase, scope, progress)] {
            m_simulated = made;
            m_runs.setEdited(m_runs.current()->id, made.changes, made.chart);
            if (made.changes != changes())
                simulate();
            emit simulatedChanged();
        };
    });
}

void WhatIfs::startSearch(
    const std::function<Job::Finish(const core::WhatIfBase&, const core::Progress&)>& work)
{
    if (!m_run)
        return;
    m_remark.clear();
    m_search.start([work, bench = m_bench](const core::Progress& progress) {
        progress.report(0, "Searching");
        return work(bench->base(progress), progress);
    });
    emit changed();
    emit asked();
}

void WhatIfs::findBestPlan()
{
    startSearch([this, list = changes(), search = core::PlanSearch{m_scope, m_assumesIndependence}](
                    const core::WhatIfBase& base, const core::Progress& progress) {
        const core::BestPlan plan = bestPlan(base, list, progress, search);
        std::vector<core::Change> longer = list;
        std::ranges::copy(plan.changes, std::back_inserter(longer));
        longer.resize(std::min(longer.size(), core::mostChanges));
        return Job::Finish([this, longer, remark = plan.remark] {
            set(longer);
            m_remark = remark.empty()
                           ? "This is the shortest plan within 5% of the best that was found."
                           : QString::fromStdString(remark);
            emit changed();
        });
    });
}

void WhatIfs::rankWorth()
{
    startSearch([this, list = changes(), scope = m_scope](const core::WhatIfBase& base,
                                                          const core::Progress& progress) {
        return Job::Finish([this, ranking = core::rankWorth(base, list, progress, scope)] {
            m_ranking = ranking;
            emit changed();
        });
    });
}

void WhatIfs::fail(const QString& message)
{
    m_remark = message;
    emit changed();
    emit asked();
}

void WhatIfs::cancel()
{
    m_search.cancel();
    if (!m_simulation.isBusy() || !isLarge())
        return;
    switchAllOff();
    m_simulation.cancel();
    m_simulated.reset();
    m_runs.setEdited(m_runs.current()->id, changes(), nullptr);
    emit simulatedChanged();
}

} // namespace ui
