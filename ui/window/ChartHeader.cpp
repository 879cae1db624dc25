#include "ui/window/ChartHeader.h"

#include "core/chart/summary/IdealBeside.h"
#include "ui/Elided.h"
#include "ui/Widgets.h"
#include "ui/panels/Banner.h"
#include "ui/panels/Headline.h"
#include "ui/panels/PhaseStrip.h"
#include "ui/workspace/Workspace.h"

#include <QBoxLayout>
#include <QToolButton>

namespace ui {

ChartHeader::ChartHeader(Workspace& workspace, TimelineView& timeline)
    : m_workspace(workspace),
      m_title(new ElidedLabel("small")),
      m_ideal(makeLink("Ideal GPU", "beside-ideal")),
      m_phases(new PhaseStrip(timeline)),
      m_headline(new Headline),
      m_changes(makeLabel({}, "value")),
      m_warnings(new Banner("warning", false))
{
    m_title->setObjectName("chart-title");
    m_changes->setObjectName("changes");
    m_changes->setMinimumWidth(1);
    m_changes->hide();
    QToolButton* play = makeLink("Play it back", "play-back");
    play->setToolTip("Sweep a playhead over the run, or step through it call by call (F5)");
    m_ideal->setCheckable(true);
    m_ideal->setToolTip("Lay the blackboard's GPU beside this, and account for the difference");
    connect(m_ideal, &QToolButton::toggled, &workspace.comparer(), &Comparer::setWithIdeal);

    auto* titleRow = new QWidget;
    auto* row = new QHBoxLayout(titleRow);
    row->setContentsMargins({});
    row->addWidget(m_title, 1);
    row->addWidget(m_ideal);
    row->addWidget(play);
    auto* column = new QVBoxLayout(this);
    column->setContentsMargins({});
    column->setSpacing(4);
    for (QWidget* part :
         std::initializer_list<QWidget*>{titleRow, m_phases, m_headline, m_changes, m_warnings})
        column->addWidget(part);

    connect(play, &QToolButton::clicked, this, &ChartHeader::playbackAsked);
    connect(m_phases, &PhaseStrip::phaseChosen, &workspace.comparer(), &Comparer::choosePhase);
}

void ChartHeader::followChart()
{
    const auto& [run, chart, estimate, origins] = *m_workspace.comparer().shown();
    const core::Summary& summary = chart->summary;
    // The title is cut to fit, and the range of a guess must not be.
    const bool isGuess = chart->trace->whatIf && !summary.spread.empty();
    m_title->setText(run.title() + (origins ? " with edits · " : " · ") + qt(summary.title) +
                     " · " + qt(summary.gpu) +
                     (summary.spread.empty() || isGuess ? "" : " · " + qt(summary.spread)));
    m_title->setToolTip(plainTip(m_title->text()));
    m_ideal->setVisible(hasIdealAccount(*chart->trace));
    m_phases->followChart();
    m_headline->setChart(chart);
    m_warnings->setText(joinedLines(summary.warnings));
    // A line that came or went with the selection would move the chart under the pointer.
    if (chart->focus.phase == core::none && chart->phase != core::none)
        return;
    QStringList parts{qt(summary.changes)};
    if (isGuess)
        parts += "It may take " + qt(summary.spread);
    if (estimate)
        parts += "The finding estimated " + qt(core::formatDuration(*estimate));
    if (!origins && chart->phase == chart->phases.main)
        parts.prepend(run.remark);
    parts.removeAll(QString());
    m_changes->setText(parts.join(" · "));
    m_changes->setVisible(!parts.empty());
}

void ChartHeader::showTitle(bool isShown)
{
    m_title->parentWidget()->setVisible(isShown);
}

} // namespace ui
