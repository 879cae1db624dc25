#pragma once

#include "core/chart/model/Chart.h"
#include "ui/workspace/jobs/Job.h"

#include <QWidget>

class QLabel;
class QTreeWidget;

namespace ui {

/// What changed since the baseline, and what each change gave.
class DifferencePanel : public QWidget {
public:
    DifferencePanel();

    /// It is worked out only while the panel is in view.
    void setChart(const std::shared_ptr<const core::Chart>& chart);
    bool isBusy() const { return m_job.isBusy(); }

protected:
    void showEvent(QShowEvent* event) override;

private:
    std::shared_ptr<const core::Chart> m_waiting;
    QLabel* m_total;
    QTreeWidget* m_list;
    Job m_job;
};

} // namespace ui
