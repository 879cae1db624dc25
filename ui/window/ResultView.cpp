#include "ui/ResultView.h"

#include "ui/Banner.h"
#include "ui/CodeView.h"
#include "ui/ScenePainter.h"
#include "ui/TimelineView.h"
#include "ui/Widgets.h"

#include <QPainter>
#include <QScrollArea>
#include <QTabWidget>
#include <QVBoxLayout>

namespace ui {

class Headline : public QWidget {
public:
    Headline()
    {
        setObjectName("headline");
        setAccessibleName("Headline figures");
        setFixedHeight(headlineHeight);
    }

    void setChart(const std::shared_ptr<const core::Chart>& chart)
    {
        m_chart = chart;
        QStringList spoken{qt(chart->summary.origin)};
        for (const core::Figure& figure : chart->summary.headline)
            spoken << qt(figure.value + ' ' + figure.caption);
        setAccessibleDescription(spoken.join(", "));
        update();
    }

protected:
    void paintEvent(QPaintEvent*) override
    {
        QPainter painter(this);
        if (m_chart)
            paintHeadline(painter, rect(), *m_chart, theme());
    }

private:
    std::shared_ptr<const core::Chart> m_chart;
};

ResultView::ResultView(QWidget* parent)
    : QSplitter(Qt::Vertical, parent),
      m_errors(new Banner("error", true)),
      m_notices(new Banner("info", true)),
      m_warnings(new Banner("warning", false)),
      m_title(makeLabel({}, "muted")),
      m_headline(new Headline),
      m_timeline(new TimelineView),
      m_notes(makeLabel()),
      m_code(new CodeView),
      m_details(new QTabWidget)
{
    m_title->setObjectName("chart-title");
    m_title->setMinimumWidth(1);
    auto* above = new QVBoxLayout;
    above->setContentsMargins(pageMargin, 12, pageMargin, 4);
    above->setSpacing(6);
    for (QWidget* part :
         std::initializer_list<QWidget*>{m_errors, m_notices, m_title, m_headline, m_warnings})
        above->addWidget(part);
    auto* centre = new QWidget;
    centre->setObjectName("centre");
    auto* column = new QVBoxLayout(centre);
    column->setContentsMargins({});
    column->setSpacing(0);
    column->addLayout(above);
    column->addWidget(m_timeline, 1);

    m_notes->setObjectName("notes");
    m_notes->setAlignment(Qt::AlignTop);
    m_notes->setContentsMargins(pageMargin, 8, pageMargin, 8);
    m_notes->setIndent(0);
    m_notes->setTextInteractionFlags(Qt::TextSelectableByMouse);
    m_details->setObjectName("details");
    m_details->setAttribute(Qt::WA_StyledBackground);
    m_details->addTab(m_code, "CUDA code");
    m_details->addTab(makeScrollArea(m_notes), "About this run");
    connect(m_timeline, &TimelineView::callSelected, this, [this](core::Index call) {
        if (call != core::none)
            showCode(m_chart->trace->code, m_chart->trace->run.value_or(core::RunInfo()).workload);
        m_code->selectLine(call != core::none ? m_chart->trace->calls[call].line : core::none);
    });

    addWidget(centre);
    addWidget(m_details);
    setHandleWidth(1);
    setCollapsible(0, false);
    setStretchFactor(0, 1);
    setSizes({1, 200});
    setMinimumWidth(660);
}

void ResultView::showCode(const std::vector<std::string>& lines, const std::string& workload)
{
    m_code->setLines(lines, std::exchange(m_codeWorkload, workload) == workload);
    const bool ran = m_chart && m_chart->trace->code == lines;
    m_details->setTabText(m_details->indexOf(m_code),
                          ran ? "CUDA code" : "CUDA code (not run yet)");
}

void ResultView::setChart(const std::shared_ptr<const core::Chart>& chart, const QString& source)
{
    const core::Summary& summary = chart->summary;
    m_title->setText(source + " · " + qt(summary.title) + " · " + qt(summary.gpu) +
                     (summary.spread.empty() ? "" : " · " + qt(summary.spread)));
    m_chart = chart;
    showCode(chart->trace->code, chart->trace->run.value_or(core::RunInfo()).workload);
    m_headline->setChart(chart);
    m_warnings->setText(joinedLines(summary.warnings));
    m_timeline->setChart(chart);
    m_notes->setText((qt(summary.settings) + '\n' + joinedLines(summary.notes)).trimmed());
}

} // namespace ui
