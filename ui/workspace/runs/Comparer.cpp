#include "ui/workspace/runs/Comparer.h"
#include "core/chart/summary/IdealBeside.h"

namespace ui {
namespace {

/// The user chose a file's name. Other runs are only numbered, so they go by what differs.
QString nameAgainst(const Run& baseline, const Run& run)
{
    return baseline.kind == RunKind::File && baseline.givenName.isEmpty()
               ? baseline.name
               : Runs::namesAmong({&baseline, &run}).front();
}

} // namespace

Comparer::Comparer(Runs& runs, WhatIfs& whatIfs, Selection& selection, Messages& messages)
    : m_runs(runs), m_whatIfs(whatIfs), m_selection(selection)
{
    m_settling.setSingleShot(true);
    m_settling.setInterval(150);
    connect(&m_settling, &QTimer::timeout, this, &Comparer::narrow);
    connect(&selection, &Selection::changed, this, &Comparer::followSelection);
    connect(&runs, &Runs::currentChanged, this, [this] {
        if (!m_shown || m_shown->run.id != m_runs.current()->id)
            m_phase = core::none;
        compare();
    });
    connect(&runs, &Runs::baselineChanged, this, &Comparer::compare);
    connect(&runs, &Runs::edited, this, [this](RunId id) {
        // A baseline's edits can be simulated after it has been chosen.
        const Run* baseline = m_runs.baseline();
        if (baseline != nullptr && baseline->id == id && baseline != m_runs.current() && m_shown &&
            m_shown->chart->baseline.trace != baseline->withEdits()->trace)
            compare();
    });
    connect(&runs, &Runs::renamed, this, &Comparer::compare);
    connect(&whatIfs, &WhatIfs::simulatedChanged, this, &Comparer::followEdits);
    for (const Job* job : {&m_job, &m_judging})
        connect(job, &Job::failed, this, [&messages](core::Fault, const QString& message) {
            messages.set(Channel::Error, message);
        });
}

void Comparer::expectTrial(const core::Fix& fix, core::Nanos estimate)
{
    if (m_shown)
        m_trial = {m_shown->run, fix, estimate};
}

std::optional<Comparer::Trial> Comparer::takeTrialOf(const Run& run)
{
    std::optional<Trial> trial =
        run.kind == RunKind::Preview ? m_trial : std::exchange(m_trial, std::nullopt);
    const std::optional<core::RunInfo>& info = run.chart->trace->run;
    if (trial && info && info->workload == trial->fix.workload->id &&
        info->requested == trial->fix.settings)
        return trial;
    return std::nullopt;
}

void Comparer::followEdits()
{
    const Simulated* simulated = m_whatIfs.simulated();
    if ((simulated != nullptr && simulated->chart) || (m_shown && m_shown->origins))
        compare();
}

void Comparer::choosePhase(core::Index phase)
{
    m_whatIfs.setPhase(m_phase = phase);
    compare();
}

void Comparer::setWithIdeal(bool isShown)
{
    m_withIdeal = isShown;
    compare();
}

void Comparer::compare()
{
    m_job.cancel();
    m_settling.stop();
    const Run* run = m_runs.current();
    if (run == nullptr)
        return;
    const std::optional<Trial> trial = takeTrialOf(*run);
    const Simulated* edited = m_whatIfs.simulated();
    const bool isEdited = edited != nullptr && edited->chart;
    const std::shared_ptr<const core::Chart> own = isEdited ? edited->chart : run->chart;
    const auto origins = isEdited ? edited->origins : nullptr;
    const Run* baseline = trial                  ? &trial->unfixed
                          : run->ignoresBaseline ? nullptr
                                                 : m_runs.baseline();
    const auto estimate = trial && !isEdited ? std::optional(trial->estimate) : std::nullopt;
    std::optional<core::Comparison> with;
    // A program that is recorded again has gained over its last recording, not over a what-if.
    const bool isAgain =
        run->kind == RunKind::Program && baseline != nullptr && baseline->givenName.isEmpty();
    // Edits are over their original, unless the baseline is another variant of that.
    if (baseline != nullptr && baseline->id != run->id &&
        (!isEdited || (baseline->edited && baseline->chart->trace == run->chart->trace)))
        with =
            chosenBaseline(*own->trace, (isAgain ? baseline->chart : baseline->withEdits())->trace,
                           trial ? "the unfixed run" : nameAgainst(*baseline, *run).toStdString());
    const bool withIdeal = m_withIdeal && hasIdealAccount(*own->trace);
    if (!with && !withIdeal && (m_phase == core::none || m_phase == own->phase)) {
        show(run->id, own, estimate, origins);
        return;
    }
    m_ofPhase.reset();
    m_job.start(
        [=, this, id = run->id, phase = m_phase](const core::Progress& progress) -> Job::Finish {
            return [=, this,
                    chart = core::makeChart(own->trace, progress, with, own->prediction,
                                            {.phase = phase,
                                             .withIdeal = withIdeal,
                                             .mostJudgedAtOnce = core::judgedInABlink})] {
                show(id, chart, estimate, origins);
            };
        });
}

void Comparer::cancel()
{
    if (!m_job.isBusy())
        return;
    m_job.cancel();
    if (m_ofPhase) {
        m_selection.clear();
        return;
    }
    m_whatIfs.setPhase(m_phase = core::none);
    const Simulated* edited = m_whatIfs.simulated();
    if (edited != nullptr && edited->chart)
        show(m_runs.current()->id, edited->chart, {}, edited->origins);
    else
        show(m_runs.current()->id, m_runs.current()->chart, {});
}

void Comparer::followSelection()
{
    // With no chart of the phase, another is on its way and will clear the selection.
    if (!m_ofPhase)
        return;
    const std::optional<core::Hit>& bar = m_selection.bar();
    const bool narrows = m_selection.range() || (bar && bar->record.source == core::Source::Range);
    m_job.cancel();
    m_settling.stop();
    if (narrows && m_followsSelection) {
        m_settling.start();
    } else if (m_shown && m_shown->chart != m_ofPhase) {
        setChart(m_ofPhase);
        emit focusChanged();
    }
}

void Comparer::narrow()
{
    const auto focusOf = [span = m_selection.range(),
                          bar = m_selection.bar()](const core::Trace& trace) {
        return bar ? rangeFocus(trace, trace.ranges[bar->record.index])
                   : windowFocus(trace, span.value_or(core::Span()), "Selection");
    };
    m_job.start([this, focusOf, whole = m_ofPhase](const core::Progress& progress) -> Job::Finish {
        return [this,
                chart = core::makeChart(whole->trace, progress, whole->baseline, whole->prediction,
                                        {whole->phase, focusOf, whole->showsIdeal(), true})] {
            setChart(chart);
            emit focusChanged();
        };
    });
}

/// Edits name the original's operations, whichever chart is in view.
void Comparer::setChart(std::shared_ptr<const core::Chart> chart)
{
    if (!m_shown)
        return;
    const core::Focus& focus = chart->focus;
    const core::Phases& original = m_shown->run.chart->phases;
    core::Scope scope = scopeOf(focus);
    if (m_shown->origins && focus.phase < original.all.size())
        scope = scopeOf(phaseFocus(original, focus.phase));
    else if (m_shown->origins)
        scope.operations = originsOf(scope.operations, m_shown->origins->operations);
    if (m_shown->chart != chart || !m_judging.isBusy())
        judge(chart);
    m_shown->chart = std::move(chart);
    m_whatIfs.setScope(std::move(scope));
}

void Comparer::judge(const std::shared_ptr<const core::Chart>& early)
{
    m_judging.cancel();
    if (early->isJudged)
        return;
    m_judging.start([this, early](const core::Progress& progress) -> Job::Finish {
        return [this, early, judged = withFindings(early, progress)] {
            m_runs.replaceChart(*early, judged);
            if (!m_shown)
                return;
            for (auto* chart : {&m_shown->chart, &m_shown->run.chart, &m_ofPhase})
                *chart = *chart == early ? judged : *chart;
            emit focusChanged();
        };
    });
}

void Comparer::show(RunId id, std::shared_ptr<const core::Chart> chart,
                    std::optional<core::Nanos> estimate,
                    std::shared_ptr<const core::Origins> origins)
{
    m_ofPhase.reset();
    m_selection.clear();
    // The run is still there: removing the current one starts another comparison.
    m_shown = {*m_runs.find(id), m_shown ? m_shown->chart : nullptr, estimate, std::move(origins)};
    setChart(m_ofPhase = std::move(chart));
    emit shownChanged();
}

} // namespace ui
