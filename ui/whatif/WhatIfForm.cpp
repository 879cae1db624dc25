#include "ui/whatif/WhatIfForm.h"

#include "core/whatif/ChangeText.h"
#include "ui/Widgets.h"
#include "ui/controls/ParameterField.h"
#include "ui/whatif/HardwareForm.h"
#include "ui/whatif/Knobs.h"
#include "ui/workspace/Workspace.h"

#include <QCheckBox>
#include <QPushButton>
#include <QVBoxLayout>

namespace ui {

WhatIfForm::WhatIfForm(Workspace& workspace)
    : m_workspace(workspace),
      m_program(new QWidget),
      m_assumes(new QCheckBox("Assume independent work")),
      m_hardware(new HardwareForm(workspace))
{
    WhatIfs& whatIfs = workspace.whatIfs();
    auto* program = new QVBoxLayout(m_program);
    program->setContentsMargins({});
    program->setSpacing(7);
    const auto addSearch = [&](const char* text, const char* name, const char* tip,
                               void (WhatIfs::*search)()) {
        auto* button = new QPushButton(text);
        button->setObjectName(name);
        button->setToolTip(plainTip(tip));
        connect(button, &QPushButton::clicked, &whatIfs, search);
        program->addWidget(button);
    };
    addSearch("Best plan", "best-plan",
              "Search for the fewest edits that make the run in view fastest",
              &WhatIfs::findBestPlan);
    m_assumes->setObjectName("assume-independent");
    m_assumes->setToolTip(plainTip("Let the best plan use edits whose safety the buffers do not "
                                   "settle, such as cutting a kernel's data"));
    connect(m_assumes, &QCheckBox::toggled, &whatIfs, &WhatIfs::setAssumesIndependence);
    program->addWidget(m_assumes);
    addSearch("What is worth speeding up?", "worth",
              "Rank kernels, copies and the host's work by what the whole run would gain",
              &WhatIfs::rankWorth);
    program->addSpacing(3);
    program->addWidget(makeLabel("PROGRAM IN VIEW", "heading"));
    for (const Knob& knob : programKnobs()) {
        auto* field = m_fields.emplace_back(new ParameterField(knob.parameter));
        program->addWidget(field);
        connect(field, &ParameterField::changed, this, [&whatIfs, &knob, field] {
            const core::Change* listed = whatIfs.find({knob.kind});
            const core::Change change =
                knob.with(listed != nullptr ? *listed : core::Change(), field->value());
            if (isNeutral(change))
                whatIfs.removeIf([&](const core::Change& one) { return overrides(change, one); });
            else
                whatIfs.put(change, WhatIfs::Pace::Dragging);
        });
    }
    program->addWidget(
        makeLabel("Right-click a bar, a stream or a row of Summary for more.", "small"));

    auto* column = new QVBoxLayout(this);
    column->setContentsMargins(16, 10, 16, 8);
    column->setSpacing(12);
    column->addWidget(m_program);
    column->addWidget(m_hardware);
    column->addStretch();

    connect(&whatIfs, &WhatIfs::changed, this, &WhatIfForm::showChanges);
    connect(&workspace, &Workspace::stateChanged, this,
            [this] { setEnabled(!m_workspace.player().isLocked()); });
    showChanges();
}

void WhatIfForm::showChanges()
{
    const Run* run = m_workspace.runs().current();
    m_program->setEnabled(run != nullptr);
    for (std::size_t i = 0; const Knob& knob : programKnobs()) {
        const core::Change* listed = m_workspace.whatIfs().find({knob.kind});
        m_fields[i++]->showValue(listed != nullptr && listed->isOn ? knob.valueIn(*listed)
                                                                   : knob.parameter.initial);
    }
}

void WhatIfForm::showEvent(QShowEvent*)
{
    m_workspace.whatIfs().setWatched(true);
}

void WhatIfForm::hideEvent(QHideEvent*)
{
    m_workspace.whatIfs().setWatched(false);
}

} // namespace ui
