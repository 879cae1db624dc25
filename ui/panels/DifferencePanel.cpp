#include "ui/panels/DifferencePanel.h"

#include "core/chart/summary/Difference.h"
#include "ui/Widgets.h"
#include "ui/timeline/Captions.h"

#include <QTreeWidget>
#include <QVBoxLayout>
#include <fmt/format.h>

namespace ui {

DifferencePanel::DifferencePanel()
    : m_total(makeLabel({}, "strong")), m_list(makePairList("What changed"))
{
    m_total->setObjectName("difference-total");
    m_list->setObjectName("difference");
    auto* column = new QVBoxLayout(this);
    column->setContentsMargins(pageMargin, 8, pageMargin, 0);
    column->addWidget(m_total);
    column->addWidget(m_list, 1);
}

void DifferencePanel::setChart(const std::shared_ptr<const core::Chart>& chart)
{
    m_job.cancel();
    m_waiting = isVisible() ? nullptr : chart;
    if (m_waiting || chart->summary.baselineTime == 0)
        return;
    m_job.start([this, chart](const core::Progress&) -> Job::Finish {
        const core::Comparison& with = chart->baseline;
        return [this, name = with.name,
                parts = explainDifference(*with.trace, with.compared(), *chart->trace,
                                          chart->focus.part.operations)] {
            m_list->clear();
            core::Nanos total = 0;
            for (const auto& [title, gain] : parts) {
                addPair(*m_list, qt(title), qt(core::describeGain(gain)), qt(title));
                total += gain;
            }
            m_total->setText(qt(fmt::format(
                "It is {} than {}. These add up to that:", core::describeGain(total), name)));
        };
    });
}

void DifferencePanel::showEvent(QShowEvent* event)
{
    QWidget::showEvent(event);
    if (const std::shared_ptr<const core::Chart> chart = std::move(m_waiting))
        setChart(chart);
}

} // namespace ui
