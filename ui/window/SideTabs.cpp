#include "ui/window/SideTabs.h"

#include "ui/Widgets.h"
#include "ui/help/HelpPanel.h"
#include "ui/help/Manual.h"
#include "ui/lessons/LessonPanel.h"
#include "ui/panels/Banner.h"
#include "ui/panels/DevicePanel.h"
#include "ui/whatif/WhatIfForm.h"
#include "ui/workspace/Workspace.h"

#include <QPushButton>
#include <QVBoxLayout>

namespace ui {

SideTabs::SideTabs(Workspace& workspace)
    : m_workspace(workspace),
      m_lessons(new LessonPanel(workspace)),
      m_devices(new DevicePanel),
      m_whatIf(new WhatIfForm(workspace)),
      m_help(new HelpPanel)
{
    setObjectName("right-side");
    setUsesScrollButtons(false);
    addTab(makeScrollArea(makeDeviceTab()), "Device");
    addTab(m_lessons, "Lessons");
    setTabToolTip(addTab(makeScrollArea(m_whatIf), "What if"),
                  "Change the run in view or its hardware, and watch the predicted chart");
    setTabVisible(addTab(m_help, "Help"), false);
    setHelpTopic(*m_devices, "what-if.md#profiles");
    setHelpTopic(*m_lessons, "teaching.md");
    setHelpTopic(*m_whatIf, "what-if.md#in-the-window");
    if (!workspace.preferences().lessonSteps.isEmpty() && !workspace.recordings().isEmpty())
        showLessons();

    connect(m_help, &HelpPanel::closed, this, [this] {
        setCurrentIndex(m_beforeHelp);
        setTabVisible(indexOf(m_help), false);
    });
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
    setCurrentIndex(0);
}

void SideTabs::showHelp(const QString& topic)
{
    m_beforeHelp = showsHelp() ? m_beforeHelp : currentIndex();
    setTabVisible(indexOf(m_help), true);
    setCurrentWidget(m_help);
    m_help->showTopic(topic);
}

bool SideTabs::showsHelp() const
{
    return currentWidget() == m_help;
}

QWidget* SideTabs::makeDeviceTab()
{
    auto* top = new QVBoxLayout;
    top->setContentsMargins(16, 6, 16, 0);
    top->setSpacing(8);
    auto* welcome = new QWidget;
    auto* offers = new QVBoxLayout(welcome);
    offers->setContentsMargins({});
    const auto offer = [&](const char* text, const char* name,
                           const std::function<void()>& action) {
        auto* button = new QPushButton(text);
        button->setObjectName(name);
        offers->addWidget(button);
        connect(button, &QPushButton::clicked, this, [this, welcome, action] {
            m_workspace.course().endWelcome();
            welcome->hide();
            action();
        });
        return button;
    };
    offer("New to streams? Take lesson 1", "welcome-lessons", [this] {
        showLessons();
        if (const auto& lessons = m_workspace.course().library().lessons; !lessons.empty())
            m_workspace.startLesson(lessons.front(), 0);
    })->setProperty("role", "primary");
    offer("Trace my own program…", "welcome-program", [this] { emit programAsked(); });
    top->addWidget(welcome);
    welcome->setHidden(m_workspace.course().isWelcomed());
    top->addWidget(new Banner("info", m_workspace.messages(), Channel::Notice));

    auto* tab = new QWidget;
    auto* column = new QVBoxLayout(tab);
    column->setContentsMargins({});
    column->setSpacing(0);
    column->addLayout(top);
    column->addWidget(m_devices, 1);
    return tab;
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
