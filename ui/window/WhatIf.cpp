// The part of MainWindow that is about predictions, profiles and sweeps.

#include "core/formats/ProfileFile.h"
#include "core/import/DeviceQueryText.h"
#include "ui/Widgets.h"
#include "ui/panels/Banner.h"
#include "ui/panels/ExperimentForm.h"
#include "ui/panels/HardwareForm.h"
#include "ui/sweep/SweepPanel.h"
#include "ui/window/MainWindow.h"
#include "ui/window/ResultView.h"

#include <QApplication>
#include <QClipboard>
#include <QFileDialog>
#include <QInputDialog>

namespace ui {

void MainWindow::connectPredictions()
{
    connect(&m_predictor, &Predictor::predicted, this,
            [this](const auto& chart, const SharedProfile& profile, bool isLive) {
                m_result->errors().setText({});
                if (isLive)
                    m_runs->add({.chart = chart,
                                 .source = "Prediction",
                                 .ranHere = true,
                                 .profile = profile,
                                 .isLive = true});
                else
                    m_runs->addRun(chart, profile);
            });
    connect(&m_predictor, &Predictor::failed, &m_result->errors(), &Banner::setText);
    connect(&m_predictor, &Predictor::profileChanged, this, [this] {
        showDevices();
        m_predictor.follow();
    });
    connect(&m_lab, &Lab::calibrated, &m_predictor, &Predictor::follow);
    connect(m_hardware, &HardwareForm::edited, &m_predictor, &Predictor::edit);
    connect(m_hardware, &HardwareForm::resetAsked, &m_predictor, [this] { m_predictor.edit({}); });
    connect(m_hardware, &HardwareForm::openAsked, this, &MainWindow::openProfile);
    connect(m_hardware, &HardwareForm::saveAsked, this, &MainWindow::saveProfile);
    connect(m_hardware, &HardwareForm::pasteAsked, this, &MainWindow::pasteDeviceQuery);
}

void MainWindow::addProfiles(const std::function<std::vector<core::Profile>()>& read)
{
    m_job.start([this, read](const core::Progress&) -> Job::Finish {
        return [this, profiles = read()] { m_predictor.add(profiles); };
    });
}

void MainWindow::openProfile()
{
    const QString path = QFileDialog::getOpenFileName(
        this, "Open a device profile", {},
        "Profiles and deviceQuery output (*.json *.txt);;All files (*)");
    if (!path.isEmpty())
        addProfiles([path] { return openProfiles(path); });
}

void MainWindow::saveProfile()
{
    const SharedProfile profile = m_predictor.profile();
    const QString path =
        askToSave(this, "Save the device profile", {"Profiles (*.json)"}, "profile");
    if (path.isEmpty())
        return;
    m_job.start([this, profile, path](const core::Progress&) -> Job::Finish {
        ui::saveProfile(*profile, path);
        return [this, path] { m_sidebar->status->setText("Saved " + QFileInfo(path).fileName()); };
    });
}

void MainWindow::pasteDeviceQuery()
{
    const QString copied = QApplication::clipboard()->text();
    QInputDialog dialog(this);
    dialog.setWindowTitle("Paste deviceQuery's output");
    dialog.setLabelText("Paste all that NVIDIA's deviceQuery sample printed. What it does not say "
                        "is assumed, and marked so.");
    dialog.setOption(QInputDialog::UsePlainTextEditForTextInput);
    dialog.setTextValue(
        copied.contains("Multiprocessors") && copied.size() <= core::largestProfileFile ? copied
                                                                                        : "");
    dialog.resize(720, 480);
    if (dialog.exec() == QDialog::Accepted)
        addProfiles([text = dialog.textValue().toStdString()] {
            return core::profilesFromDeviceQuery(text);
        });
}

void MainWindow::showSweep()
{
    if (m_sweep == nullptr) {
        m_sweep = new SweepPanel(*m_form, m_lab, m_predictor);
        connect(m_sweep, &SweepPanel::busyChanged, this, &MainWindow::updateControls);
        connect(m_sweep, &SweepPanel::pointChosen, this, &MainWindow::openSweepPoint);
    }
    m_result->showTallPanel(*m_sweep, "Sweep");
}

void MainWindow::openSweepPoint(const std::shared_ptr<const core::Sweep>& sweep, std::size_t index,
                                const SharedProfile& profile)
{
    const core::SweepPoint& point = sweep->points.at(index);
    const bool measured = sweep->origin == core::Origin::Measured;
    m_form->restore({sweep->workload->id, point.settings});
    m_predictor.cancel();
    m_job.start([=, this, &point,
                 gpu = m_lab.gpu()](const core::Progress& progress) -> Job::Finish {
        if (!point.refusal.empty())
            core::refuse(point.refusal);
        const auto trace = point.trace ? point.trace
                           : measured  ? gpu.run(*sweep->workload, point.settings, progress)
                                       : std::make_shared<const core::Trace>(predict(
                                            *sweep->workload, point.settings, *profile, progress));
        return [=, this,
                chart = chartBesidePrediction(trace, measured ? profile : nullptr, progress)] {
            m_runs->addRun(chart, measured ? nullptr : profile);
        };
    });
}

} // namespace ui
