// The part of MainWindow that keeps its controls in step with the GPUs and the work in hand.

#include "ui/Widgets.h"
#include "ui/panels/Banner.h"
#include "ui/panels/DevicePanel.h"
#include "ui/panels/ExperimentForm.h"
#include "ui/panels/FindingsPanel.h"
#include "ui/panels/HardwareForm.h"
#include "ui/sweep/SweepPanel.h"
#include "ui/window/MainWindow.h"
#include "ui/window/ResultView.h"

#include <QAction>
#include <QCheckBox>
#include <QComboBox>
#include <QProgressBar>
#include <QPushButton>
#include <QToolButton>

namespace ui {

void MainWindow::showDevices()
{
    const bool worthSaying = !m_lab.obstacle().isEmpty() && !m_lab.isSearching();
    const QString notice =
        worthSaying ? "With no GPU to run on, your changes are predicted. " + m_lab.obstacle() : "";
    if (std::exchange(m_notice, notice) != notice)
        m_result->notices().setText(notice);
    m_hardware->setProfile(m_predictor.profile(), m_predictor.profile() != m_predictor.unedited());
    listDevices(!m_predictor.isTarget());
    updateControls();
}

void MainWindow::listDevices(bool prefersLocal)
{
    std::vector<DevicePanel::Source> sources;
    for (const core::Device& device : m_lab.devices())
        sources.push_back({QString("GPU %1 of ").arg(device.index) + m_lab.place(), device,
                           sources.size() == m_lab.chosenDevice() ? m_lab.calibration() : nullptr});
    std::size_t shown = m_lab.chosenDevice();
    const std::shared_ptr<RunList::Entry> entry = m_runs->current();
    const bool ofCalibration = entry && entry->profile && entry->profile == m_lab.calibration();
    for (core::Device device :
         entry && !ofCalibration ? entry->chart->trace->devices : std::vector<core::Device>()) {
        if (entry->ranHere && std::ranges::count(m_lab.devices(), device) > 0)
            continue;
        const bool predicted = entry->chart->trace->origin == core::Origin::Predicted;
        if (predicted)
            device.rates = {}; // the panel would call them measured
        shown = prefersLocal ? shown : m_lab.devices().size();
        sources.push_back(
            {predicted ? "The modelled GPU" : QString("GPU %1 of the trace").arg(device.index),
             device, entry->profile,
             predicted ? "The GPU that the prediction is for"
                       : "The GPU that the trace was made on"});
    }
    m_devicePanel->setSources(std::move(sources), shown);
}

void MainWindow::updateOffer()
{
    const bool predicts = m_predictor.isTarget();
    const bool recorded = !m_recordings.isEmpty() && !m_player.lesson() && m_shown &&
                          m_shown->profile &&
                          m_form->workload().exampleWith(m_form->settings()) != nullptr;
    m_sidebar->offer->setText(predicts ? "Show a real H100 recording of this"
                                       : "Calibrate, to predict as you slide");
    m_sidebar->offer->setVisible(predicts ? recorded
                                          : m_lab.obstacle().isEmpty() && !m_lab.calibration());
    m_sidebar->offer->setEnabled(!m_job.isBusy() && !isLocked());
}

void MainWindow::updateControls()
{
    const bool busy = m_job.isBusy() || m_lab.isConnecting();
    const bool idle = !busy && !isLocked();
    const bool predicts = m_predictor.isTarget();
    const bool canRun = predicts || m_lab.obstacle().isEmpty();
    m_runAction->setEnabled(canRun && idle);
    m_calibrateAction->setEnabled(m_lab.obstacle().isEmpty() && idle);
    m_sweepAction->setEnabled(!isLocked());
    m_handoutAction->setEnabled(m_player.lesson() && !busy);
    m_hardware->setEnabled(!isLocked());
    m_cancelAction->setEnabled(busy || (m_sweep != nullptr && m_sweep->isBusy()));
    for (QAction* action : std::as_const(m_idleActions))
        action->setEnabled(idle);
    for (QAction* action : std::as_const(m_chartActions))
        action->setEnabled(idle && chart() != nullptr);
    m_sidebar->runButton->setText(busy       ? "Cancel   Esc"
                                  : predicts ? "Predict   Ctrl+R"
                                             : "Run   Ctrl+R");
    m_sidebar->runButton->setEnabled(busy || (canRun && idle));
    m_sidebar->runButton->setToolTip(
        plainTip(predicts ? "Nothing runs. The prediction is kept in the list of runs."
                 : canRun ? "Measure it on the GPU."
                          : m_lab.obstacle()));
    m_sidebar->runOnChange->setVisible(canRun && !predicts);
    updateOffer();
    m_result->findings().setFixesEnabled(canRun && idle);
    m_runOn->setEnabled(idle);
    m_sidebar->progress->setVisible(busy);
    if (!m_job.isBusy())
        m_sidebar->status->setText(m_lab.isSearching() ? m_lab.obstacle() : "");
}

} // namespace ui
