#pragma once

#include "core/sweep/Sweep.h"
#include "ui/Job.h"
#include "ui/ProfileFiles.h"

#include <QDialog>

class QComboBox;
class QLabel;
class QLineEdit;
class QProgressBar;

namespace ui {

class Banner;
class ExperimentForm;
class Lab;
class Predictor;
class SweepView;

/// Sweeps the form's experiment over one or two parameters, and ends with the advice.
class SweepWindow : public QDialog {
    Q_OBJECT

public:
    SweepWindow(ExperimentForm& form, Lab& lab, Predictor& predictor, QWidget* parent);

    bool isBusy() const { return m_job.isBusy(); }
    /// Esc and closing cancel the sweep in hand before they close anything.
    void reject() override;

signals:
    void pointChosen(const std::shared_ptr<const core::Sweep>& sweep, std::size_t index,
                     const ui::SharedProfile& profile);

protected:
    void changeEvent(QEvent* event) override;
    void showEvent(QShowEvent* event) override;

private:
    struct AxisControls {
        QComboBox* parameter;
        QLineEdit* values;
    };

    QLayout* makeAxis(std::size_t index);
    void followForm();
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
    QLabel* m_subject;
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
