#include "ui/panels/ExperimentForm.h"

#include "core/base/Error.h"
#include "ui/Widgets.h"
#include "ui/panels/ParameterField.h"

#include <QComboBox>
#include <QScrollArea>
#include <QStyle>
#include <QVBoxLayout>

namespace ui {

ExperimentForm::ExperimentForm(QWidget* parent)
    : QWidget(parent),
      m_workloads(new QComboBox),
      m_question(makeLabel({}, "small")),
      m_column(new QVBoxLayout)
{
    m_workloads->setObjectName("workload");
    m_workloads->setAccessibleName("Workload");
    m_workloads->setSizeAdjustPolicy(QComboBox::AdjustToMinimumContentsLengthWithIcon);
    for (const core::Workload& listed : core::workloads())
        m_workloads->addItem(qt(listed.title), qt(listed.id));
    connect(m_workloads, &QComboBox::activated, this, [this] {
        showFields();
        emit changed();
    });

    auto* layout = new QVBoxLayout(this);
    layout->setContentsMargins(16, 14, 16, 4);
    layout->addWidget(makeLabel("EXPERIMENT", "heading"));
    layout->addWidget(m_workloads);
    layout->addWidget(m_question);
    layout->addSpacing(4);
    layout->addLayout(m_column);
    layout->addStretch();
    m_column->setSpacing(9);
    showFields();
}

const core::Workload& ExperimentForm::workload() const
{
    return core::workloads()[static_cast<std::size_t>(m_workloads->currentIndex())];
}

void ExperimentForm::showFields()
{
    for (const ParameterField* field : std::exchange(m_fields, {})) {
        m_remembered[&field->parameter()] = field->value();
        delete field;
    }
    m_question->setText(qt(workload().question));
    QWidget* previous = m_workloads;
    for (const core::Parameter& parameter : workload().parameters) {
        auto* field = new ParameterField(parameter);
        if (const auto known = m_remembered.find(&parameter); known != m_remembered.end())
            field->setValue(known->second);
        connect(field, &ParameterField::changed, this, &ExperimentForm::changed);
        m_column->addWidget(field);
        m_fields.push_back(field);
        for (QWidget* control : field->findChildren<QWidget*>(Qt::FindDirectChildrenOnly)) {
            if (control->focusPolicy() != Qt::NoFocus)
                setTabOrder(std::exchange(previous, control), control);
        }
    }
}

core::Settings ExperimentForm::settings() const
{
    core::Settings settings;
    for (const ParameterField* field : m_fields)
        settings.values[field->parameter().key] = field->value();
    return settings;
}

bool ExperimentForm::commit()
{
    return std::ranges::all_of(m_fields, &ParameterField::commit);
}

void ExperimentForm::restore(const core::RunInfo& run)
{
    const int index = m_workloads->findData(qt(run.workload));
    if (index < 0)
        return;
    if (index != m_workloads->currentIndex()) {
        m_workloads->setCurrentIndex(index);
        showFields();
    }
    for (ParameterField* field : m_fields) {
        const core::Parameter& parameter = field->parameter();
        const auto given = run.requested.values.find(parameter.key);
        const bool usable = given != run.requested.values.end() && parameter.allows(given->second);
        field->setValue(usable ? given->second : parameter.initial);
    }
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
