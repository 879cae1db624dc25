#include "core/chart/details/Details.h"
#include "core/chart/model/Look.h"
#include "core/chart/summary/IdealBeside.h"
#include "core/engine/SimulatedTrace.h"
#include "core/formats/BundledProfiles.h"
#include "core/formats/TraceReader.h"
#include "core/formats/TraceWriter.h"

#include "core/scenario/Assist.h"
#include "core/scenario/Transcript.h"
#include "core/sweep/SweepAdvice.h"
#include "core/whatif/WhatIf.h"
#include "tests/support/Fidelity.h"
#include "tests/support/OwnPrograms.h"
#include "tests/support/Samples.h"
#include "tests/support/Scenarios.h"
#include "tests/support/Variants.h"

#include <fmt/ranges.h>
#include <set>

namespace {

using testing::Contains;
using testing::ElementsAre;
using testing::HasSubstr;

core::Nanos spanOfText(const std::string& text, const core::Profile& profile = core::idealProfile())
{
    return gpuSpan(test::predicted(text, profile)).length();
}

std::string faultOf(const std::string& text)
try {
    test::predicted(text);
    return "none";
} catch (const core::TextError& error) {
    return error.what();
}

TEST(ScenarioText, ReadsAsPeopleTypeIt)
{
    const core::Nanos clean = spanOfText("A: upload 100MB\nA: kernel blur 3000us\n");
    for (const char* text :
         {"\uFEFFA: upload 100 MB\r\nA: kernel blur 3 ms\r\n",
          "\tA :\tupload\t100mb\rA:kernel blur 3000µs",
          "A: Upload 100\u00A0MB # why\n\n  # nothing\nA: KERNEL my-blur 3000 μs",
          "A: upload 0.1GB\nA: kernel flöu 3e6ns",
          "let t = 1.5ms\nfor i in 2:\n A: upload 2 × 25MB\n A: kernel t\nend",
          "end: upload (50MB + 50MB) % 1GB\nend: kernel 6ms * 50% share 100%"})
        EXPECT_EQ(spanOfText(text), clean) << text;
}

TEST(ScenarioText, ErrorsGiveTheLineTheColumnAndWhatWasExpected)
{
    for (const auto& [text, fault] : std::initializer_list<std::pair<const char*, const char*>>{
             {"A: kernel 1ms\nÄ: uplod 1MB",
              "Line 2, column 4: expected 'upload', 'download', 'kernel'"},
             {"A upload 1MB", "Line 1, column 3: expected ':'"},
             {"A: upload", "Line 1, column 10: expected a size such as 100MB"},
             {"A: upload 100", "Line 1, column 11: expected a size with its unit"},
             {"A: kernel 3MB", "column 11: expected a time with its unit"},
             {"A: kernel 3msec", "column 12: expected a unit"},
             {"A: kernel 1,5ms", "column 12: expected a number with no comma"},
             {"A: kernel blur", "column 11: 'blur' has no value"},
             {"A: kernel 1ms + 1MB",
              "column 17: expected a time, as before the '+', and found a size"},
             {"A: kernel 1ms/0", "column 15: this divides by zero"},
             {"A: kernel -1ms", "expected a time of at least 1ns"},
             {"A: kernel 1ms share=150%", "column 21: expected a share"},
             {"A: kernel 1ms fast", "column 15: expected 'share', 'reads', 'writes' or the end of "
                                    "the line, and found 'fast'"},
             {"for i in 2\nA: kernel 1ms", "Line 1, column 1: expected an 'end'"},
             {"A: kernel 1ms\nend", "Line 2, column 1: this 'end' closes no"},
             {"for i in 2\nend\ns[i]: kernel 1ms", "Line 3, column 3: 'i' has no value"},
             {"A: kernel 1ms\nstream A non-blocking",
              "Line 2, column 1: a stream must be declared once"},
             {"A: launch g", "expected the name of a graph"},
             {"graph g\nhost: sync\nend", "Line 2, column 1: a graph can hold only"},
             {"host: free", "expected a 'host: allocate'"},
             {"# nothing\n", "expected some work for the GPU"}})
        EXPECT_THAT(faultOf(text), HasSubstr(fault)) << text;
}

TEST(ScenarioText, RefusesWhatIsPastALimit)
{
    const auto times = [](const std::string& text, std::size_t count) {
        return fmt::format("{}", fmt::join(std::vector(count, text), ""));
    };
    EXPECT_THAT(faultOf("for i in 1e12\nA: kernel 1us\nend"), HasSubstr("limit of 100,000 calls"));
    EXPECT_THAT(faultOf("for i in 1e9\nfor j in 1e9\nend\nend"), HasSubstr("turn too often"));
    EXPECT_THAT(
        faultOf("graph g\nfor i in 999\nA: kernel 1us\nend\nend\nfor i in 999\nA: launch g\nend"),
        HasSubstr("100,000 calls"));
    EXPECT_THAT(faultOf("for i in 2000\ns[i]: kernel 1us\nend"),
                testing::AllOf(HasSubstr("1,024 streams"), HasSubstr("hardware queues")));
    EXPECT_THAT(faultOf("for i in 60000\nA: kernel 1us reads a,b,c,d,e,f,g,h\nend"),
                HasSubstr("400,000 uses of buffers"));
    EXPECT_THAT(faultOf("for i in 99\nthread t[i]\nend\nend"), HasSubstr("64 threads"));
    EXPECT_THAT(faultOf(times("if 1 < 2\n", 17)), HasSubstr("nest 16 deep"));
    EXPECT_THAT(faultOf("A: kernel " + times("(", 99)), HasSubstr("nest 16 deep"));
    EXPECT_THAT(faultOf(times("\n", 10'001)), HasSubstr("10,000 lines"));
    EXPECT_THAT(faultOf(times("#", 1001)), HasSubstr("1,000 bytes"));
    EXPECT_THAT(faultOf(times(times("#", 999) + '\n', 2000)), HasSubstr("1 MiB"));
    EXPECT_THAT(faultOf("A: kernel 4000s"), HasSubstr("the limit for a prediction"));
    EXPECT_THAT(faultOf("A: upload 2TB"), HasSubstr("1TB at most"));
    EXPECT_THAT(faultOf("A: kernel 1e300s"), HasSubstr("too large"));
    EXPECT_THAT([] { test::predicted("A: upload 20GB", *core::findBundledProfile("t4")); },
                test::fails(core::Fault::BadInput, "of GPU memory"));
}

TEST(ScenarioText, WarnsOnceOfAWaitForAnEventNotYetRecorded)
{
    EXPECT_THAT(
        test::predicted("for i in 3\n B: wait e[i]\n A: kernel 1ms\n A: record e[i]\nend").warnings,
        ElementsAre(HasSubstr("Line 2, column 2: the event 'e[0]' is not recorded yet")));
}

TEST(ScenarioText, WarnsOfAStreamThatGetsNoWork)
{
    for (const std::string slip : {"host: sync copy", "stream copy non-blocking", "copy: record e",
                                   "for i in 3\nhost: sync copy[i]\nend"})
        EXPECT_THAT(test::predicted(slip + "\nCopy: upload 1MB").warnings,
                    ElementsAre(HasSubstr("the stream 'copy")))
            << slip;
    EXPECT_THAT(test::predicted("host: sync A\nA: kernel 1ms\nA: record e\njoin: wait e\n"
                                "host: sync join\nhost: sync default")
                    .warnings,
                testing::IsEmpty());
}

TEST(ScenarioText, ComparesAndDividesWithNoRoundingError)
{
    for (const std::string truth :
         {"1/49*49 == 1", "1/49*49 >= 1", "0.1 + 0.2 <= 0.3", "1/49*49 - 1 == 0", "0.3 % 0.1 == 0",
          "1GB/49*49 == 1GB", "1e14 + 1 > 1e14", "1/3 != 0.333333", "7.5 % 2 == 1.5"})
        EXPECT_EQ(spanOfText("if " + truth + "\nA: kernel 1ms\nelse\nA: kernel 2ms\nend"),
                  1'000'000)
            << truth;
}

TEST(ScenarioText, ParamsAreSetInTheTextItself)
{
    const core::Workload workload =
        core::scenarioWorkload("param n = 4 # streams\nparam size=1MB\nparam t = 1ms\nparam part = "
                               "50%\nparam f = 0.5\nA: kernel t",
                               "x");
    const core::Settings given{
        {{"n", "8"}, {"size", "2MiB"}, {"t", "2.5 ms"}, {"part", "25%"}, {"f", "1.25"}}};
    EXPECT_EQ(scenarioText(workload, workload.validated(workload.validated(given))),
              "param n = 8 # streams\nparam size=2MiB\nparam t = 2.5ms\nparam part = 25%\nparam f "
              "= 1.25\nA: kernel t\n");
    EXPECT_THAT([&] { workload.validated({{{"t", "3"}}}); },
                test::fails(core::Fault::BadInput, "written like 3ms"));
    EXPECT_THAT([&] { workload.validated({{{"m", "3"}}}); },
                test::fails(core::Fault::BadInput, "It has: n, size"));
}

TEST(ScenarioText, CompletesKeywordsAndKnownNames)
{
    const std::string text = "param size = 1MB\nfeed: record ready\nfeed: upl";
    EXPECT_THAT(core::scenario::completions(text, ""),
                testing::IsSupersetOf({"for", "host", "feed"}));
    EXPECT_THAT(core::scenario::completions(text, "host: "),
                testing::IsSupersetOf({"sync", "work"}));
    EXPECT_THAT(core::scenario::completions(text, "B: wait "), ElementsAre("ready"));
    EXPECT_THAT(core::scenario::completions(text, "B: upload "), ElementsAre("size"));
    EXPECT_THAT(core::scenario::completions(text, "# "), testing::IsEmpty());
}

TEST(Scenarios, EveryTemplateIsSound)
{
    for (const core::scenario::Template& listed : core::scenario::templates()) {
        const core::Trace trace = test::predicted(std::string(listed.text));
        EXPECT_TRUE(trace.warnings.empty()) << listed.title;
        EXPECT_EQ(!trace.races.empty(), listed.title.starts_with("A race")) << listed.title;
    }
}

TEST(Scenarios, WarnOfAnEventThatNothingWaitsFor)
{
    EXPECT_THAT(test::predicted("A: kernel 1ms\nA: record ready\nB: kernel 1ms\n").warnings,
                ElementsAre(HasSubstr("nothing waits for the event 'ready'")));
}

TEST(Scenarios, ASavedTraceKeepsItsTextNamesAndRaces)
{
    const core::Trace trace = test::predicted(
        "host: work 1ms\nup: upload 1MB writes x\nup: record e\nB: kernel f 1ms reads x\t# tab");
    core::TraceReader reader;
    writeTrace(trace, [&](std::string_view line) { reader.feed(line); });
    const core::Trace again = std::move(reader).finish();
    EXPECT_EQ(again.run, trace.run);
    EXPECT_EQ(again.scenario, trace.scenario);
    ASSERT_EQ(again.races.size(), 1U);
    EXPECT_EQ(again.races, trace.races);
    EXPECT_EQ(again.streamName(again.operations[0].stream), "Stream up");
}

TEST(Scenarios, AreCheckedForTheKernelsAndCopiesThatRun)
{
    const core::Workload workload = core::scenarioWorkload(
        "graph unused\na: kernel 1ms\na: download 9MB\nend\ngraph g\na: kernel 1ms\nend\n"
        "A: launch g\nA: launch g\nA: kernel 1ms\nA: upload 1MB\nA: memset 2MB\nA: download 1MB",
        "x");
    const core::Variant run = prepareExperiment(workload, {}, core::idealProfile()).run;
    std::map<std::string, std::int64_t> results;
    for (const core::Buffer& buffer : run.script.memory) {
        if (buffer.isResult)
            results[buffer.name] = buffer.resultBytes();
    }
    EXPECT_THAT(results, ElementsAre(testing::Pair("ended", 8), testing::Pair("gpuIn", 4096)));

    std::array<std::byte, 8> ended{};
    EXPECT_TRUE(workload.check({}, {{ended}}).correct);
    ended.back() = std::byte{0xFF};
    EXPECT_FALSE(workload.check({}, {{ended}}).correct);
}

TEST(Scenarios, APassedCheckDoesNotCallARaceCorrect)
{
    const auto hasVerdict = [](const std::string& text) {
        const core::Workload workload = core::scenarioWorkload(text, "x");
        core::Trace trace = test::predicted(text);
        completeRun(trace, {}, workload, prepareExperiment(workload, {}, core::idealProfile()).run,
                    core::Verdict{true});
        return trace.run && trace.run->verdict;
    };
    EXPECT_TRUE(hasVerdict("A: upload 1MB writes x\nA: kernel 1ms reads x"));
    EXPECT_FALSE(hasVerdict("A: upload 1MB writes x\nB: kernel 1ms reads x"));
}

TEST(Scenarios, ASweepFindsTheFewestStreamsThatDo)
{
    const core::Workload workload =
        core::scenarioWorkload(std::string(core::scenario::templates()[1].text), "x");
    core::Sweep sweep =
        planSweep(workload, workload.defaults(), {sweepAxis(workload, "streams", "1,2,4,8")});
    runSweep(sweep, core::idealProfile(), {});
    EXPECT_EQ(sweep.points.at(2).time, 24 * test::oneMs);
    EXPECT_THAT(sweepAdvice(sweep, core::idealProfile()).at(0),
                HasSubstr("Use streams = 8: 20.0 ms, 2.40× faster"));
}

TEST(Scenarios, AMeasuredTraceGetsTheSameLabelsAsAPredictedOne)
{
    for (unsigned seed = 0; seed < 40; ++seed) {
        const core::Workload workload =
            core::scenarioWorkload(test::RandomScenario(seed).text(), "x");
        const core::Profile& gpu = core::bundledProfiles().front().profile;
        const core::Variant run = prepareExperiment(workload, {}, gpu).run;
        core::Lowered lowered = lower(run.script, gpu);
        core::Bars bars(lowered.program);
        core::Trace bare = traceOf(lowered.program, play(lowered, gpu), {&gpu, 1}, &bars);
        core::scenario::Correspondence seen{{}, {bare.ranges.size(), core::scenario::Spell()}};
        const auto note = [&](core::Index range, const core::Call* order) {
            if (range != core::none)
                seen.spells[range] = {order, {bare.ranges[range].start, bare.ranges[range].end}};
        };
        for (std::size_t i = 0; i < bars.ranges.size(); ++i)
            note(bars.ranges[i], lowered.ofHostWork[i]);
        for (std::size_t i = 0; i < bars.tasks.size(); ++i)
            note(bars.tasks[i].source == core::Source::Range ? bars.tasks[i].index : core::none,
                 lowered.ofTask[i]);
        for (const core::Thread& thread : lowered.program.threads)
            seen.threads.push_back(thread.id);
        bare.flow.reset();
        labelMeasured(bare, run, seen);
        core::Trace predicted = predict(workload, {}, gpu);
        EXPECT_EQ(bare.scenario, predicted.scenario) << seed;
        EXPECT_EQ(bare.flow, predicted.flow) << seed;

        // A trace that was saved without its flow gets the same one from its text.
        predicted.flow.reset();
        attachFlow(predicted);
        EXPECT_EQ(bare.flow, predicted.flow) << seed;
    }
}

TEST(Scenarios, LiftingGivesTheirTimelinesBack)
{
    for (const core::Profile& gpu :
         {core::idealProfile(), core::bundledProfiles().front().profile}) {
        for (unsigned seed = 0; seed < 100; ++seed) {
            const std::string text = test::RandomScenario(seed).text(true);
            const auto trace = std::make_shared<const core::Trace>(test::predicted(text, gpu));
            const auto span = static_cast<double>(gpuSpan(*trace).length());
            EXPECT_NEAR(
                static_cast<double>(gpuSpan(*whatIf(core::WhatIfBase(trace), {}).trace).length()),
                span, span / 100)
                << gpu.label() << '\n'
                << text;
        }
    }
}

TEST(Transcript, RollsABuiltInPipelineIntoALoop)
{
    const core::Workload& pipeline = core::workload("pipeline");
    const core::Trace trace = predict(pipeline, pipeline.defaults(), core::idealProfile());
    EXPECT_THAT(core::scenario::transcribe(trace, wholeOf(trace), "Four streams"),
                testing::EndsWith("for i in 4\n  s[i]: upload 16MiB\n  s[i]: kernel transform "
                                  "1.68ms\n  s[i]: download 16MiB\nend\nhost: sync\n"));
}

TEST(Transcript, KeepsTheTimelineOfRandomScenarios)
{
    std::vector<double> errors;
    for (unsigned seed = 0; seed < 60; ++seed) {
        const core::Trace trace = test::predicted(test::RandomScenario(seed).text(true));
        const core::Nanos again =
            spanOfText(core::scenario::transcribe(trace, wholeOf(trace), "x"));
        errors.push_back(std::abs(
            static_cast<double>(again) / static_cast<double>(gpuSpan(trace).length()) - 1));
    }
    // Times are rounded and evened out, which now and then lets another operation go first.
    EXPECT_LT(test::percentile(errors, 0.9), 0.02);
}

TEST(IdealAccount, AddsUpAndBlamesTheSharedLink)
{
    const core::Workload& pipeline = core::workload("pipeline");
    core::Profile gpu = core::bundledProfiles().front().profile;
    gpu.link.uploadBeside = gpu.link.downloadBeside = 0.6;
    const core::Trace trace = predict(pipeline, pipeline.defaults(), gpu);
    const core::IdealAccount account = idealAccount(trace);
    EXPECT_EQ(account.span + account.link + account.calls + account.tails + account.unexplained,
              gpuSpan(trace).length());
    EXPECT_NEAR(static_cast<double>(account.baseline) / static_cast<double>(account.span), 2, 0.1);
    EXPECT_GT(account.link, 5 * (std::abs(account.calls) + std::abs(account.tails)));
}

std::vector<std::string> labelsOf(const core::Chart& chart)
{
    std::vector<std::string> labels(chart.rows.size());
    std::ranges::transform(chart.rows, labels.begin(), &core::Row::label);
    return labels;
}

std::shared_ptr<const core::Chart> chartOfText(const std::string& text,
                                               const core::Profile& profile = core::idealProfile())
{
    return makeChart(std::make_shared<const core::Trace>(test::predicted(text, profile)));
}

TEST(ScenarioChart, ASlowedCopySaysSo)
{
    const auto chart =
        chartOfText("A: upload 100MB\nB: download 100MB\nhost: sync\nA: upload 100MB",
                    core::bundledProfiles().front().profile);
    EXPECT_THAT(recordDetails(*chart, {core::Source::Operation, 0}).explanation,
                HasSubstr("shared the link with downloads"));
    EXPECT_THAT(recordDetails(*chart, {core::Source::Operation, 2}).explanation,
                testing::Not(HasSubstr("shared the link")));
}

TEST(ScenarioChart, OneCopyEngineHasOneRowThatAnswersToBothKeys)
{
    const auto chart =
        chartOfText("A: upload 1ms\nB: download 1ms", test::idealWith({{"copy-engines", 1}}));
    EXPECT_THAT(labelsOf(*chart),
                testing::AllOf(Contains("Copy engine"), testing::Not(Contains("Copy to host"))));
    core::Look look;
    look.showOnly(chart->rows, {"copy-to-host"});
    EXPECT_FALSE(look.hidden.contains("copy-engine"));
}

TEST(ScenarioChart, MarksAnEventWhereTheStreamsComeToIt)
{
    const auto chart =
        chartOfText("A: upload 5ms\nA: record ready\nB: kernel 1ms\nB: wait ready\nB: kernel 1ms");
    ASSERT_EQ(chart->events.size(), 2U);
    const core::EventMark& wait = chart->events[1];
    EXPECT_EQ(std::tuple(wait.reached, wait.time, wait.fromTime),
              std::tuple(test::oneMs, 5 * test::oneMs, 5 * test::oneMs));
    EXPECT_EQ(eventName(*chart->trace, wait), "ready");
    EXPECT_EQ(chart->trace->streamName(wait.fromStream), "Stream A");
}

} // namespace
