// Timelines on the ideal GPU, worked out from the manual's rules and not by the engine. Each
// comment gives the bars of its line in milliseconds, by start.

#include "core/trace/Activity.h"
#include "tests/support/Scenarios.h"

#include <gmock/gmock.h>

namespace {

struct OnPaper {
    const char* name;
    const char* text;
    std::map<std::string, core::Value> hardware{};
};

const std::map<std::string, core::Value> oneEngine{{"copy-engines", 1}};
const std::map<std::string, core::Value> oneQueue{{"copy-engines", 1}, {"queueing", "in-order"}};

const std::vector<OnPaper> papers{
    {"ExamQuestion", R"(A: upload 100MB # 0-10
A: kernel blur 3ms # 10-13
A: record ready
B: kernel 1ms # 0-1
B: wait ready
B: kernel 1ms # 13-14
default: download 50MB # 14-19)"},
    {"Pipeline", R"(param streams = 4
param size = 120MB
for i in streams
  s[i]: upload size/streams # 0-3 3-6 6-9 9-12
  s[i]: kernel 12ms/streams # 3-6 6-9 9-12 12-15
  s[i]: download size/streams # 6-9 9-12 12-15 15-18
end)"},
    {"PipelineWithOneEngine", R"(for i in 4
  s[i]: upload 30MB # 0-3 3-6 6-9 9-12
  s[i]: kernel 3ms # 3-6 6-9 9-12 12-15
  s[i]: download 30MB # 12-15 15-18 18-21 21-24
end)",
     oneEngine},
    {"PipelineWithOneQueue", R"(for i in 4
  s[i]: upload 30MB # 0-3 9-12 18-21 27-30
  s[i]: kernel 3ms # 3-6 12-15 21-24 30-33
  s[i]: download 30MB # 6-9 15-18 24-27 33-36
end)",
     oneQueue},
    {"BreadthFirstWithOneQueue", R"(for i in 3
  s[i]: upload 2ms # 0-2 2-4 4-6
end
for i in 3
  s[i]: kernel 2ms # 2-4 4-6 6-8
end
for i in 3
  s[i]: download 2ms # 6-8 8-10 10-12
end)",
     oneQueue},
    {"BothDirectionsAtOnce", "A: upload 50MB # 0-5\nB: download 70MB # 0-7"},
    {"BothDirectionsOnOneEngine", "A: upload 50MB # 0-5\nB: download 70MB # 5-12", oneEngine},
    {"NoCopyEngine", "A: upload 20MB # 0-2\nB: kernel 3ms # 2-5", {{"copy-engines", 0}}},
    {"CopiesGoAsTheyBecomeReady", "A: upload 1ms # 0-1\nA: upload 1ms # 3-4\nB: upload 2ms # 1-3"},
    {"WholeKernelsTakeTurns", "A: kernel 4ms # 0-4\nB: kernel 4ms # 4-8"},
    {"HalvesRunTogether",
     "A: kernel 4ms share=50% # 0-4\nB: kernel 3ms share=50% # 0-3\nC: kernel 2ms share=50% # 3-5"},
    {"ThirdsFit", "for i in 4\n s[i]: kernel 3ms share=100%/3 # 0-3 0-3 0-3 3-6\nend"},
    {"AKernelTakesWhatIsLeft", "A: kernel 4ms share=50% # 0-4\nB: kernel 3ms # 0-5"},
    {"OneKernelAtATime",
     "A: kernel 2ms share=10% # 0-2\nB: kernel 2ms share=10% # 2-4",
     {{"concurrent-kernels", 1}}},
    {"OneHardwareQueue", "queues 1\nA: kernel 2ms share=10% # 0-2\nA: kernel 2ms share=10% # "
                         "2-4\nB: kernel 1ms share=10% # 2-3"},
    {"TheDefaultStreamIsAFence",
     "A: upload 4ms # 0-4\ndefault: kernel 1ms # 4-5\nB: download 2ms # 5-7"},
    {"NonBlockingStreamsIgnoreIt", R"(stream A non-blocking
stream B non-blocking
A: upload 4ms # 0-4
default: kernel 1ms # 0-1
B: download 2ms # 0-2)"},
    {"PerThreadDefaultIsNoFence", R"(stream default per-thread
A: upload 4ms # 0-4
default: kernel 1ms # 0-1
B: download 2ms # 0-2)"},
    {"PerThreadStillMeetsTheLegacyOne", "per-thread: upload 4ms # 0-4\ndefault: kernel 1ms # 4-5"},
    {"AnEventNotYetRecorded", "B: wait e\nB: kernel 1ms # 0-1\nA: upload 5ms # 0-5\nA: record e"},
    {"AWaitTakesTheLastRecord", R"(A: upload 2ms # 0-2
A: record e
A: upload 2ms # 2-4
B: wait e
A: record e
B: kernel 1ms # 2-3
C: wait e
C: download 1ms # 4-5)"},
    {"SyncOfAStream",
     "A: upload 3ms # 0-3\nB: kernel 5ms # 0-5\nhost: sync A\nC: download 1ms # 3-4"},
    {"SyncOfAll", "A: upload 3ms # 0-3\nB: kernel 5ms # 0-5\nhost: sync\nC: download 1ms # 5-6"},
    {"TheHostWaitsForAnEvent",
     "A: upload 3ms # 0-3\nA: record e\nA: kernel 5ms # 3-8\nhost: wait e\nB: download 1ms # 3-4"},
    {"TheHostWorks",
     "host: work 2ms # 0-2\nA: kernel 3ms # 2-5\nhost: work 1ms # 2-3\nB: upload 1ms # 3-4"},
    {"PageableHoldsTheHost", "A: upload 30MB pageable # 0-3\nB: kernel 1ms # 3-4"},
    {"BlockingCopy",
     "A: kernel 2ms # 0-2\nhost: upload 10MB # 2-3\nstream B non-blocking\nB: download 1ms # 3-4"},
    {"FreeWaitsForAll", "host: allocate 1MB\nA: kernel 2ms # 0-2\nhost: free\nB: upload 1ms # 2-3"},
    {"MemsetAndCopyInTheGpu", "A: memset 1GB # 0-1\nA: copy 1GB # 1-3\nB: upload 2ms # 0-2"},
    {"AnUrgentKernelGetsIn", R"(stream H high-priority
A: kernel 8ms # 0-9
host: work 2ms # 0-2
H: kernel 1ms # 2-3)"},
    {"SmallKernelsKeepTheirSms", R"(stream H high-priority
A: kernel 4ms share=50% # 0-4
B: kernel 4ms share=50% # 0-4
C: kernel 1ms # 5-6
host: work 1ms # 0-1
H: kernel 1ms # 4-5)"},
    {"AHostFunctionHoldsItsStream",
     "A: kernel 1ms # 0-1\nA: function 2ms # 1-3\nA: kernel 1ms # 3-4\nB: upload 2ms # 0-2"},
    {"ThreadsIssueSideBySide", R"(for i in 2
  thread t[i]
    host: work (i+1)*1ms # 0-1 0-2
    per-thread: kernel 2ms share=50% # 1-3 2-4
    host: sync per-thread
  end
end
host: join
A: download 1ms # 4-5)"},
    {"AWaitForAnotherThreadsEvent", R"(thread waiter
  host: work 1ms # 0-1
  B: wait e
  B: kernel 1ms # 3-4
end
A: upload 3ms # 0-3
A: record e)"},
    {"AGraphForksAndJoins", R"(graph g
  a: upload 1ms # 0-1 4-5
  a: record up
  b: kernel 2ms share=50% # 0-2 4-6
  b: record made
  c: wait up
  c: wait made
  c: download 2ms # 2-4 6-8
end
A: launch g
B: launch g
B: kernel 1ms # 8-9)"},
    {"DoubleBuffering", R"(for i in 4
  if i >= 2
    feed: wait used[i-2]
  end
  feed: upload 2ms # 0-2 2-4 5-7 8-10
  feed: record filled
  calc: wait filled
  calc: kernel 3ms # 2-5 5-8 8-11 11-14
  calc: record used[i]
end)"},
};

class Paper : public testing::TestWithParam<OnPaper> {};

TEST_P(Paper, GivesEveryBarExactly)
{
    const core::Trace trace =
        test::predicted(GetParam().text, test::idealWith(GetParam().hardware));
    std::map<core::Index, std::string> bars;
    const auto note = [&](const auto& records, const std::vector<core::Written>& written) {
        for (std::size_t i = 0; i < records.size(); ++i)
            bars[written[i].line] +=
                fmt::format(" {}-{}", static_cast<double>(records[i].start) / 1e6,
                            static_cast<double>(records[i].end) / 1e6);
    };
    note(trace.operations, trace.scenario.operations);
    note(trace.ranges, trace.scenario.ranges);

    std::map<core::Index, std::string> expected;
    for (core::Index number = 0; const std::string& line : core::splitLines(GetParam().text)) {
        if (const std::size_t mark = line.find('#'); mark != std::string::npos)
            expected[number] = line.substr(mark + 1);
        ++number;
    }
    EXPECT_EQ(bars, expected);
}

INSTANTIATE_TEST_SUITE_P(Ideal, Paper, testing::ValuesIn(papers),
                         [](const auto& paper) { return paper.param.name; });

TEST(IdealGpu, GivesThePipelineTheTextbooksSpeedUps)
{
    const core::Workload& pipeline = core::workload("pipeline");
    for (const auto& [streams, speedUp] : {std::pair(2, 1.5), {4, 2.0}, {8, 2.4}}) {
        const core::Trace trace =
            predict(pipeline, pipeline.defaults().with("streams", streams), core::idealProfile());
        // Times are whole nanoseconds.
        EXPECT_NEAR(static_cast<double>(gpuSpan(*trace.baseline).length()),
                    speedUp * static_cast<double>(gpuSpan(trace).length()), 2);
    }
}

} // namespace
