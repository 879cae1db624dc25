#include "tests/support/WindowFixture.h"
#include "ui/panels/TablePanel.h"

#include <QHeaderView>
#include <QScrollBar>

namespace {

using core::Span;
using test::ms;
using testing::HasSubstr;

/// Shows four streams whose stages take 1 ms each, stream N starting at N - 1 ms.
class Timeline : public test::WindowFixture {
protected:
    void SetUp() override
    {
        ui.run();
        view.setFocus();
    }

    void click(QPoint point, Qt::MouseButton button = Qt::LeftButton)
    {
        QTest::mouseClick(view.viewport(), button, {}, point);
    }

    void drag(QPoint from, QPoint to, Qt::KeyboardModifiers modifiers = {})
    {
        QTest::mousePress(view.viewport(), Qt::LeftButton, modifiers, from);
        QTest::mouseMove(view.viewport(), to);
        QTest::mouseRelease(view.viewport(), Qt::LeftButton, modifiers, to);
    }

    void turnWheel(QPoint at, int notches)
    {
        QWheelEvent event(at, view.viewport()->mapToGlobal(at), {}, {0, 120 * notches}, {}, {},
                          Qt::NoScrollPhase, false);
        QApplication::sendEvent(view.viewport(), &event);
    }

    std::string details()
    {
        return ui.find<QWidget>("selection").accessibleDescription().toStdString();
    }
    std::string selectedRow()
    {
        return view.chart()->rows[view.selected().value_or(core::Hit()).row].label;
    }
    QColor colourAt(const char* row, core::Nanos time)
    {
        return view.viewport()->grab().toImage().pixelColor(ui.at(row, time));
    }

    bool shows(const char* label)
    {
        const auto& rows = view.chart()->rows;
        return view.chartLayout().shows(static_cast<std::size_t>(
            std::ranges::find(rows, label, &core::Row::label) - rows.begin()));
    }

    ui::TablePanel& openTable(const QString& name)
    {
        QTabBar* tabs = ui.find<QTabWidget>("details").tabBar();
        const int tab = ui.find<QTabWidget>("details").indexOf(&ui.find<ui::TablePanel>(name));
        QTest::mouseClick(tabs, Qt::LeftButton, {}, tabs->tabRect(tab).center());
        ui.settle();
        return ui.find<ui::TablePanel>(name);
    }

