#include "app/Installation.h"
#include "core/formats/TraceFile.h"
#include "tests/support/Samples.h"
#include "tests/support/WindowDriver.h"
#include "ui/Export.h"

#include <QClipboard>
#include <QComboBox>
#include <QFileDialog>
#include <QLabel>
#include <QPlainTextEdit>
#include <QScrollBar>
#include <QSlider>
#include <QTemporaryDir>
#include <QTextBlock>
#include <QTimer>
#include <QTreeWidget>

#include <thread>

namespace {

using core::Fault;
using testing::HasSubstr;

constexpr core::Nanos ms = 1'000'000;

class Window : public testing::Test {
protected:
    core::Reply answer(const core::Request& request, const core::Progress& progress)
    {
        if (request.workload.empty()) {
            return {{{.index = 0, .name = "First", .copyEngines = 1},
                     {.index = 1, .name = "Second", .copyEngines = 2}}};
        }
        asked.push_back(request);
        if (const auto misbehave = std::exchange(once, {}))
            misbehave(progress);
        auto trace =
            test::pipelineTrace(static_cast<std::uint32_t>(request.settings.number("streams")));
        trace.run = core::RunInfo{request.workload, request.settings, request.settings,
                                  core::Verdict{true, "Checked."}};
        trace.devices.clear();
        return {.trace = std::make_shared<core::Trace>(trace)};
    }

    void press(Qt::Key key, Qt::KeyboardModifiers modifiers = {})
    {
        QTest::keyClick(ui.window.windowHandle(), key, modifiers);
    }

    /// Presses Ctrl and the key, and types a name into the file dialog that this opens.
    void useFileDialog(Qt::Key key, const QString& path)
    {
        QTimer typist;
        QObject::connect(&typist, &QTimer::timeout, [&] {
            const QWidget* dialog = QApplication::activeModalWidget();
            if (dialog == nullptr)
                return;
            typist.stop();
            auto* name = dialog->findChild<QLineEdit*>("fileNameEdit");
            name->setText(path); // typing would open the completer, which takes the Return
            QTest::keyClick(name, Qt::Key_Return);
        });
        typist.start(5);
        press(key, Qt::ControlModifier);
        ui.settle();
        ui.window.activateWindow();
        ASSERT_TRUE(QTest::qWaitForWindowActive(&ui.window));
    }

    void turnWheel(QPoint at, int notches)
    {
        QWidget* viewport = ui.timeline().viewport();
        QWheelEvent event(at, viewport->mapToGlobal(at), {}, {0, 120 * notches}, {}, {},
                          Qt::NoScrollPhase, false);
        QApplication::sendEvent(viewport, &event);
    }

