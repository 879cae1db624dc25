#pragma once

#include "ui/workspace/lab/Sweeper.h"

#include <QWidget>

class QComboBox;
class QHBoxLayout;
class QLabel;
class QLineEdit;
class QProgressBar;
class QPushButton;

namespace ui {

class Banner;
class SweepView;
class Workspace;

/// The choice of what to sweep, and the sweeper's plot and advice.
class SweepPanel : public QWidget {
public:
    explicit SweepPanel(Workspace& workspace);

private:
    struct AxisControls {
        QComboBox* parameter;
        QLineEdit* values;
    };

    QHBoxLayout* makeAxis(std::size_t index);
    void connectSweeper();
    void followExperiment();
    void updateControls();
    void start(core::Origin origin);
    void exportPlot();

    Workspace& m_workspace;
    Sweeper& m_sweeper;
    std::shared_ptr<const core::Workload> m_workload; ///< that the menus list the parameters of
    std::array<AxisControls, 2> m_axes{};
    Banner* m_errors;
    SweepView* m_view;
    QLabel* m_advice;
    QProgressBar* m_progress;
    QLabel* m_status;
    QPushButton* m_predict;
    QPushButton* m_measure;
    QPushButton* m_cancel;
    QPushButton* m_export;
};

} // namespace ui
