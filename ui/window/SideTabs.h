#pragma once

#include <QTabWidget>

namespace ui {

class DevicePanel;
class HardwareForm;
class LessonPanel;
class WhatIfForm;
class Workspace;

/// The right column: the lessons, the device, and the knobs for what-ifs.
class SideTabs : public QTabWidget {
public:
    explicit SideTabs(Workspace& workspace);

    LessonPanel& lessons() const { return *m_lessons; }
    HardwareForm& hardware() const;
    void showLessons();
    void showDevice();

private:
    enum class Prefer { LabsGpu, RunsGpu };

    void listDevices(Prefer prefer);

    Workspace& m_workspace;
    LessonPanel* m_lessons;
    DevicePanel* m_devices;
    WhatIfForm* m_whatIf;
    int m_deviceTab = 0;
};

} // namespace ui
