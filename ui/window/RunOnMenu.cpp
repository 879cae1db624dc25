#include "ui/window/RunOnMenu.h"

#include "ui/Widgets.h"
#include "ui/window/Lab.h"
#include "ui/window/Preferences.h"

#include <QDialog>
#include <QDialogButtonBox>
#include <QFormLayout>
#include <QLineEdit>

namespace ui {
namespace {

/// A GPU's entry holds its index.
enum Entry { NoGpu = -1, ThisComputer = -2, AnotherMachine = -3 };

} // namespace

RunOnMenu::RunOnMenu(Lab& lab, Preferences& preferences, QWidget* parent)
    : QComboBox(parent), m_lab(lab), m_preferences(preferences)
{
    setObjectName("run-on");
    setAccessibleName("GPU to run on");
    setSizeAdjustPolicy(AdjustToContents);
    connect(&lab, &Lab::devicesChanged, this, &RunOnMenu::refill);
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
    addItem("Another machine…", AnotherMachine);
    setCurrentIndex(m_lab.devices().empty() ? 0 : static_cast<int>(m_lab.chosenDevice()));
}

void RunOnMenu::choose(int index)
{
    const int entry = itemData(index).toInt();
    if (entry >= 0)
        m_lab.chooseDevice(static_cast<std::size_t>(entry));
    else if (entry == ThisComputer)
        m_lab.useMachine({});
    else if (entry == AnotherMachine)
        askForMachine();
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
