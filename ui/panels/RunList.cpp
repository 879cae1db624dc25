#include "ui/panels/RunList.h"

#include "core/workload/Workload.h"
#include "ui/Widgets.h"

#include <QAction>
#include <QToolButton>
#include <QTreeWidget>
#include <QVBoxLayout>

namespace ui {
namespace {

QString labelOf(const RunList::Entry& entry)
{
    const auto& run = entry.chart->trace->run;
    if (!entry.ranHere || !run)
        return entry.shortName();
    return (entry.isLive ? "" : QString("#%1 · ").arg(entry.number)) +
           (entry.profile ? "Predicted · " : "") + qt(core::runLabel(*run));
}

} // namespace

RunList::RunList(QWidget* parent)
    : QWidget(parent), m_list(makePairList("Runs")), m_pin(new QToolButton)
{
    m_list->setObjectName("runs");
    m_list->setMinimumHeight(60);
    m_pin->setObjectName("pin");
    m_pin->setProperty("role", "link");
    m_pin->setToolTip("Compare the other runs with this one (Ctrl+B)");
    auto* top = new QHBoxLayout;
    QLabel* heading = makeLabel("RUNS", "heading");
    heading->setWordWrap(false); // or the list would claim its full height from the form
    top->addWidget(heading, 1);
    top->addWidget(m_pin);
    auto* layout = new QVBoxLayout(this);
    layout->setContentsMargins({});
    layout->setSpacing(2);
    layout->addLayout(top);
    layout->addWidget(m_list);

    QAction* removal = m_list->addAction("Remove from the list", QKeySequence::Delete, this,
                                         &RunList::removeCurrent);
    removal->setShortcutContext(Qt::WidgetShortcut);
    m_list->setContextMenuPolicy(Qt::ActionsContextMenu);
    connect(m_pin, &QToolButton::clicked, this, &RunList::toggleBaseline);
    connect(m_list, &QTreeWidget::currentItemChanged, this, [this] {
        showBaseline();
        emit currentChanged(false);
    });
    showBaseline();
}

void RunList::append(Entry entry)
{
    const core::Summary& summary = entry.chart->summary;
    entry.markers = entry.chart->trace->markers;
    addPair(*m_list, labelOf(entry),
            summary.wrongResult
                ? "wrong"
                : (entry.chart->trace->origin == core::Origin::Predicted ? "≈ " : "") +
                      qt(core::formatDuration(summary.gpuTime)),
            entry.source + " · " + qt(summary.origin) + " · " + qt(summary.gpu) + " · " +
                qt(summary.title) + " · " + qt(summary.settings));
    m_entries.push_back(std::make_shared<Entry>(std::move(entry)));
    emit edited(*m_entries.back());
}

void RunList::makeCurrent(std::size_t row, bool isNewRun)
{
    QSignalBlocker blocker(m_list);
    m_list->setCurrentItem(m_list->topLevelItem(static_cast<int>(row)));
    blocker.unblock();
    showBaseline();
    emit currentChanged(isNewRun);
}

void RunList::add(Entry entry)
{
    const auto live = std::ranges::find_if(m_entries, [&](const auto& old) {
        return old->isLive && old != m_baseline && old->markers.empty();
    });
    if (live != m_entries.end())
        remove(static_cast<std::size_t>(live - m_entries.begin()));
    append(std::move(entry));
    makeCurrent(m_entries.size() - 1, m_entries.back()->ranHere);
}

void RunList::addNumbered(Entry entry)
{
    entry.number = ++m_runCount;
    entry.source = entry.source.arg(entry.number);
    add(std::move(entry));
}

void RunList::addRun(std::shared_ptr<const core::Chart> chart, const SharedProfile& profile)
{
    addNumbered({.chart = std::move(chart),
                 .source = profile ? "Prediction %1" : "Run %1",
                 .ranHere = true,
                 .profile = profile});
}

void RunList::addBaseline(Entry entry)
{
    append(std::move(entry));
    m_baseline = m_entries.back();
    showBaseline();
    emit baselineChanged();
}

bool RunList::select(const QString& source, const std::string& workload)
{
    const auto found = std::ranges::find_if(m_entries, [&](const auto& entry) {
        const auto& run = entry->chart->trace->run;
        return entry->source == source && run && run->workload == workload;
    });
    return found != m_entries.end() && select(*(*found)->chart);
}

bool RunList::select(const core::Chart& chart)
{
    const auto found =
        std::ranges::find(m_entries, &chart, [](const auto& entry) { return entry->chart.get(); });
    if (found != m_entries.end())
        makeCurrent(static_cast<std::size_t>(found - m_entries.begin()), false);
    return found != m_entries.end();
}

void RunList::clearBaseline()
{
    m_baseline.reset();
    showBaseline();
}

std::shared_ptr<RunList::Entry> RunList::current() const
{
    const int row = m_list->currentIndex().row();
    return row < 0 ? nullptr : m_entries[static_cast<std::size_t>(row)];
}

void RunList::toggleBaseline()
{
    m_baseline = m_baseline == current() ? nullptr : current();
    showBaseline();
    emit baselineChanged();
}

void RunList::remove(std::size_t row)
{
    emit removed(*m_entries[row]);
    const QSignalBlocker blocker(m_list);
    delete m_list->topLevelItem(static_cast<int>(row));
    m_entries.erase(m_entries.begin() + static_cast<std::ptrdiff_t>(row));
}

void RunList::removeCurrent()
{
    const std::shared_ptr<Entry> entry = current();
    if (m_entries.size() < 2 || !entry ||
        (entry->markersUnsaved &&
         !confirmDiscard(this, "This run has markers that are not saved.")))
        return;
    if (m_baseline == entry)
        m_baseline.reset();
    const auto row = static_cast<std::size_t>(m_list->currentIndex().row());
    remove(row);
    makeCurrent(std::min(row, m_entries.size() - 1), false);
}

void RunList::setMarkers(Entry& entry, std::vector<core::Marker> markers)
{
    entry.markers = std::move(markers);
    entry.markersUnsaved = true;
    emit edited(entry);
}

bool RunList::hasUnsavedMarkers() const
{
    return std::ranges::any_of(m_entries, [](const auto& entry) { return entry->markersUnsaved; });
}

void RunList::showBaseline()
{
    for (int row = 0; const auto& entry : m_entries)
        m_list->topLevelItem(row++)->setText(0, (entry == m_baseline ? "Baseline: " : "") +
                                                    labelOf(*entry));
    m_pin->setText(m_baseline && m_baseline == current() ? "Clear baseline" : "Set as baseline");
    m_pin->setEnabled(!m_entries.empty());
}

} // namespace ui
