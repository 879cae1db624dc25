#include "ui/panels/ExperimentForm.h"

#include "ui/Widgets.h"
#include "ui/panels/ParameterField.h"

#include <QComboBox>
#include <QScrollArea>
#include <QStyle>
#include <QVBoxLayout>

namespace ui {

ExperimentForm::ExperimentForm(Experiment& experiment)
    : m_experiment(experiment),
      m_workloads(new QComboBox),
      m_question(makeLabel({}, "small")),
      m_column(new QVBoxLayout)
{
    m_workloads->setObjectName("workload");
    m_workloads->setAccessibleName("Workload");
    m_workloads->setSizeAdjustPolicy(QComboBox::AdjustToMinimumContentsLengthWithIcon);
    for (const core::Workload& listed : core::workloads())
        m_workloads->addItem(qt(listed.title), qt(listed.id));
    connect(m_workloads, &QComboBox::activated, this, [this](int index) {
        m_experiment.choose(core::workloads().at(static_cast<std::size_t>(index)));
    });
    connect(&experiment, &Experiment::replaced, this, &ExperimentForm::showExperiment);
    connect(&experiment, &Experiment::edited, this, &ExperimentForm::showEdit);

    auto* layout = new QVBoxLayout(this);
    layout->setContentsMargins(16, 14, 16, 4);
    layout->addWidget(makeLabel("EXPERIMENT", "heading"));
    layout->addWidget(m_workloads);
    layout->addWidget(m_question);
    layout->addSpacing(4);
    layout->addLayout(m_column);
    layout->addStretch();
    m_column->setSpacing(9);
    showExperiment();
}

void ExperimentForm::makeFields()
{
    m_workload = &m_experiment.workload();
    qDeleteAll(std::exchange(m_fields, {}));
    m_workloads->setCurrentIndex(m_workloads->findData(qt(m_workload->id)));
    m_question->setText(qt(m_workload->question));
    QWidget* previous = m_workloads;
    for (const core::Parameter& parameter : m_workload->parameters) {
        auto* field = new ParameterField(parameter);
        // A field that is being deleted loses the focus, and then hands in what was typed.
        connect(field, &ParameterField::changed, this, [this, field, owner = m_workload] {
            if (owner == &m_experiment.workload())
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

void ExperimentForm::showExperiment()
{
    if (m_workload != &m_experiment.workload())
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
    return std::ranges::all_of(m_fields, &ParameterField::commit);
}

void ExperimentForm::focusFirstField()
{
    m_fields.at(0)->focusControl();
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
