#include "ui/panels/HardwareForm.h"

#include "core/calibration/HardwareEdits.h"
#include "core/formats/ProfileFile.h"
#include "core/import/DeviceQueryText.h"
#include "ui/Widgets.h"
#include "ui/panels/ParameterField.h"
#include "ui/panels/SaveDialog.h"
#include "ui/workspace/Workspace.h"

#include <QApplication>
#include <QClipboard>
#include <QFileDialog>
#include <QGridLayout>
#include <QInputDialog>
#include <QPushButton>

namespace ui {

HardwareForm::HardwareForm(Workspace& workspace)
    : m_workspace(workspace),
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
            m_workspace.predictor().edit(hardware);
        });
    }

    auto* grid = new QGridLayout;
    const auto addButton = [&](QPushButton* button, const char* name, const char* tip,
                               const std::function<void()>& action) {
        button->setObjectName(name);
        button->setToolTip(plainTip(tip));
        connect(button, &QPushButton::clicked, this, action);
        return button;
    };
    grid->addWidget(addButton(m_reset, "hardware-reset", "Go back to the profile as it was",
                              [this] { m_workspace.predictor().edit({}); }),
                    0, 0, 1, 2);
    grid->addWidget(addButton(new QPushButton("Paste deviceQuery…"), "profile-paste",
                              "Start a profile from what NVIDIA's deviceQuery sample printed",
                              [this] { askToPaste(); }),
                    1, 0, 1, 2);
    grid->addWidget(addButton(new QPushButton("Open…"), "profile-open",
                              "Predict for a profile that someone saved", [this] { askToOpen(); }),
                    2, 0);
    grid->addWidget(addButton(m_save, "profile-save", "Save this profile, to share it",
                              [this] { askForName(); }),
                    2, 1);
    column->addLayout(grid);
    column->addWidget(m_note);
    column->addStretch();

    connect(&workspace.lab(), &Lab::devicesChanged, this, &HardwareForm::showProfile);
    connect(&workspace.predictor(), &Predictor::profileChanged, this, &HardwareForm::showProfile);
    connect(&workspace, &Workspace::stateChanged, this,
            [this] { setEnabled(!m_workspace.player().isLocked()); });
}

void HardwareForm::askToOpen()
{
    const QString path = QFileDialog::getOpenFileName(
        window(), "Open a device profile", {},
        "Profiles and deviceQuery output (*.json *.txt);;All files (*)");
    if (!path.isEmpty())
        m_workspace.addProfiles([path] { return openProfiles(path); });
}

void HardwareForm::askForName()
{
    const SharedProfile profile = m_profile;
    const QString path = askToSave(*this, m_workspace.messages(), "Save the device profile",
                                   {"Profiles (*.json)"}, "profile");
    if (!path.isEmpty())
        m_workspace.documents().write(
            path, [profile, path](const core::Progress&) { saveProfile(*profile, path); });
}

void HardwareForm::askToPaste()
{
    const QString copied = QApplication::clipboard()->text();
    QInputDialog dialog(window());
    dialog.setWindowTitle("Paste deviceQuery's output");
    dialog.setLabelText("Paste all that NVIDIA's deviceQuery sample printed. What it does not say "
                        "is assumed, and marked so.");
    dialog.setOption(QInputDialog::UsePlainTextEditForTextInput);
    dialog.setTextValue(
        copied.contains("Multiprocessors") && copied.size() <= core::largestProfileFile ? copied
                                                                                        : "");
    dialog.resize(720, 480);
    if (dialog.exec() == QDialog::Accepted)
        m_workspace.addProfiles([text = dialog.textValue().toStdString()] {
            return core::profilesFromDeviceQuery(text);
        });
}

void HardwareForm::showProfile()
{
    const SharedProfile profile = m_workspace.predictor().profile();
    m_reset->setEnabled(profile != m_workspace.predictor().unedited());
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
