#include "ui/window/RunOnMenu.h"

#include "ui/Widgets.h"
#include "ui/workspace/Workspace.h"

#include <QDialog>
#include <QDialogButtonBox>
#include <QFormLayout>
#include <QLineEdit>

namespace ui {
namespace {

/// A GPU's entry holds its index, and a profile's its index after FirstProfile.
enum Entry {
    NoGpu = -1,
    ThisComputer = -2,
    AnotherMachine = -3,
    Edited = -4,
    FirstProfile = 10'000
};

} // namespace

RunOnMenu::RunOnMenu(Workspace& workspace)
    : m_lab(workspace.lab()),
      m_predictor(workspace.predictor()),
      m_preferences(workspace.preferences())
{
    setObjectName("run-on");
    setAccessibleName("GPU to run on");
    setSizeAdjustPolicy(AdjustToContents);
    connect(&m_lab, &Lab::devicesChanged, this, &RunOnMenu::refill);
    setMaxVisibleItems(24);
    connect(&m_predictor, &Predictor::profileChanged, this, &RunOnMenu::refill);
    connect(&m_predictor, &Predictor::standInChanged, this, &RunOnMenu::refill);
    connect(&workspace, &Workspace::stateChanged, this,
            [this, &workspace] { setEnabled(workspace.isIdle()); });
    connect(this, &QComboBox::activated, this, &RunOnMenu::choose);
}

void RunOnMenu::refill()
{
    clear();
    const QString place = m_lab.place();
    for (const core::Device& device : m_lab.devices()) {
        const QString number =
            m_lab.devices().size() > 1 ? QString("GPU %1, ").arg(device.index) : "";
        addItem("Run on: " + qt(device.name) + " (" + number + place + ')', count());
    }
    if (count() == 0)
        addItem("Run on: " + place + (m_lab.isSearching() ? " (looking…)" : " (no GPU)"), NoGpu);
    if (!m_lab.remote().command.empty())
        addItem("This computer", ThisComputer);
    int current = m_lab.devices().empty() ? 0 : static_cast<int>(m_lab.chosenDevice());
    insertSeparator(count());
    const SharedProfile target = m_predictor.isTarget() ? m_predictor.profile() : nullptr;
    const auto addProfile = [&](const SharedProfile& profile, int entry) {
        current = profile == target ? count() : current;
        addItem("Predict for: " + qt(core::printable(profile->label(), 48)) +
                    (profile->hardware.copyEngines == 1 ? ", one copy engine" : ""),
                entry);
    };
    if (target && target != m_predictor.unedited())
        addProfile(target, Edited);
    for (int entry = FirstProfile; const SharedProfile& profile : m_predictor.choices())
        addProfile(profile, entry++);
    insertSeparator(count());
    addItem("Another machine…", AnotherMachine);
    setCurrentIndex(current);
}

void RunOnMenu::choose(int index)
{
    const int entry = itemData(index).toInt();
    if (entry >= FirstProfile) {
        m_predictor.choose(
            m_predictor.choices().at(static_cast<std::size_t>(entry - FirstProfile)));
        return;
    }
    if (entry >= 0)
        m_lab.chooseDevice(static_cast<std::size_t>(entry));
    else if (entry == ThisComputer)
        m_lab.useMachine({});
    else if (entry == AnotherMachine)
        askForMachine();
    if (entry >= 0 || m_lab.isSearching())
        m_predictor.choose(nullptr);
    refill();
}

void RunOnMenu::askForMachine()
{
    refill();
    QDialog dialog(this);
    dialog.setWindowTitle("Run on another machine");
    auto* form = new QFormLayout(&dialog);
    form->addRow(makeLabel("Streamscope puts your command in front of its worker. That machine "
                           "needs the same Streamscope package, and the "
                           "command must work without a password."));
    auto* command = new QLineEdit(m_preferences.remote.value(0));
    form->addRow("&Command", command);
    command->setObjectName("command");
    command->setPlaceholderText("ssh gpu-box, or srun --gres=gpu:1");
    auto* worker = new QLineEdit(m_preferences.remote.value(1));
    form->addRow("&Worker", worker);
    worker->setPlaceholderText("Its path there, if neither this one's nor on the PATH");
    auto* buttons = new QDialogButtonBox(QDialogButtonBox::Ok | QDialogButtonBox::Cancel);
    form->addRow(buttons);
    connect(buttons, &QDialogButtonBox::accepted, &dialog, &QDialog::accept);
    connect(buttons, &QDialogButtonBox::rejected, &dialog, &QDialog::reject);
    dialog.resize(560, 0);
    if (dialog.exec() != QDialog::Accepted)
        return;
    m_preferences.remote = {command->text().trimmed(), worker->text().trimmed()};
    m_lab.useMachine(
        {m_preferences.remote[0].toStdString(), m_preferences.remote[1].toStdString()});
}

} // namespace ui
