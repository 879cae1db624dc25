#include "ui/workspace/lab/Predictor.h"

#include "core/calibration/HardwareEdits.h"
#include "core/formats/BundledProfiles.h"
#include "core/workload/Prediction.h"

namespace ui {

Predictor::Predictor(const Lab& lab, const Experiment& experiment)
    : m_lab(lab), m_experiment(experiment)
{
    for (const core::BundledProfile& bundled : core::bundledProfiles())
        m_choices.push_back(std::make_shared<const core::Profile>(bundled.profile));
    connect(&experiment, &Experiment::replaced, this, [this] {
        const bool isScenario = m_experiment.workload().isScenario();
        if (std::exchange(m_isForScenario, isScenario) != isScenario)
            emit standInChanged();
    });
    connect(&m_live, &Job::failed, this, [this](core::Fault, const QString& message) {
        emit failed(message);
        followAgain();
    });
}

bool Predictor::isTarget() const
{
    return m_chosen || m_edited || (!m_lab.obstacle().isEmpty() && !m_lab.isSearching());
}

SharedProfile Predictor::unedited() const
{
    if (m_edited || m_chosen)
        return m_edited ? m_editedFrom : m_chosen;
    const bool mayHaveGpu = m_lab.obstacle().isEmpty() || m_lab.isSearching();
    if (m_isForScenario && (!mayHaveGpu || !m_lab.calibration()))
        return m_choices.at(core::bundledProfiles().size() - 1);
    return mayHaveGpu ? m_lab.calibration() : m_choices.front();
}

void Predictor::choose(SharedProfile profile)
{
    m_chosen = std::move(profile);
    m_edited.reset();
    emit profileChanged();
}

void Predictor::chooseLike(const SharedProfile& profile)
{
    const auto like = std::ranges::find_if(
        m_choices, [&](const SharedProfile& choice) { return profile && *choice == *profile; });
    choose(!profile ? nullptr : like != m_choices.end() ? *like : m_choices.emplace_back(profile));
}

void Predictor::add(const std::vector<core::Profile>& profiles)
{
    const std::size_t first = m_choices.size();
    for (const core::Profile& profile : profiles)
        m_choices.push_back(std::make_shared<const core::Profile>(profile));
    choose(m_choices.at(first));
}

void Predictor::edit(const core::Settings& hardware)
{
    const SharedProfile base = unedited();
    if (!base)
        return;
    m_editedFrom = base;
    core::Profile changed = withHardware(*base, hardware);
    m_edited =
        changed == *base ? nullptr : std::make_shared<const core::Profile>(std::move(changed));
    emit profileChanged();
}

void Predictor::follow()
{
    m_stale = m_live.isBusy();
    if (!m_stale)
        start(m_live, RunKind::Live);
}

void Predictor::followAgain()
{
    if (m_stale)
        follow();
}

void Predictor::predictThrough(Job& job)
{
    cancel();
    start(job, RunKind::Experiment);
}

void Predictor::cancel()
{
    m_stale = false;
    m_live.cancel();
}

void Predictor::start(Job& job, RunKind kind)
{
    const SharedProfile used = profile();
    if (!used)
        return;
    job.start([this, used, kind, before = m_edited ? unedited() : nullptr,
               workload = m_experiment.shared(),
               settings = m_experiment.settings()](const core::Progress& progress) -> Job::Finish {
        const auto predictOn = [&](const core::Profile& gpu) {
            return std::make_shared<const core::Trace>(
                predict(*workload, workload->validated(settings), gpu, progress));
        };
        try {
            const auto comparison = before ? std::optional<core::Comparison>(
                                                 {predictOn(*before), "the unedited GPU", true})
                                           : std::nullopt;
            return [=, this, chart = core::makeChart(predictOn(*used), progress, comparison)] {
                emit predicted({kind, chart, used});
                followAgain();
            };
        } catch (const core::TextError& error) {
            return [=, this, remark = error.remark()] {
                emit refused(workload->scenario, remark);
                followAgain();
            };
        }
    });
}

} // namespace ui
