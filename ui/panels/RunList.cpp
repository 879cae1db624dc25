#include "ui/RunList.h"

#include "core/workload/Workload.h"
#include "ui/Widgets.h"

#include <QTreeWidget>
#include <QVBoxLayout>

namespace ui {

RunList::RunList(QWidget* parent) : QWidget(parent), m_list(makePairList("Runs"))
{
    m_list->setObjectName("runs");
    m_list->setMinimumHeight(72);
    auto* layout = new QVBoxLayout(this);
    layout->setContentsMargins({});
    layout->setSpacing(2);
    layout->addWidget(makeLabel("RUNS", "heading"));
    layout->addWidget(m_list);
    connect(m_list, &QTreeWidget::currentItemChanged, this, &RunList::currentChanged);
}

void RunList::add(const Entry& entry)
{
    const core::Summary& summary = entry.chart->summary;
    const auto& run = entry.chart->trace->run;
    m_entries.push_back(entry);
    addPair(*m_list,
            entry.ranHere && run ? qt(core::runLabel(*run)) : entry.source.section(": ", -1),
            summary.wrongResult ? "wrong" : qt(core::formatDuration(summary.gpuTime)),
            entry.source + " · " + qt(summary.title) + " · " + qt(summary.settings));
    m_list->setCurrentItem(m_list->topLevelItem(m_list->topLevelItemCount() - 1));
}

bool RunList::select(const QString& source, const std::string& workload)
{
    const auto found = std::ranges::find_if(m_entries, [&](const Entry& entry) {
        const auto& run = entry.chart->trace->run;
        return entry.source == source && run && run->workload == workload;
    });
    if (found == m_entries.end())
        return false;
    const QSignalBlocker blocker(m_list);
    m_list->setCurrentItem(m_list->topLevelItem(static_cast<int>(found - m_entries.begin())));
    emit currentChanged();
    return true;
}

const RunList::Entry* RunList::current() const
{
    const int row = m_list->currentIndex().row();
    return row < 0 ? nullptr : &m_entries[static_cast<std::size_t>(row)];
}

} // namespace ui
