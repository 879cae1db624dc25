#include "ui/panels/RunList.h"

#include "ui/Widgets.h"

#include <QAction>
#include <QInputDialog>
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
    const core::Summary& summary = run.withEdits()->summary;
    if (summary.wrongResult)
        return "wrong";
    return (run.withEdits()->trace->origin == core::Origin::Predicted ? "≈ " : "") +
           qt(core::formatDuration(summary.gpuTime));
}

} // namespace

RunList::RunList(Runs& runs)
    : m_runs(runs),
      m_list(makePairList("Runs")),
      m_pin(makeLink({}, "pin")),
      m_keep(makeLink("Keep this prediction", "keep-prediction")),
      m_axis(makeLink({}, "axis")),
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
    for (QWidget* part : std::initializer_list<QWidget*>{m_list, m_keep, m_axis})
        layout->addWidget(part);
    m_keep->setToolTip("Otherwise the next change in the form takes its place");
    connect(m_keep, &QToolButton::clicked, this, [this] { m_runs.keep(m_runs.current()->id); });
    connect(m_axis, &QToolButton::clicked, this,
            [this] { m_runs.setShowsAxis(!m_runs.showsAxis()); });

    addArranging();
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
    connect(&runs, &Runs::arranged, this, &RunList::refresh);
    connect(&runs, &Runs::currentChanged, this, &RunList::refresh);
    connect(&runs, &Runs::baselineChanged, this, &RunList::refresh);
    refresh();
}

void RunList::addArranging()
{
    const auto add = [this](const char* text, const QKeySequence& key,
                            const std::function<void(RunId)>& act) {
        m_list
            ->addAction(text, key, this,
                        [this, act] {
                            if (const Run* current = m_runs.current())
                                act(current->id);
                        })
            ->setShortcutContext(Qt::WidgetShortcut);
    };
    add("Rename…", Qt::Key_Return, [this](RunId id) { askToRename(*this, m_runs, id); });
    add("Duplicate…", Qt::CTRL | Qt::Key_D, [this](RunId id) {
        const auto name =
            askForRunName(*this, "Duplicate the run", m_runs.find(id)->label() + " again");
        if (name && m_runs.find(id) != nullptr)
            m_runs.duplicate(id, *name);
    });
    add("Move up", Qt::ALT | Qt::Key_Up, [this](RunId id) { m_runs.move(id, -1); });
    add("Move down", Qt::ALT | Qt::Key_Down, [this](RunId id) { m_runs.move(id, 1); });
    connect(m_list, &QTreeWidget::itemDoubleClicked, this,
            [this](const QTreeWidgetItem* item) { askToRename(*this, m_runs, idOf(*item)); });
    connect(m_list, &QTreeWidget::itemChanged, this, [this](const QTreeWidgetItem* item) {
        const Run* run = m_runs.find(idOf(*item));
        if (const bool isTicked = item->checkState(0) == Qt::Checked;
            run != nullptr && run->isOnAxis != isTicked)
            m_runs.setOnAxis(run->id, isTicked);
    });
}

std::optional<QString> askForRunName(QWidget& parent, const QString& title, const QString& name)
{
    bool accepted = false;
    const QString given =
        QInputDialog::getText(&parent, title, "Name (leave it empty for the usual one)",
                              QLineEdit::Normal, name, &accepted);
    return accepted ? std::optional(given) : std::nullopt;
}

void askToRename(QWidget& parent, Runs& runs, RunId id)
{
    if (const auto name = askForRunName(parent, "Rename the run", runs.find(id)->givenName))
        runs.rename(id, *name);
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
    const QSignalBlocker blocker(m_list); // or its empty box would count as the user's choice
    addPair(*m_list, run.label(), timeOf(run),
            run.title() + " · " + qt(summary.origin) + " · " + qt(summary.gpu) + " · " +
                qt(summary.title) + " · " + qt(summary.settings) +
                ". Tick two or more to show them on one axis.")
        ->setData(0, Qt::UserRole, static_cast<int>(id));
    refresh();
}

void RunList::refresh()
{
    const Run* current = m_runs.current();
    const Run* baseline = m_runs.baseline();
    const QSignalBlocker blocker(m_list);
    // The list is narrow, so an experiment's label has only what tells it from the others.
    std::vector<const Run*> experiments;
    for (const Run& run : m_runs.all()) {
        if (run.kind == RunKind::Experiment)
            experiments.push_back(&run);
    }
    const std::vector<QString> names = Runs::namesAmong(experiments);
    for (int row = 0; const Run& run : m_runs.all()) {
        QTreeWidgetItem* item = itemOf(run.id);
        if (item == nullptr)
            continue;
        if (m_list->topLevelItem(row) != item)
            m_list->insertTopLevelItem(row,
                                       m_list->takeTopLevelItem(m_list->indexOfTopLevelItem(item)));
        const auto place =
            static_cast<std::size_t>(std::ranges::find(experiments, &run) - experiments.begin());
        const bool isDistinct =
            place < names.size() && run.givenName.isEmpty() && names[place] != run.name;
        item->setText(0,
                      (&run == baseline ? "Baseline: " : "") +
                          (isDistinct ? QString("#%1 · ").arg(run.number.value_or(0)) + names[place]
                                      : run.label()) +
                          (run.edited && run.givenName.isEmpty() ? ", with edits" : ""));
        item->setText(1, timeOf(run));
        item->setCheckState(0, run.isOnAxis ? Qt::Checked : Qt::Unchecked);
        ++row;
    }
    if (current != nullptr)
        m_list->setCurrentItem(itemOf(current->id));
    m_pin->setText(baseline != nullptr && baseline == current ? "Clear baseline"
                                                              : "Set as baseline");
    m_keep->setVisible(current != nullptr && current->kind == RunKind::Live &&
                       current->isFleeting());
    m_axis->setText(m_runs.showsAxis() ? "Show one run at a time"
                                       : "Show the ticked runs on one axis");
    m_axis->setVisible(!m_runs.onAxis().empty());
    m_pin->setEnabled(current != nullptr);
    m_removal->setEnabled(current != nullptr && m_runs.canRemove(current->id));
}

void RunList::removeCurrent()
{
    const Run& run = *m_runs.current();
    const RunId id = run.id;
    const bool isOnlyHere =
        run.path.isEmpty() && (run.kind == RunKind::Program || run.kind == RunKind::Pasted);
    const bool isAnnotated =
        run.markers != run.chart->trace->markers || run.changes != run.chart->trace->changes;
    if ((!isOnlyHere && !isAnnotated) ||
        QMessageBox::warning(this, "Streamscope",
                             isOnlyHere ? "Only this workbook has this run."
                                        : "The run's notes and edits go with it.",
                             QMessageBox::Discard | QMessageBox::Cancel,
                             QMessageBox::Cancel) == QMessageBox::Discard)
        m_runs.remove(id);
}

} // namespace ui
