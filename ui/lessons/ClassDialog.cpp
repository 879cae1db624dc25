#include "ui/lessons/ClassDialog.h"

#include "core/engine/Ideal.h"
#include "ui/Saving.h"
#include "ui/Widgets.h"
#include "ui/controls/SaveDialog.h"
#include "ui/workspace/Workspace.h"

#include <QAction>
#include <QCheckBox>
#include <QCollator>
#include <QDirIterator>
#include <QDoubleSpinBox>
#include <QDropEvent>
#include <QFileDialog>
#include <QGridLayout>
#include <QHeaderView>
#include <QLineEdit>
#include <QPushButton>
#include <QTableWidget>

namespace ui {
namespace {

constexpr qsizetype mostFiles = 2000;

/// At its least value it asks for nothing.
QDoubleSpinBox* makeThreshold(const char* name, double most, double step, const QString& unit)
{
    auto* box = new QDoubleSpinBox;
    box->setObjectName(name);
    box->setDecimals(step < 1 ? 2 : 0);
    box->setRange(0, most);
    box->setSingleStep(step);
    box->setSuffix(unit);
    box->setSpecialValueText("Any");
    box->setButtonSymbols(QAbstractSpinBox::NoButtons);
    box->setKeyboardTracking(false);
    return box;
}

std::optional<double> thresholdIn(const QDoubleSpinBox& box)
{
    return box.value() > 0 ? std::optional(box.value()) : std::nullopt;
}

/// Students' files often have one name, in folders of their own.
qsizetype lengthOfSharedFolder(const QStringList& files)
{
    QString shared = files.value(0);
    for (const QString& file : files)
        shared.truncate(std::ranges::mismatch(std::as_const(shared), file).in1 - shared.cbegin());
    return shared.lastIndexOf('/') + 1;
}

} // namespace

ClassDialog::ClassDialog(Workspace& workspace, QWidget* parent)
    : QDialog(parent),
      m_workspace(workspace),
      m_grader(workspace.documents()),
      m_baseline(new QLineEdit),
      m_part(new QLineEdit),
      m_overlap(makeThreshold("least-overlap", 100, 5, " %")),
      m_speedUp(makeThreshold("least-speed-up", 1000, 0.1, "×")),
      m_measured(new QCheckBox("A &prediction fails")),
      m_checked(new QCheckBox("It must be c&hecked for races")),
      m_table(new QTableWidget),
      m_remarks(makeLabel()),
      m_status(makeLabel("", "strong"))
{
    setWindowTitle("Grade a class");
    setAcceptDrops(true);
    makeTable();
    m_remarks->setObjectName("remarks");
    m_status->setObjectName("tally");
    auto* column = new QVBoxLayout(this);
    column->addLayout(makeStandard());
    column->addWidget(m_table, 1);
    column->addWidget(m_remarks);
    column->addWidget(m_status);
    column->addLayout(makeButtons());
    // Return ends the entry in a field, or opens a row.
    for (QPushButton* button : findChildren<QPushButton*>())
        button->setAutoDefault(false);
    resize(QSize(1100, 560).boundedTo(parent->size()));

    connect(&m_grader, &Grader::rowsChanged, this, &ClassDialog::showRows);
    connect(&m_grader.job(), &Job::busyChanged, this, &ClassDialog::showState);
    connect(&m_grader.job(), &Job::failed, this, [this](core::Fault, const QString& message) {
        m_failure = message;
        showState();
    });
    showState();
}

QLayout* ClassDialog::makeStandard()
{
    auto* grid = new QGridLayout;
    const auto addField = [&](const char* text, QWidget* field, int row, int column) {
        auto* label = new QLabel(text);
        label->setBuddy(field);
        grid->addWidget(label, row, column);
        grid->addWidget(field, row, column + 1);
    };
    auto* browse = new QPushButton("Browse…");
    m_baseline->setObjectName("baseline");
    m_baseline->setPlaceholderText("The trace that speed-ups are over; else each file's own");
    m_part->setObjectName("part");
    m_part->setPlaceholderText("The main phase; else a phase's number, or an NVTX range's name");
    m_measured->setObjectName("must-be-measured");
    m_measured->setChecked(true);
    m_checked->setObjectName("must-be-checked");
    addField("&Baseline", m_baseline, 0, 0);
    grid->addWidget(browse, 0, 2);
    addField("Pa&rt", m_part, 1, 0);
    addField("Minimum &overlap", m_overlap, 0, 3);
    addField("Minimum spee&d-up", m_speedUp, 1, 3);
    grid->addWidget(m_measured, 0, 5);
    grid->addWidget(m_checked, 1, 5);
    grid->setColumnStretch(1, 1);
    grid->setHorizontalSpacing(12);

    connect(browse, &QPushButton::clicked, this, [this] {
        if (const QString path = QFileDialog::getOpenFileName(this, "Choose the baseline");
            !path.isEmpty()) {
            m_baseline->setText(path);
            grade();
        }
    });
    for (QLineEdit* field : {m_baseline, m_part})
        connect(field, &QLineEdit::editingFinished, this, &ClassDialog::grade);
    for (QDoubleSpinBox* box : {m_overlap, m_speedUp})
        connect(box, &QDoubleSpinBox::valueChanged, this, &ClassDialog::grade);
    for (QCheckBox* box : {m_measured, m_checked})
        connect(box, &QCheckBox::toggled, this, &ClassDialog::grade);
    return grid;
}

QLayout* ClassDialog::makeButtons()
{
    auto* row = new QHBoxLayout;
    const auto addButton = [&](const char* text, const char* name,
                               const std::function<void()>& action) {
        auto* button = new QPushButton(text);
        button->setObjectName(name);
        row->addWidget(button);
        connect(button, &QPushButton::clicked, this, action);
        return button;
    };
    addButton("&Add files…", "add-files",
              [this] { add(QFileDialog::getOpenFileNames(this, "Choose what was handed in")); });
    addButton("Add a &folder…", "add-folder", [this] {
        if (const QString folder = QFileDialog::getExistingDirectory(this, "Choose the folder");
            !folder.isEmpty())
            add({folder});
    });
    m_cancel = addButton("Cancel", "cancel-grading",
                         [this] { isBusy() ? m_grader.job().cancel() : grade(); });
    row->addStretch();
    m_save = addButton("&Save as CSV…", "save-table", [this] { saveTable(); });
    m_save->setProperty("role", "primary");
    addButton("Close", "close", [this] { reject(); });
    return row;
}

void ClassDialog::makeTable()
{
    QStringList headings;
    for (const std::string& heading : core::classHeadings())
        headings << qt(heading);
    m_table->setObjectName("class");
    m_table->setAccessibleName("The class's files");
    m_table->setColumnCount(static_cast<int>(headings.size()));
    m_table->setHorizontalHeaderLabels(headings);
    m_table->horizontalHeader()->setDefaultAlignment(Qt::AlignLeft | Qt::AlignVCenter);
    m_table->horizontalHeader()->setHighlightSections(false);
    m_table->horizontalHeader()->setStretchLastSection(true);
    m_table->verticalHeader()->hide();
    m_table->setShowGrid(false);
    m_table->setWordWrap(false);
    m_table->setTabKeyNavigation(false);

    m_table->setEditTriggers(QTableWidget::NoEditTriggers);
    m_table->setSelectionBehavior(QTableWidget::SelectRows);
    m_table
        ->addAction("Take it off the list", QKeySequence::Delete, this,
                    &ClassDialog::removeSelected)
        ->setShortcutContext(Qt::WidgetShortcut);
    m_table->setContextMenuPolicy(Qt::ActionsContextMenu);
    connect(m_table, &QTableWidget::itemSelectionChanged, this, &ClassDialog::showState);
    connect(m_table, &QTableWidget::cellActivated, this, [this](int row) {
        // It would cover the chart.
        hide();
        m_workspace.documents().open({m_files.at(row)});
    });
}

void ClassDialog::dragEnterEvent(QDragEnterEvent* event)
{
    if (!filesIn(*event->mimeData()).isEmpty())
        event->acceptProposedAction();
}

void ClassDialog::dropEvent(QDropEvent* event)
{
    add(filesIn(*event->mimeData()));
}

void ClassDialog::add(const QStringList& paths)
{
    QStringList all = m_files;
    for (const QString& path : paths) {
        if (!QFileInfo(path).isDir())
            all << path;
        for (QDirIterator inside(path, QDir::Files, QDirIterator::Subdirectories);
             inside.hasNext() && all.size() <= 2 * mostFiles;)
            all << inside.next();
    }
    all.removeDuplicates();
    if (all.size() > mostFiles) {
        m_status->setText(
            QString("A table has at most %1 files. Choose a smaller folder.").arg(mostFiles));
    } else if (all != m_files) {
        QCollator byName(QLocale::English); // the C locale would put 10 before 2
        byName.setNumericMode(true);
        std::ranges::sort(all, std::ref(byName));
        m_files = all;
        grade();
    }
}

void ClassDialog::removeSelected()
{
    const QStringList before = m_files;
    for (const QModelIndex& row : m_table->selectionModel()->selectedRows())
        m_files.removeOne(before.at(row.row()));
    grade();
}

void ClassDialog::grade()
{
    const SharedProfile profile = m_workspace.predictor().profile();
    m_failure.clear();
    m_grader.start({m_files,
                    m_baseline->text().trimmed(),
                    m_part->text().trimmed(),
                    {thresholdIn(*m_overlap), thresholdIn(*m_speedUp), m_measured->isChecked(),
                     m_checked->isChecked()},
                    profile ? profile : std::make_shared<const core::Profile>(core::idealProfile()),
                    m_workspace.course().library().lessons});
}

/// Rows only come at the end, or all go.
void ClassDialog::showRows()
{
    constexpr int widestColumn = 320;
    const std::vector<core::ClassRow>& rows = m_grader.rows();
    const int count = static_cast<int>(rows.size());
    m_table->setRowCount(count);
    if (count > 0) {
        const core::ClassRow& row = rows.back();
        for (int column = 0; const std::string& cell : classCells(row)) {
            auto* item = new QTableWidgetItem(
                column == 0 ? m_files.at(count - 1).mid(lengthOfSharedFolder(m_files)) : qt(cell));
            item->setToolTip(plainTip(qt(row.file + '\n' + remarksOf(row)).trimmed()));
            m_table->setItem(count - 1, column++, item);
        }
        QTableWidgetItem* outcome = m_table->item(count - 1, m_table->columnCount() - 1);
        if (const QString remarks = qt(remarksOf(row)); !remarks.isEmpty())
            outcome->setText(outcome->text() + ". " + remarks);
        // It suits both themes, as a tint of what lies under it.
        const QColor tint = row.passes() ? QColor(0, 158, 115, 45) : QColor(213, 50, 30, 55);
        for (const int column : {0, m_table->columnCount() - 1})
            m_table->item(count - 1, column)->setBackground(tint);
    }
    if (count == 1 || count == m_files.size()) {
        m_table->resizeColumnsToContents();
        for (int column = 0; column < m_table->columnCount(); ++column)
            m_table->setColumnWidth(column,
                                    column + 1 == m_table->columnCount()
                                        ? 1
                                        : std::min(widestColumn, m_table->columnWidth(column)));
    }
    showState();
}

void ClassDialog::showState()
{
    const std::vector<core::ClassRow>& rows = m_grader.rows();
    const bool isWhole = std::ssize(rows) == m_files.size();
    const QString sofar = QString("%1 of %2 files").arg(rows.size()).arg(m_files.size());
    m_status->setText(!m_failure.isEmpty() ? m_failure
                      : m_files.isEmpty() ? "Add the traces that were handed in, or drop them here."
                      : isBusy()          ? "Grading: " + sofar + "…"
                      : isWhole           ? qt(classTally(rows))
                                          : "Cancelled after " + sofar + '.');
    const QModelIndexList chosen = m_table->selectionModel()->selectedRows();
    const bool isOne = chosen.size() == 1 && chosen[0].row() < std::ssize(rows);
    const QString remarks =
        isOne ? qt(remarksOf(rows[static_cast<std::size_t>(chosen[0].row())])) : "";
    m_remarks->setText(!remarks.isEmpty() || rows.empty()
                           ? remarks
                           : "Double-click a row to see its timeline. Ctrl+G comes back here.");
    m_cancel->setText(isBusy() ? "Cancel" : "&Grade again");
    m_cancel->setEnabled(!m_files.isEmpty());
    m_save->setEnabled(isWhole && !rows.empty());
}

void ClassDialog::saveTable()
{
    const QByteArray table = QByteArray::fromStdString(classCsv(m_grader.rows()));
    const QString path =
        askToSave(*this, m_workspace.messages(), "Save the table", {"CSV (*.csv)"}, "marks");
    if (path.isEmpty())
        return;
    m_workspace.documents().write(
        path, [table, path, inputs = m_files + QStringList(m_baseline->text().trimmed())](
                  const core::Progress& progress) {
            refuseToReplace(path, inputs);
            saveBytes(table, path, progress);
        });
}

} // namespace ui
