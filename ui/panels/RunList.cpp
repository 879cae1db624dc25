#include "ui/panels/RunList.h"

#include "ui/Widgets.h"

#include <QAction>
#include <QMessageBox>
#include <QToolButton>
#include <QTreeWidget>
#include <QVBoxLayout>

namespace ui {
namespace {

RunId idOf(const QTreeWidgetItem& item)
{
    return RunId{item.data(0, Qt::UserRole).toInt()};
}

QString timeOf(const Run& run)
{
    const core::Summary& summary = run.chart->summary;
    if (summary.wrongResult)
        return "wrong";
    return (run.chart->trace->origin == core::Origin::Predicted ? "≈ " : "") +
           qt(core::formatDuration(summary.gpuTime));
}

} // namespace

RunList::RunList(Runs& runs)
    : m_runs(runs),
      m_list(makePairList("Runs")),
      m_pin(makeLink({}, "pin")),
      m_removal(m_list->addAction("Remove from the list", QKeySequence::Delete, this,
                                  &RunList::removeCurrent))
{
    m_list->setObjectName("runs");
    m_list->setMinimumHeight(60);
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

    m_removal->setShortcutContext(Qt::WidgetShortcut);
    m_list->setContextMenuPolicy(Qt::ActionsContextMenu);
    connect(m_pin, &QToolButton::clicked, &runs, &Runs::toggleBaseline);
    connect(m_list, &QTreeWidget::currentItemChanged, this, [this](const QTreeWidgetItem* item) {
        if (item != nullptr)
            m_runs.select(idOf(*item));
    });
    connect(&runs, &Runs::added, this, &RunList::addItem);
    connect(&runs, &Runs::removed, this, [this](RunId id) {
        const QSignalBlocker blocker(m_list);
        delete itemOf(id);
        refresh();
    });
    connect(&runs, &Runs::edited, this, &RunList::refresh);
    connect(&runs, &Runs::currentChanged, this, &RunList::refresh);
    connect(&runs, &Runs::baselineChanged, this, &RunList::refresh);
    refresh();
}

QTreeWidgetItem* RunList::itemOf(RunId id) const
{
    for (int row = 0; row < m_list->topLevelItemCount(); ++row) {
        if (idOf(*m_list->topLevelItem(row)) == id)
            return m_list->topLevelItem(row);
    }
    return nullptr;
}

void RunList::addItem(RunId id)
{
    const Run& run = *m_runs.find(id);
    const core::Summary& summary = run.chart->summary;
    addPair(*m_list, run.label(), timeOf(run),
            run.title() + " · " + qt(summary.origin) + " · " + qt(summary.gpu) + " · " +
                qt(summary.title) + " · " + qt(summary.settings))
        ->setData(0, Qt::UserRole, static_cast<int>(id));
    refresh();
}

void RunList::refresh()
{
    const Run* current = m_runs.current();
    const Run* baseline = m_runs.baseline();
    const QSignalBlocker blocker(m_list);
    for (int row = 0; row < m_list->topLevelItemCount(); ++row) {
        QTreeWidgetItem* item = m_list->topLevelItem(row);
        const Run* run = m_runs.find(idOf(*item));
        item->setText(0, (run == baseline ? "Baseline: " : "") + run->label());
        if (run == current)
            m_list->setCurrentItem(item);
    }
    m_pin->setText(baseline != nullptr && baseline == current ? "Clear baseline"
                                                              : "Set as baseline");
    m_pin->setEnabled(current != nullptr);
    m_removal->setEnabled(current != nullptr && m_runs.canRemove(current->id));
}

void RunList::removeCurrent()
{
    const RunId id = m_runs.current()->id;
    const bool hasMarkers = m_runs.current()->hasUnsavedMarkers();
    if ((!hasMarkers && !m_runs.current()->hasUnsavedEdits()) ||
        QMessageBox::warning(
            this, "Streamscope",
            QString("This run has %1 that are not saved.").arg(hasMarkers ? "markers" : "edits"),
            QMessageBox::Discard | QMessageBox::Cancel,
            QMessageBox::Cancel) == QMessageBox::Discard)
        m_runs.remove(id);
}

} // namespace ui
