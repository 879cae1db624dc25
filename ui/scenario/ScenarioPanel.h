#pragma once

#include "core/trace/Record.h"

#include <QWidget>
#include <vector>

class QLabel;
class QScrollArea;
class QToolButton;

namespace ui {

class ElidedLabel;
class ParameterField;
class ScenarioEditor;
class Workspace;

/// The editor, with the scenario's name, its fault and a slider for each param.
class ScenarioPanel : public QWidget {
    Q_OBJECT

public:
    explicit ScenarioPanel(Workspace& workspace);

    ScenarioEditor& editor() const { return *m_editor; }
    /// Takes any value still being typed. False if that or the text is not valid.
    bool commit();

signals:
    void helpAsked(const QString& topic);
    /// The bars that the cursor's line made, in the chart in view.
    void barsChosen(const std::vector<core::Record>& bars);

private:
    QLayout* makeHeader();
    void connectScenario();
    void showState();
    void showParams();
    void chooseBars();
    void followSelection();

    Workspace& m_workspace;
    ElidedLabel* m_title;
    QToolButton* m_cuda;
    ScenarioEditor* m_editor;
    QLabel* m_problem;
    QLabel* m_hint;
    QWidget* m_params;
    QScrollArea* m_paramRoom;
    std::vector<ParameterField*> m_fields;
    bool m_isEchoing = false; ///< the editor is being given the scenario's own text
};

} // namespace ui
