#include "ui/panels/ExperimentForm.h"

#include "core/workload/ScenarioWorkload.h"
#include "ui/Widgets.h"
#include "ui/controls/ParameterField.h"
#include "ui/scenario/ScenarioEditor.h"
#include "ui/scenario/ScenarioPanel.h"
#include "ui/workspace/Workspace.h"

#include <QComboBox>
#include <QScrollArea>
#include <QStyle>
#include <QVBoxLayout>

namespace ui {

ExperimentForm::ExperimentForm(Workspace& workspace)
    : m_experiment(workspace.experiment()),
      m_workloads(new QComboBox),
      m_question(makeLabel({}, "small")),
      m_column(new QVBoxLayout),
      m_scenario(new ScenarioPanel(workspace))
{
    m_workloads->setObjectName("workload");
    m_workloads->setAccessibleName("Workload");
    m_workloads->setPlaceholderText("Choose one to run");
    m_workloads->setSizeAdjustPolicy(QComboBox::AdjustToMinimumContentsLengthWithIcon);
    for (const core::Workload& listed : core::workloads())
        m_workloads->addItem(qt(listed.title), qt(listed.id));
    m_workloads->addItem("Your own scenario", core::scenarioId);
    m_workloads->setMaxVisibleItems(m_workloads->count());
    connect(m_workloads, &QComboBox::activated, this, [this, &workspace](int index) {
        if (index < std::ssize(core::workloads())) {
            m_experiment.choose(core::workloads().at(static_cast<std::size_t>(index)));
        } else {
            workspace.scenario().open();
            focusFirstField();
        }
    });
    connect(&m_experiment, &Experiment::replaced, this, &ExperimentForm::showExperiment);
    connect(&m_experiment, &Experiment::edited, this, &ExperimentForm::showEdit);

    auto* layout = new QVBoxLayout(this);
    layout->setContentsMargins(16, 14, 16, 4);
    layout->addWidget(makeLabel("EXPERIMENT", "heading"));
    layout->addWidget(m_workloads);
    layout->addWidget(m_question);
    layout->addSpacing(4);
    layout->addLayout(m_column);
    layout->addWidget(m_scenario, 1);
    layout->addStretch();
    m_column->setSpacing(9);
    showExperiment();
}

void ExperimentForm::makeFields()
{
    const core::Workload& workload = m_experiment.workload();
    m_id = workload.id;
    qDeleteAll(std::exchange(m_fields, {}));
    m_workloads->setCurrentIndex(m_workloads->findData(qt(m_id)));
    m_question->setText(qt(workload.question));
    m_question->setVisible(!workload.isScenario());
    m_scenario->setVisible(workload.isScenario());
    if (workload.isScenario())
        return;
    QWidget* previous = m_workloads;
    for (const core::Parameter& parameter : workload.parameters) {
        auto* field = new ParameterField(parameter);
        // A field that is being deleted loses the focus, and then hands in what was typed.
        connect(field, &ParameterField::changed, this, [this, field, owner = m_id] {
            if (owner == m_experiment.workload().id)
                m_experiment.set(field->parameter().key, field->value());
        });
        m_column->addWidget(field);
        m_fields.push_back(field);
        for (QWidget* control : field->findChildren<QWidget*>(Qt::FindDirectChildrenOnly)) {
            if (control->focusPolicy() != Qt::NoFocus)
                setTabOrder(std::exchange(previous, control), control);
        }
    }
}

void ExperimentForm::rest()
{
    m_id.clear();
    qDeleteAll(std::exchange(m_fields, {}));
    m_workloads->setCurrentIndex(-1);
    m_question->hide();
    m_scenario->hide();
}

void ExperimentForm::showExperiment()
{
    if (m_id != m_experiment.workload().id)
        makeFields();
    for (ParameterField* field : m_fields)
        field->setValue(m_experiment.settings().values.at(field->parameter().key));
}

void ExperimentForm::showEdit()
{
    // The other fields keep what is being typed in them.
    for (ParameterField* field : m_fields) {
        const core::Value& value = m_experiment.settings().values.at(field->parameter().key);
        if (field->value() != value)
            field->setValue(value);
    }
}

bool ExperimentForm::commit()
{
    return m_id == core::scenarioId ? m_scenario->commit()
                                    : std::ranges::all_of(m_fields, &ParameterField::commit);
}

void ExperimentForm::focusFirstField()
{
    if (isResting())
        showExperiment();
    if (m_fields.empty())
        m_scenario->editor().setFocus();
    else
        m_fields.front()->focusControl();
}

void ExperimentForm::pointAt(const std::string& key)
{
    for (ParameterField* field : m_fields) {
        const bool pointed = field->parameter().key == key;
        if (pointed == field->property("pointed").toBool())
            continue;
        field->setAttribute(Qt::WA_StyledBackground);
        field->setProperty("pointed", pointed);
        style()->unpolish(field);
        style()->polish(field);
        field->update();
        if (auto* area = qobject_cast<QScrollArea*>(parentWidget()->parentWidget());
            area && pointed)
            area->ensureWidgetVisible(field);
    }
}

} // namespace ui
