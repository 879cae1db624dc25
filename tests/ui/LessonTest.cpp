#include "core/lesson/Figures.h"
#include "tests/support/Command.h"
#include "tests/support/LessonWalk.h"
#include "tests/support/WindowFixture.h"
#include "ui/Saving.h"
#include "ui/TextFile.h"

#include <QProcess>
#include <QStringEncoder>
#include <QToolTip>

namespace {

using testing::HasSubstr;

constexpr const char* ownLesson = R"(# Mine

A <b>summary</b>.

## Ask

```step
run pipeline streams=3 size=8MiB
claim speedup > 5
otherwise Ask your lecturer.
point stream 2
```

Is a <i>stream</i> a queue? `{not-a-figure}`

- [x] Yes
- [ ] No

---

It took {time}.

## Flip

```step
flip streams=5
```

Before: {before.time}.

## Rule

```step
rule
```

So.
)";

class Lessons : public test::WindowFixture {
protected:
    void write(const QString& name, const QByteArray& text)
    {
        QFile file(folder.filePath(name));
        ASSERT_TRUE(file.open(QFile::WriteOnly));
        file.write(text);
    }

    void openFolder()
    {
        inDialog([&] { choose({"&Lessons", "Open a &folder of lessons…"}); },
                 naming(folder.path()));
    }
};

TEST(LessonsWithNoGpu, EachIsWalkedAndItsRecordingsBearOutEveryClaim)
{
    test::walkEveryLesson(test::noDriver, "A real recording");
}

TEST(LessonsWithNoGpu, EachAsksRunsPointsFlipsAndEndsWithItsRule)
{
    const ui::Library library = ui::loadLibrary(app::recordingsFolder(), {});
    for (const ui::SharedLesson& lesson : library.lessons) {
        SCOPED_TRACE(lesson->id);
        // Scenarios and recordings have no form to flip, and no listing to compare.
        if (lesson->runs[0].workload == nullptr || lesson->runs[0].scenario)
            continue;
        EXPECT_TRUE(lesson->steps[0].startsRun && !lesson->steps[0].options.empty());
        EXPECT_TRUE(std::ranges::any_of(lesson->steps,
                                        [](const auto& step) { return !step.pointings.empty(); }));
        EXPECT_TRUE(std::ranges::any_of(lesson->runs,
                                        [](const auto& run) { return !run.flipped.empty(); }));
        EXPECT_TRUE(std::ranges::all_of(lesson->steps, [](const auto& step) {
            return !step.startsRun || !step.claims.empty();
        }));
        EXPECT_TRUE(lesson->steps.back().ruleSince);
    }
    EXPECT_EQ(std::ranges::count_if(library.lessons, &core::Lesson::isExercise), 3);
}

#ifdef NVCC
TEST(LessonsWithNoGpu, EachHasAWholeProgramThatCompiles)
{
    const QTemporaryDir folder;
    // One run of nvcc costs seconds, so each program gets a namespace, after all their headers.
    std::set<std::string> programs;
    for (const ui::SharedLesson& lesson : ui::loadLibrary(app::recordingsFolder(), {}).lessons) {
        const ui::ShownRun last =
            ui::obtainRun(lesson->runs.back(), std::nullopt, app::recordingsFolder(), {});
        const std::string program = programOf(*lesson, last.chart.get());
        if (lesson->runs.back().workload != nullptr) {
            EXPECT_THAT(program, testing::ContainsRegex("cudaStreamCreate|cudaStreamLegacy"));
        }
        if (program.find("cufft.h") == std::string::npos || QFile::exists(CUDA_INCLUDE "/cufft.h"))
            programs.insert(program);
    }
    std::string headers;
    std::string bodies;
    for (int number = 0; const std::string& program : programs) {
        bodies += "namespace lesson" + std::to_string(number++) + " {\n";
        for (const std::string& line : core::splitLines(program))
            (line.starts_with("#include") ? headers : bodies) +=
                line.substr(line.starts_with("extern \"C\"") ? 10 : 0) + '\n';
        bodies += "}\n";
    }
    ui::saveBytes(QByteArray::fromStdString(headers + bodies), folder.filePath("all.cu"));
    EXPECT_EQ(QProcess::execute(NVCC, {"-c", "-w", "-std=c++17", "--expt-relaxed-constexpr", "-o",
                                       folder.filePath("all.o"), folder.filePath("all.cu")}),
              0);
}
#endif

