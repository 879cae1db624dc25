#include "tests/workspace/WorkspaceFixture.h"

#include <filesystem>

namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

class Recovery : public test::WorkspaceFixture {
protected:
    /// Starts a workspace, and holds it in the middle of its first copy.
    void startRecovering()
    {
        gate = {};
        startAgain(gate.holdReads({backend()}));
        waitUntil([&] { return gate.isReached(); });
    }

    /// Leaves on disk what the death of the process at this moment would.
    void die()
    {
        const std::string unsaved = test::cachePath("unsaved").toStdString();
        std::filesystem::copy(unsaved, unsaved + "-then", std::filesystem::copy_options::recursive);
        workspace.reset();
        std::filesystem::remove_all(unsaved);
        std::filesystem::rename(unsaved + "-then", unsaved);
        QDir left(test::cachePath("unsaved"));
        for (const QString& lock : left.entryList({"*.lock"}))
            left.remove(lock);
    }
};

TEST_F(Recovery, BringsBackTheListedRunsInOrderAfterEachCrash)
{
    run(2);
    const ui::RunId removed = run(3);
    runs().setMarkers(run(5), {{1, "note"}});
    runs().remove(removed);
    settle();
    for (int crash = 0; crash < 4; ++crash) {
        die();
        restart();
        EXPECT_THAT(streams(), ElementsAre(2, 5));
        EXPECT_EQ(runs().current()->title(), "Recovered after a crash: Run 2");
        EXPECT_THAT(runs().current()->markers, ElementsAre(core::Marker{1, "note"}));
        EXPECT_EQ(test::copiesOnDisk().size(), 2);
    }
}

TEST_F(Recovery, LeavesTheCopiesOfAWindowThatIsOpen)
{
    run(2);
    ui::Workspace other({backend()}, {});
    other.start();
    waitUntil([&] { return !other.isBusy(); });
    EXPECT_THAT(other.runs().all(), IsEmpty());
    other.close(ui::Unsaved::Discard);
    restart();
    EXPECT_THAT(streams(), ElementsAre(2));
}

TEST_F(Recovery, TakesAllThatRelease1Left)
{
    const QDir left = test::leaveCrashedWindow({2, 3});
    ui::saveTrace(test::pipelineTrace(7), left.filePath("recovered-1.sstrace"));
    ui::saveBytes("half a write", left.filePath("run-00000003.sstrace.AbCdEf"));
    restart();
    EXPECT_THAT(streams(), ElementsAre(7, 2, 3));
    EXPECT_EQ(said(ui::Channel::FileError), "");
    EXPECT_FALSE(QFile::exists(left.path()));
}

TEST_F(Recovery, OutlivesTasksAndCancelAndLeavesTheViewToTheUser)
{
    test::leaveCrashedWindow({2, 3});
    startRecovering();
    workspace->cancel();
    workspace->experiment().set("streams", 5);
    workspace->run();
    waitUntil([&] { return runs().current() != nullptr; });
    gate.open();
    settle();
    EXPECT_THAT(streams(), ElementsAre(5, 2, 3));
    EXPECT_EQ(runs().current()->name, "Run 1");
}

TEST_F(Recovery, LeavesTheFormToALessonThatBeganMeanwhile)
{
    test::leaveCrashedWindow({7});
    startRecovering();
    workspace->startLesson(ui::loadLibrary(RECORDINGS, {}).lessons.at(0), 0);
    gate.open();
    settle();
    EXPECT_THAT(streams(), ElementsAre(7));
    EXPECT_EQ(workspace->experiment().settings(), workspace->player().runInForm()->settings);
}

TEST_F(Recovery, SurvivesAnyNumberOfClosesWhileItReads)
{
    test::leaveCrashedWindow({2, 3});
    for (int close = 0; close < 4; ++close) {
        startRecovering();
        workspace->close(ui::Unsaved::Discard);
    }
    restart();
    EXPECT_THAT(streams(), ElementsAre(2, 3));
}