    std::vector<core::Request> asked;
    std::function<void(const core::Progress&)> once;
    test::WindowDriver ui{
        [this](const auto& request, const auto& progress) { return answer(request, progress); }};
};

TEST_F(Window, RunsWhatTheFormSaysOnTheChosenGpu)
{
    QTest::keyClick(&ui.find<QSlider>("streams-slider"), Qt::Key_Right);
    QTest::keyClick(&ui.find<QComboBox>("memory"), Qt::Key_Down);
    QTest::keyClick(&ui.find<QComboBox>("run-on"), Qt::Key_Down);
    EXPECT_EQ(ui.find<QLabel>("device-name").text(), "Second");
    ui.type("size", "1.5 GB");
    press(Qt::Key_R, Qt::ControlModifier);
    ui.settle();
    ui.run();

    ASSERT_EQ(asked.size(), 2U);
    EXPECT_EQ(asked[0].device, 1);
    EXPECT_EQ(asked[0].settings.number("streams"), 6);
    EXPECT_EQ(asked[0].settings.number("size"), 1'500'000'000);
    EXPECT_EQ(asked[0].settings.choice("memory"), "pageable");
    EXPECT_EQ(asked[1], asked[0]) << "showing 1.40 GiB must not round the value";
    EXPECT_THAT(ui.find<QWidget>("headline").accessibleDescription().toStdString(),
                HasSubstr("Measured, 8.00 ms GPU time, 2.25× faster"));
}

TEST_F(Window, RefusesABadValueAndKeepsWhatWasTyped)
{
    ui.type("streams", "900");
    ui.run();
    EXPECT_TRUE(asked.empty());
    auto& box = ui.find<QLineEdit>("streams");
    EXPECT_EQ(box.text(), "900");
    EXPECT_TRUE(std::ranges::any_of(box.parent()->findChildren<QLabel*>(), [](QLabel* label) {
        return label->isVisible() && label->text().contains("1 to 64");
    }));
}

TEST_F(Window, KeepsEarlierRunsThroughAFault)
{
    ui.run();
    const core::Chart* first = ui.window.chart();
    once = [](const auto&) { throw core::Error(Fault::WorkerCrashed, "It <b>crashed."); };
    ui.type("streams", "2");
    ui.run();
    EXPECT_EQ(ui.banner("error"), "It <b>crashed.");
    EXPECT_EQ(ui.window.chart(), first);

    ui.run();
    EXPECT_EQ(ui.banner("error"), "");
    EXPECT_NE(ui.window.chart(), first);
    auto& runs = ui.find<QTreeWidget>("runs");
    QTest::mouseClick(runs.viewport(), Qt::LeftButton, {},
                      runs.visualItemRect(runs.topLevelItem(0)).center());
    EXPECT_EQ(ui.window.chart(), first);
    EXPECT_EQ(ui.find<QLineEdit>("streams").text(), "4");
}

TEST_F(Window, CancelsAtOnceAndDiscardsALateResult)
{
    std::atomic<bool> started = false;
    std::atomic<bool> released = false;
    once = [&](const auto&) {
        started = true;
        released.wait(false);
    };
    ui.clickRun();
    ASSERT_TRUE(QTest::qWaitFor([&] { return started.load(); }));
    EXPECT_THAT(ui.find<QPushButton>("run").text().toStdString(), HasSubstr("Cancel"));
    press(Qt::Key_Escape);
    EXPECT_FALSE(ui.window.isBusy());
    released = true;
    released.notify_all();
    ui.run();
    EXPECT_EQ(ui.find<QTreeWidget>("runs").topLevelItemCount(), 1);
}

TEST_F(Window, ZoomsAtThePointerPansAndFits)
{
    ui.run();
    const core::Span fitted = ui.timeline().range();
    const QPoint point = ui.at("Compute", 3 * ms);
    turnWheel(point, 4);
    const core::Span zoomed = ui.timeline().range();
    EXPECT_LT(zoomed.length(), fitted.length() / 2);
    EXPECT_NEAR(ui.at("Compute", 3 * ms).x(), point.x(), 2);

    QWidget* viewport = ui.timeline().viewport();
    const int before = ui.at("Compute", 3 * ms).x();
    QTest::mousePress(viewport, Qt::LeftButton, {}, point);
    QTest::mouseMove(viewport, point - QPoint(100, 0));
    QTest::mouseRelease(viewport, Qt::LeftButton, {}, point - QPoint(100, 0));
    EXPECT_EQ(ui.at("Compute", 3 * ms).x(), before - 100);

    QTest::keyClick(&ui.timeline(), Qt::Key_F);
    EXPECT_EQ(ui.timeline().range(), fitted);
}

TEST_F(Window, DescribesWhatIsUnderThePointer)
{
    ui.run();
    const auto titleAt = [&](const char* row, core::Nanos time) {
        ui.hover(ui.at(row, time));
        return ui.timeline().tooltip().value_or(core::Tooltip()).title;
    };
    EXPECT_EQ(titleAt("Stream 2", 3 * ms / 2), "Upload · 1 MiB pinned · 1.00 ms");
    EXPECT_EQ(titleAt("Compute", 3 * ms / 2), "Kernel · scale · 1.00 ms");
    EXPECT_EQ(titleAt("Overlap", 3 * ms / 2), "Two engines busy");
    EXPECT_EQ(titleAt("Overlap", 5 * ms / 2), "Three engines busy");
    EXPECT_EQ(titleAt("1 stream", 23 * ms / 2), "Download · 1 MiB pinned · 1.00 ms");
    EXPECT_EQ(titleAt("Stream 1", 5 * ms), "");
}

TEST_F(Window, FitsASmallScreenAndScrollsManyStreams)
{
    ui.window.resize(1280, 720);
    ui.run();
    EXPECT_EQ(ui.window.size(), QSize(1280, 720));
    EXPECT_EQ(ui.timeline().verticalScrollBar()->maximum(), 0);
    ui.type("streams", "64");
    ui.run();
    EXPECT_GT(ui.at("1 stream", 0).y(), ui.timeline().height());
    for (int turn = 0; turn < 5; ++turn)
        turnWheel({10, 100}, -4);
    EXPECT_LT(ui.at("1 stream", 0).y(), ui.timeline().height());
}

TEST_F(Window, SavesOpensAndExports)
{
    const QTemporaryDir folder;
    ui.run();
    useFileDialog(Qt::Key_S, folder.filePath("mine"));
    useFileDialog(Qt::Key_E, folder.filePath("mine"));
    EXPECT_FALSE(QImage(folder.filePath("mine.png")).isNull());
    useFileDialog(Qt::Key_O, folder.filePath("mine.sstrace"));
    EXPECT_THAT(ui.find<QLabel>("chart-title").text().toStdString(), HasSubstr("mine.sstrace"));
    EXPECT_EQ(ui.window.chart()->summary.gpuTime, 6 * ms);

    useFileDialog(Qt::Key_O, folder.filePath("mine.png"));
    EXPECT_THAT(ui.banner("error"), HasSubstr("Cannot open"));
    EXPECT_EQ(ui.window.chart()->summary.gpuTime, 6 * ms);
}

TEST_F(Window, SearchesAndCopiesDeviceAttributes)
{
    QTest::mouseClick(&ui.find<QPushButton>("device-copy"), Qt::LeftButton);
    EXPECT_THAT(QApplication::clipboard()->text().toStdString(),
                HasSubstr("Upload and download: no."));
    QTest::keyClicks(&ui.find<QLineEdit>("device-search"), "ENGINES");
    QTest::mouseClick(&ui.find<QPushButton>("device-copy"), Qt::LeftButton);
    EXPECT_EQ(QApplication::clipboard()->text(), "Copy engines: 1\n");
}

core::Reply noDriver(const core::Request&, const core::Progress&)
{
    throw core::Error(Fault::NoDriver, "No driver.");
}

TEST(WindowWithoutGpu, OpensOnALabelledRecordingAndSaysWhyItCannotRun)
{
    test::WindowDriver ui(noDriver, app::recordingsFolder());
    ASSERT_NE(ui.window.chart(), nullptr);
    EXPECT_THAT(ui.find<QLabel>("chart-title").text().toStdString(),
                testing::ContainsRegex("Bundled recording.*NVIDIA"));
    EXPECT_THAT(ui.find<QLabel>("device-name").text().toStdString(), HasSubstr("NVIDIA"));
    EXPECT_FALSE(ui.find<QPushButton>("run").isEnabled());
    EXPECT_THAT(ui.banner("info"), HasSubstr("Run is unavailable. No driver."));
}

QStringList markedCode(test::WindowDriver& ui)
{
    QStringList lines;
    for (const auto& mark : ui.find<QPlainTextEdit>("code").extraSelections())
        lines << mark.cursor.block().text().trimmed();
    return lines;
}

TEST(WindowWithoutGpu, FlipsASwitchToItsRecordingAndMarksTheCode)
{
    test::WindowDriver ui(noDriver, app::recordingsFolder());
    const core::Nanos healthy = ui.window.chart()->summary.gpuTime;
    EXPECT_TRUE(markedCode(ui).isEmpty());
    QTest::keyClick(&ui.find<QComboBox>("mistake"), Qt::Key_Down);
    ui.settle();
    EXPECT_GT(ui.window.chart()->summary.gpuTime, healthy);
    ASSERT_EQ(markedCode(ui).size(), 1);
    EXPECT_TRUE(markedCode(ui)[0].startsWith("transform<<<"));

    ui.type("streams", "7\r");
    EXPECT_TRUE(markedCode(ui).contains("const size_t streams = 7;"));
    EXPECT_THAT(ui.find<QLabel>("status").text().toStdString(), HasSubstr("no recording"));

    const core::Operation& last = ui.window.chart()->trace->operations.back();
    QTest::mouseClick(ui.timeline().viewport(), Qt::LeftButton, {},
                      ui.at("Copy to host", (last.start + last.end) / 2));
    EXPECT_EQ(markedCode(ui).filter("cudaMemcpyDeviceToHost").size(), 1);
    EXPECT_TRUE(ui.find<QPlainTextEdit>("code").toPlainText().contains("streams = 4;"));
}

TEST(WindowWithoutGpu, ShowsEveryWorkloadInTurn)
{
    test::WindowDriver ui(noDriver, app::recordingsFolder());
    for (const core::Workload& listed : core::workloads()) {
        EXPECT_EQ(ui.window.chart()->summary.title, listed.title);
        QTest::keyClick(&ui.find<QComboBox>("workload"), Qt::Key_Down);
        ui.settle();
    }
}

TEST(WindowWithoutGpu, ShowsTextFromATraceAsText)
{
    const std::string hostile = "<b>&\"=cmd|x";
    const QTemporaryDir folder;
    core::Trace trace = test::traceOf({{core::OperationKind::Kernel, 0, ms, 1, 0, hostile}});
    trace.devices = {{.name = hostile, .attributes = {{hostile, hostile}}}};
    trace.run = core::RunInfo{hostile, {}, {{{hostile, hostile}}}, core::Verdict{false, hostile}};
    ui::saveTrace(trace, folder.filePath("t"));
    test::WindowDriver ui(noDriver, {}, folder.filePath("t"));

    ui.hover(ui.at("Compute", ms / 2));
    EXPECT_THAT(ui.timeline().tooltip().value_or(core::Tooltip()).title, HasSubstr(hostile));
    for (const QLabel* label : ui.window.findChildren<QLabel*>())
        EXPECT_EQ(label->textFormat(), Qt::PlainText);
    for (const QTreeWidget* list : ui.window.findChildren<QTreeWidget*>()) {
        const QString tip = list->topLevelItem(list->topLevelItemCount() - 1)->toolTip(0);
        EXPECT_THAT(tip.toStdString(), HasSubstr("&lt;b&gt;&amp;"));
    }
}

} // namespace