TEST(LessonsWithNoGpu, ShowBothBarsOfARaceThatSpansTwoPhases)
{
    test::WindowDriver ui(test::noDriver, {},
                          app::recordingsFolder() + "/../lessons/race-checked.sstrace.gz");
    EXPECT_LE(ui.timeline().range().start, ui.window.chart()->trace->operations.front().start);
}

TEST(LessonsWithNoGpu, CureARaceOfTwoCopiesBeforeTheKernelBetweenThem)
{
    test::WindowDriver ui(test::noDriver, {},
                          app::recordingsFolder() + "/../lessons/race-plain.sstrace.gz");
    EXPECT_THAT(ui.window.chart()->diagnosis.findings.at(0).code, HasSubstr("before the kernel"));
}

TEST(LessonsWithNoGpu, NoPlaceAmongTheOptionsIsRightHalfOfTheTime)
{
    std::array<int, 3> right{}; // first, between, last
    for (const ui::SharedLesson& lesson : ui::loadLibrary(app::recordingsFolder(), {}).lessons) {
        for (const core::LessonStep& step : lesson->steps) {
            if (!step.options.empty())
                ++right[step.answer == 0 ? 0 : step.answer + 1 < step.options.size() ? 1 : 2];
        }
    }
    EXPECT_LT(2 * std::ranges::max(right), right[0] + right[1] + right[2]);
}

TEST(LessonsWithNoGpu, OneThatWasAnsweredWronglyIsNotTicked)
{
    test::WindowDriver ui(test::noDriver, app::recordingsFolder());
    ui.startLesson("find-the-bug-1");
    for (const char* button :
         {"option-0", "lesson-answer", "lesson-next", "lesson-flip", "lesson-next", "lesson-next"})
        ui.click(button);
    EXPECT_THAT(ui.text("progress-find-the-bug-1"), HasSubstr("0 of 1"));
}

TEST(Puzzles, TakeNoShortCutAndGiveNoTickForTheSolutionShown)
{
    test::WindowDriver ui(test::noDriver, app::recordingsFolder());
    ui.startLesson("puzzle-pipeline");
    const QString up = "A: upload 80MB writes in\n";
    for (const auto& [text, verdict] :
         {std::pair(up, "Some work is missing"),
          {up + "B: kernel filter 8ms\nC: download 80MB", "Some work is missing"},
          {up + "B: kernel filter 8ms reads in writes out\nC: download 80MB reads out", "a race"},
          {"A: upload 80MB writes in[0]\nB: kernel filter 8ms reads in[1] writes out[1]\n"
           "C: download 80MB reads out[2]",
           "before anything has written it"},
          {up + "A: kernel filter 8ms reads in writes out\nA: download 80MB reads out",
           "It takes 24.0 ms"}}) {
        ui.paste(text);
        EXPECT_THAT(ui.text("puzzle-verdict"), HasSubstr(verdict)) << text.toStdString();
    }
    ui.click("puzzle-give-up");
    EXPECT_EQ(ui.window.chart()->summary.gpuTime, 24 * test::ms) << "the attempt stays";
    EXPECT_THAT(ui.text("puzzle-goal"), HasSubstr("12.0 ms"));
    ui.click("lesson-next");
    EXPECT_THAT(ui.text("progress-puzzle-pipeline"), HasSubstr("0 of 1"));
}

TEST(LessonsWithNoGpu, WelcomeOnceExplainTermsAndRememberTheStep)
{
    {
        test::WindowDriver ui(test::noDriver, app::recordingsFolder());
        ASSERT_NE(ui.window.chart(), nullptr);
        ui.click("welcome-lessons");
        auto& prose = ui.find<QLabel>("prose");
        prose.setFocus();
        QTest::keyClick(&prose, Qt::Key_Tab);
        QTest::keyClick(&prose, Qt::Key_Return);
        EXPECT_THAT(QToolTip::text().toStdString(), HasSubstr("Upload: A copy from the host"));
        ui.click("option-0");
        ui.click("lesson-answer");
        EXPECT_THAT(ui.text("lesson-verdict"), HasSubstr("Not so"));
        ui.click("lesson-next");
    }
    test::WindowDriver ui(test::noDriver, app::recordingsFolder());
    EXPECT_TRUE(ui.find<QWidget>("welcome-lessons").parentWidget()->isHidden());
    EXPECT_EQ(ui.text("progress-streams"), "at step 2");
    ui.click("lesson-streams");
    EXPECT_EQ(ui.text("step-title"), "Four streams");
    EXPECT_EQ(ui.window.chart()->activities.at(0).streams, 1);
    ui.click("lesson-leave");
    EXPECT_TRUE(ui.find<QPushButton>("run").isEnabled());
}

