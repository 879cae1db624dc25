#include "app/Installation.h"
#include "tests/support/Unsaved.h"
#include "tests/support/WindowFixture.h"

#include <QMessageBox>

namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

void pressIn(QWidget& window, Qt::Key key, Qt::KeyboardModifiers modifiers = {})
{
    QTest::keyClick(window.windowHandle(), key, modifiers);
}

/// Its window has one run, and its writes wait until the test opens the gate.
class SlowSave : public test::WindowFixture {
protected:
    SlowSave()
    {
        ui.run();
        gate.holdWrites(ui.workspace, folder.filePath("held"));
    }
    ~SlowSave() override { gate.open(); }

    /// Unlike `inDialog`, it does not wait for the work.
    void answering(const std::function<void()>& open, const Use& use)
    {
        QTimer timer;
        whenDialogOpens(timer, use);
        open();
        EXPECT_FALSE(timer.isActive()) << "no dialog opened";
        if (ui.window.isVisible()) {
            ui.window.activateWindow();
            ASSERT_TRUE(QTest::qWaitForWindowActive(&ui.window));
        }
    }

    void saveAs(const QString& path)
    {
        answering([&] { press(Qt::Key_S, Qt::ControlModifier); }, naming(path));
        EXPECT_FALSE(QFile::exists(path));
    }

    void quit(const Use& use)
    {
        answering([&] { press(Qt::Key_Q, Qt::ControlModifier); }, use);
    }

    void clickNow(const QString& name)
    {
        auto& button = ui.find<QAbstractButton>(name);
        ASSERT_TRUE(button.isVisible() && button.isEnabled());
        QTest::mouseClick(&button, Qt::LeftButton);
    }

    test::Gate gate;
    QString mine = folder.filePath("mine.sstrace");
};

TEST_F(SlowSave, QuitWaitsForIt)
{
    saveAs(mine);
    quit([&](QWidget& dialog) {
        EXPECT_EQ(dialog.objectName(), "waiting-to-close");
        EXPECT_EQ(test::copiesOnDisk().size(), 1);
        gate.open();
    });
    EXPECT_FALSE(ui.window.isVisible());
    EXPECT_EQ(test::traceIn(mine).operations.size(), 12U);
    EXPECT_EQ(ui::Preferences::load().recentFiles, QStringList{mine});
}

TEST_F(SlowSave, EscapeCallsOffTheQuitAndNotTheSave)
{
    saveAs(mine);
    quit([](QWidget& dialog) { pressIn(dialog, Qt::Key_Escape); });
    press(Qt::Key_Escape);
    gate.open();
    ui.settle();
    EXPECT_TRUE(ui.window.isVisible());
    EXPECT_TRUE(QFile::exists(mine) && QFile::exists(folder.filePath("held")));
}

TEST_F(SlowSave, ThatFailsCallsOffTheQuitAndTheNextQuitAsks)
{
    QDir(folder.path()).mkdir("unplugged");
    saveAs(folder.filePath("unplugged/mine.sstrace"));
    quit([&](QWidget&) {
        QDir(folder.path()).rmdir("unplugged");
        gate.open();
    });
    ui.settle();
    ASSERT_TRUE(ui.window.isVisible());
    EXPECT_THAT(ui.banner("file-error"), HasSubstr("Cannot save"));

    quit([](QWidget& dialog) {
        EXPECT_THAT(dynamic_cast<QMessageBox&>(dialog).text().toStdString(), HasSubstr("Run 1"));
        pressIn(dialog, Qt::Key_Escape);
    });
    ASSERT_TRUE(ui.window.isVisible());
    EXPECT_EQ(test::copiesOnDisk().size(), 1);

    useFileDialog(Qt::Key_S, mine);
    EXPECT_EQ(ui.banner("file-error"), "");
    press(Qt::Key_Q, Qt::ControlModifier);
    EXPECT_FALSE(ui.window.isVisible());
}

