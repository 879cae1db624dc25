#pragma once

#include "core/chart/Chart.h"
#include "ui/workspace/GpuLink.h"
#include "ui/workspace/Job.h"

#include <QTimer>

namespace ui {

class ExperimentForm;

/// The chart of a run, with what the profile predicts of it. The profile may be null.
std::shared_ptr<const core::Chart>
chartBesidePrediction(const std::shared_ptr<const core::Trace>& trace, const SharedProfile& profile,
                      const core::Progress& progress);

/// Finds the GPUs, and runs the form's experiment on the chosen one.
class Lab : public QObject {
    Q_OBJECT

public:
    /// Runs go through `job`, which the window also uses and shows the progress of.
    Lab(Backend backend, ExperimentForm& form, Job& job);

    void findDevices();
    /// Looks for GPUs there. An empty command is this computer.
    void useMachine(core::Remote remote);
    const core::Remote& remote() const { return m_remote; }
    /// "this computer", "ssh gpu-box".
    QString place() const;
    bool isConnecting() const { return isSearching() && !m_remote.command.empty(); }
    bool isSearching() const { return m_search.isBusy(); }
    const std::vector<core::Device>& devices() const { return m_devices; }
    std::size_t chosenDevice() const { return m_chosen; }
    void chooseDevice(std::size_t index);
    /// Why nothing can run; empty when something can.
    const QString& obstacle() const { return m_obstacle; }

    GpuLink gpu() const { return {m_backend, static_cast<int>(m_chosen), m_remote}; }
    /// The chosen GPU's profile; null until it is calibrated.
    const SharedProfile& calibration() const { return m_calibration; }
    void calibrate();
    /// Ignored if another GPU has been chosen meanwhile.
    void takeCalibration(const GpuLink& of, SharedProfile profile);

    void run();
    void cancel();
    /// Runs the form's latest settings as soon as it can, and discards results for earlier ones.
    void runSoon();
    bool hasRunWaiting() const { return m_soon.isActive(); }

signals:
    void devicesChanged();
    void calibrated();
    void ran(const std::shared_ptr<const core::Chart>& chart);

private:
    void start();

    Backend m_backend;
    ExperimentForm& m_form;
    Job& m_job;
    std::vector<core::Device> m_devices;
    core::Remote m_remote;
    std::size_t m_chosen = 0;
    QString m_obstacle;
    SharedProfile m_calibration;
    QTimer m_soon;
    Job m_search;
};

} // namespace ui
