#include "ui/workspace/Workspace.h"

#include "core/formats/BundledProfiles.h"
#include "core/scenario/Rewrite.h"
#include "core/workload/Listing.h"
#include "core/workload/ScenarioWorkload.h"
#include "ui/Text.h"
#include "ui/workspace/runs/Charts.h"

#include <QScopedValueRollback>

namespace ui {

Workspace::Workspace(Services services, QString recordings)
    : m_services(std::move(services)),
      m_recordings(std::move(recordings)),
      m_scenario(m_experiment),
      m_whatIfs(m_runs),
      m_comparer(m_runs, m_whatIfs, m_selection, m_messages),
      m_lab(m_services.ask, m_experiment, m_task),
      m_predictor(m_lab, m_experiment),
      m_sweeper(m_experiment, m_lab, m_predictor),
      m_tracer(m_services, m_runs),
      m_player([this] { return m_lab.usableGpu(); }, m_recordings, m_task),
      m_course(m_player, m_preferences, m_recordings),
      m_workbook(m_services, m_messages, m_preferences, [this] { return snapshot(); }),
      m_documents(m_services, m_recordings, m_task, m_runs, m_messages, m_preferences, m_scenario)
{
    connectTask();
    connectRuns();
    connectLessons();
    connectWorkbook();
}

void Workspace::connectTask()
{
    const auto fail = [this](const QString& message) { m_messages.set(Channel::Error, message); };
    connect(&m_task, &Job::failed, this,
            [fail](core::Fault, const QString& message) { fail(message); });
    connect(&m_predictor, &Predictor::failed, this, fail);
    connect(&m_predictor, &Predictor::refused, &m_scenario, &ScenarioDocument::report);
    connect(&m_task, &Job::busyChanged, this, [this](bool busy) {
        if (busy) {
            m_messages.clear(Channel::Error);
            m_messages.clear(Channel::Outcome);
        }
        emit stateChanged();
    });
    connect(&m_sweeper.job(), &Job::busyChanged, this, &Workspace::stateChanged);
    connect(&m_lab, &Lab::devicesChanged, this, &Workspace::followDevices);
    connect(&m_lab, &Lab::calibrated, this, [this] {
        if (!showsOwnWork())
            m_predictor.follow();
    });
    connect(&m_predictor, &Predictor::profileChanged, this, &Workspace::followProfile);
    connect(&m_predictor, &Predictor::standInChanged, this, &Workspace::followDevices);
    for (const Job* job : {&m_whatIfs.simulation(), &m_whatIfs.search(), &m_comparer.job()})
        connect(job, &Job::busyChanged, this, &Workspace::stateChanged);
}

/// A trace of the user's own must not give way to a prediction of whatever the form holds.
bool Workspace::showsOwnWork() const
{
    const Run* run = m_runs.current();
    return run != nullptr && !run->chart->trace->run && !m_player.lesson();
}

bool Workspace::showsPrediction() const
{
    const Run* run = m_runs.current();
    return run == nullptr || run->kind == RunKind::Live ||
           (run->profile && m_predictor.profile() && *run->profile == *m_predictor.profile());
}

void Workspace::followProfile()
{
    followDevices();
    if (m_isAiming)
        return;
    if (!showsOwnWork())
        m_predictor.follow();
    else if (m_predictor.isChosen())
        m_whatIfs.put({.kind = core::ChangeKind::Profile, .profile = m_predictor.profile()});
}

void Workspace::aimQuietly(const SharedProfile& gpu, const core::Settings& hardware)
{
    const QScopedValueRollback aiming(m_isAiming, true);
    m_predictor.chooseLike(gpu);
    if (!hardware.values.empty())
        m_predictor.edit(hardware);
}

/// The menu of GPUs must not name one that an undo has taken off the user's own trace.
void Workspace::followRunsGpu()
{
    if (!showsOwnWork())
        return;
    SharedProfile gpu;
    for (const core::Change& change : m_runs.current()->changes)
        gpu = change.kind == core::ChangeKind::Profile && change.isOn ? change.profile : gpu;
    if (gpu != (m_predictor.isChosen() ? m_predictor.profile() : nullptr))
        aimQuietly(gpu);
}

void Workspace::connectRuns()
{
    connect(&m_experiment, &Experiment::edited, this, &Workspace::followExperiment);
    connect(&m_experiment, &Experiment::replaced, this, &Workspace::stateChanged);
    connect(&m_lab, &Lab::previewed, this,
            [this](const auto& chart) { m_runs.add({RunKind::Preview, chart}); });
    connect(&m_lab, &Lab::ran, this,
            [this](const auto& chart) { m_runs.add({RunKind::Experiment, chart}); });
    connect(&m_predictor, &Predictor::predicted, this, [this](const Run& run) {
        m_messages.clear(Channel::Error);
        m_runs.add(run);
        m_player.attempt(run.chart->trace);
    });
    connect(&m_runs, &Runs::currentChanged, this, [this](Arrival arrival) {
        m_messages.clear(Channel::Outcome);
        const std::optional<core::RunInfo>& info = m_runs.current()->chart->trace->run;
        if (!info || arrival != Arrival::Chosen)
            return;
        if (const std::optional<core::Workload> workload = workloadOf(*info))
            restore(*workload, info->requested);
        const SharedProfile gpu = m_runs.current()->profile;
        if (gpu && !gpu->unedited && m_predictor.isTarget() && *gpu != *m_predictor.profile() &&
            !m_player.lesson())
            aimQuietly(gpu);
    });
    connect(&m_comparer, &Comparer::shownChanged, this, &Workspace::stateChanged);
    connect(&m_whatIfs, &WhatIfs::changed, this, &Workspace::followRunsGpu);
}

void Workspace::connectLessons()
{
    connect(&m_player, &LessonPlayer::changed, this, [this] {
        m_comparer.setFollowsSelection(!m_player.lesson());
        // The lesson may have left the form on settings that were never run.
        if (const Run* current = m_runs.current(); current != nullptr && !m_player.lesson())
            m_runs.select(current->id);
        emit stateChanged();
    });
    connect(&m_player, &LessonPlayer::presented, this, &Workspace::presentStep);
}

void Workspace::start(const QString& file)
{
    m_lab.findDevices();
    if (!file.isEmpty()) {
        m_documents.open({file});
        return;
    }
    if (!m_workbook.resume())
        openFirstExample();
}

void Workspace::openFirstExample()
{
    if (!m_recordings.isEmpty())
        openExample(core::workloads().front(), core::workloads().front().examples.front());
}

bool Workspace::isBusy() const
{
    return m_task.isBusy() || m_comparer.isBusy() || m_whatIfs.isBusy() || m_lab.isSearching() ||
           m_lab.hasRunWaiting() || m_predictor.isBusy() || m_sweeper.job().isBusy() ||
           m_tracer.job().isBusy() || m_course.isBusy() || m_documents.writes().isBusy() ||
           m_scenario.isBusy() || m_player.isBusy() || m_workbook.isBusy();
}

Offer Workspace::offer() const
{
    if (!m_predictor.isTarget())
        return m_lab.obstacle().isEmpty() && !m_lab.calibration() ? Offer::Calibration
                                                                  : Offer::Nothing;
    const Shown* shown = m_comparer.shown();
    const bool isRecorded = !m_recordings.isEmpty() &&
                            m_experiment.workload().exampleWith(m_experiment.settings()) != nullptr;
    return isRecorded && !m_player.lesson() && shown != nullptr && shown->run.profile
               ? Offer::Recording
               : Offer::Nothing;
}

void Workspace::takeOffer()
{
    const core::Workload& workload = m_experiment.workload();
    switch (offer()) {
    case Offer::Nothing: break;
    case Offer::Calibration: m_lab.calibrate(); break;
    case Offer::Recording:
        openExample(workload, *workload.exampleWith(m_experiment.settings()));
        break;
    }
}

QString Workspace::status() const
{
    if (m_task.isBusy() && !m_task.stage().isEmpty())
        return m_task.stage() + "…";
    const QString outcome = m_messages.text(Channel::Outcome);
    return outcome.isEmpty() && m_lab.isSearching() ? m_lab.obstacle() : outcome;
}

void Workspace::followDevices()
{
    // A scenario is written to be predicted, and its chart needs the room.
    const bool worthSaying =
        !m_lab.obstacle().isEmpty() && !m_lab.isSearching() && !m_scenario.isOpen();
    const QString notice =
        worthSaying ? "With no GPU to run on, your changes are predicted. " + m_lab.obstacle() : "";
    if (std::exchange(m_notice, notice) != notice)
        m_messages.set(Channel::Notice, notice);
    if (m_lab.isConnecting())
        m_messages.clear(Channel::Outcome);
    emit stateChanged();
}

bool Workspace::measuresOnChange() const
{
    // Half-typed text should not reach the GPU.
    return m_preferences.runOnChange && !m_predictor.isTarget() && !m_scenario.isOpen();
}

void Workspace::followExperiment()
{
    const core::Workload& workload = m_experiment.workload();
    try {
        workload.refuseConflicts(m_experiment.settings());
    } catch (const core::Error& error) {
        m_messages.set(Channel::Error, qt(error.what()));
        return;
    }
    m_messages.clear(Channel::Error);

    previewCode();
    if (m_player.notice(workload, m_experiment.settings()))
        m_predictor.cancel();
    else if (measuresOnChange())
        m_lab.runSoon();
    else
        m_predictor.follow();
    emit stateChanged();
}

void Workspace::restore(const core::Workload& workload, const core::Settings& settings)
{
    if (workload.isScenario())
        m_scenario.restore(scenarioText(workload, settings), qt(workload.title));
    else
        m_experiment.restore(workload, settings);
}

void Workspace::previewCode()
{
    // A scenario's code comes with its prediction.
    if (m_scenario.isOpen())
        return;
    // Automatic values are those of the next chart or else of this one, so that the marks last.
    const SharedProfile profile = measuresOnChange() ? nullptr : m_predictor.profile();
    const Shown* shown = m_comparer.shown();
    const bool known = shown != nullptr && !shown->chart->trace->devices.empty();
    const core::Device device = profile ? profile->unedited.value_or(profile->device)
                                : known ? shown->chart->trace->devices.front()
                                        : core::Device();
    const core::Workload& workload = m_experiment.workload();
    emit codePreviewed(listingOf(workload, workload.resolve(m_experiment.settings(), device)),
                       workload.id);
}

void Workspace::run()
{
    m_predictor.cancel();
    if (m_predictor.isTarget())
        m_predictor.predictThrough(m_task);
    else
        m_lab.run();
}

void Workspace::cancel()
{
    m_lab.cancel();
    m_sweeper.cancel();
    m_comparer.cancel();
    m_whatIfs.cancel();
    m_messages.set(Channel::Outcome, "Cancelled.");
}

void Workspace::openExample(const core::Workload& workload, const core::Example& example)
{
    m_predictor.cancel();
    m_documents.openRecording(workload, example);
}

void Workspace::tryFix(const core::Fix& fix, core::Nanos estimate)
{
    const Shown* shown = m_comparer.shown();
    m_comparer.expectTrial(fix, estimate);
    m_experiment.restore(*fix.workload, fix.settings);
    // With no GPU, a recording's fix is best shown by another recording.
    const core::Example* example = fix.workload->exampleWith(fix.settings);
    if (m_predictor.isTarget() && shown != nullptr && !shown->run.profile && example != nullptr &&
        !m_recordings.isEmpty())
        openExample(*fix.workload, *example);
    else
        run();
}

void Workspace::removeRaces(const core::RunInfo& run)
{
    m_scenario.restore(run.scenario, qt(run.title));
    m_scenario.rewrite(core::scenario::withRacesRemoved);
}

void Workspace::openSweepPoint(std::size_t index)
{
    const std::shared_ptr<const core::Sweep> sweep = m_sweeper.sweep();
    restore(*sweep->workload, sweep->points.at(index).settings);
    m_predictor.cancel();
    m_task.start([this, sweep, index, profile = m_sweeper.profile(),
                  gpu = m_lab.gpu()](const core::Progress& progress) -> Job::Finish {
        const core::SweepPoint& point = sweep->points[index];
        if (!point.refusal.empty())
            core::refuse(point.refusal);
        const bool measured = sweep->origin == core::Origin::Measured;
        const auto trace = point.trace ? point.trace
                           : measured  ? gpu.run(*sweep->workload, point.settings, progress)
                                       : std::make_shared<const core::Trace>(predict(
                                            *sweep->workload, point.settings, *profile, progress));
        const Run opened{RunKind::Experiment,
                         chartBesidePrediction(trace, measured ? profile : nullptr, progress),
                         measured ? nullptr : profile};
        return [this, opened] { m_runs.add(opened); };
    });
}

void Workspace::addProfiles(const std::function<std::vector<core::Profile>()>& read)
{
    m_task.start([this, read](const core::Progress&) -> Job::Finish {
        return [this, profiles = read()] { m_predictor.add(profiles); };
    });
}

void Workspace::startLesson(const SharedLesson& lesson, std::size_t step)
{
    m_lab.cancel();
    m_runs.setBaseline(std::nullopt);
    m_messages.clear(Channel::Notice);
    m_player.start(lesson, step);
}

void Workspace::flipForLesson()
{
    if (const core::LessonRun* flip = m_player.awaitedFlip()) {
        restore(*flip->workload, flip->settings);
        followExperiment();
    }
}

void Workspace::presentStep()
{
    const core::LessonRun* wanted = m_player.runInForm();
    if (wanted == nullptr)
        return;
    if (wanted->workload != nullptr) {
        restore(*wanted->workload, wanted->settings);
        // What the student tries next is then predicted for the same GPU.
        const std::string gpu = wanted->gpu.empty() && !wanted->hardware.values.empty()
                                    ? (wanted->scenario ? "ideal" : "h100")
                                    : wanted->gpu;
        const auto bundled =
            std::ranges::find(core::bundledProfiles(), gpu, &core::BundledProfile::id) -
            core::bundledProfiles().begin();
        m_predictor.choose(
            gpu.empty() ? nullptr : m_predictor.choices().at(static_cast<std::size_t>(bundled)));
        if (!wanted->hardware.values.empty())
            m_predictor.edit(wanted->hardware);
    }
    m_predictor.cancel();
    const core::LessonStep& step = m_player.step();
    if (step.startsRun && wanted->flipped.empty())
        emit codePreviewed({}, {}); // so that nothing is marked as changed
    if (const ShownRun* inChart = m_player.runInChart()) {
        showLessonRun(*inChart);
        const bool points = (m_player.isRevealed() || !step.startsRun) && !m_player.isAsking();
        emit barsPointedAt(points ? pointedBars(step, *inChart->chart) : nullptr);
    } else if (wanted->workload == nullptr) {
        emit codePreviewed({"// This step is about a recorded program."}, {});
    } else {
        previewCode();
    }
    emit stateChanged();
}

void Workspace::showLessonRun(const ShownRun& run)
{
    const bool isRecording = run.recording != nullptr;
    if (const Run* listed = isRecording ? m_runs.find(*run.recording) : m_runs.find(*run.chart)) {
        m_runs.select(listed->id);
    } else {
        Run shown{isRecording ? RunKind::Recording : RunKind::Experiment, run.chart, run.profile,
                  run.recording};
        if (run.isFromFile) {
            const QString file = qt(m_player.runInForm()->file);
            shown = {.kind = RunKind::File,
                     .chart = run.chart,
                     .name = QFileInfo(file).fileName(),
                     .path = file};
        }
        // It is no part of a figure that the user is putting together.
        m_runs.setOnAxis(m_runs.add(std::move(shown)), false);
    }
    // The lesson speaks of the run as it was.
    m_whatIfs.switchAllOff();
}

void Workspace::close()
{
    m_lab.cancel();
    m_predictor.cancel();
    if (m_player.lesson())
        m_player.leave();
    m_course.endWelcome();
    m_workbook.flush();
}

} // namespace ui