TEST_F(SlowSave, AndEveryExportOutliveAClickOnALesson)
{
    ui.workspace.course().setOwnFolder(app::recordingsFolder() + "/../lessons");
    ASSERT_TRUE(QTest::qWaitFor([&] { return !ui.workspace.course().isBusy(); }, 60'000));
    saveAs(mine);
    saveAs(folder.filePath("again.sstrace"));
    answering([&] { clickThrough({"&File", "Export operations (&CSV)…"}); },
              naming(folder.filePath("table.csv")));
    press(Qt::Key_F2);
    clickNow("lesson-own-01-streams");
    ASSERT_NE(ui.workspace.player().lesson(), nullptr);
    answering([&] { clickThrough({"&Lessons", "Export the open lesson as a &handout…"}); },
              naming(folder.filePath("handout.pdf")));
    clickNow("lesson-leave");
    EXPECT_THAT(QDir(folder.path()).entryList(QDir::Files), IsEmpty());

    gate.open();
    ui.settle();
    EXPECT_THAT(QDir(folder.path()).entryList(QDir::Files),
                ElementsAre("again.sstrace", "handout.pdf", "held", "mine.sstrace", "table.csv"));
    EXPECT_EQ(ui.banner("file-error"), "");
}

TEST_F(SlowSave, ShowsItsProgressWithACancelOfItsOwn)
{
    EXPECT_EQ(test::part<QLabel>(ui.find<QWidget>("writing")).text(), "Saving held…");
    ui.click("cancel-write");
    EXPECT_FALSE(ui.find<QWidget>("writing").isVisible());
    EXPECT_EQ(ui.text("status"), "Cancelled. Nothing was written.");
    EXPECT_FALSE(QFile::exists(folder.filePath("held")));
}

class AfterACrash : public test::WindowFixture {
protected:
    AfterACrash() { test::leaveCrashedWindow({2, 3}); }

    /// Opens a window whose recovery waits until the test opens the gate.
    void open()
    {
        next.reset();
        next = std::make_unique<test::WindowDriver>(gate.holdReads({backend()}),
                                                    app::recordingsFolder(), QString(),
                                                    test::WindowDriver::Start::Busy);
    }

    void openAndRecover()
    {
        gate.open();
        open();
        next->settle();
    }

    void quitWith(const char* button)
    {
        QTimer timer;
        whenDialogOpens(timer, [button](QWidget& dialog) {
            QTest::mouseClick(&test::part<QPushButton>(dialog, button), Qt::LeftButton);
        });
        pressIn(next->window, Qt::Key_Q, Qt::ControlModifier);
        EXPECT_FALSE(timer.isActive()) << "no dialog opened";
        EXPECT_FALSE(next->window.isVisible());
    }

    test::Gate gate;
    std::unique_ptr<test::WindowDriver> next;
};

TEST_F(AfterACrash, EscapeDoesNotStopTheRecovery)
{
    open();
    ASSERT_TRUE(QTest::qWaitFor([&] { return gate.isReached(); }, 60'000));
    EXPECT_TRUE(next->find<QWidget>("recovering").isVisible());
    pressIn(next->window, Qt::Key_Escape);
    gate.open();
    next->settle();
    EXPECT_THAT(test::streamsOfRuns(next->workspace), ElementsAre(2, 3));
    EXPECT_EQ(next->find<QTreeWidget>("runs").currentIndex().row(), 1);
    EXPECT_EQ(next->text("status"), "Recovered 2 of 2 unsaved runs.");
}

TEST_F(AfterACrash, QuittingInMidRecoveryLosesNothing)
{
    open();
    ASSERT_TRUE(QTest::qWaitFor([&] { return gate.isReached(); }, 60'000));
    pressIn(next->window, Qt::Key_Q, Qt::ControlModifier);
    EXPECT_FALSE(next->window.isVisible());
    openAndRecover();
    EXPECT_THAT(test::streamsOfRuns(next->workspace), ElementsAre(2, 3));
}

TEST_F(AfterACrash, TheRunsStayUntilTheUserDiscardsThem)
{
    openAndRecover();
    quitWith("keep");
    openAndRecover();
    EXPECT_THAT(next->text("chart-title"), testing::StartsWith("Kept from last time: Run 2"));
    quitWith("discard");
    next.reset();
    EXPECT_THAT(test::copiesOnDisk(), IsEmpty());
}

TEST_F(AfterACrash, DiscardDoesNotCoverRunsThatArriveBehindTheQuestion)
{
    open();
    ui::Workspace& workspace = next->workspace;
    workspace.runs().add({ui::RunKind::Program, core::makeChart(std::make_shared<const core::Trace>(
                                                    test::pipelineTrace(5)))});
    ASSERT_TRUE(QTest::qWaitFor([&] { return !workspace.recovery().copying().isBusy(); }, 60'000));
    QTimer first;
    QTimer second;
    whenDialogOpens(first, [&](QWidget& dialog) {
        gate.open();
        next->settle();
        QTest::mouseClick(&test::part<QPushButton>(dialog, "discard"), Qt::LeftButton);
        whenDialogOpens(second, [](QWidget& again) { pressIn(again, Qt::Key_Escape); });
    });
    pressIn(next->window, Qt::Key_Q, Qt::ControlModifier);
    EXPECT_TRUE(next->window.isVisible());
    EXPECT_EQ(test::copiesOnDisk().size(), 3);
}

} // namespace
