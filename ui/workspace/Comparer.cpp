#include "ui/workspace/Comparer.h"

namespace ui {

Comparer::Comparer(Runs& runs, const WhatIfs& whatIfs, Selection& selection, Messages& messages)
    : m_runs(runs), m_whatIfs(whatIfs), m_selection(selection)
{
    connect(&runs, &Runs::currentChanged, this, &Comparer::compare);
    connect(&runs, &Runs::baselineChanged, this, &Comparer::compare);
    connect(&whatIfs, &WhatIfs::simulatedChanged, this, &Comparer::followEdits);
    connect(&m_job, &Job::failed, this, [&messages](core::Fault, const QString& message) {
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
    std::optional<Trial> trial = std::exchange(m_trial, std::nullopt);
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

void Comparer::compare()
{
    m_job.cancel();
    const Run* run = m_runs.current();
    if (run == nullptr)
        return;
    const std::optional<Trial> trial = takeTrialOf(*run);
    if (const Simulated* edited = m_whatIfs.simulated(); edited != nullptr && edited->chart) {
        show(run->id, edited->chart, std::nullopt, edited->origins);
        return;
    }
    const Run* baseline = trial ? &trial->unfixed : m_runs.baseline();
    const auto estimate = trial ? std::optional(trial->estimate) : std::nullopt;
    if (baseline == nullptr || baseline->id == run->id) {
        show(run->id, run->chart, estimate);
        return;
    }
    const core::Comparison with =
        chosenBaseline(*run->chart->trace, baseline->chart->trace,
                       trial ? "the unfixed run" : baseline->name.toStdString());
    m_job.start(
        [=, this, id = run->id, own = run->chart](const core::Progress& progress) -> Job::Finish {
            return [=, this, chart = core::makeChart(own->trace, progress, with, own->prediction)] {
                show(id, chart, estimate);
            };
        });
}

void Comparer::show(RunId id, std::shared_ptr<const core::Chart> chart,
                    std::optional<core::Nanos> estimate,
                    std::shared_ptr<const core::Origins> origins)
{
    m_selection.clear();
    // The run is still there: removing the current one starts another comparison.
    m_shown = {*m_runs.find(id), std::move(chart), estimate, std::move(origins)};
    emit shownChanged();
}

} // namespace ui
