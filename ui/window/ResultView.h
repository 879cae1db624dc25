#pragma once

#include "core/chart/Chart.h"

#include <QSplitter>

class QLabel;
class QLineEdit;
class QStackedWidget;
class QTabWidget;

namespace ui {

class Banner;
class CodeView;
class DetailsPanel;
class FindingsPanel;
class Headline;
class PlaybackPanel;
class TablePanel;
class TimelineView;

/// What a lesson keeps from the student until they have answered: all panels but the code, or all
/// that would name the cause.
enum class Cover { Nothing, Result, Cause };

/// The middle of the window: messages, headline figures, the timeline and the panels under it,
/// which all follow one selection.
class ResultView : public QSplitter {
public:
    explicit ResultView(QWidget* parent = nullptr);

    /// `source` says where the chart is from: "Run 3", a file's name.
    void setChart(const std::shared_ptr<const core::Chart>& chart, const QString& source,
                  std::vector<core::Marker> markers);
    /// Adds to the line on what changed since the baseline.
    void showEstimate(core::Nanos estimate);
    /// Marks what differs from the code shown before, if that was the same workload's.
    void showCode(const std::vector<std::string>& lines, const std::string& workload);
    /// `curtained` hides the chart itself.
    void setCover(Cover cover, bool curtained);
    /// Null brings all bars back. `example` is one to bring into view, if its index is set.
    void spotlight(const std::shared_ptr<const core::Spotlight>& bars, core::Record example = {});
    /// Adds the panel as a tab if it is not one yet, and gives it half of the height.
    void showTallPanel(QWidget& panel, const QString& name);
    void startPlayback();
    void startSearch();
    void findNext(bool backwards);
    bool isBusy() const;

    TimelineView& timeline() const { return *m_timeline; }
    FindingsPanel& findings() const { return *m_findings; }
    Banner& errors() const { return *m_errors; }
    Banner& notices() const { return *m_notices; }

protected:
    bool eventFilter(QObject* watched, QEvent* event) override;

private:
    /// An idle search box gives way to the tabs where both do not fit.
    void placeSearch(bool inUse);
    QWidget* makeTop();
    QWidget* makeBottom();
    void showCodeOfChart();
    void followSelection();
    void search(const QString& text);

    Banner* m_errors;
    Banner* m_notices;
    Banner* m_warnings;
    QLabel* m_title;
    Headline* m_headline;
    QLabel* m_changes;
    TimelineView* m_timeline;
    QStackedWidget* m_stage; ///< the chart with its captions, or the curtain
    QTabWidget* m_tabs;
    FindingsPanel* m_findings;
    CodeView* m_code;
    std::array<TablePanel*, 2> m_tables;
    PlaybackPanel* m_playback;
    QLabel* m_notes;
    QLineEdit* m_search;
    DetailsPanel* m_details;
    std::string m_codeWorkload;
    QList<int> m_sizesBeforeCurtain;
    Cover m_cover = Cover::Nothing;
};

} // namespace ui
