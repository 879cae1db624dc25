// The part of MainWindow that starts runs, shows them and compares them.

#include "core/workload/Listing.h"
#include "ui/Widgets.h"
#include "ui/panels/Banner.h"
#include "ui/panels/ExperimentForm.h"
#include "ui/sweep/SweepPanel.h"
#include "ui/window/MainWindow.h"
#include "ui/window/ProgramDialog.h"
#include "ui/window/ResultView.h"

#include <QCheckBox>

namespace ui {

void MainWindow::followForm()
{
    const core::Workload& workload = m_form->workload();
    const core::Settings settings = m_form->settings();
    try {
        workload.refuseConflicts(settings);
    } catch (const core::Error& error) {
        m_result->errors().setText(qt(error.what()));
        return;
    }
    m_result->errors().setText({});

    showFormCode();
    if (m_player.notice(workload, settings))
        m_predictor.cancel();
    else if (m_sidebar->runOnChange->isChecked() && !m_predictor.isTarget())
        m_lab.runSoon();
    else
        m_predictor.follow();
    updateOffer();
}

void MainWindow::showFormCode()
{
    // Automatic values are those of the next chart or else of this one, so that the marks last.
    const bool measures = m_sidebar->runOnChange->isChecked() && !m_predictor.isTarget();
    const SharedProfile profile = measures ? nullptr : m_predictor.profile();
    const bool known = chart() != nullptr && !chart()->trace->devices.empty();
    const core::Device device = profile ? profile->unedited.value_or(profile->device)
                                : known ? chart()->trace->devices.front()
                                        : core::Device();
    const core::Workload& workload = m_form->workload();
    m_result->showCode(printPlan(workload.plan(workload.resolve(m_form->settings(), device))).lines,
                       workload.id);
}

void MainWindow::run()
{
    m_predictor.cancel();
    if (m_predictor.isTarget())
        m_predictor.predictThrough(m_job);
    else
        m_lab.run();
}

void MainWindow::openExample(const core::Workload& workload, const core::Example& example)
{
    const QString source = "Bundled recording: " + qt(example.title);
    m_job.cancel();
    m_predictor.cancel();
    if (!m_runs->select(source, workload.id))
        m_documents.openRecording(m_recordings + '/' + qt(workload.recordingName(example)), source);
}

void MainWindow::tryFix(const core::Fix& fix, core::Nanos estimate)
{
    m_trial = {m_shown, fix, estimate};
    m_form->restore({fix.workload->id, fix.settings});
    // With no GPU, a recording's fix is best shown by another recording.
    const core::Example* example = fix.workload->exampleWith(fix.settings);
    if (m_predictor.isTarget() && !m_shown->profile && example != nullptr &&
        !m_recordings.isEmpty())
        openExample(*fix.workload, *example);
    else
        run();
}

void MainWindow::showCurrent(bool isNewRun)
{
    const std::shared_ptr<RunList::Entry> entry = m_runs->current();
    if (!entry)
        return;
    const core::Trace& trace = *entry->chart->trace;
    // After a run the form may already hold the next settings.
    if (trace.run && !isNewRun)
        m_form->restore(*trace.run);
    if (m_sweep != nullptr)
        m_sweep->followForm();
    listDevices(false);
    compare();
}

void MainWindow::compare()
{
    const std::shared_ptr<RunList::Entry> entry = m_runs->current();
    m_comparing.cancel();
    if (!entry)
        return;
    const std::optional<core::RunInfo>& run = entry->chart->trace->run;
    std::optional<Trial> trial = std::exchange(m_trial, std::nullopt);
    if (trial &&
        !(run && run->workload == trial->fix.workload->id && run->requested == trial->fix.settings))
        trial.reset();
    const std::shared_ptr<RunList::Entry> baseline = trial ? trial->before : m_runs->baseline();
    const auto show = [this, entry, trial](const std::shared_ptr<const core::Chart>& chart) {
        m_shown = entry;
        m_result->setChart(chart, entry->source, entry->markers);
        if (trial)
            m_result->showEstimate(trial->estimate);
        updateControls();
    };
    if (!baseline || baseline == entry) {
        show(entry->chart);
        return;
    }
    const auto trace = entry->chart->trace;
    const auto prediction = entry->chart->prediction;
    const core::Comparison with =
        chosenBaseline(*trace, baseline->chart->trace,
                       trial ? "the unfixed run" : baseline->shortName().toStdString());
    m_comparing.start([=](const core::Progress& progress) -> Job::Finish {
        return [show, chart = core::makeChart(trace, progress, with, prediction)] { show(chart); };
    });
}

void MainWindow::traceProgram()
{
    if (m_programDialog == nullptr) {
        m_programDialog = new ProgramDialog(m_services, m_preferences, this);
        connect(m_programDialog, &ProgramDialog::traced, this, [this](const auto& chart) {
            m_runs->addNumbered({chart, "Run %1, traced program"});
        });
    }
    m_programDialog->show();
    m_programDialog->activateWindow();
}

} // namespace ui
