#include "ui/panels/TablePanel.h"

#include "ui/Widgets.h"

#include <QContextMenuEvent>
#include <QHeaderView>

namespace ui {

class TableModel : public QAbstractTableModel {
public:
    using QAbstractTableModel::QAbstractTableModel;

    struct Content {
        std::shared_ptr<const core::Chart> chart;
        core::Table table;
        std::vector<core::Index> rows;
    };

    void setContent(std::shared_ptr<const Content> content)
    {
        beginResetModel();
        m_content = std::move(content);
        endResetModel();
    }

    const core::Chart* chart() const { return m_content->chart.get(); }
    core::Record recordAt(int row) const { return m_content->table.recordOf(tableRow(row)); }

    /// -1 if the record has no row.
    int rowOf(core::Record record) const
    {
        const std::vector<core::Index>& rows = m_content->rows;
        const auto found =
            rows.empty() ? rows.end() : std::ranges::find(rows, m_content->table.rowOf(record));
        return found == rows.end() ? -1 : static_cast<int>(found - rows.begin());
    }

    int rowCount(const QModelIndex& parent) const override
    {
        return parent.isValid() ? 0 : static_cast<int>(m_content->rows.size());
    }
    int columnCount(const QModelIndex& parent) const override
    {
        return parent.isValid() ? 0 : static_cast<int>(m_content->table.columns.size());
    }

    QVariant data(const QModelIndex& index, int role) const override
    {
        if (!index.isValid())
            return {};
        if (role == Qt::DisplayRole)
            return qt(column(index.column()).text(tableRow(index.row())));
        if (role == Qt::ToolTipRole && index.column() == 0)
            return plainTip(qt(core::printable(chart()->nameOf(recordAt(index.row())), 1000)));
        return role == Qt::TextAlignmentRole ? alignment(index.column()) : QVariant();
    }

    QVariant headerData(int section, Qt::Orientation orientation, int role) const override
    {
        if (orientation != Qt::Horizontal || section >= columnCount({}))
            return {};
        return role == Qt::DisplayRole         ? qt(column(section).title)
               : role == Qt::TextAlignmentRole ? alignment(section)
                                               : QVariant();
    }

private:
    core::Index tableRow(int row) const { return m_content->rows[static_cast<std::size_t>(row)]; }
    const core::TableColumn& column(int index) const
    {
        return m_content->table.columns[static_cast<std::size_t>(index)];
    }
    QVariant alignment(int index) const
    {
        return (Qt::AlignVCenter | (column(index).isText ? Qt::AlignLeft : Qt::AlignRight)).toInt();
    }

    std::shared_ptr<const Content> m_content = std::make_shared<Content>();
};

TablePanel::TablePanel(const QString& name, Maker maker, QWidget* parent)
    : QTableView(parent), m_maker(maker), m_model(new TableModel(this))
{
    setObjectName(name.toLower());
    setAccessibleName(name);
    setModel(m_model);
    setSelectionBehavior(SelectRows);
    setSelectionMode(SingleSelection);
    setShowGrid(false);
    setWordWrap(false);
    setTabKeyNavigation(false);
    setHorizontalScrollMode(ScrollPerPixel);
    verticalHeader()->hide();
    verticalHeader()->setSectionResizeMode(QHeaderView::Fixed);
    QHeaderView* header = horizontalHeader();
    header->setHighlightSections(false);
    header->setResizeContentsPrecision(50);
    header->setSortIndicator(-1, Qt::AscendingOrder);
    header->setSortIndicatorShown(true);
    header->setSortIndicatorClearable(true);

    connect(header, &QHeaderView::sortIndicatorChanged, this,
            [this](int column, Qt::SortOrder order) {
                m_sorting.column =
                    column >= 0 ? std::optional(static_cast<std::size_t>(column)) : std::nullopt;
                m_sorting.descending = order == Qt::DescendingOrder;
                refill();
            });
    connect(selectionModel(), &QItemSelectionModel::selectionChanged, this,
            [this](const QItemSelection& selected) {
                if (!m_following && !selected.isEmpty())
                    emit recordChosen(m_model->recordAt(selected.first().top()));
            });
    connect(&m_job, &Job::busyChanged, this,
            [this](bool busy) { setCursor(busy ? Qt::BusyCursor : Qt::ArrowCursor); });
}

void TablePanel::setChart(std::shared_ptr<const core::Chart> chart)
{
    // The old rows name records that the new chart does not have.
    m_model->setContent(std::make_shared<TableModel::Content>());
    m_chart = std::move(chart);
    m_followed.reset();
    refill();
}

void TablePanel::setSearch(const std::string& search)
{
    if (std::exchange(m_sorting.search, search) != search)
        refill();
}

void TablePanel::follow(std::optional<core::Record> record)
{
    m_followed = record;
    const int row = record && isVisible() ? m_model->rowOf(*record) : -1;
    m_following = true;
    if (row < 0)
        clearSelection();
    else if (!selectionModel()->isRowSelected(row))
        setCurrentIndex(m_model->index(row, 0));
    m_following = false;
}

void TablePanel::refill()
{
    m_job.cancel();
    m_stale = !isVisible();
    if (m_stale || !m_chart)
        return;
    m_job.start([this, chart = m_chart,
                 sorting = m_sorting](const core::Progress& progress) -> Job::Finish {
        auto content = std::make_shared<TableModel::Content>(chart, m_maker(*chart));
        content->rows = sortedRows(content->table, sorting, progress);
        return [this, content] {
            const bool isNew = m_model->chart() == nullptr;
            m_model->setContent(content);
            if (isNew) {
                resizeColumnsToContents();
                setColumnWidth(0, std::clamp(columnWidth(0), 110, 260));
            }
            follow(m_followed);
        };
    });
}

void TablePanel::contextMenuEvent(QContextMenuEvent* event)
{
    const QModelIndex index =
        event->reason() == QContextMenuEvent::Mouse ? indexAt(event->pos()) : currentIndex();
    if (!index.isValid())
        return;
    QMenu menu(this);
    emit menuOpening(&menu, m_model->recordAt(index.row()));
    if (!menu.isEmpty())
        menu.exec(event->globalPos());
}

void TablePanel::showEvent(QShowEvent* event)
{
    QTableView::showEvent(event);
    if (m_stale)
        refill();
    else
        follow(m_followed);
}

void TablePanel::changeEvent(QEvent* event)
{
    QTableView::changeEvent(event);
    if (event->type() == QEvent::StyleChange || event->type() == QEvent::FontChange)
        verticalHeader()->setDefaultSectionSize(fontMetrics().height() + 7);
}

} // namespace ui
