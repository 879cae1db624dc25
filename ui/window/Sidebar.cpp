#include "ui/window/Sidebar.h"

#include "ui/Widgets.h"
#include "ui/help/Manual.h"
#include "ui/panels/ExperimentForm.h"
#include "ui/panels/JobView.h"
#include "ui/panels/RunList.h"
#include "ui/workspace/Workspace.h"

#include <QCheckBox>
#include <QProgressBar>
#include <QPushButton>
#include <QScrollArea>
#include <QToolButton>
#include <QVBoxLayout>

namespace ui {

Sidebar::Sidebar(Workspace& workspace)
    : m_workspace(workspace),
      m_form(new ExperimentForm(workspace)),
      m_below(new QWidget),
      m_runs(new RunList(workspace.runs())),
      m_runButton(new QPushButton),
      m_runOnChange(new QCheckBox("Run on change")),
      m_offer(makeLink({}, "offer")),
      m_progress(new QProgressBar),
      m_status(makeLabel({}, "small"))
{
    m_runButton->setObjectName("run");
    m_runOnChange->setObjectName("run-on-change");
    m_runOnChange->setToolTip("Run again whenever a setting changes");
    m_runOnChange->setChecked(workspace.preferences().runOnChange);
    m_progress->setTextVisible(false);
    m_progress->setAccessibleName("Progress");
    m_status->setObjectName("status");
    layOut();

    connect(m_runButton, &QPushButton::clicked, this,
            [this] { m_workspace.isWaiting() ? m_workspace.cancel() : run(); });
    connect(m_runOnChange, &QCheckBox::toggled, this,
            [this](bool on) { m_workspace.preferences().runOnChange = on; });
    connect(m_offer, &QToolButton::clicked, &workspace, &Workspace::takeOffer);
    connect(&workspace.runs(), &Runs::currentChanged, this, [this](Arrival arrival) {
        if (!m_workspace.runs().current()->chart->trace->run && !m_workspace.player().isLocked())
            m_form->rest();
        else if (arrival == Arrival::JustRan && m_form->isResting())
            m_form->showExperiment();
        updateControls();
    });
    connect(&workspace.experiment(), &Experiment::replaced, this, &Sidebar::updateControls);
    connect(&workspace, &Workspace::stateChanged, this, &Sidebar::updateControls);
    connect(&workspace.task(), &Job::progressed, this, &Sidebar::showProgress);
    connect(&workspace.messages(), &Messages::changed, this, &Sidebar::showProgress);
    updateControls();
}

void Sidebar::layOut()
{
    QSizePolicy keepsItsPlace = m_progress->sizePolicy();
    keepsItsPlace.setRetainSizeWhenHidden(true);
    m_progress->setSizePolicy(keepsItsPlace);
    m_status->setMinimumWidth(1);
    m_runs->setSizePolicy(QSizePolicy::Preferred, QSizePolicy::Ignored);
    m_runs->setMinimumHeight(120);

    setHelpTopic(*m_form, "guide.md#workloads");
    setHelpTopic(*m_runs, "guide.md#comparing");
    Job& reading = m_workspace.workbook().reading();
    auto* opening = new JobView(reading, this);
    opening->setObjectName("opening-workbook");
    opening->stayHiddenFor(std::chrono::milliseconds(100));
    QToolButton* leaveIt = makeLink("Cancel", "cancel-workbook");
    connect(leaveIt, &QToolButton::clicked, &reading, &Job::cancel);
    opening->addButton(leaveIt);
    auto* comparing = new JobView(m_workspace.comparer().job(), this);
    comparing->setObjectName("comparing");
    comparing->stayHiddenFor(std::chrono::milliseconds(100));
    QToolButton* giveUp = makeLink("Cancel", "cancel-comparing");
    connect(giveUp, &QToolButton::clicked, &m_workspace.comparer(), &Comparer::cancel);
    comparing->addButton(giveUp);
    Job& findings = m_workspace.comparer().judging();
    auto* judging = new JobView(findings, this);
    judging->setObjectName("judging");
    QToolButton* doWithout = makeLink("Cancel", "cancel-judging");
    connect(doWithout, &QToolButton::clicked, &findings, &Job::cancel);
    judging->addButton(doWithout);
    JobQueue& writes = m_workspace.documents().writes();
    auto* writing = new JobView(writes, this);
    writing->setObjectName("writing");
    QToolButton* cancel = makeLink("Cancel", "cancel-write");
    cancel->setToolTip("Stop writing this file. An older file of that name stays as it is.");
    connect(cancel, &QToolButton::clicked, &writes, &JobQueue::cancelFirst);
    writing->addButton(cancel);

    auto* below = new QVBoxLayout(m_below);
    below->setContentsMargins(16, 8, 16, 8);
    below->setSpacing(3);
    for (QWidget* part :
         std::initializer_list<QWidget*>{m_runButton, m_progress, m_runOnChange, m_offer, m_status})
        below->addWidget(part);
    below->addWidget(m_runs, 1);
    below->addWidget(comparing);
    below->addWidget(judging);
    below->addWidget(opening);
    below->addWidget(writing);

    auto* column = new QVBoxLayout(this);
    column->setContentsMargins({});
    column->setSpacing(0);
    QScrollArea* scrolled = makeScrollArea(m_form);
    scrolled->setSizePolicy(QSizePolicy::Preferred, QSizePolicy::Ignored);
    column->addWidget(scrolled, 2);
    column->addWidget(m_below, 1);
}

void Sidebar::run()
{
    if (m_form->commit())
        m_workspace.run();
}

void Sidebar::updateControls()
{
    const bool waiting = m_workspace.isWaiting();
    const bool predicts = m_workspace.predictor().isTarget();
    const bool hasTarget = m_workspace.hasTarget();
    m_runButton->setText(waiting ? "Cancel   Esc" : predicts ? "Predict   Ctrl+R" : "Run   Ctrl+R");
    m_runButton->setEnabled(waiting || m_workspace.canRun());
    const bool isResting = m_form->isResting();
    m_runButton->setVisible(waiting || !isResting);
    m_runButton->setToolTip(
        plainTip(predicts    ? "Nothing runs. The prediction is kept in the list of runs."
                 : hasTarget ? "Measure it on the GPU."
                             : m_workspace.lab().obstacle()));
    const bool isTyped = m_workspace.scenario().isOpen() && !isResting;
    m_runOnChange->setVisible(hasTarget && !predicts && !isTyped && !isResting);
    static_cast<QVBoxLayout*>(layout())->setStretch(1, isResting ? 100 : 1);
    layout()->itemAt(0)->widget()->setMinimumHeight(isResting ? m_form->minimumSizeHint().height()
                                                              : 0);
    // The text needs the height more than the list does.
    m_below->setMaximumHeight(isTyped ? m_below->minimumSizeHint().height() : QWIDGETSIZE_MAX);
    m_below->setMinimumHeight(m_below->minimumSizeHint().height());
    const Offer offer = m_workspace.offer();
    m_offer->setText(offer == Offer::Recording ? "Show a real H100 recording of this"
                                               : "Calibrate, to predict as you slide");
    m_offer->setVisible(offer != Offer::Nothing && !isResting);
    m_offer->setEnabled(m_workspace.isIdle());

    const LessonPlayer& player = m_workspace.player();
    const bool isOfFile = player.isLocked() && player.runInForm()->workload == nullptr;
    m_form->setVisible(player.cover() != Cover::Cause && !isOfFile);
    m_form->setEnabled(!player.isLocked());
    m_runs->setVisible(!player.isLocked());
    const core::LessonRun* flip = player.awaitedFlip();
    m_form->pointAt(flip != nullptr ? flip->flipped : "");
    showProgress();
}

void Sidebar::showProgress()
{
    const Job& task = m_workspace.task();
    m_progress->setVisible(m_workspace.isWaiting());
    m_progress->setValue(task.isBusy() ? static_cast<int>(100 * task.fraction()) : 0);
    m_status->setText(m_workspace.status());
}

} // namespace ui