TEST_F(Recovery, SurvivesACrashWhileItReadsAndThenForgetsThatCrash)
{
    test::leaveCrashedWindow({2, 3});
    for (int crash = 0; crash < 3; ++crash) {
        startRecovering();
        die();
        restart();
        EXPECT_THAT(streams(), ElementsAre(2, 3));
    }
}

TEST_F(Recovery, SetsAsideACopyThatEndedTwoStartsInARow)
{
    test::leaveCrashedWindow({2, 3});
    for (int crash = 0; crash < 2; ++crash) {
        startRecovering();
        die();
    }
    restart();
    EXPECT_THAT(streams(), ElementsAre(3));
    const QStringList aside = test::copiesOnDisk("unreadable");
    ASSERT_EQ(aside.size(), 1);
    EXPECT_EQ(test::traceIn(aside[0]).operations.size(), 6U);
    EXPECT_THAT(said(ui::Channel::FileError), HasSubstr(aside[0].toStdString()));
}

TEST_F(Recovery, SetsAsideACopyThatCannotBeReadAndSaysWhereOnce)
{
    ui::saveBytes("damaged", test::leaveCrashedWindow({2, 3}).filePath("run-00000001.sstrace"));
    restart();
    EXPECT_THAT(streams(), ElementsAre(3));
    EXPECT_EQ(workspace->status(), "Recovered 1 of 2 unsaved runs.");
    const QStringList aside = test::copiesOnDisk("unreadable");
    ASSERT_EQ(aside.size(), 1);
    EXPECT_THAT(said(ui::Channel::FileError), HasSubstr(aside[0].toStdString()));

    workspace->close(ui::Unsaved::Discard);
    restart();
    EXPECT_EQ(said(ui::Channel::FileError), "");
    EXPECT_EQ(test::copiesOnDisk("unreadable"), aside);
}

TEST_F(Recovery, OpensTheFirstRecordingIfNothingCouldBeRead)
{
    ui::saveBytes("damaged", test::leaveCrashedWindow({}).filePath("run-00000001.sstrace"));
    startAgain({backend()}, RECORDINGS);
    settle();
    EXPECT_EQ(runs().all().at(0).kind, ui::RunKind::Recording);
    EXPECT_THAT(said(ui::Channel::FileError), HasSubstr("not recovered"));
}

TEST_F(Recovery, KeepsOrDiscardsAtCloseAsItIsTold)
{
    run(2);
    workspace->close(ui::Unsaved::Keep);
    restart();
    EXPECT_EQ(workspace->preciousRuns().at(0).title(), "Kept from last time: Run 1");

    // The copy of this one is still to be written, and that of the other to be removed.
    runs().add({ui::RunKind::Program, core::makeChart(runs().current()->chart->trace)});
    runs().remove(runs().all().front().id);
    workspace->close(ui::Unsaved::Discard);
    workspace.reset();
    EXPECT_THAT(QDir(test::cachePath("unsaved")).entryList(QDir::AllEntries | QDir::NoDotAndDotDot),
                IsEmpty());
}

TEST_F(Recovery, DropsTheOldestCopiesButNoPreciousOne)
{
    test::leaveCrashedWindow({7});
    restart();
    run(2);
    const std::shared_ptr<const core::Chart> chart = get(run(3)).chart;
    while (runs().all().size() <= ui::Recovery::mostCopies)
        runs().add({ui::RunKind::Experiment, chart});
    restart();
    std::vector<int> expected(ui::Recovery::mostCopies, 3);
    expected.front() = 7;
    EXPECT_EQ(streams(), expected);
}

TEST_F(Recovery, KnowsWhenItHasNoCopy)
{
    workspace.reset();
    QDir(test::cachePath("unsaved")).removeRecursively();
    ui::saveBytes("in the way", test::cachePath("unsaved"));
    restart();
    EXPECT_FALSE(workspace->recovery().hasCopy(run(2)));
    EXPECT_EQ(said(ui::Channel::FileError), "");
}

} // namespace
