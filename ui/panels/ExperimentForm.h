#pragma once

#include "ui/workspace/Experiment.h"

#include <QWidget>

class QComboBox;
class QLabel;
class QVBoxLayout;

namespace ui {

class ParameterField;

/// Shows the experiment and edits it: the choice of workload, and a field for each parameter.
class ExperimentForm : public QWidget {
public:
    explicit ExperimentForm(Experiment& experiment);

    /// Takes any text still being typed. False if some of it is not valid.
    bool commit();
    /// Tints the field of this key and scrolls to it; an empty key clears that.
    void pointAt(const std::string& key);
    void focusFirstField();

private:
    void makeFields();
    void showExperiment();
    void showEdit();

    Experiment& m_experiment;
    const core::Workload* m_workload = nullptr; ///< that the fields are for
    QComboBox* m_workloads;
    QLabel* m_question;
    QVBoxLayout* m_column;
    std::vector<ParameterField*> m_fields;
};

} // namespace ui
