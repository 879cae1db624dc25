#include "core/chart/summary/Summary.h"
#include "core/engine/Profile.h"
#include "core/formats/Protocol.h"
#include "core/formats/TraceFile.h"
#include "core/formats/TraceWriter.h"
#include "core/import/Open.h"
#include "core/input/Lines.h"
#include "tests/support/Samples.h"

#include <fcntl.h>

#include <filesystem>
#include <fstream>

namespace {

using namespace core;
using test::fails;

std::string textOf(const Trace& trace)
{
    std::string text;
    writeTrace(trace, [&](std::string_view line) { text += line; });
    return text;
}

std::string replaced(std::string text, const std::string& from, const std::string& to)
{
    for (auto at = text.find(from); at != std::string::npos; at = text.find(from, at + to.size()))
        text.replace(at, from.size(), to);
    return text;
}

class TraceFile : public testing::Test {
protected:
    void TearDown() override { std::filesystem::remove(path); }

    Trace load(const std::string& content) const
    {
        std::ofstream(path, std::ios::binary) << content;
        return openTrace(path);
    }

    auto loading(const std::string& content) const
    {
        return [this, content] { load(content); };
    }

    const std::string path = testing::TempDir() + "trace" + std::to_string(getpid());
    const std::string clean = textOf(load(textOf(test::pipelineTrace()))); // which adds its flow
};

TEST_F(TraceFile, KeepsEveryKindOfRecord)
{
    TraceBuilder builder;
    constexpr Nanos epoch = 1'800'000'000'000'000'001;
    const Index stream = builder.describe({{5, 1, 2, 3}, StreamKind::NonBlocking, -2, 4});
    builder.add(
        HostCall{epoch, epoch + 3, builder.name("<b>&\"=cmd|x µ"), builder.thread({5, 6}), 9});
    builder.add(Operation{epoch + 4, epoch + 8, 77, stream, none, none, none, 9, 11,
                          OperationKind::Memset, MemoryKind::Unknown, MemoryKind::Device});
    builder.add(Sync{SyncKind::StreamWait, 5, 9, stream, none, 12});
    builder.addRange({epoch + 1, epoch + 9, builder.name("epoch 1"), builder.thread({5, 6})});
    builder.add(Overhead{epoch + 1, epoch + 2, builder.name("Loading"), 9});

    builder.trace().markers = {{epoch + 2, "here"}};
    Trace saved = std::move(builder).finish();
    saved.origin = Origin::Predicted;
    saved.loss = {3, 4, true};
    saved.environment = {{"CUDA_LAUNCH_BLOCKING", "1"}};
    saved.devices = {{.index = 1,
                      .name = "G",
                      .integrated = false,
                      .rates = {1.5, 2, 3, 4, 2.5},
                      .attributes = {{"ECC", "no"}}}};
    saved.run = core::RunInfo{"fft",
                              {{{"work", "auto"}}},
                              {{{"work", 5}}},
                              Verdict{true, "Yes."},
                              1,
                              2,
                              {3, 4},
                              {{"fft_ns", 1.5, "2 ns", "per FFT"}}};
    saved.code = {"", "  f();"};
    saved.calls[0].line = 1;

    const Trace loaded = load(textOf(saved));
    const auto parts = [](const Trace& t) {
        return std::tie(t.origin, t.epoch, t.devices, t.environment, t.names, t.streams, t.threads,
                        t.operations, t.calls, t.syncs, t.overheads, t.loss, t.run, t.code,
                        t.ranges, t.markers);
    };
    EXPECT_TRUE(parts(loaded) == parts(saved)) << textOf(loaded);
}

TEST_F(TraceFile, ReadsTheSameHoweverItWasSaved)
{
    for (const std::string& variant :
         {clean, "\xEF\xBB\xBF" + clean, replaced(clean, "\n", "\r\n"),
          '\n' + replaced(clean, "\n", " \n\n"), clean.substr(0, clean.size() - 1),
          replaced(clean, "\"1.2\"", R"("1.7","later":[1])"),
          replaced(clean, R"({"type":"end")", "{\"type\":\"later\"}\n{\"type\":\"end\"")})
        EXPECT_EQ(textOf(load(variant)), clean);
}

TEST_F(TraceFile, ReadsGzipByContent)
{
    const int descriptor = creat(path.c_str(), 0600);
    storeText(descriptor, true, 1, [&](const Sink& sink) { sink(clean); });
    close(descriptor);
    EXPECT_LT(std::filesystem::file_size(path), clean.size() / 2);
    EXPECT_EQ(textOf(openTrace(path)), clean);
}

TEST_F(TraceFile, IsNotInheritedByAProgramStartedWhileItIsSaved)
{
    const int descriptor = open(path.c_str(), O_WRONLY | O_CREAT | O_CLOEXEC, 0600);
    std::vector<int> flags;
    storeText(descriptor, false, 1, [&](const Sink&) {
        for (const auto& entry : std::filesystem::directory_iterator("/proc/self/fd")) {
            std::error_code notAFile;
            if (std::filesystem::equivalent(entry, path, notAFile))
                flags.push_back(fcntl(std::stoi(entry.path().filename()), F_GETFD));
        }
    });
    close(descriptor);
    EXPECT_THAT(flags, testing::AllOf(testing::Not(testing::IsEmpty()), testing::Each(FD_CLOEXEC)));
}

TEST_F(TraceFile, OpensWhenCutAnywhereAndSaysItIsIncomplete)
{
    for (std::size_t size = clean.find('\n'); size + 1 < clean.size(); size += 7) {
        const Trace trace = load(clean.substr(0, size));
        ASSERT_THAT(summarise(trace, analyse(trace)).warnings,
                    testing::Contains(testing::HasSubstr("incomplete")))
            << size;
    }
}

TEST_F(TraceFile, NamesWhatIsWrong)
{
    const std::vector<std::pair<std::string, std::string>> cases{
        {"", "empty"},
        {"name,start\n", "not a trace"},
        {std::string("{\0\"\0t\0y\0p\0e\0", 12), "UTF-16"},
        {"{\n  \"format\": \"sstrace\"\n}\n", "many lines"},
        {replaced(clean, "\"1.2\"", "\"2.0\""), "format version 2.0"},
        {replaced(clean, R"("type":"flow",)", "oops"), "Line 2 is damaged"},
        {replaced(clean, "\"start\":0", "\"start\":-5"), "'start' must be from 0"},
        {replaced(clean, "\"start\":0", R"("start":"x")"), "'start' must be a whole number"},
        {clean + clean, "second trace"},
        {clean + std::string(longestLine + 1, 'x'), "limit of 1 MiB"}};
    for (const auto& [content, words] : cases)
        EXPECT_THAT(loading(content), fails(Fault::BadInput, words)) << words;
    EXPECT_THAT([] { openTrace("/no/such/file"); }, fails(Fault::BadInput, "No such file"));
    EXPECT_THAT([] { openTrace("/"); }, fails(Fault::BadInput, "directory"));
}

TEST_F(TraceFile, RefusesAHugeFileWithoutReadingIt)
{
    load(clean);
    std::filesystem::resize_file(path, largestTraceFile + 1);
    EXPECT_THAT([&] { openTrace(path); }, fails(Fault::BadInput, "limit of 8 GiB"));
}

TEST_F(TraceFile, RefusesTooManyRecordsBeforeItReadsAny)
{
    // The second line would be refused first, if it were read.
    const std::string start = clean.substr(0, clean.find('\n')) + "\nrubbish\n";
    EXPECT_THAT(loading(start + std::string(mostRecords, '\n')),
                fails(Fault::BadInput, "limit of 30,000,000"));
    EXPECT_THAT(loading(start + "\n\n"), testing::Not(fails(Fault::BadInput, "limit")));
}

TEST_F(TraceFile, StopsWhenCancelled)
{
    load(clean);
    const std::stop_source cancel;
    cancel.request_stop();
    EXPECT_THAT([&] { openTrace(path, {{}, cancel.get_token()}); }, fails(Fault::Cancelled, ""));
}

TEST(Format, Version1Point0OpensWhole)
{
    const Trace trace = openTrace(TEST_DATA "/format-1.0.sstrace.gz");
    EXPECT_EQ(trace.operations.size(), 6U);
    EXPECT_EQ(trace.calls.size(), 20U);
    EXPECT_EQ(std::ranges::count(trace.syncs, SyncKind::StreamWait, &Sync::kind), 8);
    EXPECT_EQ(trace.devices.at(0).copyEngines, 3);
    EXPECT_THAT(trace.code.at(trace.calls.at(0).line), testing::HasSubstr("cudaMemcpyAsync"));
    EXPECT_EQ(trace.run.value_or(RunInfo()).parameters.choice("wait"), "event");
    EXPECT_EQ(trace.baseline->operations.size(), 3U);
}

TEST(Format, Version1Point1OpensWholeWithItsProfile)
{
    const Trace trace = openTrace(TEST_DATA "/format-1.1.sstrace.gz");
    EXPECT_EQ(trace.origin, Origin::Predicted);
    EXPECT_EQ(trace.operations.size(), 12U);
    for (const Trace* section : {&trace, trace.baseline.get()}) {
        const Profile& profile = *section->models.at(0);
        EXPECT_EQ(profile.device.name, "GeForce GTX 460");
        EXPECT_EQ(profile.hardware.queueing, Queueing::InOrder);
        EXPECT_NEAR(profile.link.upload.topSpeed(), 5.7, 0.01);
    }
}

TEST(Format, Version1Point1OpensWholeWithItsEdits)
{
    const Trace trace = openTrace(TEST_DATA "/format-1.1-edits.sstrace.gz");
    EXPECT_EQ(trace.origin, Origin::Measured);
    EXPECT_EQ(trace.operations.size(), 24U);
    EXPECT_THAT(trace.changes, testing::ElementsAre(
                                   Change{.kind = ChangeKind::Pipeline, .chunks = 16, .streams = 4},
                                   Change{.kind = ChangeKind::KernelTime, .factor = 0.45}));
}

TEST(Format, Version1Point2OpensWholeWithItsFlowAndRaces)
{
    const Trace trace = openTrace(TEST_DATA "/format-1.2.sstrace.gz");
    EXPECT_EQ(trace.origin, Origin::Measured);
    EXPECT_EQ(trace.races.size(), 3U);
    const DataFlow flow = trace.flow.value_or(DataFlow());
    EXPECT_THAT(flow.buffers, testing::UnorderedElementsAre("h", "in", "p", "q", "out", "res"));
    EXPECT_EQ(std::ranges::count(flow.streamWork, true, &DataFlow::StreamWork::isNode), 3);
}

TEST(Protocol, CarriesARequest)
{
    const Request request{"pipeline", {{{"streams", 8}, {"memory", "pinned"}}}, 2};
    EXPECT_EQ(requestFrom(requestLine(request)), request);
}

} // namespace
