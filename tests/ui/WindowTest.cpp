#include "app/Installation.h"
#include "core/formats/TraceFile.h"
#include "tests/support/WindowFixture.h"
#include "ui/Elided.h"
#include "ui/Saving.h"

#include <QAccessible>
#include <QCheckBox>
#include <QClipboard>
#include <QComboBox>
#include <QDBusMessage>
#include <QDBusVirtualObject>
#include <QFileDialog>
#include <QLabel>
#include <QMimeData>
#include <QPlainTextEdit>
#include <QProcess>
#include <QScrollBar>
#include <QSlider>
#include <QStyleOptionButton>
#include <QTableView>
#include <QTemporaryDir>
#include <QTextBlock>
#include <QTimer>
#include <QToolButton>
#include <QTreeWidget>

#include <thread>

namespace {

using core::Fault;
using testing::HasSubstr;

using test::ms;
using test::noDriver;
using Window = test::WindowFixture;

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

TEST_F(Window, RunsOnChangeAndDiscardsStaleResults)
{
    std::atomic<bool> started = false;
    std::atomic<bool> released = false;
    once = [&](const auto&) {
        started = true;
        released.wait(false);
    };
    QTest::keyClick(&ui.find<QCheckBox>("run-on-change"), Qt::Key_Space);
    auto& slider = ui.find<QSlider>("streams-slider");
    QTest::keyClick(&slider, Qt::Key_Right);
    ASSERT_TRUE(QTest::qWaitFor([&] { return started.load(); }));
    QTest::keyClick(&slider, Qt::Key_Right);
    QTest::keyClick(&slider, Qt::Key_Right);
    released = true;
    released.notify_all();
    ui.settle();
    ASSERT_EQ(asked.size(), 2U);
    EXPECT_EQ(ui.find<QTreeWidget>("runs").topLevelItemCount(), 1);
    EXPECT_EQ(ui.window.chart()->activities.at(0).streams, 12);
}

TEST_F(Window, ComparesWithAnyRunOrFileAndNamesWhatChanged)
{
    const auto changes = [&] { return ui.find<QLabel>("changes").text().toStdString(); };
    ui.run();
    QTest::mouseClick(&ui.find<QToolButton>("pin"), Qt::LeftButton);
    ui.type("streams", "2");
    ui.run();
    EXPECT_THAT(changes(), testing::StartsWith(
                               "Since 4 streams: Streams: 4 → 2 · GPU time: 6.00 ms → 4.00 ms"));
    EXPECT_EQ(ui.window.chart()->summary.speedUp, 1.5);
    EXPECT_EQ(ui.window.chart()->rows.back().label, "Copy to host")
        << "overlap in a baseline gets a row per engine";

    core::Trace predicted = test::pipelineTrace(1);
    predicted.origin = core::Origin::Predicted;
    ui::saveTrace(predicted, folder.filePath("guess"));
    useFileDialog(Qt::Key_O, folder.filePath("guess"), Qt::ControlModifier | Qt::ShiftModifier);
    EXPECT_THAT(changes(), testing::StartsWith("Since guess (predicted): Streams: 1 → 2"));

    press(Qt::Key_B, Qt::ControlModifier);
    press(Qt::Key_B, Qt::ControlModifier);
    EXPECT_EQ(ui.window.chart()->baseline.name, "1 stream");
}

TEST_F(Window, SavesOpensAndTakesDroppedAndRecentFiles)
{
    const auto title = [&] { return ui.find<QLabel>("chart-title").text().toStdString(); };
    ui.run();
    useFileDialog(Qt::Key_S, folder.filePath("mine"));
    useFileDialog(Qt::Key_O, QApplication::applicationFilePath());
    EXPECT_THAT(ui.banner("error"), HasSubstr("Cannot open"));
    EXPECT_THAT(title(), HasSubstr("Run 1"));

    QMimeData files;
    files.setUrls({QUrl::fromLocalFile(TEST_DATA "/format-1.0.sstrace.gz")});
    QDragEnterEvent enter({5, 5}, Qt::CopyAction, &files, Qt::LeftButton, {});
    QDropEvent drop(QPointF(5, 5), Qt::CopyAction, &files, Qt::LeftButton, {});
    QApplication::sendEvent(&ui.window, &enter);
    QApplication::sendEvent(&ui.window, &drop);
    ui.settle();
    EXPECT_THAT(title(), HasSubstr("Fork and join"));

    choose({"&File", "Open &recent", folder.filePath("mine.sstrace")});
    EXPECT_THAT(title(), HasSubstr("mine.sstrace"));
    EXPECT_EQ(ui.window.chart()->summary.gpuTime, 6 * ms);
}

TEST_F(Window, RemembersItsLayoutAndTheme)
{
    press(Qt::Key_F9);
    choose({"&View", "T&heme", "&Dark"});
    ui.window.close();
    ui::applyTheme(ui::Theme::light());
    test::WindowDriver next(backend());
    EXPECT_TRUE(ui::theme().isDark);
    EXPECT_FALSE(next.find<QLabel>("device-name").isVisible());
    EXPECT_EQ(ui::Preferences::load().geometry, ui.window.saveGeometry());
}

TEST_F(Window, GivesEveryControlAnAccessibleName)
{
    ui.run();
    for (QWidget* widget : ui.window.findChildren<QWidget*>()) {
        if ((widget->focusPolicy() & Qt::TabFocus) != 0 && widget->isVisible() &&
            widget->focusProxy() == nullptr) {
            EXPECT_FALSE(
                QAccessible::queryAccessibleInterface(widget)->text(QAccessible::Name).isEmpty())
                << widget->metaObject()->className();
        }
    }
}

TEST(Preferences, OfFormatVersion1OpenWhole)
{
    QDir().mkpath(QFileInfo(ui::Preferences::file()).path());
    ASSERT_TRUE(QFile::copy(TEST_DATA "/settings-1.ini", ui::Preferences::file()));
    const ui::Preferences saved = ui::Preferences::load();
    EXPECT_TRUE(saved.theme == ui::ThemeChoice::Dark && saved.projector && !saved.devicePanel &&
                saved.runOnChange);
    EXPECT_EQ(saved.colourBy, core::ColourBy::Stream);
    EXPECT_EQ(saved.recentFiles.size(), 2);
}

class DarkPortal : public QDBusVirtualObject {
    QString introspect(const QString&) const override { return {}; }
    bool handleMessage(const QDBusMessage& message, const QDBusConnection& bus) override
    {
        const QVariant dark = QVariant::fromValue(QDBusVariant(1U));
        return bus.send(message.createReply(QVariant::fromValue(QDBusVariant(dark))));
    }
};

TEST(DesktopTheme, FollowsThePortalOnAPrivateBus)
{
    QProcess daemon;
    daemon.start("dbus-daemon", {"--session", "--nofork", "--print-address",
                                 "--address=unix:tmpdir=" + QDir::tempPath()});
    if (!daemon.waitForReadyRead())
        GTEST_SKIP() << "dbus-daemon is not installed";
    const QString address = daemon.readLine().trimmed();
    const char* path = "/org/freedesktop/portal/desktop";
    DarkPortal portal;
    QDBusConnection desktop = QDBusConnection::connectToBus(address, "desktop");
    desktop.registerService("org.freedesktop.portal.Desktop");
    desktop.registerVirtualObject(path, &portal);

    auto theme =
        std::make_unique<ui::DesktopTheme>(QDBusConnection::connectToBus(address, "program"));
    EXPECT_TRUE(QTest::qWaitFor([&] { return theme->isDark(); }));
    QDBusMessage light =
        QDBusMessage::createSignal(path, "org.freedesktop.portal.Settings", "SettingChanged");
    desktop.send(light << "org.freedesktop.appearance" << "color-scheme"
                       << QVariant::fromValue(QDBusVariant(2U)));
    EXPECT_TRUE(QTest::qWaitFor([&] { return !theme->isDark(); }));
    theme.reset(); // closing a bus touches its listeners from another thread
    for (const char* name : {"desktop", "program"})
        QDBusConnection::disconnectFromBus(name);
    daemon.terminate();
    daemon.waitForFinished();
}

TEST(TextThatDoesNotFit, EndsInAnEllipsis)
{
    const QString text = "A caption with a figure at its end: 2.48 to 2.71 ms";
    ui::ElidedLabel label("small");
    ui::ElidedButton button(text);
    label.setText(text);
    const auto picture = [](QWidget& widget) {
        widget.setFixedSize(150, 30);
        return widget.grab().toImage();
    };
    const QImage ofLabel = picture(label);
    const QImage ofButton = picture(button);

    QStyleOptionButton option;
    option.initFrom(&button);
    const int room =
        button.style()->subElementRect(QStyle::SE_PushButtonContents, &option, &button).width();
    label.setText(label.fontMetrics().elidedText(text, Qt::ElideRight, 150));
    button.setText(button.fontMetrics().elidedText(text, Qt::ElideRight, room));
    EXPECT_TRUE(label.text().endsWith("…") && button.text().endsWith("…"));
    EXPECT_EQ(picture(label), ofLabel);
    EXPECT_EQ(picture(button), ofButton);
    label.clear();
    EXPECT_NE(picture(label), ofLabel);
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

TEST(WindowWithoutGpu, OpensOnALabelledRecordingAndSaysWhyItPredicts)
{
    test::WindowDriver ui(noDriver, app::recordingsFolder());
    ASSERT_NE(ui.window.chart(), nullptr);
    EXPECT_THAT(ui.find<QLabel>("chart-title").text().toStdString(),
                testing::ContainsRegex("Bundled recording.*NVIDIA"));
    EXPECT_THAT(ui.find<QLabel>("device-name").text().toStdString(), HasSubstr("NVIDIA"));
    EXPECT_TRUE(ui.find<QPushButton>("run").text().startsWith("Predict"));
    EXPECT_THAT(ui.banner("info"), HasSubstr("your changes are predicted. No driver."));
}

QStringList markedCode(test::WindowDriver& ui)
{
    QStringList lines;
    for (const auto& mark : ui.find<QPlainTextEdit>("code").extraSelections())
        lines << mark.cursor.block().text().trimmed();
    return lines;
}

TEST(WindowWithoutGpu, PredictsAFlippedSwitchAndMarksTheCode)
{
    test::WindowDriver ui(noDriver, app::recordingsFolder());
    const core::Nanos healthy = ui.window.chart()->summary.gpuTime;
    EXPECT_TRUE(markedCode(ui).isEmpty());
    QTest::keyClick(&ui.find<QComboBox>("mistake"), Qt::Key_Down);
    ui.settle();
    EXPECT_GT(ui.window.chart()->summary.gpuTime, healthy);
    // The profile may balance the kernel a little differently from the recording.
    EXPECT_EQ(markedCode(ui).size(), markedCode(ui).filter("size_t steps").size() + 1);
    EXPECT_TRUE(markedCode(ui).last().startsWith("transform<<<"));

    ui.type("streams", "7\r");
    ui.settle();
    EXPECT_TRUE(markedCode(ui).contains("const size_t streams = 7;"));

    const core::Operation& last = ui.window.chart()->trace->operations.back();
    QTest::mouseClick(ui.timeline().viewport(), Qt::LeftButton, {},
                      ui.at("Copy to host", (last.start + last.end) / 2));
    EXPECT_EQ(markedCode(ui).filter("cudaMemcpyDeviceToHost").size(), 1);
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
    QTest::keyClick(&ui.timeline(), Qt::Key_Right);
    ui.find<QTabWidget>("details").setCurrentWidget(&ui.find<QTableView>("summary"));
    ui.settle();
    const QModelIndex name = ui.find<QTableView>("summary").model()->index(0, 0);
    EXPECT_THAT(name.data(Qt::ToolTipRole).toString().toStdString(), HasSubstr("&lt;b&gt;&amp;"));
    for (const QLabel* label : ui.window.findChildren<QLabel*>())
        EXPECT_EQ(label->textFormat(), Qt::PlainText);
    for (const QTreeWidget* list : ui.window.findChildren<QTreeWidget*>()) {
        if (list->topLevelItemCount() == 0)
            continue;
        const QString tip = list->topLevelItem(list->topLevelItemCount() - 1)->toolTip(0);
        EXPECT_THAT(tip.toStdString(), HasSubstr("&lt;b&gt;&amp;"));
    }
}

} // namespace
