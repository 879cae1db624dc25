#include "ui/workspace/runs/Runs.h"

#include "core/chart/summary/Difference.h"
#include "core/workload/Workload.h"
#include "ui/Text.h"

namespace ui {
namespace {

QString numberedName(const Run& run, int number)
{
    const bool predicted = run.kind == RunKind::Experiment
                               ? run.profile != nullptr
                               : run.chart->trace->origin == core::Origin::Predicted;
    return QString(run.kind == RunKind::Program  ? "Run %1, traced program"
                   : run.kind == RunKind::Pasted ? "Pasted trace %1"
                   : predicted                   ? "Prediction %1"
                                                 : "Run %1")
        .arg(number);
}

template <typename Key, typename Projection>
const Run* runWith(const std::vector<Run>& runs, Key key, Projection projection)
{
    const auto found = std::ranges::find(runs, key, projection);
    return found == runs.end() ? nullptr : &*found;
}

} // namespace

const Run* Runs::find(RunId id) const
{
    return runWith(m_runs, id, &Run::id);
}

const Run* Runs::find(const core::Example& recording) const
{
    return runWith(m_runs, &recording, &Run::recording);
}

const Run* Runs::find(const core::Chart& chart) const
{
    return runWith(m_runs, &chart, [](const Run& run) { return run.chart.get(); });
}

RunId Runs::append(Run run)
{
    const RunId id = run.id = RunId{++m_lastId};
    run.markers = run.chart->trace->markers;
    run.changes = run.chart->trace->changes;
    const Run* base = baseline();
    run.ignoresBaseline = base != nullptr && !run.isOfExperiment() &&
                          !areRelated(*base->chart->trace, *run.chart->trace);
    if (run.kind == RunKind::Recording) {
        run.name = qt(run.recording->title);
    } else if (run.kind == RunKind::Live) {
        run.name = "Prediction";
    } else if (run.kind == RunKind::Preview) {
        run.name = "First repetition";
    } else if (run.kind != RunKind::File) {
        run.number = ++m_lastNumber;
        run.name = numberedName(run, m_lastNumber);
    }
    m_runs.push_back(std::move(run));
    emit added(id);
    return id;
}

RunId Runs::add(Run run)
{
    for (std::size_t row = m_runs.size(); row-- > 0;) {
        if (m_runs[row].isFleeting() && m_runs[row].id != m_baseline)
            erase(m_runs[row].id);
    }
    const Arrival arrival = run.isOfExperiment() ? Arrival::JustRan : Arrival::Chosen;
    // While several runs are in view, a new one would otherwise not be seen.
    const bool joinsAxis = showsAxis() && !run.isFleeting();
    const RunId id = append(std::move(run));
    m_current = id;
    emit currentChanged(arrival);
    if (joinsAxis)
        setOnAxis(id, true);
    emit arranged();
    return id;
}

std::vector<RunId> Runs::restore(std::vector<Run> runs, bool replaces)
{
    const std::vector<Run> old = replaces ? m_runs : std::vector<Run>();
    m_lastNumber = replaces ? 0 : m_lastNumber;
    std::vector<RunId> ids;
    for (Run& run : runs) {
        ids.push_back(run.id = RunId{++m_lastId});
        m_lastNumber = std::max(m_lastNumber, run.number.value_or(0));
        m_runs.push_back(std::move(run));
        emit added(ids.back());
    }
    if (replaces) {
        setBaseline(std::nullopt, false);
        select(ids.back());
    }
    for (const Run& run : old)
        erase(run.id);
    emit arranged();
    return ids;
}

RunId Runs::duplicate(RunId id, const QString& name)
{
    Run copy = *find(id);
    copy.kind = copy.isOfExperiment() ? RunKind::Experiment : copy.kind;
    copy.givenName = qt(core::printable(name.trimmed().toStdString(), 120));
    copy.recording = nullptr;
    copy.isOnAxis = showsAxis();
    const RunId made = restore({copy}, false).front();
    move(made, static_cast<int>(find(id) - find(made)) + 1);
    select(made);
    return made;
}

void Runs::keep(RunId id)
{
    arrange(id, [this](Run& run) {
        if (run.kind != RunKind::Live)
            return;
        run.kind = RunKind::Experiment;
        run.name = numberedName(run, run.number.emplace(++m_lastNumber));
    });
}

void Runs::select(RunId id)
{
    if (find(id) == nullptr)
        return;
    m_current = id;
    emit currentChanged(Arrival::Chosen);
    emit arranged();
}

void Runs::setBaseline(std::optional<RunId> id, bool isNew)
{
    if ((id && find(*id) == nullptr) || std::exchange(m_baseline, id) == id)
        return;
    // The user knows the runs that are there, and may mean to compare any of them.
    for (Run& run : m_runs)
        run.ignoresBaseline &= !isNew;
    emit baselineChanged();
}

void Runs::toggleBaseline()
{
    setBaseline(m_baseline == m_current ? std::nullopt : m_current);
}

bool Runs::canRemove(RunId id) const
{
    return find(id) != nullptr && m_runs.size() > 1;
}

void Runs::erase(RunId id)
{
    std::erase_if(m_runs, [id](const Run& run) { return run.id == id; });
    emit removed(id);
    emit arranged();
}

void Runs::remove(RunId id)
{
    if (!canRemove(id))
        return;
    const auto row =
        static_cast<std::size_t>(std::ranges::find(m_runs, id, &Run::id) - m_runs.begin());
    erase(id);
    if (m_current == id)
        select(m_runs[std::min(row, m_runs.size() - 1)].id);
    if (m_baseline == id)
        setBaseline(std::nullopt);
}

void Runs::edit(RunId id, const std::function<void(Run&)>& change)
{
    const auto run = std::ranges::find(m_runs, id, &Run::id);
    if (run == m_runs.end())
        return;
    change(*run);
    emit edited(id);
}

void Runs::replaceChart(const core::Chart& early, const std::shared_ptr<const core::Chart>& judged)
{
    for (Run& run : m_runs)
        run.chart = run.chart.get() == &early ? judged : run.chart;
}

void Runs::setMarkers(RunId id, std::vector<core::Marker> markers)
{
    edit(id, [&](Run& run) { run.markers = std::move(markers); });
}

void Runs::setChanges(RunId id, std::vector<core::Change> changes)
{
    edit(id, [&](Run& run) { run.changes = std::move(changes); });
}

void Runs::setEdited(RunId id, std::vector<core::Change> changes,
                     std::shared_ptr<const core::Chart> chart)
{
    edit(id, [&](Run& run) {
        run.editedWith = std::move(changes);
        run.edited = std::move(chart);
    });
}

void Runs::setPath(RunId id, const QString& path)
{
    edit(id, [&](Run& run) { run.path = path; });
}

void Runs::arrange(RunId id, const std::function<void(Run&)>& change)
{
    edit(id, change);
    emit arranged();
}

void Runs::rename(RunId id, const QString& name)
{
    arrange(id, [&](Run& run) {
        run.givenName = qt(core::printable(name.trimmed().toStdString(), 120));
    });
    emit renamed();
}

void Runs::move(RunId id, int by)
{
    const auto from = std::ranges::find(m_runs, id, &Run::id) - m_runs.begin();
    if (from == std::ssize(m_runs))
        return;
    Run moved = std::move(m_runs[static_cast<std::size_t>(from)]);
    m_runs.erase(m_runs.begin() + from);
    m_runs.insert(m_runs.begin() + std::clamp<std::ptrdiff_t>(from + by, 0, std::ssize(m_runs)),
                  std::move(moved));
    emit arranged();
}

void Runs::setOnAxis(RunId id, bool isOn)
{
    const bool hasRoom = onAxis().size() + 1 < core::mostPanels;
    m_showsAxis |= isOn;
    arrange(id, [=](Run& run) { run.isOnAxis = isOn && (hasRoom || run.isOnAxis); });
}

void Runs::setRows(RunId id, core::Look rows)
{
    arrange(id, [&](Run& run) { run.rows = std::move(rows); });
}

std::vector<const Run*> Runs::onAxis() const
{
    std::vector<const Run*> ticked;
    for (const Run& run : m_runs) {
        if ((run.isOnAxis || run.id == m_current) && ticked.size() < core::mostPanels)
            ticked.push_back(&run);
    }
    return std::ranges::count(m_runs, true, &Run::isOnAxis) > 1 ? ticked
                                                                : std::vector<const Run*>();
}

std::vector<QString> Runs::namesAmong(const std::vector<const Run*>& runs)
{
    std::vector<const core::Trace*> traces(runs.size());
    std::ranges::transform(runs, traces.begin(),
                           [](const Run* run) { return run->chart->trace.get(); });
    std::vector<std::string> own(runs.size());
    std::ranges::transform(runs, own.begin(),
                           [](const Run* run) { return run->name.toStdString(); });
    const std::vector<std::string> distinct = distinctNames(traces, std::move(own));
    std::vector<QString> names(runs.size());
    for (std::size_t i = 0; i < runs.size(); ++i)
        names[i] = runs[i]->givenName.isEmpty() ? qt(distinct[i]) : runs[i]->givenName;
    return names;
}

std::vector<core::Panel> Runs::panels() const
{
    const std::vector<const Run*> runs = onAxis();
    const std::vector<QString> names = namesAmong(runs);
    std::vector<core::Panel> made(runs.size());
    for (std::size_t i = 0; i < runs.size(); ++i)
        made[i] = {runs[i]->withEdits(),
                   names[i].toStdString() +
                       (runs[i]->edited && runs[i]->givenName.isEmpty() ? ", with edits" : ""),
                   runs[i]->rows.value_or(panelLook(*runs[i]->withEdits())), runs[i]->markers};
    return made;
}

void Runs::setShowsAxis(bool isShown)
{
    m_showsAxis = isShown;
    emit arranged();
}

} // namespace ui
