#include "ui/whatif/EditCard.h"

#include "core/diagnosis/Safety.h"
#include "core/whatif/ChangeText.h"
#include "ui/Paragraph.h"
#include "ui/Widgets.h"
#include "ui/controls/ParameterField.h"
#include "ui/whatif/Knobs.h"
#include "ui/workspace/runs/WhatIfs.h"

#include <QBoxLayout>
#include <QCheckBox>
#include <QToolButton>

namespace ui {

EditCard::EditCard(WhatIfs& whatIfs, std::size_t index, const core::Change& change)
    : m_change(change),
      m_switch(new QCheckBox),
      m_title(new Paragraph({}, "strong")),
      m_gain(new Paragraph({}, "value")),
      m_safety(new Paragraph({}, "value")),
      m_assumes(new Paragraph({}, "small")),
      m_code(new Paragraph({}, "code"))
{
    setObjectName(QString("edit-%1").arg(index + 1));
    setProperty("role", "edit");
    m_switch->setObjectName("edit-switch");
    m_title->setObjectName("edit-title");
    m_gain->setObjectName("edit-gain");
    m_safety->setObjectName("edit-safety");
    QToolButton* remove = makeLink("Remove", "edit-remove");
    connect(m_switch, &QCheckBox::clicked, this, [this, &whatIfs, index](bool on) {
        core::Change switched = m_change;
        switched.isOn = on;
        whatIfs.replace(index, switched);
    });
    connect(remove, &QToolButton::clicked, this, [&whatIfs, index] { whatIfs.removeAt(index); });

    auto* top = new QHBoxLayout;
    top->addWidget(m_switch);
    top->addWidget(m_title, 1);
    top->addWidget(remove);
    auto* column = new QVBoxLayout(this);
    column->setContentsMargins(12, 3, 6, 7);
    column->setSpacing(3);
    column->addLayout(top);
    // The What if tab has the sliders of the edits that are for the whole trace.
    if (change.target.kind != core::Target::Kind::All) {
        auto* sliders = new QHBoxLayout;
        sliders->setSpacing(24);
        column->addLayout(sliders);
        for (const Knob* knob : knobsOf(change.kind)) {
            auto* field = new ParameterField(knob->parameter);
            m_fields.emplace_back(knob, field);
            sliders->addWidget(field);
            connect(field, &ParameterField::changed, this, [=, this, &whatIfs] {
                const core::Change turned = knob->with(m_change, field->value());
                if (turned.kind == core::ChangeKind::Pipeline && isNeutral(turned))
                    field->setValue(knob->valueIn(m_change));
                else
                    whatIfs.replace(index, turned, WhatIfs::Pace::Dragging);
            });
        }
    }
    for (Paragraph* paragraph : {m_gain, m_safety, m_assumes, m_code})
        column->addWidget(paragraph);
}

bool EditCard::isFor(const core::Change& change) const
{
    return overrides(change, m_change);
}

void EditCard::present(const core::Change& change, const QString& title,
                       const core::ChangeOutcome* outcome)
{
    m_change = change;
    if (change.kind != core::ChangeKind::Profile)
        setToolTip(plainTip("For the command line: --edit " +
                            joinedLines(argumentsOf(change)).replace('\n', " --edit ")));
    m_switch->setChecked(change.isOn);
    m_switch->setAccessibleName(title);
    m_title->say(title);
    for (const auto& [knob, field] : m_fields)
        field->showValue(knob->valueIn(change));
    m_gain->say(!change.isOn         ? "Switched off."
                : outcome != nullptr ? qt(describeOutcome(*outcome))
                                     : "Simulating…");
    m_safety->say(outcome != nullptr ? qt(describeSafety(outcome->check)) : QString());
    m_assumes->say(outcome != nullptr ? qt(outcome->assumes) : QString());
    m_code->say(outcome != nullptr ? qt(outcome->code) : QString());
}

} // namespace ui
