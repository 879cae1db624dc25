#include "core/chart/details/Tooltip.h"
#include "core/chart/summary/Summary.h"
#include "core/trace/Capabilities.h"
#include "tests/support/Samples.h"

namespace {

using namespace core;
using testing::Contains;
using testing::HasSubstr;
using testing::IsEmpty;

constexpr Nanos epoch = 1'800'000'000'000'000'001; // a double cannot hold it

Summary summaryOf(const Trace& trace)
{
    return summarise(trace, analyse(trace));
}

TEST(TraceBuilder, JoinsRecordsThatComeInAnyOrderAndKeepsNanoseconds)
{
    TraceBuilder builder;
    const Index stream = builder.stream({7, 0, 1, 13});
    builder.add(
        Operation{.start = epoch + 50, .end = epoch + 51, .stream = stream, .correlation = 2});
    builder.add(
        Operation{.start = epoch + 30, .end = epoch + 33, .stream = stream, .correlation = 9});
    builder.add(HostCall{epoch + 1, epoch + 5, builder.name("other"), builder.thread({8, 1}), 2});
    builder.add(HostCall{epoch, epoch + 5, builder.name("launch"), builder.thread({7, 1}), 2});
    const Trace trace = std::move(builder).finish();
    EXPECT_EQ(trace.epoch, epoch);
    EXPECT_EQ(trace.operations[0].end, 33);
    EXPECT_EQ(trace.operations[0].call, none);
    EXPECT_EQ(trace.names[trace.calls.at(trace.operations[1].call).name], "launch");
}

TEST(TraceBuilder, CountsUntimedRecordsAndKeepsThemFromTheOrigin)
{
    TraceBuilder builder;
    const Index stream = builder.stream({});
    builder.add(Operation{.stream = stream});
    builder.add(Operation{.start = epoch, .end = epoch - 1, .stream = stream});
    builder.add(Operation{.start = epoch, .end = epoch + 9, .stream = stream});
    builder.trace().loss.dropped = 1500;
    const Trace trace = std::move(builder).finish();
    EXPECT_EQ(gpuSpan(trace), (Span{0, 9}));
    EXPECT_THAT(summaryOf(trace).warnings,
                testing::ElementsAre(HasSubstr("1,500 dropped"), HasSubstr("2 untimed")));
}

TEST(TraceBuilder, AnExcerptTakesWhatItsCallsSubmitted)
{
    const Trace part = excerpt(test::pipelineTrace(), 3, 6);
    ASSERT_EQ(part.operations.size(), 3U);
    for (const Operation& op : part.operations) {
        EXPECT_EQ(part.streamName(op.stream), "Stream 2");
        EXPECT_NE(op.call, none);
    }
}

TEST(Summary, GivesTheHeadlineFigures)
{
    const Summary summary = summaryOf(test::pipelineTrace());
    std::vector<std::string> texts;
    texts.reserve(summary.headline.size());
    for (const Figure& figure : summary.headline)
        texts.push_back(figure.value + ' ' + figure.caption);
    EXPECT_THAT(texts,
                testing::ElementsAre("5.00 ms GPU time", "1.80× faster than 1 stream",
                                     "100% of kernel time overlaps copies", "✓ result correct"));
    EXPECT_THAT(summary.warnings, IsEmpty());
}

TEST(Summary, AWrongOrIncompleteRunHasNoSpeedUp)
{
    Trace wrong = test::pipelineTrace();
    wrong.run = RunInfo{.verdict = Verdict{false, "3 values differ."}};
    EXPECT_FALSE(summaryOf(wrong).speedUp);
    EXPECT_THAT(summaryOf(wrong).warnings, Contains(HasSubstr("wrong. 3 values differ")));
    Trace cut = test::pipelineTrace();
    cut.loss.cutShort = true;
    EXPECT_FALSE(summaryOf(cut).speedUp);
}

TEST(Summary, SaysSoWhenTracingChangedTheTimeByOverATenth)
{
    Trace trace = test::pipelineTrace();
    trace.run = RunInfo{.traced = 1099, .untraced = 1000};
    EXPECT_THAT(summaryOf(trace).warnings, IsEmpty());
    trace.run = RunInfo{.traced = 1110, .untraced = 1000};
    EXPECT_THAT(summaryOf(trace).warnings, Contains(HasSubstr("11% longer")));
}

TEST(Capabilities, FollowTheNumberOfCopyEngines)
{
    const auto answers = [](std::optional<std::int64_t> engines) {
        const auto pairs = whatCanOverlap({.copyEngines = engines});
        return pairs[0].answer + ' ' + pairs[1].answer;
    };
    EXPECT_EQ(answers(0), "no no");
    EXPECT_EQ(answers(1), "yes no");
    EXPECT_EQ(answers(5), "yes yes");
    EXPECT_EQ(answers({}), "unknown unknown");
}

TEST(Units, ReadAsPeopleWriteThem)
{
    EXPECT_EQ(formatDuration(999'700), "1.00 ms");
    EXPECT_EQ(formatInstant(1'250'000, 50'000, 2'000'000), "1.25 ms");
    EXPECT_EQ(formatPercent(0.999), ">99%");
    EXPECT_EQ(parseBytes("256MiB"), 256 * MiB);
    EXPECT_EQ(parseBytes(" 1.5 GB "), 1'500'000'000);
    for (const char* bad : {"", "MiB", "1,5 GB", "nan", "1e30", "3 bananas"})
        EXPECT_FALSE(parseBytes(bad)) << bad;
    EXPECT_EQ(printable("a\x1b[2Jb"), "a [2Jb");
    EXPECT_EQ(printable("µµµ", 3), "µ…");
}

TEST(Tooltip, ShortensKernelNames)
{
    EXPECT_EQ(shortKernelName("void ns::scale<float, 4>(float*)"), "scale");
    EXPECT_EQ(shortKernelName("(anonymous namespace)::add(int*)"), "add");
    EXPECT_EQ(shortKernelName("std::enable_if<!(false), void>::type ns::gemv<int>(int)"), "gemv");
    EXPECT_EQ(shortKernelName("<b>&\"=cmd|x"), "<b>&\"=cmd|x");
}

} // namespace
