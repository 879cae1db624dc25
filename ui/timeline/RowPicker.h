#pragma once

#include "core/chart/model/Chart.h"
#include "core/chart/model/Look.h"

#include <QTreeWidget>

namespace ui {

/// A chart's rows as a tree. A tick shows a row, and opening a branch opens it in the chart.
class RowPicker : public QTreeWidget {
    Q_OBJECT

public:
    RowPicker(std::shared_ptr<const core::Chart> chart, core::Look look, QWidget* parent = nullptr);

    const core::Look& look() const { return m_look; }

signals:
    void changed();

private:
    void take(const QTreeWidgetItem* item);

    std::shared_ptr<const core::Chart> m_chart;
    core::Look m_look;
};

/// A dialog that passes each change to `use` at once.
void askForRows(QWidget& parent, const std::shared_ptr<const core::Chart>& chart,
                const core::Look& look, const std::function<void(const core::Look&)>& use);

} // namespace ui
