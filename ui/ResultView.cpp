#include "ui/ResultView.h"

#include "ui/Banner.h"
#include "ui/ScenePainter.h"
#include "ui/TimelineView.h"
#include "ui/Widgets.h"

#include <QPainter>
#include <QScrollArea>
#include <QTabWidget>
#include <QVBoxLayout>

namespace ui {
namespace {

QString lines(const std::vector<std::string>& texts)
{
    QStringList list;
    for (const std::string& text : texts)
        list << qt(text);
    return list.join('\n');
}

} // namespace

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
      m_notes(makeLabel())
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
    auto* details = new QTabWidget;
    details->setObjectName("details");
    details->setAttribute(Qt::WA_StyledBackground);
    details->addTab(makeScrollArea(m_notes), "About this run");

    addWidget(centre);
    addWidget(details);
    setHandleWidth(1);
    setCollapsible(0, false);
    setStretchFactor(0, 1);
    setSizes({1, 150});
    setMinimumWidth(660);
}

void ResultView::setChart(const std::shared_ptr<const core::Chart>& chart, const QString& source)
{
    const core::Summary& summary = chart->summary;
    m_title->setText(source + " · " + qt(summary.title) + " · " + qt(summary.gpu));
    m_headline->setChart(chart);
    m_warnings->setText(lines(summary.warnings));
    m_timeline->setChart(chart);
    m_notes->setText((qt(summary.settings) + '\n' + lines(summary.notes)).trimmed());
}

} // namespace ui
