#include "ui/workspace/lab/Experiment.h"

namespace ui {

Experiment::Experiment()
{
    for (const core::Workload& listed : core::workloads())
        m_settings[listed.id] = listed.defaults();
    take(core::workloads().front());
}

void Experiment::take(const core::Workload& workload)
{
    // The built-in ones last for ever, and are known by their addresses.
    m_workload = workload.isScenario() ? std::make_shared<const core::Workload>(workload)
                                       : std::shared_ptr<const core::Workload>(
                                             std::shared_ptr<void>(), &core::workload(workload.id));
    // A scenario's values are those in its text.
    if (workload.isScenario())
        m_settings[workload.id] = workload.defaults();
}

void Experiment::choose(const core::Workload& workload)
{
    take(workload);
    emit replaced();
    emit edited();
}

void Experiment::set(const std::string& key, core::Value value)
{
    m_settings.at(m_workload->id).values.at(key) = std::move(value);
    emit edited();
}

void Experiment::restore(const core::Workload& workload, const core::Settings& settings)
{
    core::Settings usable = workload.defaults();
    for (const core::Parameter& parameter : workload.parameters) {
        const auto given = settings.values.find(parameter.key);
        if (given != settings.values.end() && parameter.allows(given->second))
            usable.values[parameter.key] = given->second;
    }
    take(workload);
    m_settings[workload.id] = std::move(usable);
    emit replaced();
}

} // namespace ui
