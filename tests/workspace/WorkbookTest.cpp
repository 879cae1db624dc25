#include "tests/support/Exported.h"
#include "tests/support/OwnPrograms.h"
#include "tests/workspace/WorkspaceFixture.h"

namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

constexpr const char* racyText = "A: upload x\nB: kernel 1ms\n";

class Workbook : public test::WorkspaceFixture {
protected:
    ui::Workbook& book() { return workspace->workbook(); }

    QString saveAs(const QString& name)
    {
        book().saveAs(folder.filePath(name));
        settle();
        return folder.filePath(name);
    }

    void open(const QString& path)
    {
        workspace->documents().open({path});
        settle();
    }

    /// Leaves nothing of this computer's but the files in `folder`.
    void moveHouse()
    {
        workspace.reset();
        QFile::remove(ui::Preferences::file());
        QDir(qEnvironmentVariable("XDG_DATA_HOME")).removeRecursively();
        restart();
    }

    /// Starts a workspace, and holds it in the middle of its first trace.
    void startReading()
    {
        gate = {};
        startAgain(gate.holdReads({backend()}));
        waitUntil([&] { return gate.isReached(); });
    }
};

TEST_F(Workbook, BringsBackEveryRunAsItWasAfterEachCrash)
{
    const ui::RunId first = run(2);
    const ui::RunId removed = run(3);
    const ui::RunId noted = run(5);
    for (int more = 0; more < 17; ++more)
        runs().add({ui::RunKind::Experiment, get(first).chart});
    runs().remove(removed);
    runs().rename(first, "Two");
    runs().setBaseline(first);
    runs().setMarkers(noted, {{1, "note"}});
    runs().setOnAxis(first, true);
    runs().setOnAxis(noted, true);
    runs().select(noted);
    const std::vector<int> before = streams();
    for (int crash = 0; crash < 3; ++crash) {
        restart();
        EXPECT_EQ(streams(), before);
        EXPECT_EQ(runs().baseline()->givenName, "Two");
        EXPECT_EQ(runs().current()->name, "Run 3");
        EXPECT_THAT(runs().current()->markers, ElementsAre(core::Marker{1, "note"}));
        EXPECT_TRUE(runs().showsAxis());
        EXPECT_EQ(runs().onAxis().size(), 2U);
        EXPECT_EQ(workspace->experiment().settings().values.at("streams"), core::Value(5));
    }
    EXPECT_EQ(get(run(6)).name, "Run 21");
}

TEST_F(Workbook, OpensWholeOnAComputerThatHasNoneOfItsFiles)
{
    const QString trace = folder.filePath("own.sstrace");
    ui::saveTrace(test::ownLoop(), trace);
    open(trace);
    workspace->whatIfs().put({.kind = core::ChangeKind::KernelTime, .factor = 0.5});
    settle();
    const core::Nanos edited = shown().summary.gpuTime;
    workspace->whatIfs().keepAsVariant("Half");
    const QString path = saveAs("talk.ssbook");
    QFile::remove(trace);
    moveHouse();
    ASSERT_THAT(runs().all(), IsEmpty());

    open(path);
    EXPECT_EQ(said(ui::Channel::FileError), "");
    EXPECT_EQ(book().name(), "talk");
    ASSERT_EQ(runs().all().size(), 2U);
    EXPECT_THAT(runs().all()[0].changes, IsEmpty());
    EXPECT_EQ(runs().current()->givenName, "Half");
    EXPECT_EQ(shown().summary.gpuTime, edited);
}

TEST_F(Workbook, KeepsAScenarioThatDoesNotParseAndThoseThatItReplaced)
{
    workspace->scenario().load("A: kernel 1ms\n", "First");
    workspace->scenario().type("A: kernel 2ms\n");
    workspace->scenario().load(racyText, "Second");
    workspace->scenario().type("half a li");
    restart();
    EXPECT_TRUE(workspace->scenario().isOpen());
    EXPECT_EQ(workspace->scenario().text(), "half a li");
    EXPECT_EQ(workspace->scenario().texts().earlier.at(0).text, "A: kernel 2ms\n");
}

TEST_F(Workbook, ThatIsNamedSavesItselfAndANewOneLeavesItAlone)
{
    run(2);
    const QString path = saveAs("a.ssbook");
    EXPECT_THAT(ui::Workbook::untitled(), IsEmpty());
    run(3);
    workspace->startNewWorkbook();
    settle();
    run(7);
    EXPECT_EQ(book().name(), "");
    open(path);
    EXPECT_THAT(streams(), ElementsAre(2, 3));
    EXPECT_EQ(ui::Workbook::untitled().size(), 1) << "the one with the last run";
}

