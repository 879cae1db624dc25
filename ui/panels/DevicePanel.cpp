#include "ui/panels/DevicePanel.h"

#include "core/base/Units.h"
#include "core/calibration/ProfileFacts.h"
#include "core/report/DeviceReport.h"
#include "ui/Widgets.h"
#include "ui/panels/BandwidthCurve.h"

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
    layout->setContentsMargins(16, 10, 16, 8);
    layout->setSpacing(4);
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
    setSources({}, 0);
    showDevice();
}

void DevicePanel::setSources(std::vector<Source> sources, std::size_t shown)
{
    const int index = std::min(static_cast<int>(shown), static_cast<int>(sources.size()) - 1);
    m_sources->setVisible(sources.size() > 1);
    if (sources == m_listed && index == m_sources->currentIndex())
        return;
    m_listed = std::move(sources);
    m_sources->clear();
    for (const Source& listed : m_listed)
        m_sources->addItem(listed.label);
    m_sources->setCurrentIndex(index);
    showDevice();
}

const DevicePanel::Source* DevicePanel::source() const
{
    const int index = m_sources->currentIndex();
    return index < 0 ? nullptr : &m_listed[static_cast<std::size_t>(index)];
}

void DevicePanel::addHeading(const QString& text)
{
    QLabel* heading = makeLabel(text, "heading");
    heading->setContentsMargins(0, 10, 0, 0);
    heading->setIndent(0);
    m_facts->layout()->addWidget(heading);
}

void DevicePanel::showProfile(const core::Profile& profile)
{
    const bool measured = profile.basis == core::Basis::Measured;
    addHeading(measured ? "MEASURED" : "ESTIMATED, NOT MEASURED");
    m_facts->layout()->addWidget(new BandwidthCurve(profile));
    for (const auto& [name, value] : profileFigures(profile))
        addFact(qt(name), qt(value));
    if (!profile.pairs.empty())
        addHeading("MEASURED GAIN FROM TWO STREAMS");
    for (const core::Capability& pair : pairGains(profile))
        addFact(qt(pair.pair), qt(pair.answer));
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
    const core::Device* shown = source() != nullptr ? &source()->device : nullptr;
    m_name->setText(shown != nullptr ? qt(shown->name) : "No GPU");
    if (shown == nullptr) {
        m_outline->setText("A GPU shows here when this computer or the trace has one.");
        return;
    }
    m_outline->setText((qt(core::deviceOutline(*shown)) + '\n' + source()->remark).trimmed());
    addHeading("WHAT CAN OVERLAP");
    for (const core::Capability& pair : core::whatCanOverlap(*shown))
        addFact(qt(pair.pair), qt(pair.answer), qt(pair.reason));
    if (source()->profile) {
        showProfile(*source()->profile);
    } else if (shown->rates.measured()) {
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
    if (const Source* shown = source(); shown && !anySelected && m_search->text().isEmpty())
        text = qt(core::devicesText({{shown->device, shown->profile}}));
    QApplication::clipboard()->setText(text);
}

} // namespace ui
