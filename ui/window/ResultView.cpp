#include "ui/window/ResultView.h"

#include "core/chart/input/Navigation.h"
#include "core/workload/ScenarioWorkload.h"
#include "ui/Widgets.h"
#include "ui/help/Manual.h"
#include "ui/panels/Banner.h"
#include "ui/panels/CodeView.h"
#include "ui/panels/DetailsPanel.h"
#include "ui/panels/DifferencePanel.h"
#include "ui/panels/FindingsPanel.h"
#include "ui/panels/PlaybackPanel.h"
#include "ui/panels/StackView.h"
#include "ui/panels/TablePanel.h"
#include "ui/sweep/SweepPanel.h"
#include "ui/timeline/Captions.h"
#include "ui/timeline/TimelineView.h"
#include "ui/whatif/EditsPanel.h"
#include "ui/whatif/WhatIfMenu.h"
#include "ui/window/ChartHeader.h"
#include "ui/workspace/Workspace.h"
#include "ui/workspace/workbook/BookJson.h"

#include <QEvent>
#include <QLineEdit>
#include <QScrollArea>
#include <QStackedWidget>
#include <QTabBar>
#include <QTabWidget>
#include <QToolButton>
#include <QVBoxLayout>

namespace ui {

ResultView::ResultView(Workspace& workspace)
    : QSplitter(Qt::Vertical),
      m_workspace(workspace),
      m_timeline(new TimelineView(workspace.selection())),
      m_stack(new StackView(workspace.runs())),
      m_header(new ChartHeader(workspace, *m_timeline)),
      m_stage(new QStackedWidget),
      m_tabs(new QTabWidget),
      m_findings(new FindingsPanel),
      m_edits(new EditsPanel(workspace)),
      m_difference(new DifferencePanel),
      m_code(new CodeView),
      m_tables{new TablePanel("Operations", core::operationsTable),
               new TablePanel("Summary", core::summaryTable)},
      m_playback(new PlaybackPanel(*m_timeline)),
      m_notes(makeLabel()),
      m_search(new QLineEdit),
      m_details(new DetailsPanel)
{
    addWidget(makeTop());
    addWidget(makeBottom());
    setHandleWidth(1);
    setCollapsible(0, false);
    setStretchFactor(0, 1);
    setSizes({1, 220});
    setMinimumWidth(600);
    showTabs();

    setHelpTopic(*m_timeline, "guide.md#keys-and-mouse");
    setHelpTopic(*m_stack, "guide.md#comparing");
    setHelpTopic(*m_header, "findings.md#phases");
    setHelpTopic(*m_findings, "findings.md#the-run");
    setHelpTopic(*m_edits, "what-if.md#in-the-window");
    setHelpTopic(*m_difference, "guide.md#comparing");

    connectWorkspace();
    connectWhatIfs();
    connect(this, &QSplitter::splitterMoved, this, [this] { m_isSizedByUser = true; });
    connect(m_tabs, &QTabWidget::currentChanged, this, &ResultView::fitPanels);
    connect(m_timeline, &TimelineView::viewChanged, this, &ResultView::keepView);
    connect(m_stack, &StackView::viewChanged, this, &ResultView::keepView);
    connect(&workspace, &Workspace::viewsRestored, this, [this] {
        m_pendingView = m_workspace.workbook().view("chart");
        restoreView();
    });
    for (const TablePanel* table : m_tables)
        connect(table, &TablePanel::recordChosen, m_timeline,
                [this](core::Record record) { m_timeline->reveal(record); });
    connect(m_findings, &FindingsPanel::spotlightChosen, this, &ResultView::spotlight);
    connect(m_search, &QLineEdit::textChanged, this, &ResultView::search);
    connect(m_search, &QLineEdit::returnPressed, this, [this] { findNext(false); });
}

void ResultView::connectWorkspace()
{
    connect(&m_workspace.comparer(), &Comparer::shownChanged, this, &ResultView::showChart);
    connect(&m_workspace.comparer(), &Comparer::focusChanged, this, [this] {
        m_timeline->refocus(m_workspace.comparer().shown()->chart);
        showFigures();
    });
    connect(&m_workspace.selection(), &Selection::changed, this, &ResultView::followSelection);
    connect(&m_workspace, &Workspace::codePreviewed, this, &ResultView::showCode);
    connect(&m_workspace, &Workspace::barsPointedAt, this,
            [this](const auto& bars) { spotlight(bars); });
    connect(&m_workspace, &Workspace::stateChanged, this, [this] {
        setCover(m_workspace.player().cover(), m_workspace.player().hidesResult());
        m_findings->setFixesEnabled(m_workspace.isIdle());
    });
    connect(m_findings, &FindingsPanel::rerunAsked, this, &ResultView::rerunAsked);
    connect(m_findings, &FindingsPanel::timelinesAsked, &m_workspace.tracer(),
            &ProgramTracer::showTimelines);
    connect(m_findings, &FindingsPanel::fixChosen, &m_workspace, &Workspace::tryFix);
    connect(m_findings, &FindingsPanel::textFixChosen, &m_workspace, &Workspace::removeRaces);
    connect(m_timeline, &TimelineView::markersChanged, this, [this] {
        m_workspace.runs().setMarkers(m_workspace.comparer().shown()->run.id,
                                      m_timeline->markers());
    });
    // A note can also be placed on the axis of several runs.
    connect(&m_workspace.runs(), &Runs::edited, this, [this](RunId id) {
        if (const Run* run = m_workspace.runs().find(id);
            id == m_run && run->markers != m_timeline->markers())
            m_timeline->setMarkers(run->markers);
    });
}

void ResultView::connectWhatIfs()
{
    WhatIfs& whatIfs = m_workspace.whatIfs();
    connect(m_findings, &FindingsPanel::changeChosen, &whatIfs,
            [&whatIfs](const core::Change& change) { whatIfs.put(change); });
    connect(&whatIfs, &WhatIfs::changed, this, &ResultView::showTabs);
    connect(&whatIfs, &WhatIfs::asked, this, [this] {
        if (m_cover != Cover::Nothing)
            return;
        // Else the keys would go from the hidden button to whichever link comes next.
        const bool hadFocus = m_findings->isAncestorOf(focusWidget());
        m_tabs->setCurrentWidget(m_edits);
        if (hadFocus)
            m_edits->setFocus();
    });
    offerWhatIfs(m_workspace, *m_timeline, *m_tables[0], *m_tables[1]);
}

void ResultView::showTabs()
{
    const core::Chart* chart = m_timeline->chart().get();
    const auto hasNews = [&](const QWidget* panel) {
        return panel == m_edits        ? !m_edits->isEmpty()
               : panel == m_difference ? chart != nullptr && chart->summary.baselineTime > 0
               : panel == m_code ? m_hasCode || (chart != nullptr && !chart->trace->places.empty())
               : panel == m_playback ? panel == m_tabs->currentWidget()
                                     : true;
    };
    const auto isShown = [&](const QWidget* panel) {
        return m_cover == Cover::Nothing  ? hasNews(panel)
               : m_cover == Cover::Result ? panel == m_code
                                          : std::ranges::count(m_tables, panel) > 0;
    };
    if (m_cover == Cover::Nothing && !isShown(m_tabs->currentWidget()))
        m_tabs->setCurrentWidget(m_findings);
    // Qt loses the mark of a hidden tab when another is set to what it already is.
    for (int tab = 0; tab < m_tabs->count(); ++tab) {
        if (m_tabs->isTabVisible(tab) != isShown(m_tabs->widget(tab)))
            m_tabs->setTabVisible(tab, !m_tabs->isTabVisible(tab));
    }
    const std::size_t count = m_workspace.whatIfs().changes().size();
    const int edits = m_tabs->indexOf(m_edits);
    if (const QString text = count > 0 ? QString("Edits (%1)").arg(count) : "Edits";
        text != m_tabs->tabText(edits))
        m_tabs->setTabText(edits, text);
    placeSearch(m_search->hasFocus() || !m_search->text().isEmpty());
}

void ResultView::fitPanels()
{
    const QWidget* panel = m_tabs->currentWidget();
    if (m_isSizedByUser || m_stage->currentIndex() == 1 || panel == m_sweepTab)
        return;
    const int most = height() * 3 / 10;
    const int needed =
        panel == m_findings
            ? std::min(most, m_tabs->tabBar()->height() + m_findings->neededHeight() + 4)
            : most;
    setSizes({height() - needed, needed});
}

void ResultView::keepView()
{
    if (!m_timeline->chart() || m_pendingView.isObject())
        return;
    QJsonObject view = rowsToJson(m_timeline->look());
    view["true_time"] = m_timeline->look().isTrueTime;
    view["from_ns"] = qint64{m_timeline->range().start};
    view["to_ns"] = qint64{m_timeline->range().end};
    view["axis_from_ns"] = qint64{m_stack->range().start};
    view["axis_to_ns"] = qint64{m_stack->range().end};
    m_workspace.workbook().setView("chart", view);
}

void ResultView::restoreView()
{
    if (!m_pendingView.isObject() || !m_timeline->chart())
        return;
    const QJsonValue view = m_pendingView;
    core::Look look = m_timeline->look();
    takeRows(view, look);
    look.isTrueTime = view["true_time"].toBool();
    m_timeline->setLook(look);
    constexpr qint64 latest = qint64{1} << 60;
    const auto rangeAt = [&](const QString& prefix, core::Span otherwise) {
        const core::Span range{view[prefix + "from_ns"].toInteger(),
                               view[prefix + "to_ns"].toInteger()};
        return range.start > -latest && range.start < range.end && range.end < latest ? range
                                                                                      : otherwise;
    };
    m_timeline->setRange(rangeAt("", m_timeline->range()));
    m_stack->setRange(rangeAt("axis_", m_stack->range()));
    // Its edits or its baseline may still be on their way.
    if (!m_workspace.comparer().job().isBusy() && !m_workspace.whatIfs().simulation().isBusy())
        m_pendingView = {};
}

QWidget* ResultView::makeTop()
{
    const auto stack = [](std::initializer_list<QWidget*> parts, int bottom, QWidget* below) {
        auto* above = new QVBoxLayout;
        above->setContentsMargins(pageMargin, 5, pageMargin, bottom);
        above->setSpacing(4);
        for (QWidget* part : parts)
            above->addWidget(part);
        auto* whole = new QWidget;
        whole->setObjectName("centre");
        auto* column = new QVBoxLayout(whole);
        column->setContentsMargins({});
        column->setSpacing(0);
        column->addLayout(above);
        column->addWidget(below, 1);
        return whole;
    };
    QLabel* curtain = makeLabel("What do you expect?\n\nThe timeline stays hidden until you have "
                                "answered.",
                                "curtain");
    curtain->setObjectName("curtain");
    curtain->setAlignment(Qt::AlignCenter);
    connect(m_header, &ChartHeader::playbackAsked, this, &ResultView::startPlayback);
    m_stage->addWidget(stack({m_header}, 6, m_timeline));
    m_stage->addWidget(curtain);
    m_stage->addWidget(stack({}, 0, m_stack));
    connect(&m_workspace.runs(), &Runs::arranged, this,
            [this] { setStage(m_stage->currentIndex() == 1); });

    Messages& messages = m_workspace.messages();
    auto* fileErrors = new Banner("error", messages, Channel::FileError);
    fileErrors->setObjectName("file-error");
    return stack({fileErrors, new Banner("error", messages, Channel::Error)}, 0, m_stage);
}

void ResultView::setStage(bool curtained)
{
    const bool isStacked = m_workspace.runs().showsAxis() && !m_workspace.player().lesson();
    m_stage->setCurrentIndex(curtained ? 1 : isStacked ? 2 : 0);
}

void ResultView::setCover(Cover cover, bool curtained)
{
    // Behind the curtain there is nothing to see, so the code gets its room.
    if (curtained != (m_stage->currentIndex() == 1)) {

        if (curtained)
            m_sizesBeforeCurtain = sizes();
        setSizes(curtained ? QList{height() / 4, height() * 3 / 4} : m_sizesBeforeCurtain);
    }
    setStage(curtained);
    if (std::exchange(m_cover, cover) == cover)
        return;
    m_header->showTitle(cover == Cover::Nothing);
    m_timeline->select(std::nullopt);
    showTabs();
    m_tabs->setCurrentWidget(cover == Cover::Result  ? m_code
                             : cover == Cover::Cause ? static_cast<QWidget*>(m_tables[0])
                                                     : m_findings);
    showTabs();
}

void ResultView::showSweep()
{
    // A tab's least size would otherwise bind all the others.
    if (m_sweepTab == nullptr) {
        m_sweepTab = makeScrollArea(new SweepPanel(m_workspace));
        m_tabs->addTab(m_sweepTab, "Sweep");
    }
    widget(1)->show();
    m_tabs->setCurrentWidget(m_sweepTab);
    setSizes({height() * 9 / 20, height() * 11 / 20});
}

void ResultView::startPlayback()
{
    if (m_cover != Cover::Nothing || !m_timeline->chart())
        return;
    widget(1)->show();
    m_tabs->setTabVisible(m_tabs->indexOf(m_playback), true);
    m_tabs->setCurrentWidget(m_playback);
    m_playback->togglePlaying();
}

QWidget* ResultView::makeBottom()
{
    m_notes->setObjectName("notes");
    m_notes->setAlignment(Qt::AlignTop);
    m_notes->setContentsMargins(pageMargin, 8, pageMargin, 8);
    m_notes->setIndent(0);
    m_notes->setTextInteractionFlags(Qt::TextSelectableByMouse);
    m_search->setObjectName("search");
    m_search->setAccessibleName("Search by name");
    m_search->setPlaceholderText("Search names");
    m_search->setToolTip(
        "Other bars fade and the tables keep the matches. Enter goes to the next.");
    m_search->setMaximumWidth(150);

    m_tabs->setObjectName("details");
    m_tabs->setAttribute(Qt::WA_StyledBackground);
    m_tabs->addTab(m_findings, "Findings");
    m_tabs->addTab(m_difference, "Difference");
    m_tabs->addTab(m_code, "CUDA code");
    for (TablePanel* table : m_tables)
        m_tabs->addTab(table, table->accessibleName());
    m_tabs->addTab(makeScrollArea(m_notes), "About");
    m_tabs->addTab(m_playback, "Playback");
    m_tabs->addTab(m_edits, "Edits");
    connect(m_tabs, &QTabWidget::currentChanged, this, [this] {
        if (m_tabs->currentWidget() != m_playback)
            m_tabs->setTabVisible(m_tabs->indexOf(m_playback), false);
    });
    m_tabs->setCornerWidget(m_search);
    m_tabs->setUsesScrollButtons(false);
    m_tabs->setElideMode(Qt::ElideRight);
    m_tabs->installEventFilter(this);

    auto* bottom = new QSplitter;
    bottom->setHandleWidth(1);
    bottom->setChildrenCollapsible(false);
    bottom->addWidget(m_tabs);
    bottom->addWidget(m_details);
    bottom->setStretchFactor(0, 1);
    m_details->hide();
    return bottom;
}

void ResultView::showFigures()
{
    const std::shared_ptr<const core::Chart>& chart = m_timeline->chart();
    const core::Summary& summary = chart->summary;
    m_header->followChart();
    m_notes->setText((qt(summary.settings) + '\n' + joinedLines(summary.notes)).trimmed());
    m_tables[1]->setChart(chart);
    m_findings->setChart(chart);
    m_difference->setChart(chart);
    const std::int64_t problems = chart->diagnosis.problemCount();
    m_tabs->setTabText(m_tabs->indexOf(m_findings),
                       problems > 0 ? QString("Findings (%1)").arg(problems) : "Findings");
    showTabs();
}

void ResultView::showChart()
{
    const auto& [run, chart, estimate, origins] = *m_workspace.comparer().shown();
    m_tables[0]->setChart(chart);
    // An edit leaves the view where the user has put it.
    const core::Span range = m_timeline->range();
    const bool staysPut =
        std::exchange(m_run, run.id) == run.id && (origins || m_timeline->chart()->trace->whatIf) &&
        chart->phase == m_timeline->chart()->phase && range != m_timeline->chart()->work;
    m_timeline->setChart(chart, m_workspace.runs().find(run.id)->markers);
    if (staysPut && range.start < chart->extent.end)
        m_timeline->setRange(range);
    showFigures();
    m_playback->rewind();
    showCodeOfChart();
    if (chart->trace->code.empty() && m_tabs->currentWidget() == m_code)
        m_tabs->setCurrentWidget(m_findings);
    // The chart must keep still under a slider.
    if (const bool isLive = run.kind == RunKind::Live;
        !(std::exchange(m_wasLive, isLive) && isLive))
        fitPanels();
    restoreView();
}

void ResultView::spotlight(const std::shared_ptr<const core::Spotlight>& bars, core::Record example)
{
    core::Look look = m_timeline->look();
    look.spotlight = bars;
    m_timeline->setLook(look);
    // The findings are of the selection, so that must stay.
    if (const auto& chart = m_timeline->chart(); chart && chart->focus.phase != chart->phase)
        return;
    if (example.index != core::none)
        m_timeline->reveal(example);
    // A selection would open its details, and push the findings' buttons from under the pointer.
    m_timeline->select(std::nullopt);
}

void ResultView::showCodeOfChart()
{
    const core::Trace& trace = *m_timeline->chart()->trace;
    showCode(trace.code, trace.run ? trace.run->workload + trace.run->title : "");
}

void ResultView::showCode(const std::vector<std::string>& lines, const std::string& workload)
{
    m_code->setPlaceholderText(
        workload == core::scenarioId
            ? "The scenario is on the left. Its CUDA code comes with its timeline."
            : "If the program was recorded with its lines, select a bar to see the line that made "
              "it.");
    m_code->setLines(lines, std::exchange(m_codeWorkload, workload) == workload);
    m_hasCode = !lines.empty() || workload == core::scenarioId;
    showTabs();
    const bool ran = m_timeline->chart() && m_timeline->chart()->trace->code == lines;
    m_tabs->setTabText(m_tabs->indexOf(m_code), ran ? "CUDA code" : "CUDA code (not run)");
}

void ResultView::followSelection()
{
    if (!m_timeline->chart())
        return;
    const core::Chart& chart = *m_timeline->chart();
    const std::optional<core::Hit>& hit = m_timeline->selected();
    const std::optional<core::Span>& range = m_timeline->selectedRange();
    if (hit)
        m_details->setDetails(recordDetails(chart, hit->record));
    else if (range)
        m_details->setDetails(rangeDetails(chart, *range));
    m_details->setVisible(hit || range);
    for (TablePanel* table : m_tables)
        table->follow(hit ? std::optional(hit->record) : std::nullopt);

    const core::Index call = hit ? chart.callOf(hit->record) : core::none;

    // A scenario's lines are in the editor, and this tab has its CUDA code.
    if (const core::Place* place = chart.trace->run ? nullptr : chart.trace->placeOf(call)) {
        m_code->showPlace(*place, m_workspace.comparer().shown()->run.folders);
        m_tabs->setTabText(m_tabs->indexOf(m_code), menuText(qt(core::printable(place->file, 24))));
        return;
    }
    if (call != core::none)
        showCodeOfChart();
    m_code->selectLine(call != core::none ? chart.trace->calls[call].line : core::none);
}

void ResultView::resizeEvent(QResizeEvent* event)
{
    QSplitter::resizeEvent(event);
    fitPanels();
}

bool ResultView::eventFilter(QObject* watched, QEvent* event)
{
    if (watched == m_tabs && event->type() == QEvent::Resize)
        placeSearch(m_search->hasFocus() || !m_search->text().isEmpty());
    return QSplitter::eventFilter(watched, event);
}

void ResultView::placeSearch(bool inUse)
{
    const int room = m_tabs->width() - m_tabs->tabBar()->sizeHint().width();
    const bool shown = inUse || room >= m_search->sizeHint().width();
    if (shown != (m_tabs->cornerWidget() != nullptr)) {
        m_tabs->setCornerWidget(shown ? m_search : nullptr);
        m_search->setVisible(shown);
    }
}

void ResultView::startSearch()
{
    widget(1)->show();
    if (sizes().back() == 0)
        setSizes({height(), 200});
    placeSearch(true);
    m_search->setFocus();
    m_search->selectAll();
}

void ResultView::search(const QString& text)
{
    core::Look look = m_timeline->look();
    look.search = text.trimmed().toStdString();
    for (TablePanel* table : m_tables)
        table->setSearch(look.search);
    m_timeline->setLook(look);
}

void ResultView::findNext(bool backwards)
{
    const std::string& sought = m_timeline->look().search;
    if (!m_timeline->chart() || sought.empty() || m_cover == Cover::Result)
        return;
    if (!m_timeline->revealMatch(backwards)) {
        m_details->setDetails({"No name holds “" + sought + "”.", {}});
        m_details->show();
    }
}

bool ResultView::isBusy() const
{
    return m_code->isBusy() || m_difference->isBusy() ||
           std::ranges::any_of(m_tables, &TablePanel::isBusy);
}

} // namespace ui
