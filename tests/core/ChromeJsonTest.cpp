// The JSON of PyTorch and TensorFlow.

#include "tests/support/ImportFixture.h"

#include <fmt/format.h>

namespace {

using test::figuresOf;
using testing::Contains;
using testing::HasSubstr;
using ChromeJson = test::Import;

std::string torchTrace(const std::string& name, int kernels = 1)
{
    std::string text =
        R"({"schemaVersion": 1, "deviceProperties": [{"id": 0, "name": ""}], "traceEvents": [)";
    for (int i = 0; i < kernels; ++i)
        text += fmt::format(R"({}{{"ph": "X", "cat": "kernel", "name": "{}", "pid": 0, "tid": 7, )"
                            R"("ts": {}, "dur": 4, "args": {{"device": 0, "stream": 7}}}})",
                            i == 0 ? "" : ",\n", name, 100 + 10 * i);
    return text + "]}\n";
}

TEST_F(ChromeJson, KeepsNamesThatPyTorchFailedToEscape)
{
    for (const char* name : {"a\xFFz", "a\x01z", "a\tz", R"(a C:\Users\x\lib z)", R"(a\ud800z)"}) {
        const core::Trace trace = open(torchTrace(name));
        EXPECT_THAT(trace.names.at(trace.operations.at(0).name),
                    testing::AllOf(testing::StartsWith("a"), testing::EndsWith("z")));
        EXPECT_EQ(trace.device(0).name, "GPU 0");
    }
}

TEST_F(ChromeJson, KeepsNamesWithBareQuotesWhereverItsPiecesEnd)
{
    for (const std::string name :
         {R"({"size": "large", "tags": ["a", "b"]}: run)", R"("a", "b": c)", R"x(split(","))x",
          R"(a 19" rack, "x)", R"(say "C:\dir\")"}) {
        const core::Trace trace = open(torchTrace(name, name[0] == '{' ? 12'000 : 2));
        EXPECT_EQ(trace.operations.size(), name[0] == '{' ? 12'000U : 2U) << name;
        EXPECT_THAT(trace.names, testing::ElementsAre(name));
    }
}

TEST_F(ChromeJson, PassesOverArgumentsThatAreNoJson)
{
    for (const std::string value : {"inf", "-inf", "nan", "Infinity", "[1, inf]",
                                    R"("{"a": "b", "c": 1}")", R"x("f("x", y)")x"}) {
        const core::Trace trace = open(test::replaced(torchTrace("k", 2), R"("stream")",
                                                      ("\"rate\": " + value + ", $&").c_str()));
        EXPECT_EQ(trace.operations.size(), 2U) << value;
        EXPECT_EQ(trace.streams.at(0).key.id, 7U) << value;
    }
}

TEST_F(ChromeJson, IsReadWholeWhereverItsPiecesEnd)
{
    const std::string name = R"(odd \"}],[{\" name \\)";
    const core::Trace trace = open(torchTrace(name, 30'000));
    EXPECT_EQ(trace.operations.size(), 30'000U);
    EXPECT_THAT(trace.names, testing::ElementsAre(R"(odd "}],[{" name \)"));
}

TEST_F(ChromeJson, ShowsAllOfTracesThatWereJoined)
{
    const core::Trace trace = open(torchTrace("first", 2) + torchTrace("second", 3));
    ASSERT_EQ(figuresOf(trace).size(), 2U);
    EXPECT_EQ(figuresOf(trace)[1].at("kernels"), 3);
    EXPECT_THAT(test::warningsOf(trace), Contains(HasSubstr("2 traces joined")));
}

TEST_F(ChromeJson, CountsTensorFlowsWorkOnceThoughItsRowsRepeatIt)
{
    std::string text = R"({"traceEvents": [)";
    const auto row = [&](int process, const char* name) {
        text += fmt::format(
            R"({{"ph": "M", "name": "process_name", "pid": {}, "args": {{"name": "{} Compute"}}}},)",
            process, name);
    };
    const auto work = [&](int process, const char* name, int start) {
        text += fmt::format(
            R"({{"ph": "X", "cat": "Op", "name": "{}", "pid": {}, "tid": 0, "ts": {}, "dur": 30}},)",
            name, process, start);
    };
    row(1, "/job:localhost/replica:0/task:0/device:GPU:1");
    work(1, "Conv2D", 1000);
    const std::string hostOnly = text + "{}]}";
    row(2, "/device:GPU:1/stream:all");
    row(3, "/device:GPU:1/stream:24");
    row(4, "/device:GPU:1/stream:25");
    row(5, "/device:GPU:1/memcpy");
    for (const int process : {2, 3})
        work(process, "Conv2D", 1020);
    for (const int process : {4, 5})
        work(process, "MEMCPYDtoH", 1040);
    const core::Trace trace = open(text + "{}]}");
    EXPECT_THAT(trace.title, HasSubstr("TensorFlow"));
    EXPECT_THAT(figuresOf(trace).at(0),
                testing::IsSupersetOf(test::Figures{
                    {"kernels", 1}, {"d2h_copies", 1}, {"copy_kernel_overlap_ns", 10'000}}));
    EXPECT_THAT([&] { open(hostOnly); }, test::fails(core::Fault::BadInput, "CUPTI"));
}

TEST_F(ChromeJson, PutsAPeerCopyOnTheGpuThatRanIt)
{
    const core::Trace trace = open(R"json({"traceEvents": [{"ph": "X", "cat": "gpu_memcpy",
        "name": "Memcpy PtoP (Device -> Device)", "pid": 0, "tid": 9, "ts": 1, "dur": 2,
        "args": {"fromDevice": 3, "inDevice": 3, "toDevice": 0, "inContext": 4, "stream": 9}}]})json");
    EXPECT_EQ(trace.streams.at(0).key.device, 3U);
    EXPECT_EQ(trace.streams.at(0).key.context, 4U);
}

} // namespace
