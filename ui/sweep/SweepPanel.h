#pragma once

#include "core/sweep/Sweep.h"
#include "ui/ProfileFiles.h"
#include "ui/workspace/Job.h"

#include <QWidget>

class QComboBox;
class QHBoxLayout;
class QLabel;
class QLineEdit;
class QProgressBar;
class QPushButton;

namespace ui {

class Banner;
class ExperimentForm;
class Lab;
class Predictor;
class SweepView;

/// Sweeps the form's experiment over one or two parameters, and ends with the advice.
class SweepPanel : public QWidget {
    Q_OBJECT

public:
    SweepPanel(ExperimentForm& form, Lab& lab, Predictor& predictor);

    bool isBusy() const { return m_job.isBusy(); }
    /// Keeps the finished points, and advises on those.
    void cancel();
    /// Call it when the form may hold another workload.
    void followForm();

signals:
    void busyChanged();
    void pointChosen(const std::shared_ptr<const core::Sweep>& sweep, std::size_t index,
                     const ui::SharedProfile& profile);

private:
    struct AxisControls {
        QComboBox* parameter;
        QLineEdit* values;
    };

    QHBoxLayout* makeAxis(std::size_t index);
    void updateControls();
    void start(bool measure);
    void advise();
    void exportPlot();

    ExperimentForm& m_form;
    Lab& m_lab;
    Predictor& m_predictor;
    const core::Workload* m_workload = nullptr;
    SharedProfile m_profile; ///< that the plot's sweep used
    bool m_sweeping = false;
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
    Job m_job;
};

} // namespace ui
