#include "ui/workspace/lab/Sweeper.h"

#include "core/sweep/SweepAdvice.h"
#include "ui/Text.h"

namespace ui {

Sweeper::Sweeper(const Experiment& experiment, Lab& lab, const Predictor& predictor)
    : m_experiment(experiment), m_lab(lab), m_predictor(predictor)
{
    connect(&m_job, &Job::failed, this, [this](core::Fault, const QString& message) {
        emit failed(message);
        advise();
    });
}

void Sweeper::start(const std::vector<Axis>& axes, core::Origin origin)
{
    const core::Workload& workload = m_experiment.workload();
    core::Sweep planned;
    try {
        std::vector<core::SweepAxis> parsed;
        parsed.reserve(axes.size());
        for (const Axis& axis : axes)
            parsed.push_back(sweepAxis(workload, axis.key, axis.values));
        planned = planSweep(workload, m_experiment.settings(), std::move(parsed));
    } catch (const core::Error& error) {
        emit failed(qt(error.what()));
        return;
    }
    emit started();
    m_owesAdvice = true;
    const bool measure = origin == core::Origin::Measured;
    const SharedProfile known = measure ? m_lab.calibration() : m_predictor.profile();
    m_job.start([this, planned, known, measure,
                 gpu = m_lab.gpu()](const core::Progress& progress) -> Job::Finish {
        const SharedProfile profile = known ? known : gpu.calibrate(progress);
        core::Sweep sweep = planned;
        const auto show = [&] {
            m_job.post(progress, [this, profile, isNew = !known && sweep.points.size() == 1, gpu,
                                  shown = std::make_shared<const core::Sweep>(sweep)] {
                m_profile = profile;
                m_sweep = shown;
                emit sweepChanged();
                if (isNew)
                    m_lab.takeCalibration(gpu, profile);
            });
        };
        const core::Measurer run = [&](const core::Settings& settings,
                                       const core::Progress& inner) {
            return gpu.run(*sweep.workload, settings, inner);
        };
        runSweep(sweep, *profile, measure ? run : core::Measurer(), progress, show);
        return [this] { advise(); };
    });
}

void Sweeper::advise()
{
    if (!std::exchange(m_owesAdvice, false) || !m_sweep)
        return;
    m_job.start(
        [this, before = m_sweep, profile = m_profile](const core::Progress&) -> Job::Finish {
            auto sweep = std::make_shared<core::Sweep>(*before);
            sweep->advice = sweepAdvice(*sweep, *profile);
            return [this, sweep] {
                m_sweep = sweep;
                emit sweepChanged();
            };
        });
}

void Sweeper::cancel()
{
    m_job.cancel();
    advise();
}

} // namespace ui
