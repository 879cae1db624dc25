#include "ui/workspace/Experiment.h"

namespace ui {

Experiment::Experiment() : m_workload(&core::workloads().front())
{
    for (const core::Workload& listed : core::workloads())
        m_settings[&listed] = listed.defaults();
}

void Experiment::choose(const core::Workload& workload)
{
    m_workload = &workload;
    emit replaced();
    emit edited();
}

void Experiment::set(const std::string& key, core::Value value)
{
    m_settings.at(m_workload).values.at(key) = std::move(value);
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
    m_workload = &workload;
    m_settings[m_workload] = std::move(usable);
    emit replaced();
}

} // namespace ui
