#pragma once

#include <QTabWidget>

namespace ui {

class DevicePanel;
class HardwareForm;
class LessonPanel;
class Workspace;

/// The right column: the lessons, the device, and the hardware to predict for.
class SideTabs : public QTabWidget {
public:
    explicit SideTabs(Workspace& workspace);

    LessonPanel& lessons() const { return *m_lessons; }
    HardwareForm& hardware() const { return *m_hardware; }
    void showLessons();
    void showDevice();

private:
    enum class Prefer { LabsGpu, RunsGpu };

    void listDevices(Prefer prefer);

    Workspace& m_workspace;
    LessonPanel* m_lessons;
    DevicePanel* m_devices;
    HardwareForm* m_hardware;
    int m_deviceTab = 0;
};

} // namespace ui
