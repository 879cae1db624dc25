#include "core/chart/model/Chart.h"
#include "core/import/Common.h"
#include "core/report/Interchange.h"
#include "tests/support/ImportFixture.h"

#include <nlohmann/json.hpp>

namespace {

using namespace core;
using test::fails;
using test::Figures;
using test::figuresOf;
using test::Import;
using test::replaced;
using test::warningsOf;
using testing::Contains;
using testing::HasSubstr;

TEST(RealTraces, GiveExactlyTheExpectedFigures)
{
    std::ifstream list(REAL_TRACES "/expected.json");
    if (!list)
        GTEST_SKIP() << "no real traces at " REAL_TRACES;
    const auto expected = nlohmann::json::parse(list);
    for (const auto& [name, facts] : expected.items()) {
        const Trace trace = openTrace(REAL_TRACES "/" + name);
        EXPECT_EQ(trace.origin, Origin::Imported);
        EXPECT_EQ(figuresOf(trace), facts["devices"].get<std::vector<Figures>>()) << name;
    }
}

void expectAsListed(const std::string& file, const nlohmann::json& facts)
{
    if (facts.contains("refusal")) {
        EXPECT_THAT([&] { openTrace(file); }, fails(Fault::BadInput, facts["refusal"]));
        return;
    }
    const Trace trace = openTrace(file);
    const bool isComplete = trace.loss == Loss();
    EXPECT_EQ(isComplete, facts.value("complete", isComplete));
    for (std::size_t gpu = 0; const Figures& some : facts.value("devices", std::vector<Figures>()))
        EXPECT_THAT(figuresOf(trace).at(gpu++), testing::IsSupersetOf(some));
}

TEST(RealTraces, ThatAreOddOpenOrAreRefusedAsListed)
{
    std::ifstream list(REAL_TRACES "/faults/expected.json");
    if (!list)
        GTEST_SKIP() << "no real traces at " REAL_TRACES;
    const auto expected = nlohmann::json::parse(list);
    for (const auto& [name, facts] : expected.items()) {
        SCOPED_TRACE(name);
        if (!facts.contains("profile"))
            expectAsListed(REAL_TRACES "/faults/" + name, facts);
    }
}

TEST(Decimal, IsExactWhereADoubleIsNot)
{
    const auto value = [](const char* text, int power) {
        return parseDecimal(text, power).value_or(Decimal{-7}).value;
    };
    EXPECT_EQ(value("1712195495505582.988", 3), 1'712'195'495'505'582'988);
    EXPECT_EQ(value("9.92E-04", 6), 992);
    EXPECT_EQ(value("-0.0016", 3), -2);
    EXPECT_EQ(value("12", 9), 12'000'000'000);
    for (const char* bad : {"", ".", "1.2.3", "1e", "1e999", "9999999999999999999", "x"})
        EXPECT_EQ(value(bad, 0), -7) << bad;
}

TEST_F(Import, ReadsNvprofCsvTheSameAfterASpreadsheet)
{
    const Trace clean = open(nvprofCsv);
    EXPECT_EQ(figuresOf(clean).at(0).at("copy_kernel_overlap_ns"), 10'407);
    EXPECT_EQ(clean.operations.at(0).bytes, 1536);
    EXPECT_EQ(clean.operations.at(0).source, MemoryKind::Pinned);
    EXPECT_EQ(clean.names.at(0), "add(int, int)");
    EXPECT_EQ(clean.device(1).name, "Some GPU");
    EXPECT_TRUE(warningsOf(clean).empty());

    const std::string european =
        replaced(replaced(nvprofCsv, ",(?! )", ";"), R"((\d)\.(\d))", "$1,$2");
    for (const std::string& variant :
         {"\xEF\xBB\xBF" + nvprofCsv, replaced(nvprofCsv, "\n", "\r\n"), european,
          replaced(european, R"((,\d+?)0+;)", "$1;"), "My \"run;;\n;;\n" + european + ";;;;\n",
          replaced(nvprofCsv, ",(?! )", "\t"),
          replaced(nvprofCsv, R"((\d+)\.(\d+))", R"("$1,$2")")}) {
        const Trace trace = open(variant);
        EXPECT_EQ(trace.operations, clean.operations) << variant;
        EXPECT_TRUE(warningsOf(trace).empty()) << variant;
    }
}

TEST_F(Import, SaysWhenCsvIsSpoiltRoundedOrCut)
{
    EXPECT_THAT([&] { open(replaced(nvprofCsv, "806.383704", "806.383.704")); },
                fails(Fault::BadInput, "regional settings"));
    EXPECT_THAT([&] { open(replaced(nvprofCsv, "ms,us.*\n", "")); },
                fails(Fault::BadInput, "no known unit"));
    EXPECT_THAT([&] { open(replaced(nvprofCsv, "806.390001", "#####")); },
                fails(Fault::BadInput, "row 2"));
    EXPECT_THAT(warningsOf(open(replaced(nvprofCsv, "\nms", "\ns"))),
                Contains(HasSubstr("rounds its times to 1.00 µs")));
    EXPECT_THAT(warningsOf(open(nvprofCsv.substr(0, nvprofCsv.find("int)")))),
                Contains(HasSubstr("incomplete")));
    EXPECT_THAT(warningsOf(open(nvprofCsv.substr(0, nvprofCsv.find("4,1,1")))),
                Contains(HasSubstr("incomplete")));

    const std::string nsys =
        "Start (ns),Duration (ns),Bytes (MB),Strm,Name\n\"1,000,001\",5,0.500,7,[CUDA memcpy "
        "Device-to-Host]\n1000009,5,None,7,k\n";
    EXPECT_EQ(figuresOf(open(nsys)).at(0).at("span_ns"), 13);
    EXPECT_EQ(open(nsys).operations.at(0).bytes, 500'000);
    EXPECT_THAT(warningsOf(open(replaced(nsys, "1000009", "1.00001E+09"))),
                Contains(HasSubstr("rounds its times")));
}

TEST_F(Import, ReadsNvprofWithItsCallsDefaultStreamAndRanges)
{
    const Trace trace = openDatabase(R"(
        CREATE TABLE StringTable AS SELECT 1 _id_, '_Z3addPf' value UNION SELECT 2, 'Some GPU' UNION SELECT 3, 'phase';
        CREATE TABLE CUPTI_ACTIVITY_KIND_DEVICE AS SELECT 0 id, 2 name, 2 numMemcpyEngines;
        CREATE TABLE CUPTI_ACTIVITY_KIND_CONTEXT AS SELECT 1 contextId, 0 deviceId, 7 nullStreamId;
        CREATE TABLE CUPTI_ACTIVITY_KIND_RUNTIME AS SELECT 41 cbid, 10 start, 20 [end], 5 processId, -3 threadId, 9 correlationId;
        CREATE TABLE CUPTI_ACTIVITY_KIND_MEMCPY AS SELECT 15 start, 30 [end], 1 contextId, 7 streamId, 9 correlationId, 1 copyKind, 1 srcKind;
        CREATE TABLE CUPTI_ACTIVITY_KIND_KERNEL AS SELECT 40 start, 50 [end], 1 name UNION SELECT 0, 0, 1;
        CREATE TABLE CUPTI_ACTIVITY_KIND_MARKER AS SELECT 1 id, 4 flags, 60 timestamp, 0 name UNION ALL SELECT 1, 2, 12, 3;)");
    const Operation& copy = trace.operations.at(0);
    EXPECT_EQ(copy.source, MemoryKind::Pageable);
    EXPECT_EQ(trace.streamName(copy.stream), "Default stream");
    EXPECT_EQ(trace.names[trace.calls.at(copy.call).name], "cudaMemcpyAsync");
    EXPECT_EQ(trace.names[trace.operations.at(1).name], "add(float*)");
    EXPECT_EQ(trace.device(0).copyEngines, 2);
    EXPECT_EQ(trace.loss.untimed, 1);
    EXPECT_EQ(trace.ranges.at(0).end - trace.ranges.at(0).start, 48);
    EXPECT_THAT(warningsOf(trace), Contains(HasSubstr("one at a time")));
}

TEST_F(Import, ReadsNsysByRealGpuAndLeavesPrivateStringsAndTheFileAlone)
{
    const Trace trace = openDatabase(R"(PRAGMA journal_mode = WAL;
        CREATE TABLE StringIds AS SELECT 1 id, 'cudaMemcpyAsync_ptsz_v7000' value UNION SELECT 2, 'SECRET=1';
        CREATE TABLE TARGET_INFO_CUDA_DEVICE AS SELECT 1 pid, 0 cudaId, 2 gpuId UNION SELECT 2, 0, 3;
        CREATE TABLE CUPTI_ACTIVITY_KIND_RUNTIME AS SELECT -5 start, 1 [end], 1 nameId, (1 << 24) + 4 globalTid, 9 correlationId;
        CREATE TABLE CUPTI_ACTIVITY_KIND_MEMCPY AS SELECT 1 start, 9 [end], 1 << 24 globalPid, 0 deviceId, 9 correlationId, 1 copyKind, 1 srcKind
            UNION SELECT 2, 8, 2 << 24, 0, 9, 11, 7;)");
    ASSERT_EQ(analyse(trace).size(), 2U);
    EXPECT_EQ(analyse(trace)[1].streams, 0) << "a migration is on no stream";
    EXPECT_EQ(trace.operations[0].source, MemoryKind::Pinned);
    EXPECT_THAT(trace.names, testing::ElementsAre("cudaMemcpyAsync"));
    EXPECT_EQ(trace.operations[1].call, none);
    EXPECT_FALSE(std::filesystem::exists(path + "-shm"));

    std::filesystem::resize_file(path, 5000);
    EXPECT_THAT([&] { openTrace(path); }, fails(Fault::BadInput, "cut off or damaged"));
}

TEST_F(Import, ReadsOlderNsysByTheCallsNamesAndCountsEachCallOnce)
{
    const Trace trace = openDatabase(R"(
        CREATE TABLE StringIds AS SELECT 1 id, 'cudaStreamWaitEvent_v3020' value UNION SELECT 2, 'k';
        CREATE TABLE TARGET_INFO_GPU AS SELECT 0 id, NULL name;
        CREATE TABLE TARGET_INFO_CUDA_GPU AS SELECT 0 deviceId, 'Old GPU' name;
        CREATE TABLE CUPTI_ACTIVITY_KIND_RUNTIME AS SELECT 1 start, 2 [end], 1 nameId, 9 correlationId, 0 eventClass
            UNION SELECT 1, 2, 1, 9, 67;
        CREATE TABLE CUPTI_ACTIVITY_KIND_KERNEL AS SELECT 5 start, 9 [end], 2 demangledName;
        CREATE TABLE CUPTI_ACTIVITY_KIND_SYNCHRONIZATION AS SELECT 9 correlationId, 3 syncType, 4 eventId;)");
    EXPECT_EQ(trace.calls.size(), 1U);
    EXPECT_EQ(trace.syncs.at(0).kind, SyncKind::StreamWait);
    EXPECT_EQ(trace.device(0).name, "Old GPU");
}

TEST_F(Import, TakesTheLimitsOfAnSmFromNsys)
{
    const Trace trace = openDatabase(R"(CREATE TABLE StringIds AS SELECT 1 id, 'k' value;
        CREATE TABLE TARGET_INFO_GPU AS SELECT 0 id, ' ' name, 24 maxBlocksPerSm, 102400 maxShmemPerSm;
        CREATE TABLE CUPTI_ACTIVITY_KIND_KERNEL AS SELECT 5 start, 9 [end], 1 demangledName;)");
    EXPECT_EQ(trace.device(0).name, "GPU 0");
    EXPECT_EQ(trace.device(0).blocksPerMultiprocessor, 24);
    EXPECT_EQ(trace.device(0).sharedBytesPerMultiprocessor, 100 * KiB);
}

TEST_F(Import, CountsARecordThatLacksOnlyItsStartAsUntimed)
{
    const Trace trace =
        open(R"({"type":"header","format":"sstrace","version":"1.0","origin":"measured"}
{"type":"kernel","start":0,"end":1700000000000000500}
{"type":"kernel","start":1700000000000000600,"end":1700000000000000900}
{"type":"end"})");
    EXPECT_EQ(gpuSpan(trace).length(), 300);
    EXPECT_EQ(trace.loss.untimed, 1);
}

TEST_F(Import, ReadsItsOwnChromeExportBackExactly)
{
    Trace exported = test::pipelineTrace();
    exported.origin = Origin::Predicted;
    exported.operations.back().end += 1;
    std::string text;
    writeChromeTrace(exported, {}, [&](std::string_view piece) { text += piece; });
    const Trace trace = open("\xEF\xBB\xBF" + text);
    EXPECT_EQ(figuresOf(trace), figuresOf(exported));
    EXPECT_EQ(trace.origin, Origin::Predicted);
    EXPECT_EQ(std::ranges::count(trace.operations, none, &Operation::call), 0);
    for (std::size_t size = 1; size + 2 < text.size(); size += 13)
        ASSERT_THAT([&] { open(text.substr(0, size)); }, fails(Fault::BadInput, "cut off")) << size;
}

TEST_F(Import, SaysWhatAnUnusableFileIs)
{
    const std::vector<std::pair<std::string, std::string>> cases{
        {"# CUDA_PROFILE_LOG_VERSION 2.0\nmethod,gputime\n", "old command-line profiler"},
        {"==1== NVPROF is profiling\n   Start  Duration  Stream  Name\n", "no whole row"},
        {R"csv("Type","Time(%)","Time","Calls","Name")csv", "summary"},
        {"NVIDIA Tegra Profiler Report 2025@3", "nsys export -t sqlite '"},
        {"PK\3\4", "save the sheet as CSV"},
        {"version https://git-lfs.github.com/spec/v1\noid sha256:0\nsize 1\n", "git lfs pull"},
        {"<?xml version=\"1.0\"?>\n<session version=\"1.0\"/>", "Visual Profiler"},
        {"<!DOCTYPE html>\n<title>trace.json</title>", "raw file"},
        {"\n\x40\x08\x01\x12\x0d/device:GPU:0\x1a", "XPlane"},
        {R"({"rocprofiler-sdk-tool": []})", "rocprof"},
        {R"({"traceEvents": [{"ph": "X", "args": {"BeginNs": "1"}}]})", "rocprof"},
        {"Index,KernelName,BeginNs,EndNs\n", "rocprof"},
        {"==PROF== Connected to process 1\n", "Nsight Compute"},
        {R"([{"ph": "X", "cat": "v8", "ts": 1, "dur": 1}])", "neither PyTorch nor TensorFlow"},
        {" \n", "It is empty"},
        {R"({"a": 1})", "no trace events"},
        {R"({"traceEvents": [{"args": {"x":)" + std::string(99, '[') + std::string(99, ']') +
             "}}]}",
         "limit of 64"},
        {R"([{"ph":"X","cat":"kernel","ts":1,"dur":1},{"ph":"X","cat":"kernel","ts":1e15,"dur":1}])",
         "100 days"}};
    for (const auto& [content, words] : cases)
        EXPECT_THAT([&] { open(content); }, fails(Fault::BadInput, words));
    EXPECT_THAT([&] { openDatabase("CREATE VIEW StringIds AS SELECT 1"); },
                fails(Fault::BadInput, "neither nsys nor nvprof"));
    for (const char* tables : {"CREATE TABLE rocpd_op(id)", "CREATE TABLE rocpd_region_5e1f(id)",
                               "CREATE TABLE A(BeginNs); CREATE TABLE HIP(BeginNs)"})
        EXPECT_THAT([&] { openDatabase(tables); }, fails(Fault::BadInput, "AMD's rocprof"));
}

TEST(StartUp, IsLeftOutOfTheFirstView)
{
    using enum OperationKind;
    const auto chart = makeChart(std::make_shared<Trace>(test::traceOf(
        {{Memset, 10, 20}, {Kernel, 9'000'000, 9'500'000}, {Kernel, 9'900'000, 9'990'000}})));
    EXPECT_NEAR(static_cast<double>(chart->work.start), 9e6, 5e4);
}

} // namespace
