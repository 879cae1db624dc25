#include "tests/workspace/WorkspaceFixture.h"

namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

/// Its writes wait until the test releases them.
class Writes : public test::WorkspaceFixture {
protected:
    Writes() : first(run(2)), second(run(3))
    {
        gate.holdWrites(*workspace, folder.filePath("held"));
    }
    ~Writes() override { gate.open(); }

    void release()
    {
        gate.open();
        settle();
    }

    QStringList files() { return QDir(folder.path()).entryList(QDir::Files | QDir::Hidden); }

    ui::RunId first;
    ui::RunId second;
};

TEST_F(Writes, OutliveEveryTaskAndCancel)
{
    save(first, "mine");
    waitUntil([&] { return gate.isReached(); });
    workspace->run();
    workspace->documents().open({TEST_DATA "/format-1.0.sstrace.gz"});
    workspace->lab().calibrate();
    workspace->startLesson(ui::loadLibrary(RECORDINGS, {}).lessons.at(0), 1);
    workspace->cancel();
    workspace->player().leave();
    EXPECT_EQ(workspace->documents().writes().status(), "Saving held (1 more to come)…");
    release();
    EXPECT_THAT(files(), ElementsAre("held", "mine"));
    EXPECT_EQ(workspace->status(), "Saved mine");
}

TEST_F(Writes, EndBeforeTheWorkspaceDoes)
{
    save(first, "one");
    save(second, "absent/two");
    save(second, "three");
    gate.open();
    workspace.reset();
    EXPECT_THAT(files(), ElementsAre("held", "one", "three"));
}

TEST_F(Writes, OfOneNameLandInTheirOrder)
{
    save(first, "mine");
    save(second, "mine");
    release();
    EXPECT_EQ(test::traceIn(folder.filePath("mine")).operations.size(), 9U);
}

TEST_F(Writes, OutliveTheirRun)
{
    save(first, "mine");
    runs().remove(first);
    release();
    EXPECT_EQ(test::traceIn(folder.filePath("mine")).operations.size(), 6U);
}

TEST_F(Writes, LeaveALaterMarkerToTheWorkbook)
{
    save(first, "mine");
    runs().setMarkers(first, {{1, "late"}});
    release();
    EXPECT_THAT(test::traceIn(folder.filePath("mine")).markers, IsEmpty());
    restart();
    EXPECT_THAT(runs().all().at(0).markers, ElementsAre(core::Marker{1, "late"}));
}

TEST_F(Writes, ThatFailSaySoUntilReadAndStopNoOthers)
{
    save(first, "absent/one");
    save(second, "two");
    release();
    run(5);
    EXPECT_THAT(said(ui::Channel::FileError), HasSubstr("absent/one"));
    EXPECT_THAT(files(), ElementsAre("held", "two"));
}

TEST_F(Writes, AreCancelledOnlyOneAtATime)
{
    save(first, "mine");
    workspace->documents().writes().cancelFirst();
    settle();
    EXPECT_THAT(files(), ElementsAre("mine"));
    EXPECT_EQ(said(ui::Channel::FileError), "");
}

} // namespace
