#pragma once

#include "core/chart/details/Table.h"
#include "ui/workspace/jobs/Job.h"

#include <QMenu>
#include <QTableView>

namespace ui {

class TableModel;

/// A sortable table of a chart's records. It is filled only while it shows, and sorted and
/// filtered off the UI thread.
class TablePanel : public QTableView {
    Q_OBJECT

public:
    using Maker = core::Table (*)(const core::Chart&);

    TablePanel(const QString& name, Maker maker, QWidget* parent = nullptr);

    void setChart(std::shared_ptr<const core::Chart> chart);
    void setSearch(const std::string& search);
    /// Selects the record's row, and emits nothing.
    void follow(std::optional<core::Record> record);
    bool isBusy() const { return m_job.isBusy(); }

signals:
    void recordChosen(core::Record record);
    /// The context menu of the record's row is about to open, and is still empty.
    void menuOpening(QMenu* menu, core::Record record);

protected:
    void contextMenuEvent(QContextMenuEvent* event) override;
    void showEvent(QShowEvent* event) override;
    void changeEvent(QEvent* event) override;

private:
    void refill();

    Maker m_maker;
    TableModel* m_model;
    std::shared_ptr<const core::Chart> m_chart;
    core::Sorting m_sorting;
    std::optional<core::Record> m_followed;
    bool m_stale = false;
    bool m_following = false;
    Job m_job;
};

} // namespace ui
