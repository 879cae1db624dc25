#include "ui/workspace/lab/Lab.h"

#include "ui/Text.h"
#include "ui/workspace/runs/Charts.h"

namespace ui {
namespace {

using namespace std::chrono_literals;

constexpr auto settlingTime = 30ms;
/// Cancelling costs a new worker, which takes about this long. A shorter run is left to end.
constexpr auto patience = 1s;

} // namespace

Lab::Lab(Backend backend, const Experiment& experiment, Job& job)
    : m_backend(std::move(backend)), m_experiment(experiment), m_job(job)
{
    m_soon.setSingleShot(true);
    connect(&m_soon, &QTimer::timeout, this, &Lab::run);
    connect(&m_search, &Job::progressed, this, [this] {
        m_obstacle = m_search.stage() + "…";
        emit devicesChanged();
    });
    connect(&m_search, &Job::failed, this, [this](core::Fault, const QString& message) {
        m_obstacle = message;
        emit devicesChanged();
    });
}

void Lab::findDevices()
{
    m_devices.clear();
    m_calibration.reset();
    m_obstacle = "Looking for a GPU…";
    m_search.start([this, remote = m_remote](const core::Progress& progress) -> Job::Finish {
        return [this, devices = m_backend({.remote = remote}, progress).devices] {
            m_devices = devices;
            const auto usable = std::ranges::find(devices, "", &core::Device::unusable);
            chooseDevice(
                usable == devices.end() ? 0 : static_cast<std::size_t>(usable - devices.begin()));
        };
    });
    emit devicesChanged();
}

void Lab::useMachine(core::Remote remote)
{
    m_remote = std::move(remote);
    findDevices();
}

QString Lab::place() const
{
    return m_remote.command.empty() ? "this computer" : qt(core::printable(m_remote.command, 32));
}

void Lab::chooseDevice(std::size_t index)
{
    m_chosen = index;
    m_obstacle = qt(m_devices.at(index).unusable);
    m_calibration = cachedProfile(m_devices[index], m_remote);
    emit devicesChanged();
}

void Lab::calibrate()
{
    m_job.start([this, link = gpu()](const core::Progress& progress) -> Job::Finish {
        return [this, link, profile = link.calibrate(progress)] {
            takeCalibration(link, profile);
            emit calibrated();
        };
    });
}

void Lab::takeCalibration(const GpuLink& of, SharedProfile profile)
{
    if (of.device == gpu().device && of.remote == m_remote) {
        m_calibration = std::move(profile);
        emit devicesChanged();
    }
}

void Lab::cancel()
{
    m_soon.stop();
    m_job.cancel();
    if (isConnecting()) {
        m_search.cancel();
        m_obstacle = "Connecting was cancelled. Choose a machine under Run on.";
        emit devicesChanged();
    }
}

void Lab::runSoon()
{
    if (!m_soon.isActive() && m_obstacle.isEmpty())
        m_soon.start(m_job.isBusy() ? std::chrono::milliseconds(patience) : settlingTime);
}

void Lab::run()
{
    m_soon.stop();
    m_job.start([this, link = gpu(), profile = m_calibration, workload = m_experiment.shared(),
                 settings =
                     m_experiment.settings()](const core::Progress& progress) -> Job::Finish {
        const core::Preview preview{[&](const std::shared_ptr<const core::Trace>& first) {
            m_job.post(progress, [this, chart = chartBesidePrediction(first, profile, progress)] {
                if (!m_soon.isActive())
                    emit previewed(chart);
            });
        }};
        return [this, chart = chartBesidePrediction(
                          link.run(*workload, settings, progress, preview), profile, progress)] {
            if (m_soon.isActive()) {
                run();
                return;
            }
            // A run adds the speeds that it measured to what is known of its GPU.
            for (const core::Device& used : chart->trace->devices) {
                if (const auto index = static_cast<std::size_t>(used.index);
                    index < m_devices.size() && m_devices[index] != used) {
                    m_devices[index] = used;
                    emit devicesChanged();
                }
            }
            emit ran(chart);
        };
    });
}

} // namespace ui
