#include "ui/window/SideTabs.h"

#include "ui/Widgets.h"
#include "ui/lessons/LessonPanel.h"
#include "ui/panels/DevicePanel.h"
#include "ui/whatif/WhatIfForm.h"
#include "ui/workspace/Workspace.h"

namespace ui {

SideTabs::SideTabs(Workspace& workspace)
    : m_workspace(workspace),
      m_lessons(new LessonPanel(workspace)),
      m_devices(new DevicePanel),
      m_whatIf(new WhatIfForm(workspace))
{
    setObjectName("right-side");
    setUsesScrollButtons(false);
    addTab(m_lessons, "Lessons");
    m_deviceTab = addTab(makeScrollArea(m_devices), "Device");
    setTabToolTip(addTab(makeScrollArea(m_whatIf), "What if"),
                  "Change the run in view or its hardware, and watch the predicted chart");
    const Preferences& preferences = workspace.preferences();
    const bool isLearning = !preferences.welcomed || !preferences.lessonSteps.isEmpty();
    if (!isLearning || workspace.recordings().isEmpty())
        showDevice();

    const auto followTarget = [this] {
        listDevices(m_workspace.predictor().isTarget() ? Prefer::RunsGpu : Prefer::LabsGpu);
    };
    connect(&workspace.lab(), &Lab::devicesChanged, this, followTarget);
    connect(&workspace.predictor(), &Predictor::profileChanged, this, followTarget);
    connect(&workspace.runs(), &Runs::currentChanged, this,
            [this] { listDevices(Prefer::RunsGpu); });
}

HardwareForm& SideTabs::hardware() const
{
    return m_whatIf->hardware();
}

void SideTabs::showLessons()
{
    setCurrentWidget(m_lessons);
}

void SideTabs::showDevice()
{
    setCurrentIndex(m_deviceTab);
}

void SideTabs::listDevices(Prefer prefer)
{
    const Lab& lab = m_workspace.lab();
    std::vector<DevicePanel::Source> sources;
    for (const core::Device& device : lab.devices())
        sources.push_back({QString("GPU %1 of ").arg(device.index) + lab.place(), device,
                           sources.size() == lab.chosenDevice() ? lab.calibration() : nullptr});
    std::size_t shown = lab.chosenDevice();
    const Run* run = m_workspace.runs().current();
    if (run != nullptr && (!run->profile || run->profile != lab.calibration())) {
        const bool predicted = run->chart->trace->origin == core::Origin::Predicted;
        for (core::Device device : run->chart->trace->devices) {
            if (run->isOfExperiment() && std::ranges::count(lab.devices(), device) > 0)
                continue;
            if (predicted)
                device.rates = {}; // the panel would call them measured
            if (prefer == Prefer::RunsGpu)
                shown = lab.devices().size();
            sources.push_back(
                {predicted ? "The modelled GPU" : QString("GPU %1 of the trace").arg(device.index),
                 device, run->profile,
                 predicted ? "The GPU that the prediction is for"
                           : "The GPU that the trace was made on"});
        }
    }
    m_devices->setSources(std::move(sources), shown);
}

} // namespace ui
