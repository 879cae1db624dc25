#pragma once

#include "core/chart/Chart.h"

#include <QSplitter>

class QLabel;

namespace ui {

class Banner;
class Headline;
class TimelineView;

/// The middle of the window: messages, headline figures, the timeline and the details under it.
class ResultView : public QSplitter {
public:
    explicit ResultView(QWidget* parent = nullptr);

    /// `source` says where the chart is from: "Run 3", a file's name.
    void setChart(const std::shared_ptr<const core::Chart>& chart, const QString& source);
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
};

} // namespace ui