TEST_F(Lessons, ALecturersOwnRunsLiveAndSaysWhereTheGpuDiffers)
{
    write("mine.md", ownLesson);
    write("broken.md", "# Broken\n\n## Step\n\n```step\nrun /bin/sh\n```\n");
    openFolder();
    EXPECT_THAT(ui.text("lesson-mistake"),
                HasSubstr("broken.md:6: There is no workload '/bin/sh'"));
    ui.click("lesson-own-mine");
    EXPECT_THAT(ui.find<QLabel>("prose").accessibleName().toStdString(),
                HasSubstr("<i>stream</i> a queue? {not-a-figure}"));
    EXPECT_TRUE(asked.empty());

    once = [](const core::Progress&) { throw core::Error(core::Fault::Cuda, "It broke."); };
    ui.click("option-0");
    ui.click("lesson-answer");
    EXPECT_EQ(ui.banner("error"), "It broke.");
    ui.click("lesson-again");
    EXPECT_THAT(
        ui.text("lesson-differs"),
        testing::MatchesRegex(
            "This GPU behaves differently.*to be over 5.00×, and it is .*Ask your lecturer."));
    ui.click("lesson-next");
    ui.click("lesson-flip");
    EXPECT_EQ(asked.back().settings.number("streams"), 5);
    inDialog([&] { ui.click("lesson-handout"); }, naming(folder.filePath("mine")));
    EXPECT_GT(QFileInfo(folder.filePath("mine.pdf")).size(), 20'000);
    EXPECT_EQ(asked.size(), 3) << "the handout uses the runs on screen";
}

TEST_F(Lessons, HoldScenariosTracesHardwareTablesAndSubscripts)
{
    ui::saveTrace(test::pipelineTrace(), folder.filePath("my run.sstrace"));
    write("mine.md", R"(# Mine
## Two engines
```scenario
A: upload 20MB
B: download 20MB
```
```step
run scenario gpu=ideal
```
T_{up} is {uploads}.

| a | b |
|---|---|
| 1 | 2 |
## One
```step
hardware copy-engines=1
```
## A trace
```step
open my run.sstrace
```
)");
    openFolder();
    ui.click("lesson-own-mine");
    EXPECT_EQ(ui.window.chart()->summary.gpuTime, 2 * test::ms);
    EXPECT_THAT(ui.text("prose"),
                testing::AllOf(HasSubstr("vertical-align:sub;\">up"), HasSubstr("<table")));
    ui.click("lesson-next");
    EXPECT_EQ(ui.window.chart()->summary.gpuTime, 4 * test::ms);
    ui.click("lesson-next");
    EXPECT_EQ(ui.window.chart()->trace->operations, test::pipelineTrace().operations);
}

TEST_F(Lessons, AreListedCheckedAndPrintedByTheCommand)
{
    const QJsonDocument list = test::streamscope({"lessons", "--json"}).json();
    EXPECT_EQ(list[0]["id"], "streams");
    EXPECT_EQ(list[1]["title"], "Pinned memory");

    QString windows = QString(ownLesson).replace("\n", "  \r\n");
    write("mine.md",
          QStringEncoder(QStringEncoder::Utf16, QStringEncoder::Flag::WriteBom)(windows));
    const QStringList handout{"lessons",  "--folder", folder.path(),           "--handout",
                              "own-mine", "-o",       folder.filePath("h.pdf")};
    EXPECT_EQ(test::streamscope(handout).code, 0);
    EXPECT_GT(QFileInfo(folder.filePath("h.pdf")).size(), 20'000);
    write("mine.md", QByteArray(ownLesson).replace("{time}", "{tyme}"));
    const test::Outcome outcome = test::streamscope({"lessons", "--folder", folder.path()});
    EXPECT_EQ(outcome.code, 2);
    EXPECT_THAT(outcome.err, HasSubstr("mine.md:21: There is no figure 'tyme'"));
}

TEST(LessonFiles, OfFormatVersion1OpenWhole)
{
    const core::Lesson lesson =
        core::parseLesson(ui::readText(TEST_DATA "/lesson-1.md", core::largestLessonFile, "lesson"),
                          "kept", "kept.md");
    EXPECT_EQ(lesson.steps.size(), 6);
    EXPECT_EQ(lesson.runs.at(3).gpu, "c2050");
    EXPECT_EQ(lesson.steps.at(1).claims.size(), 2);
}

TEST(LessonFiles, ReadHardSpacesAndAnyLineEnds)
{
    const core::Lesson clean = core::parseLesson(ownLesson, "id", "f.md");
    for (const auto& [from, to] : {std::pair(" ", "\u00A0"), {"\n", "\r"}, {"\n", "\r\n"}}) {
        const core::Lesson other =
            core::parseLesson(QString(ownLesson).replace(from, to).toStdString(), "id", "f.md");
        ASSERT_EQ(other.steps.size(), clean.steps.size());
        EXPECT_EQ(other.steps[0].options, clean.steps[0].options);
        EXPECT_EQ(other.runs.at(0).settings, clean.runs.at(0).settings);
    }
}

TEST(LessonFiles, NameEachMistakeByItsLine)
{
    for (const auto& [from, to, expected] :
         {std::tuple("# Mine", "Mine", ":1: A lesson starts with"),
          {"streams=3", "streams=300", ":8: '300' is not a value"},
          {"streams=3", "gpu=9000", ":8: There is no bundled profile"},
          {"run pipeline", "exec pipeline", ":8: 'exec"},
          {"speedup > 5", "speedup>5", ":9: Write a claim like"},
          {"speedup > 5", "gain > 5", ":9: 'gain' needs 2 runs"},
          {"stream 2", "everything", ":11: Point at"},
          {"- [x]", "- [ ]", ":5: A question needs"},
          {"a queue?", "{time}?", ":5: This step shows a figure before its run"},
          {"a queue?", "![x](/etc/passwd)", ":14: A lesson cannot hold pictures"},
          {"streams=5", "streams=3", ":26: The run before already has"},
          {"flip streams=5", "open ../other.sstrace", ":26: 'open' takes the name"},
          {"flip streams=5", "run scenario", ":26: There is no scenario yet"},
          {"flip streams=5", "hardware wings=2", ":26: The hardware has no setting"},
          {"flip streams=5", "goal 3ms", ":26: A goal follows"},
          {"So.", "```scenario\nA: upload 1MB\nA: fly\n```", ":39: In column 4 of this scenario"},
          {"rule\n```", "rule 7\n```", ":34: A rule shows"},
          {"So.", "```cpp", ":37: This block never ends"}}) {
        const std::string text = QString(ownLesson).replace(from, to).toStdString();
        EXPECT_THAT([&] { core::parseLesson(text, "id", "f.md"); },
                    testing::ThrowsMessage<core::Error>(HasSubstr(expected)));
    }
}

TEST(Playback, StepsCallByCallAndShowsWhatWaitsAndWhatRuns)
{
    test::WindowDriver ui(test::noDriver, app::recordingsFolder());
    const core::Trace& trace = *ui.window.chart()->trace;
    QTest::keyClick(ui.window.windowHandle(), Qt::Key_F5);
    EXPECT_TRUE(QTest::qWaitFor([&] { return ui.timeline().playhead() > trace.calls.at(1).end; }));
    ui.click("play");
    QTest::keyClick(&ui.find<QWidget>("playhead"), Qt::Key_End);
    for (std::size_t call = trace.calls.size(); call-- > 0;) {
        ui.click("previous-call");
        EXPECT_THAT(ui.text("playback-host"),
                    testing::EndsWith("in " + trace.names[trace.calls[call].name]));
        EXPECT_THAT(trace.code.at(trace.calls[call].line),
                    testing::EndsWith(ui.text("playback-code")));
    }
    for (int call = 1; call < 6; ++call)
        ui.click("next-call");
    EXPECT_THAT(
        ui.text("playback-streams"),
        testing::AllOf(HasSubstr("Stream 1: runs upload; waiting: transform, download\nStream 2: "
                                 "waiting: upload, transform, download"),
                       HasSubstr("Stream 3: empty")));
    EXPECT_THAT(ui.text("playback-engines"),
                testing::MatchesRegex("Copy to GPU: Stream 1 .*% done.*Compute: idle.*"));
    ui.click("next-operation");
    ui.click("next-operation");
    EXPECT_THAT(ui.text("playback-engines"), HasSubstr("Compute: Stream 1"));
}

} // namespace
