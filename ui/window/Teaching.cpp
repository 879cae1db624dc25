// The part of MainWindow that makes the form and the chart follow a lesson.

#include "core/formats/BundledProfiles.h"
#include "ui/Widgets.h"
#include "ui/lessons/Handout.h"
#include "ui/lessons/LessonPanel.h"
#include "ui/panels/Banner.h"
#include "ui/panels/ExperimentForm.h"
#include "ui/window/MainWindow.h"
#include "ui/window/ResultView.h"

#include <QFileInfo>
#include <QTabWidget>

namespace ui {

std::optional<GpuLink> MainWindow::gpuForLessons() const
{
    return m_lab.obstacle().isEmpty() ? std::optional(m_lab.gpu()) : std::nullopt;
}

void MainWindow::connectLessons()
{
    connect(&m_player, &LessonPlayer::changed, this, &MainWindow::applyCover);
    connect(&m_player, &LessonPlayer::presented, this, &MainWindow::presentStep);
    connect(m_lessons, &LessonPanel::lessonChosen, this,
            [this](const SharedLesson& lesson, std::size_t step) {
                m_lab.cancel();
                m_runs->clearBaseline();
                m_result->notices().setText({});
                m_player.start(lesson, step);
            });
    connect(m_lessons, &LessonPanel::flipAsked, this, [this] {
        const core::LessonRun& flip = *m_player.awaitedFlip();
        m_form->restore({flip.workload->id, flip.settings});
        followForm();
    });
    connect(m_lessons, &LessonPanel::handoutAsked, this, &MainWindow::exportLesson);
    connect(m_lessons, &LessonPanel::programAsked, this, &MainWindow::traceProgram);
    connect(m_lessons, &LessonPanel::experimentAsked, this, [this] {
        m_side->setCurrentIndex(1);
        m_form->findChild<QWidget*>("streams-slider")->setFocus();
    });
}

void MainWindow::showLessons()
{
    m_sideAction->setChecked(true);
    m_side->setCurrentWidget(m_lessons);
}

bool MainWindow::isLocked() const
{
    return m_player.lesson() &&
           (m_player.hidesResult() || (m_player.isAsking() && m_player.step().startsRun));
}

void MainWindow::applyCover()
{
    const bool open = m_player.lesson() != nullptr;
    const bool secret = open && m_player.step().secret && m_player.isAsking();
    const bool hidden = open && m_player.hidesResult();
    m_result->setCover(secret ? Cover::Cause : isLocked() ? Cover::Result : Cover::Nothing, hidden);
    m_form->setVisible(!secret);
    m_form->setEnabled(!isLocked());
    m_runs->setVisible(!isLocked());
    const core::LessonRun* flip = open ? m_player.awaitedFlip() : nullptr;
    m_form->pointAt(flip != nullptr ? flip->flipped : "");
    // The form may show settings that were never run.
    if (!open)
        showCurrent(false);
    updateControls();
}

void MainWindow::presentStep()
{
    const core::LessonRun* wanted = m_player.runInForm();
    if (wanted == nullptr)
        return;
    // What the student tries next is then predicted for the same GPU.
    const auto bundled =
        std::ranges::find(core::bundledProfiles(), wanted->gpu, &core::BundledProfile::id) -
        core::bundledProfiles().begin();
    m_predictor.choose(wanted->gpu.empty()
                           ? nullptr
                           : m_predictor.choices().at(static_cast<std::size_t>(bundled)));
    m_predictor.cancel();

    m_form->restore({wanted->workload->id, wanted->settings});
    const ShownRun* run = m_player.runInChart();
    if (m_player.step().startsRun && wanted->flipped.empty())
        m_result->showCode({}, {}); // so that nothing is marked as changed
    if (run == nullptr)
        showFormCode();
    else
        showLessonRun(*run, *wanted->workload);
    const bool points = run != nullptr && (m_player.isRevealed() || !m_player.step().startsRun) &&
                        !m_player.isAsking();
    if (run != nullptr)
        m_result->spotlight(points ? pointedBars(m_player.step(), *run->chart) : nullptr);
    applyCover();
}

void MainWindow::showLessonRun(const ShownRun& run, const core::Workload& workload)
{
    const QString source = "Bundled recording: " + qt(run.recording);
    if (run.recording.empty() && !m_runs->select(*run.chart))
        m_runs->addRun(run.chart, run.profile);
    else if (!run.recording.empty() && !m_runs->select(source, workload.id))
        m_runs->add({run.chart, source});
}

void MainWindow::exportLesson()
{
    const SharedLesson lesson = m_player.lesson();
    const QString path =
        askToSave(this, "Export the lesson as a handout", {"PDF (*.pdf)"}, qt(lesson->id));
    if (path.isEmpty())
        return;
    m_job.start([this, lesson, path, glossary = m_lessons->library().glossary,
                 runs = m_player.allRuns(),
                 gpu = gpuForLessons()](const core::Progress& progress) -> Job::Finish {
        exportHandout(*lesson, glossary, runs, gpu, m_recordings, path, progress);
        return [this, path] { m_sidebar->status->setText("Saved " + QFileInfo(path).fileName()); };
    });
}

} // namespace ui