    ui::TimelineView& view = ui.timeline();
};

TEST_F(Timeline, ZoomsAtThePointerByWheelPinchAndKeys)
{
    const QPoint point = ui.at("Compute", 3 * ms);
    const auto zoomsIn = [&](const std::function<void()>& act) {
        const core::Nanos before = view.range().length();
        act();
        return view.range().length() < before &&
               std::abs(ui.at("Compute", 3 * ms).x() - point.x()) <= 4;
    };
    EXPECT_TRUE(zoomsIn([&] { turnWheel(point, 2); }));
    EXPECT_TRUE(zoomsIn([&] {
        QNativeGestureEvent pinch(Qt::ZoomNativeGesture, QPointingDevice::primaryPointingDevice(),
                                  2, point, point, point, 0.3, {});
        QApplication::sendEvent(view.viewport(), &pinch);
    }));
    EXPECT_TRUE(zoomsIn([&] { press(Qt::Key_W); }));
    const Span close = view.range();
    press(Qt::Key_S);
    EXPECT_GT(view.range().length(), close.length());
}

TEST_F(Timeline, PansByDragKeysAndOverview)
{
    const QPoint point = ui.at("Compute", 3 * ms);
    turnWheel(point, 4);
    const int before = ui.at("Compute", 3 * ms).x();
    drag(point, point - QPoint(100, 0));
    EXPECT_NEAR(ui.at("Compute", 3 * ms).x(), before - 100, 1);
    press(Qt::Key_A);
    EXPECT_NEAR(ui.at("Compute", 3 * ms).x(), before - 20, 1);
    press(Qt::Key_D);
    EXPECT_NEAR(ui.at("Compute", 3 * ms).x(), before - 100, 1);
    click({qRound(view.chartLayout().wholeView().x(8 * ms)), 8});
    EXPECT_NEAR(double(view.range().start + view.range().end) / 2, 8 * ms, 20'000);
}

TEST_F(Timeline, ZoomsToADraggedRangeAndGoesBackAndForward)
{
    const Span fitted = view.range();
    drag(ui.at("Stream 1", ms) + QPoint(3, 0), ui.at("Stream 1", 3 * ms) - QPoint(4, 0),
         Qt::ControlModifier);
    EXPECT_EQ(view.range(), (Span{ms, 3 * ms}));
    for (int turn = 0; turn < 3; ++turn)
        turnWheel(ui.at("Compute", 2 * ms), 1);
    press(Qt::Key_Left, Qt::AltModifier);
    EXPECT_EQ(view.range(), (Span{ms, 3 * ms})) << "the turns of the wheel are one step";
    click({300, 100}, Qt::BackButton);
    EXPECT_EQ(view.range(), fitted);
    press(Qt::Key_Right, Qt::AltModifier);
    EXPECT_EQ(view.range(), (Span{ms, 3 * ms}));
}

TEST_F(Timeline, MeasuresARangeThatSnapsToEdges)
{
    drag(ui.at("Stream 4", 2 * ms) - QPoint(5, 0), ui.at("Stream 4", 6 * ms) + QPoint(5, 0),
         Qt::ShiftModifier);
    EXPECT_EQ(view.selectedRange(), (Span{2 * ms, 6 * ms}));
    EXPECT_THAT(details(), testing::AllOf(HasSubstr("Duration: 4.000000 ms"),
                                          HasSubstr("Copy to GPU: 50%"), HasSubstr("Compute: 75%"),
                                          HasSubstr("Copy beside kernel: 75% (3.00 ms)")));
    press(Qt::Key_F);
    EXPECT_EQ(view.range(), (Span{1'600'000, 6'400'000}));
    press(Qt::Key_Escape);
    press(Qt::Key_F);
    EXPECT_EQ(view.range(), view.chart()->work);
}

TEST_F(Timeline, DescribesWhatIsUnderThePointer)
{
    const auto titleAt = [&](const char* row, core::Nanos time) {
        ui.hover(ui.at(row, time));
        return view.tooltip().value_or(core::Tooltip()).title;
    };
    EXPECT_EQ(titleAt("Stream 2", 3 * ms / 2), "Upload · 1 MiB pinned · 1.00 ms");
    EXPECT_EQ(titleAt("Compute", 3 * ms / 2), "Kernel · scale · 1.00 ms");
    EXPECT_EQ(titleAt("Overlap", 3 * ms / 2), "Two engines busy");
    EXPECT_EQ(titleAt("Overlap", 5 * ms / 2), "Three engines busy");
    EXPECT_EQ(titleAt("1 stream", 23 * ms / 2), "Download · 1 MiB pinned · 1.00 ms");
    EXPECT_EQ(titleAt("Stream 1", 5 * ms), "");
}

TEST_F(Timeline, HoveringDrawsALineFromTheCallToTheOperation)
{
    const auto darkestBelowTheLane = [&] {
        const QImage image = view.viewport()->grab().toImage();
        int darkest = 255;
        for (int below = 0; below < 18; ++below)
            darkest = std::min(
                darkest,
                image.pixelColor(ui.at("Stream 4", ms / 4) + QPoint(0, below)).lightness());
        return darkest;
    };
    EXPECT_GT(darkestBelowTheLane(), 200);
    ui.hover(ui.at("Compute", 9 * ms / 2));
    EXPECT_LT(darkestBelowTheLane(), 150);
}

TEST_F(Timeline, StepsBetweenOperationsByArrowKeys)
{
    click(ui.at("Stream 2", 3 * ms / 2));
    EXPECT_THAT(details(),
                testing::AllOf(HasSubstr("Size: 1 MiB"), HasSubstr("Speed: 1.05 GB/s"),
                               HasSubstr("pinned → pinned"), HasSubstr("Queue delay: 1.00 ms")));
    press(Qt::Key_Right);
    EXPECT_EQ(view.selectedSpan(), (Span{2 * ms, 3 * ms}));
    EXPECT_THAT(details(),
                testing::AllOf(HasSubstr("Grid: 8 blocks"), HasSubstr("Block: 256 threads"),
                               HasSubstr("Registers: 16"), HasSubstr("Shared memory: 0 B"),
                               HasSubstr("Name: scale(float*)")));
    press(Qt::Key_Down);
    EXPECT_EQ(selectedRow(), "Stream 3");
    press(Qt::Key_Left);
    EXPECT_EQ(view.selectedSpan(), (Span{2 * ms, 3 * ms})) << "there is nothing earlier";
    press(Qt::Key_Escape);
    press(Qt::Key_Right);
    EXPECT_EQ(selectedRow(), "Copy to GPU");
}

TEST_F(Timeline, OpensClosesAndHidesRowsAndKeepsThatForTheNextRun)
{
    const auto clickName = [&](const char* row) { click({40, ui.at(row, 0).y()}); };
    EXPECT_FALSE(shows("scale"));
    clickName("Compute");
    clickName("STREAMS");
    EXPECT_TRUE(shows("scale"));
    EXPECT_FALSE(shows("Stream 1"));

    inDialog([&] { press(Qt::Key_L, Qt::ControlModifier); },
             [](QWidget& dialog) {
                 QTest::keyClick(&test::part<QTreeWidget>(dialog), Qt::Key_Home);
                 QTest::keyClick(&test::part<QTreeWidget>(dialog), Qt::Key_Space);
                 QTest::keyClick(&dialog, Qt::Key_Escape);
             });
    ui.run();
    EXPECT_FALSE(shows("Host thread"));
    EXPECT_TRUE(shows("scale"));
}

TEST_F(Timeline, ColoursByKindStreamOrKernel)
{
    const auto sameColour = [&](core::Nanos first, const char* row, core::Nanos second) {
        return colourAt("Stream 1", first + ms / 12) == colourAt(row, second + ms / 12);
    };
    EXPECT_TRUE(sameColour(0, "Stream 2", ms));
    choose({"&View", "&Colour by", "&Stream"});
    EXPECT_FALSE(sameColour(0, "Stream 2", ms));
    EXPECT_TRUE(sameColour(0, "Stream 1", ms));
    choose({"&View", "&Colour by", "Kernel &name"});
    EXPECT_TRUE(sameColour(ms, "Stream 2", 2 * ms));
    EXPECT_FALSE(sameColour(0, "Stream 1", ms));
}

TEST_F(Timeline, SearchFadesTheRestFiltersTheTableAndStepsThroughMatches)
{
    ui::TablePanel& table = openTable("operations");
    press(Qt::Key_F, Qt::ControlModifier);
    QTest::keyClicks(QApplication::focusWidget(), "SCAL");
    ui.settle();
    EXPECT_EQ(table.model()->rowCount(), 4);
    EXPECT_EQ(colourAt("Stream 1", ms / 12), ui::theme().colour(core::Ink::Faded));
    press(Qt::Key_Return);
    press(Qt::Key_F3);
    EXPECT_EQ(view.selectedSpan(), (Span{2 * ms, 3 * ms}));
    press(Qt::Key_F3, Qt::ShiftModifier);
    press(Qt::Key_F3, Qt::ShiftModifier);
    EXPECT_EQ(view.selectedSpan(), (Span{4 * ms, 5 * ms}));
}

TEST_F(Timeline, TablesSortAndAreLinkedWithTheChartBothWays)
{
    ui::TablePanel& table = openTable("operations");
    const auto cell = [](const ui::TablePanel& in, int column) {
        return in.currentIndex().siblingAtColumn(column).data().toString();
    };
    QHeaderView* header = table.horizontalHeader();
    for (int time = 0; time < 2; ++time)
        QTest::mouseClick(header->viewport(), Qt::LeftButton, {},
                          {header->sectionViewportPosition(3) + 20, 5});
    ui.settle();
    QTest::mouseClick(table.viewport(), Qt::LeftButton, {}, {20, 5});
    EXPECT_EQ(view.selectedSpan(), (Span{5 * ms, 6 * ms})) << "the latest comes first";
    click(ui.at("Compute", 5 * ms / 2));
    EXPECT_EQ(cell(table, 0) + cell(table, 2), "scaleStream 2");

    ui::TablePanel& summary = openTable("summary");
    EXPECT_EQ(cell(summary, 0) + ' ' + cell(summary, 2) + ' ' + cell(summary, 3),
              "scale 4 4.00 ms");
    QTest::keyClick(&summary, Qt::Key_Down);
    EXPECT_THAT(view.accessibleDescription().toStdString(), HasSubstr("Upload"));
}

TEST_F(Timeline, MarkersAreSavedWithTheTraceAndCanBeRemoved)
{
    const auto note = [](const QString& text) {
        return [text](QWidget& dialog) {
            test::part<QLineEdit>(dialog).setText(text);
            QTest::keyClick(&dialog, Qt::Key_Return);
        };
    };
    ui.hover(ui.at("Stream 1", 3 * ms) + QPoint(3, 0));
    inDialog([&] { press(Qt::Key_M); }, note("<b>done"));
    useFileDialog(Qt::Key_S, folder.filePath("noted"));
    useFileDialog(Qt::Key_O, folder.filePath("noted.sstrace"));
    EXPECT_THAT(view.markers(), testing::ElementsAre(core::Marker{3 * ms, "<b>done"}));
    const QPoint tag(ui.at("Compute", 3 * ms).x() + 10,
                     qRound(view.chartLayout().axis().bottom()) + 10);
    inDialog([&] { QTest::mouseDClick(view.viewport(), Qt::LeftButton, {}, tag); }, note(""));
    EXPECT_TRUE(view.markers().empty());
}

TEST_F(Timeline, FitsASmallScreenAndScrollsManyStreams)
{
    ui.window.resize(1280, 720);
    ui.settle();
    EXPECT_EQ(ui.window.size(), QSize(1280, 720));
    EXPECT_EQ(view.verticalScrollBar()->maximum(), 0);
    ui.type("streams", "64");
    ui.run();
    EXPECT_GT(ui.at("1 stream", 0).y(), view.height());
    for (int turn = 0; turn < 5; ++turn)
        turnWheel({10, 100}, -4);
    EXPECT_LT(ui.at("1 stream", 0).y(), view.height());
}

TEST_F(Timeline, AnIdleSearchBoxGivesWayToTheTabs)
{
    ui.window.resize(1240, 720);
    ui.settle();
    const auto& search = ui.find<QLineEdit>("search");
    const QTabBar* tabs = ui.find<QTabWidget>("details").tabBar();
    EXPECT_TRUE(search.isVisible());
    click(ui.at("Compute", 5 * ms / 2));
    ui.settle();
    EXPECT_FALSE(search.isVisible());
    EXPECT_GE(tabs->width(), tabs->sizeHint().width());
    QTest::keyClick(&ui.window, Qt::Key_F, Qt::ControlModifier);
    ui.settle();
    EXPECT_TRUE(search.isVisible());
}

TEST_F(Timeline, ProjectorModeEnlargesEverythingAndThePointerStillHits)
{
    ui.window.resize(1280, 720);
    const int before = ui.find<QPushButton>("run").fontMetrics().height();
    press(Qt::Key_F10);
    ui.settle();
    EXPECT_GT(ui.find<QPushButton>("run").fontMetrics().height(), before * 13 / 10);
    EXPECT_EQ(ui.window.size(), QSize(1280, 720));
    click(ui.at("Compute", 5 * ms / 2));
    EXPECT_EQ(view.selectedSpan(), (Span{2 * ms, 3 * ms}));
}

} // namespace
