#include "core/lesson/Questions.h"
#include "core/trace/Activity.h"
#include "core/trace/Reruns.h"
#include "core/workload/ScenarioWorkload.h"
#include "tests/support/Command.h"
#include "tests/support/Exported.h"
#include "tests/support/OwnPrograms.h"
#include "tests/support/Samples.h"
#include "ui/Saving.h"

#include <QJsonArray>
#include <QTemporaryDir>
#include <fmt/format.h>
#include <gmock/gmock.h>

namespace {

using testing::HasSubstr;

class WholeClass : public testing::Test {
protected:
    QString handedIn(const QString& name, const core::Trace& trace)
    {
        ui::saveTrace(trace, folder.filePath(name));
        return folder.filePath(name);
    }

    QTemporaryDir folder;
};

TEST_F(WholeClass, GetsOneTableInWhichNoFileEndsTheRest)
{
    core::Trace predicted = test::pipelineTrace();
    predicted.origin = core::Origin::Predicted;
    test::writeFile(folder.filePath("=broken"), "Dear teacher");
    const QStringList command{"report",
                              folder.filePath("=broken"),
                              handedIn("a,b", test::pipelineTrace()),
                              handedIn("guess", predicted),
                              "--require-measured",
                              "--min-overlap",
                              "50"};
    const test::Outcome table =
        test::streamscope(command + QStringList{"-o", folder.filePath("t.csv")});
    EXPECT_EQ(table.code, 1);
    EXPECT_THAT(table.out,
                testing::AllOf(HasSubstr("1 of 3 passed"), HasSubstr("It is a prediction")));
    const QByteArrayList lines = test::contentOf(folder.filePath("t.csv")).split('\n');
    ASSERT_EQ(lines.size(), 5);
    EXPECT_THAT(lines[1].toStdString(), HasSubstr(",,,,,,,false,"));
    EXPECT_THAT(lines[2].toStdString(),
                HasSubstr(R"(a,b",measured,"Test GPU",5000000,100.00,1.800,)"));

    const QJsonDocument list = test::streamscope(command + QStringList{"--json"}).json();
    EXPECT_TRUE(list[0]["error"].isString());
    EXPECT_EQ(list[1]["file"], command[2]);
    EXPECT_EQ(list[1]["devices"],
              test::streamscope({"report", command[2], "--json"}).json()["devices"]);
    EXPECT_EQ(test::streamscope({"report", command[3]}).code, 0);
    EXPECT_EQ(test::streamscope({"report", command[3], "--require-measured"}).code, 1);
}

TEST_F(WholeClass, IsWarnedOfABaselineFromAnotherGpuOrWithOtherWork)
{
    const QString student = handedIn("student", test::pipelineTrace());
    const auto against = [&](const core::Trace& baseline) {
        return test::streamscope({"report", student, "--baseline", handedIn("base", baseline)}).out;
    };
    core::Trace baseline = test::pipelineTrace();
    EXPECT_THAT(against(baseline), testing::Not(HasSubstr("The baseline ")));
    baseline.devices[0].name = "Other GPU";
    EXPECT_THAT(against(baseline), HasSubstr("Other GPU"));
    baseline = test::pipelineTrace();
    for (core::Operation& op : baseline.operations)
        op.bytes *= 4;
    EXPECT_THAT(against(baseline), HasSubstr("work"));
}

TEST_F(WholeClass, FailsWhatIsWrongWithNoThresholdAndGivesItNoSpeedUp)
{
    const auto changed = [](const std::function<void(core::Trace&)>& change) {
        core::Trace trace = test::pipelineTrace();
        change(trace);
        return trace;
    };
    const auto halve = [](core::Trace& trace) {
        for (core::Operation& op : trace.operations)
            op.bytes /= 2;
    };
    test::writeFile(folder.filePath("racy.streams"),
                    "A: upload 8MB writes x\nB: kernel 1ms reads x\n");
    const std::map<QString, std::string> reasons{
        {folder.filePath("racy.streams"), "It has a race"},
        {SOURCE_DIR "/tests/data/programs/too-many-threads.sstrace.gz", "cudaLaunchKernel"},
        {SOURCE_DIR "/tests/data/programs/heat.sstrace.gz", "other work"},
        {handedIn("cut", changed([](core::Trace& one) { one.loss.dropped = 3; })), "incomplete"},
        {handedIn("half", changed(halve)), "other work: it uploads"}};
    const QString right = handedIn("right", test::pipelineTrace());
    for (const auto& [file, reason] : reasons) {
        const QJsonDocument list =
            test::streamscope({"report", right, file, "--baseline", right, "--json"}).json();
        EXPECT_TRUE(list[0]["pass"].toBool());
        EXPECT_THAT(list[1]["failures"][0].toString().toStdString(), HasSubstr(reason));
        EXPECT_TRUE(list[1]["graded"]["speedup"].isNull()) << reason;
    }
}

TEST_F(WholeClass, IsGradedByTheMainPhaseAndItsCopiesAreFlagged)
{
    core::Trace serial = test::ownExercise();
    serial.operations.resize(4);
    const QString solved = handedIn("solved", test::ownExercise(true));
    const QJsonDocument list =
        test::streamscope({"report", solved, handedIn("copy", test::ownExercise(true)),
                           "--baseline", handedIn("serial", serial), "--min-speedup", "1.3",
                           "--json"})
            .json();
    EXPECT_TRUE(list[0]["pass"].toBool()) << list[0]["failures"][0].toString().toStdString();
    EXPECT_EQ(list[0]["graded"]["time_ns"], list[0]["phases"][3]["span_ns"]);
    EXPECT_TRUE(list[0]["graded"]["warnings"][0].isUndefined());
    EXPECT_EQ(list[1]["graded"]["warnings"][0], "It is identical to " + solved + '.');
}

TEST_F(WholeClass, CanBeMadeToCheckForRaces)
{
    core::Trace trace = test::pipelineTrace();
    const auto code = [&] {
        return test::streamscope({"report", handedIn("t", trace), "--require-checked"}).code;
    };
    EXPECT_EQ(code(), 1);
    trace.reruns = std::make_shared<const core::Reruns>(core::Reruns{.couldCheck = false});
    EXPECT_EQ(code(), 1);
    trace.reruns = std::make_shared<const core::Reruns>();
    EXPECT_EQ(code(), 0);
}

TEST_F(WholeClass, GetsTheSameExamFromTheSameSeedAndAKeyThatTheEngineBearsOut)
{
    for (std::uint32_t seed = 0; seed < 20; ++seed) {
        const std::vector<core::Question> questions = core::makeQuestions({}, {.seed = seed});
        ASSERT_EQ(questions.size(), 4);
        EXPECT_EQ(questions[3].scenario, core::makeQuestions({}, {.seed = seed})[3].scenario);
        for (const core::Question& question : questions) {
            SCOPED_TRACE(question.scenario);
            const core::Nanos time = gpuSpan(*question.trace).length();
            if (question.topic == core::Topic::Draw) {
                EXPECT_THAT(question.answer,
                            HasSubstr(fmt::format("{:g} ms", static_cast<double>(time) / 1e6)));
                continue;
            }
            EXPECT_TRUE(question.mended->races.empty());
            EXPECT_TRUE(!question.trace->races.empty() ||
                        gpuSpan(*question.mended).length() < time);
        }
    }
    EXPECT_NE(core::makeQuestions({}, {.seed = 1})[0].scenario,
              core::makeQuestions({}, {.seed = 2})[0].scenario);
}

TEST_F(WholeClass, GetsQuestionsOnRacesWhoseKeysHoldAndCanReplaceOne)
{
    using enum core::Topic;
    for (std::uint32_t seed = 0; seed < 10; ++seed) {
        core::Paper paper{{FindRace, AddWaits, SpareSync}, 3, seed, {}, true};
        const std::vector<core::Question> questions = core::makeQuestions({}, paper);
        ASSERT_EQ(questions.size(), 3);
        for (std::size_t i = 0; const core::Question& question : questions) {
            SCOPED_TRACE(question.scenario);
            EXPECT_EQ(question.topic, paper.topics[i++]);
            EXPECT_EQ(question.trace->races.empty(), question.topic == SpareSync);
            EXPECT_TRUE(question.mended->races.empty());
            EXPECT_THAT(question.listing, HasSubstr("cudaMemcpyAsync(left, …, "));
            EXPECT_EQ(std::ranges::count(question.listing, '\n'),
                      std::ranges::count(question.scenario, '\n'));
        }
        paper.replaced = {2};
        const std::vector<core::Question> again = core::makeQuestions({}, paper);
        for (std::size_t i = 0; i < 3; ++i)
            EXPECT_EQ(again[i].scenario == questions[i].scenario, i != 1);
    }
}

TEST_F(WholeClass, GetsAKeyThatNamesTheRaceOfAScenarioToDraw)
{
    const std::array racy{core::scenarioWorkload(
        "A: upload 10MB writes x\nB: kernel 2ms reads x\nA: upload 10MB\n", "Racy")};
    const auto questions = core::makeQuestions(racy, {{core::Topic::Draw}, 9});
    ASSERT_EQ(questions.size(), 2) << "one for each number of copy engines";
    EXPECT_THAT(questions[0].answer, HasSubstr("Nothing orders line 1 and line 2"));
    EXPECT_THAT(
        questions[0].working,
        testing::Contains("1 to 2 ms: the upload of line 3, after earlier work in its stream"));
}

TEST_F(WholeClass, HandsInPuzzlesThatAreMarkedByTheLessonsOwnGoal)
{
    const std::string serial =
        "A: upload 80MB writes in\nA: kernel filter 8ms reads in writes out\n"
        "A: download 80MB reads out\n";
    const std::string piped =
        "for i in 4\n s[i]: upload 20MB writes in[i]\n s[i]: kernel filter 2ms reads in[i] "
        "writes out[i]\n s[i]: download 20MB reads out[i]\nend\n";
    const std::string opening = "# Handed in for the puzzle puzzle-pipeline/1\n";
    for (const auto& [text, code, verdict] :
         {std::tuple(opening + piped, 0, "Solved: 12.0 ms"),
          {opening + serial, 1, "The goal is 12.0 ms"},
          {opening + "A: kernel 1ms\n", 1, "Some work is missing"}}) {
        ui::saveBytes(QByteArray::fromStdString(text), folder.filePath("mine.streams"));
        const test::Outcome outcome =
            test::streamscope({"report", folder.filePath("mine.streams")});
        EXPECT_EQ(outcome.code, code);
        EXPECT_THAT(outcome.out, HasSubstr(verdict));
    }
    ui::saveBytes("A: kernel 1ms\n", folder.filePath("mine.streams"));
    EXPECT_EQ(test::streamscope(
                  {"report", folder.filePath("mine.streams"), "--puzzle", "puzzle-pipeline"})
                  .code,
              1);
}

TEST_F(WholeClass, GetsPapersWithAndWithoutAnswers)
{
    test::writeFile(folder.filePath("own.streams"),
                    "param n = 3\nfor i in n\n s[i]: upload 20MB\n s[i]: kernel 2ms\nend\n");
    const test::Outcome exam = test::streamscope(
        {"exam", folder.filePath("own.streams"), "--count", "2", "-o", folder.filePath("e.pdf")});
    EXPECT_EQ(exam.code, 0) << exam.err;
    EXPECT_GE(test::pagesOf(test::contentOf(folder.filePath("e.pdf"))), 1);
    EXPECT_GE(test::pagesOf(test::contentOf(folder.filePath("e-key.pdf"))), 1);

    test::writeFile(folder.filePath("long.md"), "# Long\n## Ask\nWhy?\n- [x] So\n- [ ] No\n---\n" +
                                                    QByteArray("Because.\n\n").repeated(60));
    const auto handoutPages = [&](const QStringList& more) {
        const QString path = folder.filePath("h.pdf");
        EXPECT_EQ(test::streamscope(QStringList{"lessons", "--folder", folder.path(), "--handout",
                                                "own-long", "-o", path} +
                                    more)
                      .code,
                  0);
        return test::pagesOf(test::contentOf(path));
    };
    EXPECT_LT(handoutPages({"--no-answers"}), handoutPages({}));
}

} // namespace