TEST_F(Workbook, OfAnotherWindowIsNeitherTakenNorReplaced)
{
    run(2);
    const QString path = saveAs("a.ssbook");
    ui::Workspace other({backend()}, {});
    other.start();
    other.documents().open({path});
    waitUntil([&] { return !other.isBusy(); });
    EXPECT_THAT(other.runs().all(), IsEmpty());
    EXPECT_THAT(other.messages().text(ui::Channel::FileError).toStdString(),
                HasSubstr("Another window"));
    other.workbook().saveAs(path);
    waitUntil([&] { return !other.isBusy(); });
    restart();
    EXPECT_THAT(streams(), ElementsAre(2));
}

TEST_F(Workbook, ThatIsDamagedIsNeverWrittenToAndCostsNoOtherWork)
{
    run(2);
    const QByteArray whole = test::contentOf(saveAs("a.ssbook"));
    const QString path = folder.filePath("damaged.ssbook");
    for (const QByteArray& bytes : {whole.left(whole.size() / 2), QByteArray("text"), QByteArray(),
                                    QByteArray(whole).replace("\"version\":1", "\"version\":9")}) {
        ui::saveBytes(bytes, path);
        workspace->messages().set(ui::Channel::FileError, {});
        open(path);
        EXPECT_THAT(said(ui::Channel::FileError), HasSubstr("damaged.ssbook"));
        EXPECT_THAT(streams(), ElementsAre(2));
        EXPECT_EQ(test::contentOf(path), bytes);
    }
}

TEST_F(Workbook, OfFormatVersion1OpensWhole)
{
    QFile::copy(TEST_DATA "/workbook-1.ssbook", folder.filePath("old.ssbook"));
    open(folder.filePath("old.ssbook"));
    EXPECT_EQ(said(ui::Channel::FileError), "");
    EXPECT_THAT(streams(), ElementsAre(2, 8));
    EXPECT_EQ(runs().all().at(0).givenName, "Two");
    EXPECT_EQ(runs().all().at(1).markers.at(0).note, "Here");
    EXPECT_TRUE(runs().showsAxis());
    EXPECT_EQ(book().figures().size(), 1U);
}

TEST_F(Workbook, TakesInTheRecoveryCopiesOfRelease1)
{
    run(5);
    const QDir left = test::leaveCrashedWindow({2, 3});
    ui::saveBytes("half a write", left.filePath("run-00000003.sstrace.AbCdEf"));
    QDir(test::cachePath("scenarios")).mkpath(".");
    ui::saveBytes(racyText, test::cachePath("scenarios/1 Left.streams"));
    for (int start = 0; start < 2; ++start) {
        restart();
        EXPECT_THAT(streams(), ElementsAre(5, 2, 3));
        EXPECT_EQ(workspace->scenario().texts().earlier.at(0).text, racyText);
        EXPECT_EQ(said(ui::Channel::FileError), "");
    }
    EXPECT_THAT(test::copiesOnDisk(), IsEmpty());
}

TEST_F(Workbook, SetsAsideACopyThatCannotBeReadAndSaysWhereOnce)
{
    ui::saveBytes("damaged", test::leaveCrashedWindow({2, 3}).filePath("run-00000001.sstrace"));
    restart();
    EXPECT_THAT(streams(), ElementsAre(3));
    const QStringList aside = test::copiesOnDisk("unreadable");
    ASSERT_EQ(aside.size(), 1);
    EXPECT_THAT(said(ui::Channel::FileError), HasSubstr(aside[0].toStdString()));
    restart();
    EXPECT_EQ(said(ui::Channel::FileError), "");
}

TEST_F(Workbook, ThatIsStillBeingReadLeavesTheViewToTheUser)
{
    run(2);
    run(3);
    startReading();
    workspace->cancel();
    workspace->experiment().set("streams", 5);
    workspace->run();
    waitUntil([&] { return runs().current() != nullptr; });
    gate.open();
    settle();
    EXPECT_THAT(streams(), ElementsAre(5, 2, 3));
    EXPECT_EQ(shown().activities.at(0).streams, 5);
    restart();
    EXPECT_THAT(streams(), ElementsAre(5, 2, 3));
}

TEST_F(Workbook, SurvivesAnyNumberOfClosesWhileItIsRead)
{
    run(2);
    run(3);
    for (int close = 0; close < 3; ++close) {
        startReading();
        workspace->close();
    }
    restart();
    EXPECT_THAT(streams(), ElementsAre(2, 3));
}

TEST_F(Workbook, SaysWhenItCannotBeWrittenAndKeepsTheWorkForAnotherPlace)
{
    workspace.reset();
    const QString data = qEnvironmentVariable("XDG_DATA_HOME") + "/streamscope/workbooks";
    QDir(data).removeRecursively();
    ui::saveBytes("in the way", data);
    restart();
    run(2);
    book().flush();
    settle();
    EXPECT_TRUE(book().hasFailed());
    EXPECT_THAT(said(ui::Channel::FileError), HasSubstr("Cannot save"));
    saveAs("elsewhere.ssbook");
    EXPECT_FALSE(book().hasFailed());
    restart();
    EXPECT_THAT(streams(), ElementsAre(2));
}

} // namespace
