#pragma once

#include "core/chart/model/Chart.h"
#include "ui/workspace/jobs/Job.h"
#include "ui/workspace/lab/Experiment.h"
#include "ui/workspace/lab/GpuLink.h"

#include <QTimer>

namespace ui {

/// Finds the GPUs, and runs the experiment on the chosen one.
class Lab : public QObject {
    Q_OBJECT

public:
    /// Runs go through `job`, which is the workspace's task.
    Lab(Backend backend, const Experiment& experiment, Job& job);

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
    /// Empty while there is an obstacle.
    std::optional<GpuLink> usableGpu() const
    {
        return m_obstacle.isEmpty() ? std::optional(gpu()) : std::nullopt;
    }
    /// The chosen GPU's profile; null until it is calibrated.
    const SharedProfile& calibration() const { return m_calibration; }
    void calibrate();
    /// Ignored if another GPU has been chosen meanwhile.
    void takeCalibration(const GpuLink& of, SharedProfile profile);

    void run();
    void cancel();
    /// Runs the latest settings as soon as it can, and discards results for earlier ones.
    void runSoon();
    bool hasRunWaiting() const { return m_soon.isActive(); }

signals:
    void devicesChanged();
    void calibrated();
    /// The first repetition of the run that is under way.
    void previewed(const std::shared_ptr<const core::Chart>& chart);
    void ran(const std::shared_ptr<const core::Chart>& chart);

private:
    Backend m_backend;
    const Experiment& m_experiment;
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
