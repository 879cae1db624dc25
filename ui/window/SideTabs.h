#pragma once

#include <QTabWidget>

namespace ui {

class DevicePanel;
class HardwareForm;
class HelpPanel;
class LessonPanel;
class WhatIfForm;
class Workspace;

/// The right column: the device, the lessons, the knobs for what-ifs, and the manual.
class SideTabs : public QTabWidget {
    Q_OBJECT

public:
    explicit SideTabs(Workspace& workspace);

    LessonPanel& lessons() const { return *m_lessons; }
    HardwareForm& hardware() const;
    void showLessons();
    void showDevice();
    void showHelp(const QString& topic);
    bool showsHelp() const;

signals:
    void programAsked();

private:
    enum class Prefer { LabsGpu, RunsGpu };

    /// The device, under the welcome and the notice that there is no GPU.
    QWidget* makeDeviceTab();
    void listDevices(Prefer prefer);

    Workspace& m_workspace;
    LessonPanel* m_lessons;
    DevicePanel* m_devices;
    WhatIfForm* m_whatIf;
    HelpPanel* m_help;
    int m_beforeHelp = 0;
};

} // namespace ui
