#pragma once

#include "core/chart/Chart.h"

#include <QSplitter>

class QLabel;
class QTabWidget;

namespace ui {

class Banner;
class CodeView;
class Headline;
class TimelineView;

/// The middle of the window: messages, headline figures, the timeline and the details under it.
class ResultView : public QSplitter {
public:
    explicit ResultView(QWidget* parent = nullptr);

    /// `source` says where the chart is from: "Run 3", a file's name.
    void setChart(const std::shared_ptr<const core::Chart>& chart, const QString& source);
    /// Marks what differs from the code shown before, if that was the same workload's.
    void showCode(const std::vector<std::string>& lines, const std::string& workload);
    TimelineView& timeline() const { return *m_timeline; }
    Banner& errors() const { return *m_errors; }
    Banner& notices() const { return *m_notices; }

private:
    Banner* m_errors;
    Banner* m_notices;
    Banner* m_warnings;
    QLabel* m_title;
    Headline* m_headline;
    TimelineView* m_timeline;
    QLabel* m_notes;
    CodeView* m_code;
    QTabWidget* m_details;
    std::shared_ptr<const core::Chart> m_chart;
    std::string m_codeWorkload;
};

} // namespace ui
