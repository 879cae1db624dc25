#pragma once

#include "ui/workspace/course/LessonPlayer.h"
#include "ui/workspace/runs/Run.h"

#include <QJsonValue>
#include <QSplitter>

class QLabel;
class QLineEdit;
class QStackedWidget;
class QTabWidget;

namespace ui {

class ChartHeader;
class CodeView;
class DetailsPanel;
class DifferencePanel;
class EditsPanel;
class FindingsPanel;
class PlaybackPanel;
class StackView;
class TablePanel;
class TimelineView;
class Workspace;

/// The middle of the window: messages, headline figures, the timeline and the panels under it,
/// which all follow one selection.
class ResultView : public QSplitter {
    Q_OBJECT

public:
    explicit ResultView(Workspace& workspace);

    /// Brings up the sweep's tab, with half of the height.
    void showSweep();
    void startPlayback();
    void startSearch();
    void findNext(bool backwards);
    bool isBusy() const;

    TimelineView& timeline() const { return *m_timeline; }
    StackView& stack() const { return *m_stack; }

protected:
    void resizeEvent(QResizeEvent* event) override;
    bool eventFilter(QObject* watched, QEvent* event) override;

signals:
    void rerunAsked(core::Purpose purpose, const std::vector<std::string>& causes);

private:
    /// An idle search box gives way to the tabs where both do not fit.
    void placeSearch(bool inUse);
    QWidget* makeTop();
    QWidget* makeBottom();
    void connectWorkspace();
    void connectWhatIfs();
    /// Room is short, so a tab is there only while it has something to show.
    void showTabs();
    /// Unless the user has chosen their height, the panels get what they need and the chart the
    /// rest.
    void fitPanels();
    void keepView();
    void restoreView();
    void setStage(bool curtained);
    void showChart();
    void showFigures();
    /// Marks what differs from the code shown before, if that was the same workload's.
    void showCode(const std::vector<std::string>& lines, const std::string& workload);
    void showCodeOfChart();
    /// `curtained` hides the chart itself.
    void setCover(Cover cover, bool curtained);
    /// Null brings all bars back. `example` is one to bring into view, if its index is set.
    void spotlight(const std::shared_ptr<const core::Spotlight>& bars, core::Record example = {});
    void followSelection();
    void search(const QString& text);

    Workspace& m_workspace;
    TimelineView* m_timeline;
    StackView* m_stack;
    ChartHeader* m_header;
    QStackedWidget* m_stage; ///< the chart with its captions, the curtain, or several runs
    QTabWidget* m_tabs;
    FindingsPanel* m_findings;
    EditsPanel* m_edits;
    DifferencePanel* m_difference;
    CodeView* m_code;
    std::array<TablePanel*, 2> m_tables;
    PlaybackPanel* m_playback;
    QLabel* m_notes;
    QLineEdit* m_search;
    DetailsPanel* m_details;
    QWidget* m_sweepTab = nullptr; ///< made when it is first shown
    std::optional<RunId> m_run;    ///< whose chart is in view
    std::string m_codeWorkload;
    QJsonValue m_pendingView; ///< a workbook's, until its chart is there
    bool m_isSizedByUser = false;
    bool m_hasCode = false;
    bool m_wasLive = false; ///< the run before
    QList<int> m_sizesBeforeCurtain;
    Cover m_cover = Cover::Nothing;
};

} // namespace ui
