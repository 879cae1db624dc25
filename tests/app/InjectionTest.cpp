// The real tracer, in a program that runs on a stand-in for CUPTI.

#include "app/Services.h"
#include "tests/support/Command.h"
#include "tests/support/WindowFixture.h"

#include <QCheckBox>
#include <QPlainTextEdit>

#include <QTextBlock>
#include <csignal>

namespace {

QString standInSubject()
{
    return QCoreApplication::applicationDirPath() + "/stand-in-subject";
}

class Injected : public test::WindowFixture {
protected:
    void SetUp() override
    {
        if (!QFile::exists(standInSubject()))
            GTEST_SKIP() << "built without CUDA";
        test::WindowFixture::SetUp();
    }

    core::Trace record(const QString& mode, const QStringList& options = {})
    {
        outcome = test::streamscope(QStringList{"record", "-o", file} + options +
                                    QStringList{"--", subject, mode});
        return app::openAnyTrace(file.toStdString());
    }

    void recordInTheWindow()
    {
        QTest::mouseClick(&ui.find<QPushButton>("start"), Qt::LeftButton);
        ui.settle();
    }

    QString file = folder.filePath("trace");
    QString subject = standInSubject();
    test::Outcome outcome;
};

TEST_F(Injected, LosesNothingHoweverTheProcessEnds)
{
    for (const auto& [mode, code] :
         {std::pair("plain", 0), {"_exit", 7}, {"quick_exit", 7}, {"term", 128 + SIGTERM}}) {
        const core::Trace trace = record(mode);
        QFile::remove(file);
        EXPECT_EQ(outcome.code, code) << mode;
        EXPECT_EQ(trace.operations.size(), 3) << mode;
        EXPECT_EQ(trace.loss, core::Loss()) << mode;
    }
    EXPECT_TRUE(record("syscall").loss.cutShort) << "what it cannot see is marked";
}

TEST_F(Injected, FollowsAChildThatWasForkedInsideARange)
{
    const core::Trace trace = record("fork");
    EXPECT_EQ(trace.operations.size(), 11);
    EXPECT_EQ(trace.loss, core::Loss());
    ASSERT_EQ(trace.ranges.size(), 2);
    EXPECT_EQ(trace.names[trace.ranges[0].name], "parent");
    EXPECT_EQ(trace.threads[trace.ranges[1].thread].process, trace.streams.at(0).key.process);
}

TEST_F(Injected, KeepsApartTheProgramsBeforeAndAfterAnExec)
{
    const core::Trace trace = record("exec");
    EXPECT_EQ(trace.loss, core::Loss());
    std::set<core::Index> calls;
    for (const core::Operation& op : trace.operations)
        calls.insert(op.call);
    EXPECT_EQ(calls.size(), 3 + 2 + 3);
}

TEST_F(Injected, NamesEventsBuffersAndHostFunctions)
{
    const core::Trace trace = record("events");
    EXPECT_EQ(outcome.out, "from the host function\n");
    ASSERT_EQ(trace.syncs.size(), 5);
    const core::Sync& wait = trace.syncs[3];
    EXPECT_EQ(wait.event, trace.syncs[1].event) << "the latest record of its own event";
    EXPECT_NE(wait.event, trace.syncs[0].event);
    EXPECT_EQ(trace.streams.at(wait.stream).key.id, 14);
    ASSERT_EQ(trace.uses.size(), 4);
    EXPECT_EQ(trace.uses[1].buffer, trace.uses[2].buffer);
    EXPECT_EQ(trace.uses[3].buffer, 3) << "a small number, and no address";
    EXPECT_EQ(trace.uses[3].offset, 0);
    EXPECT_EQ(trace.uses[3].bytes, 4);
    EXPECT_EQ(trace.ranges.at(0).correlation, trace.syncs[4].correlation);
}

TEST_F(Injected, FollowsEachStreamsOwnCapture)
{
    using enum core::SyncKind;
    std::vector<core::SyncKind> kinds;
    for (const core::Sync& sync : record("capture").syncs)
        kinds.push_back(sync.kind);
    EXPECT_THAT(kinds,
                testing::ElementsAre(Captured, Captured, Captured, EventRecord, EventRecord));
}

TEST_F(Injected, TiesAWaitForAValueToTheFirstWriteThatMeetsIt)
{
    const core::Trace trace = record("values");
    ASSERT_EQ(trace.syncs.size(), 5);
    EXPECT_EQ(trace.syncs[3].event, trace.syncs[1].event);
    EXPECT_EQ(trace.syncs[4].event, 0);
    EXPECT_THAT(trace.warnings, testing::Contains(testing::HasSubstr("who sets it")));
}

TEST_F(Injected, KeepsAGraphsEdgesThatTheDriverRewires)
{
    std::vector<std::pair<std::int64_t, std::int64_t>> edges;
    for (const core::GraphEdge& edge : record("graph").edges)
        edges.emplace_back(edge.from, edge.to);
    EXPECT_THAT(edges, testing::ElementsAre(std::pair(0, 1), std::pair(1, 2), std::pair(3, 2),
                                            std::pair(1, 3)));
}

TEST_F(Injected, NotesTheStartAndTheJoinOfOnlyThoseThreadsThatUseCuda)
{
    const core::Trace trace = record("threads");
    std::vector<std::string> names;
    for (const core::HostCall& call : trace.calls) {
        if (!trace.names[call.name].starts_with("cu"))
            names.push_back(trace.names[call.name]);
    }
    EXPECT_THAT(names,
                testing::UnorderedElementsAre("pthread_create", "Thread starts", "Thread ends",
                                              "pthread_join", "Thread goes on"));
    ASSERT_EQ(trace.syncs.size(), 4);
    EXPECT_EQ(trace.syncs[0].event, trace.syncs[1].event);
    EXPECT_EQ(trace.syncs[2].event, trace.syncs[3].event);
}

TEST_F(Injected, HonoursTheProfilersStartAndStopOnlyWhenAsked)
{
    EXPECT_EQ(record("profile").operations.size(), 23);
    EXPECT_EQ(record("profile", {"--profiler-range"}).operations.size(), 6);
    EXPECT_THAT(test::streamscope({"record", "-o", file, "--profiler-range", "--", subject}).err,
                testing::HasSubstr("never called cudaProfilerStart"));
}

TEST_F(Injected, LetsTheProgramsOwnProfilerSubscribe)
{
    record("subscribe");
    EXPECT_EQ(outcome.out, "0");
}

TEST_F(Injected, FindsLinesAndKeepsNoFolder)
{
    const core::Trace usual = record("host");
    EXPECT_NE(usual.placeOf(usual.operations.at(3).call), nullptr) << "a kernel's first launches";
    EXPECT_EQ(usual.placeOf(usual.operations.at(4).call), nullptr);
    const core::Trace trace = record("plain", {"--lines"});
    const core::Place* place = trace.placeOf(trace.operations.at(0).call);
    ASSERT_NE(place, nullptr);
    EXPECT_EQ(place->file, "Subject.cpp");
    EXPECT_EQ(place->function, "launch");
    QFile saved(file);
    ASSERT_TRUE(saved.open(QFile::ReadOnly));
    EXPECT_FALSE(saved.readAll().contains('/'));

    subject = folder.filePath("stripped");
    ASSERT_EQ(QProcess::execute("strip", {"-o", subject, standInSubject()}), 0);
    EXPECT_EQ(record("plain", {"--lines"}).loss, core::Loss());
    EXPECT_THAT(outcome.err, testing::HasSubstr("Compile it with -g"));
}

std::set<std::string> sampledNames(const core::Trace& trace)
{
    std::set<std::string> names;
    for (const core::HostCall& sample : trace.samples)
        names.insert(trace.names[sample.name]);
    return names;
}

TEST_F(Injected, SamplesNativeCodeThatRunsOrSleepsAndEndsNoSleepEarly)
{
    EXPECT_THAT(sampledNames(record("host")),
                testing::IsSupersetOf({testing::StartsWith("nap at Subject.cpp:"),
                                       testing::StartsWith("spin at Subject.cpp:")}));
    EXPECT_EQ(outcome.code, 0);
    subject = folder.filePath("symbols");
    ASSERT_EQ(QProcess::execute("strip", {"--strip-debug", "-o", subject, standInSubject()}), 0);
    EXPECT_THAT(sampledNames(record("host")), testing::Contains(testing::EndsWith("spin")));
}

#ifdef STAND_IN_CUPTI
TEST_F(Injected, SamplesPythonAndOutlastsItsDaemonThreads)
{
    const char* const script = SOURCE_DIR "/tests/standin/subject.py";
    for (int run = 0; run < 3; ++run) {
        outcome = test::streamscope({"record", "-o", file, "python3", script, STAND_IN_CUPTI});
        ASSERT_EQ(outcome.code, 0) << outcome.err;
    }
    const core::Trace trace = app::openAnyTrace(file.toStdString());
    EXPECT_THAT(sampledNames(trace), testing::Contains("prepare_größe at subject.py:14"));
    EXPECT_THAT(trace.places, testing::Contains(testing::Pair(
                                  testing::_, core::Place{"subject.py", 23, "<module>"})));
}
#endif

TEST_F(Injected, RanksKeepTheirFilesApartAndOpenTogether)
{
    file = folder.filePath("run (1).%r.sstrace");
    EXPECT_EQ(test::streamscope({"record", "-o", file, "--", subject}).code, 2) << "no rank";
    EXPECT_THAT(test::streamscope({"report", file}).err, testing::HasSubstr("No file matches"));
    for (const char* rank : {"0", "10"}) {
        qputenv("OMPI_COMM_WORLD_RANK", rank);
        record("events");
    }
    qunsetenv("OMPI_COMM_WORLD_RANK");
    const core::Trace both = app::openAnyTrace(file.toStdString());
    ASSERT_EQ(both.operations.size(), 2);
    EXPECT_LT(both.operations[0].end, both.calls.at(both.operations[1].call).start);
    EXPECT_EQ(both.uses.size(), 8);
    EXPECT_EQ(both.loss, core::Loss());
}

TEST_F(Injected, RecordsBehindACommandAndBringsTheTraceBack)
{
    const core::Trace trace = record("events", {"--via", "nice -n 1", "--lines"});
    EXPECT_EQ(outcome.out, "from the host function\n");
    EXPECT_EQ(trace.loss, core::Loss());
    EXPECT_THAT(trace.places, testing::Not(testing::IsEmpty()));
    QFile::remove(file);
    record("_exit", {"--via", "nice"});
    EXPECT_EQ(outcome.code, 7);
    subject = "/no/such/program";
    EXPECT_EQ(record("", {"--via", "nice"}).operations.size(), 3) << "the old file stays";
    EXPECT_THAT(outcome.err, testing::HasSubstr("Cannot start /no/such/program"));
}

TEST_F(Injected, InTheWindowStopEndsAProgramBehindACommand)
{
    press(Qt::Key_T, Qt::ControlModifier);
    ui.type("program", subject);
    ui.type("arguments", "wait");
    ui.type("via", "nice");
    QTest::mouseClick(&ui.find<QPushButton>("start"), Qt::LeftButton);
    ASSERT_TRUE(QTest::qWaitFor(
        [&] { return ui.find<QPlainTextEdit>("output").toPlainText() == "waiting\n"; }));
    QTest::mouseClick(&ui.find<QPushButton>("stop"), Qt::LeftButton);
    ui.settle();
    EXPECT_EQ(ui.window.chart()->trace->operations.size(), 3);
}

TEST_F(Injected, InTheWindowABarShowsItsLineAndRecordAgainCompares)
{
    press(Qt::Key_T, Qt::ControlModifier);
    ui.type("program", subject);
    ui.type("folder", SOURCE_DIR "/tests");
    ui.type("via", "nice"); // the fixture's own tracer is a dummy
    QTest::mouseClick(&ui.find<QCheckBox>("lines"), Qt::LeftButton, {}, {8, 8});
    recordInTheWindow();
    const auto first = ui.window.chart()->trace;
    ui.timeline().reveal(core::Record{core::Source::Operation, 0});
    ui.settle();
    const QPlainTextEdit& code = ui.find<QPlainTextEdit>("code");
    ASSERT_EQ(code.extraSelections().size(), 1) << code.toPlainText().toStdString();
    EXPECT_THAT(code.extraSelections().at(0).cursor.block().text().toStdString(),
                testing::HasSubstr("standInCall(CUPTI_DRIVER_TRACE_CBID_cuLaunchKernel);"));

    ui.workspace.whatIfs().put({core::ChangeKind::HostTime, {}, {}, 0.5});
    ui.settle();
    ui.window.activateWindow();
    ASSERT_TRUE(QTest::qWaitForWindowActive(&ui.window));
    press(Qt::Key_T, Qt::ControlModifier | Qt::ShiftModifier);
    ui.settle();
    EXPECT_EQ(ui.window.chart()->baseline.trace, first);
    EXPECT_THAT(ui.text("changes"), testing::ContainsRegex("Predicted .*; measured (gain|loss)"));
}

} // namespace
