#include "ui/whatif/HardwareForm.h"

#include "core/calibration/HardwareEdits.h"
#include "core/formats/ProfileFile.h"
#include "core/import/DeviceQueryText.h"
#include "core/whatif/ChangeText.h"
#include "ui/Widgets.h"
#include "ui/controls/ParameterField.h"
#include "ui/controls/SaveDialog.h"
#include "ui/workspace/Workspace.h"

#include <QApplication>
#include <QClipboard>
#include <QComboBox>
#include <QFileDialog>
#include <QGridLayout>
#include <QInputDialog>
#include <QPushButton>

namespace ui {
namespace {

bool isKnob(const core::Change& change)
{
    return change.kind == core::ChangeKind::Hardware;
}

} // namespace

HardwareForm::HardwareForm(Workspace& workspace)
    : m_workspace(workspace),
      m_gpus(new QComboBox),
      m_note(makeLabel({}, "small")),
      m_reset(new QPushButton("Reset the hardware")),
      m_save(new QPushButton("Save…"))
{
    m_gpus->setObjectName("what-if-gpu");
    m_gpus->setAccessibleName("GPU to simulate the run on");
    m_gpus->setSizeAdjustPolicy(QComboBox::AdjustToMinimumContentsLengthWithIcon);
    m_gpus->setFocusPolicy(Qt::StrongFocus);
    m_gpus->installEventFilter(this);
    connect(m_gpus, &QComboBox::activated, this, &HardwareForm::chooseGpu);
    auto* column = new QVBoxLayout(this);
    column->setContentsMargins({});
    column->setSpacing(7);
    column->addWidget(makeLabel("ITS HARDWARE", "heading"));
    column->addWidget(m_gpus);
    for (const core::Parameter& parameter : core::hardwareParameters()) {
        auto* field = m_fields.emplace_back(new ParameterField(parameter));
        column->addWidget(field);
        connect(field, &ParameterField::changed, this, [this, field] { turn(*field); });
    }

    auto* grid = new QGridLayout;
    const auto addButton = [&](QPushButton* button, const char* name, const char* tip,
                               const std::function<void()>& action) {
        button->setObjectName(name);
        button->setToolTip(plainTip(tip));
        connect(button, &QPushButton::clicked, this, action);
        return button;
    };
    grid->addWidget(addButton(m_reset, "hardware-reset", "Undo the changes to these knobs",
                              [this] { reset(); }),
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

    connect(&workspace.lab(), &Lab::devicesChanged, this, &HardwareForm::showProfile);
    connect(&workspace.predictor(), &Predictor::profileChanged, this, &HardwareForm::showProfile);
    connect(&workspace.predictor(), &Predictor::standInChanged, this, &HardwareForm::showProfile);
    connect(&workspace.whatIfs(), &WhatIfs::changed, this, &HardwareForm::showProfile);
    connect(&workspace.whatIfs(), &WhatIfs::simulatedChanged, this, &HardwareForm::showProfile);
}

bool HardwareForm::eventFilter(QObject* watched, QEvent* event)
{
    // Scrolling the form must not choose another GPU.
    if (event->type() == QEvent::Wheel && !m_gpus->hasFocus()) {
        event->ignore();
        return true;
    }
    return QWidget::eventFilter(watched, event);
}

/// The first entry is the run's own GPU, and the rest are the predictor's choices.
void HardwareForm::chooseGpu(int entry)
{
    const SharedProfile profile =
        entry == 0 ? nullptr
                   : m_workspace.predictor().choices().at(static_cast<std::size_t>(entry - 1));
    if (m_workspace.showsPrediction())
        m_workspace.predictor().choose(profile);
    else if (profile)
        m_workspace.whatIfs().put({.kind = core::ChangeKind::Profile, .profile = profile});
    else
        m_workspace.whatIfs().removeIf(
            [](const core::Change& change) { return change.kind == core::ChangeKind::Profile; });
}

void HardwareForm::turn(const ParameterField& field)
{
    if (!m_workspace.showsPrediction()) {
        m_workspace.whatIfs().put(core::hardwareChange(field.parameter().key, field.value()),
                                  WhatIfs::Pace::Dragging);
        return;
    }
    core::Settings hardware;
    for (const ParameterField* each : m_fields)
        hardware.values[each->parameter().key] = each->value();
    m_workspace.predictor().edit(hardware);
}

void HardwareForm::reset()
{
    if (m_workspace.showsPrediction())
        m_workspace.predictor().edit({});
    else
        m_workspace.whatIfs().removeIf(isKnob);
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

void HardwareForm::listGpus()
{
    const bool predicts = m_workspace.showsPrediction();
    const core::Change* moved = m_workspace.whatIfs().find({core::ChangeKind::Profile});
    const SharedProfile chosen = predicts ? m_workspace.predictor().unedited()
                                 : moved != nullptr && moved->isOn ? moved->profile
                                                                   : nullptr;
    QStringList names{predicts ? "The GPU at hand" : "The run's own GPU"};
    int current = 0;
    for (const SharedProfile& profile : m_workspace.predictor().choices()) {
        if (chosen && (profile == chosen || *profile == *chosen))
            current = static_cast<int>(names.size());
        names << qt(core::printable(profile->label(), 48));
    }
    if (m_gpus->count() != names.size() || m_gpus->itemText(0) != names.first()) {
        m_gpus->clear();
        m_gpus->addItems(names);
    }
    m_gpus->setCurrentIndex(current);
}

void HardwareForm::showProfile()
{
    listGpus();
    const WhatIfs& whatIfs = m_workspace.whatIfs();
    const bool predicts = m_workspace.showsPrediction();
    m_profile = predicts                         ? m_workspace.predictor().profile()
                : whatIfs.simulated() != nullptr ? whatIfs.simulated()->gpu
                                                 : nullptr;
    m_reset->setEnabled(predicts ? m_profile != m_workspace.predictor().unedited()
                                 : std::ranges::any_of(whatIfs.changes(), isKnob));
    // What a trace shows of its GPU is too little to predict workloads with.
    m_save->setEnabled(predicts && m_profile);
    m_note->setText(!predicts    ? "These start from what the run shows of its GPU."
                    : !m_profile ? "Calibrate this GPU, or choose another above."
                    : m_profile->basis == core::Basis::Measured
                        ? "Measured on a real GPU, with its host."
                        : qt(m_profile->note));
    const core::Settings values = m_profile ? hardwareSettings(*m_profile) : core::Settings();
    for (ParameterField* field : m_fields) {
        const core::Parameter& knob = field->parameter();
        field->setEnabled(m_profile && (knob.key != "queues" || values.is("queueing", "hyper-q")));
        if (!m_profile)
            continue;
        // The simulation lags behind a slider, and must not pull it back.
        const core::Change* set = whatIfs.find(core::hardwareChange(knob.key, knob.initial));
        const bool isSet = !predicts && set != nullptr && set->isOn;
        field->showValue(isSet ? knob.parse(set->word) : values.values.at(knob.key));
        const core::Device& device = m_profile->device;
        const std::int64_t engines = device.copyEngines.value_or(0);
        const bool isOfEngines = knob.key == "copy-engines";
        field->setRemark(std::ranges::count(m_profile->assumed, knob.key) > 0 ||
                                 (isOfEngines && !device.copyEngines)
                             ? "assumed"
                         : isOfEngines && engines > knob.maximum
                             ? QString("for the link, of %1").arg(engines)
                             : "");
        // With no count, there is nothing to scale the kernels from.
        field->setVisible(knob.key != "sms" || device.multiprocessors);
    }
}

} // namespace ui
