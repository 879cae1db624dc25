#pragma once

#include "ui/workspace/lab/Experiment.h"

#include <QWidget>

class QComboBox;
class QLabel;
class QVBoxLayout;

namespace ui {

class ParameterField;
class ScenarioPanel;
class Workspace;

/// Shows the experiment and edits it: the choice of workload, and a field for each parameter or
/// the scenario's editor.
class ExperimentForm : public QWidget {
public:
    explicit ExperimentForm(Workspace& workspace);

    ScenarioPanel& scenario() const { return *m_scenario; }

    /// Takes any text still being typed. False if some of it is not valid.
    bool commit();
    /// Shows only the choice of a workload, until the experiment next changes.
    void rest();
    void showExperiment();
    bool isResting() const { return m_id.empty(); }
    /// Tints the field of this key and scrolls to it; an empty key clears that.
    void pointAt(const std::string& key);
    void focusFirstField();

private:
    void makeFields();

    void showEdit();

    Experiment& m_experiment;
    std::string m_id; ///< of the workload that the fields are for
    QComboBox* m_workloads;
    QLabel* m_question;
    QVBoxLayout* m_column;
    ScenarioPanel* m_scenario;
    std::vector<ParameterField*> m_fields;
};

} // namespace ui
