#include "ui/panels/DevicePanel.h"

#include "core/Units.h"
#include "core/analysis/Capabilities.h"
#include "ui/Widgets.h"

#include <QApplication>
#include <QClipboard>
#include <QComboBox>
#include <QHeaderView>
#include <QLineEdit>
#include <QPushButton>
#include <QShortcut>
#include <QTreeWidget>
#include <QVBoxLayout>

namespace ui {

DevicePanel::DevicePanel(QWidget* parent)
    : QWidget(parent),
      m_sources(new QComboBox),
      m_name(makeLabel({}, "title")),
      m_outline(makeLabel({}, "small")),
      m_facts(new QWidget),
      m_search(new QLineEdit),
      m_attributes(makePairList("Device attributes"))
{
    m_sources->setObjectName("device-source");
    m_sources->setAccessibleName("Device shown");
    m_sources->setSizeAdjustPolicy(QComboBox::AdjustToMinimumContentsLengthWithIcon);
    m_name->setObjectName("device-name");
    m_search->setObjectName("device-search");
    m_search->setPlaceholderText("Search");
    m_search->setAccessibleName("Search the attributes");
    m_attributes->setObjectName("device-attributes");
    m_attributes->setSelectionMode(QAbstractItemView::ExtendedSelection);
    m_attributes->header()->setMaximumSectionSize(84);
    m_attributes->setMinimumHeight(150);
    auto* copyButton = new QPushButton("Copy");
    copyButton->setObjectName("device-copy");
    copyButton->setToolTip("Copy the selected attributes, or else all that the panel shows");

    auto* facts = new QVBoxLayout(m_facts);
    facts->setContentsMargins({});
    facts->setSpacing(2);
    auto* tools = new QHBoxLayout;
    tools->addWidget(m_search);
    tools->addWidget(copyButton);
    auto* layout = new QVBoxLayout(this);
    layout->setContentsMargins(16, 14, 16, 8);
    layout->setSpacing(4);
    layout->addWidget(makeLabel("DEVICE", "heading"));
    layout->addWidget(m_sources);
    layout->addWidget(m_name);
    layout->addWidget(m_outline);
    layout->addWidget(m_facts);
    layout->addSpacing(10);
    layout->addWidget(makeLabel("REPORTED", "heading"));
    layout->addLayout(tools);
    layout->addWidget(m_attributes, 1);

    connect(m_sources, &QComboBox::activated, this, &DevicePanel::showDevice);
    connect(m_search, &QLineEdit::textChanged, this, &DevicePanel::filter);
    connect(copyButton, &QPushButton::clicked, this, &DevicePanel::copy);
    new QShortcut(QKeySequence::Copy, m_attributes, this, &DevicePanel::copy, Qt::WidgetShortcut);
    listSources(0);
}

void DevicePanel::setLocalDevices(std::vector<core::Device> devices, std::size_t shown,
                                  const QString& place)
{
    m_local = std::move(devices);
    m_place = place;
    listSources(shown);
}

void DevicePanel::setTraceDevices(std::vector<core::Device> devices, std::size_t local)
{
    m_traced = std::move(devices);
    listSources(m_traced.empty() ? local : m_local.size());
}

void DevicePanel::listSources(std::size_t shown)
{
    m_sources->clear();
    for (const core::Device& local : m_local)
        m_sources->addItem(QString("GPU %1 of ").arg(local.index) + m_place);
    for (const core::Device& traced : m_traced)
        m_sources->addItem(QString("GPU %1 of the trace").arg(traced.index));
    m_sources->setCurrentIndex(std::min(static_cast<int>(shown), m_sources->count() - 1));
    m_sources->setVisible(m_sources->count() > 1);
    showDevice();
}

const core::Device* DevicePanel::device() const
{
    if (m_sources->currentIndex() < 0)
        return nullptr;
    const auto index = static_cast<std::size_t>(m_sources->currentIndex());
    return index < m_local.size() ? &m_local[index] : &m_traced[index - m_local.size()];
}

void DevicePanel::addFact(const QString& name, const QString& value, const QString& reason)
{
    auto* fact = new QWidget;
    auto* grid = new QGridLayout(fact);
    grid->setContentsMargins(0, 3, 0, reason.isEmpty() ? 1 : 4);
    grid->setSpacing(1);
    grid->setColumnStretch(0, 1);
    QLabel* answer = makeLabel(value, "strong");
    answer->setWordWrap(false);
    grid->addWidget(makeLabel(name), 0, 0);
    grid->addWidget(answer, 0, 1);
    if (!reason.isEmpty())
        grid->addWidget(makeLabel(reason, "small"), 1, 0, 1, 2);
    m_facts->layout()->addWidget(fact);
}

void DevicePanel::showDevice()
{
    qDeleteAll(m_facts->findChildren<QWidget*>(Qt::FindDirectChildrenOnly));
    m_attributes->clear();
    const core::Device* shown = device();
    m_name->setText(shown != nullptr ? qt(shown->name) : "No GPU");
    if (shown == nullptr) {
        m_outline->setText("A GPU shows here when this computer or the trace has one.");
        return;
    }
    const bool traced = m_sources->currentIndex() >= std::ssize(m_local);
    m_outline->setText(qt(core::deviceOutline(*shown)) +
                       (traced ? "\nThe GPU that the trace was made on" : ""));
    const auto addHeading = [this](const char* text) {
        QLabel* heading = makeLabel(text, "heading");
        heading->setContentsMargins(0, 10, 0, 0);
        heading->setIndent(0);
        m_facts->layout()->addWidget(heading);
    };
    addHeading("WHAT CAN OVERLAP");
    for (const core::Capability& pair : core::whatCanOverlap(*shown))
        addFact(qt(pair.pair), qt(pair.answer), qt(pair.reason));
    if (shown->rates.measured()) {
        addHeading("MEASURED");
        addFact("Upload, pinned", qt(core::formatBandwidth(shown->rates.upload)));
        addFact("Download, pinned", qt(core::formatBandwidth(shown->rates.download)));
        if (shown->rates.bothWays > 0)
            addFact("Both at once, in all", qt(core::formatBandwidth(shown->rates.bothWays)));
    }
    for (const auto& [name, value] : core::allAttributes(*shown))
        addPair(*m_attributes, qt(name), qt(value), qt(name) + ": " + qt(value));
    filter();
}

void DevicePanel::filter()
{
    for (int i = 0; i < m_attributes->topLevelItemCount(); ++i) {
        QTreeWidgetItem* item = m_attributes->topLevelItem(i);
        const QString line = item->text(0) + ' ' + item->text(1);
        item->setHidden(!line.contains(m_search->text().trimmed(), Qt::CaseInsensitive));
    }
}

void DevicePanel::copy() const
{
    const bool anySelected = !m_attributes->selectedItems().isEmpty();
    QString text;
    for (int i = 0; i < m_attributes->topLevelItemCount(); ++i) {
        const QTreeWidgetItem* item = m_attributes->topLevelItem(i);
        if (!item->isHidden() && (item->isSelected() || !anySelected))
            text += item->text(0) + ": " + item->text(1) + '\n';
    }
    if (const core::Device* shown = device(); shown && !anySelected && m_search->text().isEmpty())
        text = qt(core::describeDevice(*shown));
    QApplication::clipboard()->setText(text);
}

} // namespace ui
