#include "ui/panels/HardwareForm.h"

#include "core/calibration/HardwareEdits.h"
#include "ui/Widgets.h"
#include "ui/panels/ParameterField.h"

#include <QGridLayout>
#include <QPushButton>

namespace ui {

HardwareForm::HardwareForm(QWidget* parent)
    : QWidget(parent),
      m_name(makeLabel({}, "title")),
      m_note(makeLabel({}, "small")),
      m_reset(new QPushButton("Undo the edits")),
      m_save(new QPushButton("Save…"))
{
    m_name->setObjectName("profile-name");
    auto* column = new QVBoxLayout(this);
    column->setContentsMargins(16, 10, 16, 8);
    column->setSpacing(9);
    column->addWidget(m_name);
    for (const core::Parameter& parameter : core::hardwareParameters()) {
        auto* field = m_fields.emplace_back(new ParameterField(parameter));
        column->addWidget(field);
        connect(field, &ParameterField::changed, this, [this] {
            core::Settings hardware;
            for (const ParameterField* each : m_fields)
                hardware.values[each->parameter().key] = each->value();
            emit edited(hardware);
        });
    }

    auto* grid = new QGridLayout;
    const auto addButton = [&](QPushButton* button, const char* name, const char* tip,
                               void (HardwareForm::*signal)()) {
        button->setObjectName(name);
        button->setToolTip(plainTip(tip));
        connect(button, &QPushButton::clicked, this, signal);
        return button;
    };
    grid->addWidget(addButton(m_reset, "hardware-reset", "Go back to the profile as it was",
                              &HardwareForm::resetAsked),
                    0, 0, 1, 2);
    grid->addWidget(addButton(new QPushButton("Paste deviceQuery…"), "profile-paste",
                              "Start a profile from what NVIDIA's deviceQuery sample printed",
                              &HardwareForm::pasteAsked),
                    1, 0, 1, 2);
    grid->addWidget(addButton(new QPushButton("Open…"), "profile-open",
                              "Predict for a profile that someone saved", &HardwareForm::openAsked),
                    2, 0);
    grid->addWidget(addButton(m_save, "profile-save", "Save this profile, to share it",
                              &HardwareForm::saveAsked),
                    2, 1);
    column->addLayout(grid);
    column->addWidget(m_note);
    column->addStretch();
}

void HardwareForm::setProfile(const SharedProfile& profile, bool isEdited)
{
    m_reset->setEnabled(isEdited);
    m_save->setEnabled(profile != nullptr);
    m_name->setText(profile ? qt(profile->label()) : "Not calibrated yet");
    m_note->setText(profile ? (profile->basis == core::Basis::Measured
                                   ? "Measured on a real GPU, with its host."
                                   : qt(profile->note))
                            : "Calibrate this GPU, or choose another to predict for in the menu at "
                              "the top right. Then change its hardware here, and watch the chart.");
    const bool isNew = std::exchange(m_profile, profile) != profile;
    const core::Settings values = profile ? hardwareSettings(*profile) : core::Settings();
    for (ParameterField* field : m_fields) {
        const std::string& key = field->parameter().key;
        field->setEnabled(profile && (key != "queues" || values.is("queueing", "hyper-q")));
        if (!profile || !isNew)
            continue;
        field->setValue(values.values.at(key));
        field->setRemark(std::ranges::count(profile->assumed, key) > 0 ? "assumed" : "");
    }
}

} // namespace ui
