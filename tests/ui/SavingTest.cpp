#include "app/Installation.h"
#include "tests/support/Unsaved.h"
#include "tests/support/WindowFixture.h"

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

TEST_F(SlowSave, ThatFailsCallsOffTheQuit)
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

} // namespace
