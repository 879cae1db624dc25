#include "core/diagnosis/Diagnosis.h"
#include "core/import/Open.h"
#include "tests/gpu/OnGpu.h"
#include "tests/support/Command.h"
#include "tests/support/RecordedData.h"
#include "tests/support/RecordedWaits.h"
#include "tests/support/Torch.h"

#include <QJsonValue>
#include <QStandardPaths>
#include <QTemporaryDir>
#include <cuda_runtime_api.h>

namespace {

using namespace core;
using testing::HasSubstr;

class Record : public test::OnGpu {
protected:
    test::Outcome record(const QStringList& command)
    {
        return test::streamscope(QStringList{"record", "-o", file} + options + QStringList{"--"} +
                                 command);
    }

    /// Expects a whole trace with this many kernels, each joined to its call.
    Trace traced(const QString& mode, std::int64_t kernels)
    {
        const test::Outcome outcome = record({subject, mode});
        EXPECT_EQ(outcome.code, 0);
        Trace trace = openTrace(file.toStdString());
        EXPECT_EQ(trace.loss, Loss()) << outcome.err;
        EXPECT_EQ(analyse(trace).at(0).count(OperationKind::Kernel), kernels);
        EXPECT_EQ(std::ranges::count(trace.operations, none, &Operation::call), 0);
        return trace;
    }

    static std::set<std::string> namesOf(const Trace& trace, const std::vector<HostCall>& calls)
    {
        std::set<std::string> names;
        for (const HostCall& call : calls)
            names.insert(trace.names[call.name]);
        return names;
    }

    QString written(const QString& name, const QByteArray& text) const
    {
        QFile source(folder.filePath(name));
        EXPECT_TRUE(source.open(QFile::WriteOnly) && source.write(text) > 0);
        return source.fileName();
    }

    static std::vector<std::string> linesOf(const Trace& trace)
    {
        std::vector<std::string> lines;
        for (const Operation& op : trace.operations) {
            const Place* place = trace.placeOf(op.call);
            lines.push_back(place != nullptr ? place->label() : "");
        }
        return lines;
    }

    QStringList options;
    QTemporaryDir folder;
    QString file = folder.filePath("trace");
    QString subject = QCoreApplication::applicationDirPath() + "/streamscope-test-subject";
};

TEST_F(Record, KeepsTheWaitsThatTimingDoesNotShow)
{
    test::expectWhatIfsWithinATenth([&](const char* mode, int length) {
        EXPECT_EQ(record({QCoreApplication::applicationDirPath() + "/streamscope-test-waits", mode,
                          QString::number(length)})
                      .code,
                  0);
        return openTrace(file.toStdString());
    });
}

TEST_F(Record, NotesTheDataThatDecidesRacesAndAdvice)
{
    const auto recorded = [&](const char* mode) {
        EXPECT_EQ(
            record({QCoreApplication::applicationDirPath() + "/streamscope-test-data", mode}).code,
            0);
        return openTrace(file.toStdString());
    };
    test::expectOnlyTheRacesThatAreThere(recorded);
    test::expectOnlyAdviceThatKeepsTheResult(recorded);
}

TEST_F(Record, ACheckShowsOnlyTheRacesThatAreThere)
{
    const auto codeOf = [](const char* mode, const char* option = "") {
        return test::streamscope({"check",
                                  QCoreApplication::applicationDirPath() + "/streamscope-test-data",
                                  mode, option})
            .code;
    };
    EXPECT_EQ(codeOf("scratch-race"), 1);
    EXPECT_EQ(codeOf("graph"), 0);
    EXPECT_EQ(codeOf("staging", "fetch"), 0);
    EXPECT_EQ(codeOf("staging"), 4) << "it downloads nothing, so nothing can be told";
}

TEST_F(Record, ATrialKeepsOnlyTheCuresThatKeepTheResult)
{
    for (const auto& [mode, cause, isSame] : {std::tuple("apart", "host-sync", true),
                                              {"pinning", "allocation", true},
                                              {"scratch", "host-sync", false},
                                              {"staging", "host-sync", false},
                                              {"feedback", "host-sync", false}}) {
        const QJsonValue tried =
            test::streamscope({"try", "--json", "--rounds", "3", "--fix", cause,
                               QCoreApplication::applicationDirPath() + "/streamscope-test-data",
                               mode, "fetch"})
                .json()["tried"][0];
        EXPECT_EQ(tried["same_result"], isSame) << mode << tried["reason"].toString().toStdString();
        EXPECT_EQ(tried["after_ns"].isNull(), !isSame) << mode;
    }
}

TEST_F(Record, APlainProgramWithItsDeviceAndDefaultStream)
{
    const Trace trace = traced("plain", 3);
    EXPECT_EQ(trace.operations.size(), 6U);
    EXPECT_EQ(trace.device(0).name, device.name);
    EXPECT_EQ(trace.device(0).copyEngines, device.copyEngines);
    EXPECT_EQ(trace.streamName(trace.operations.at(0).stream), "Default stream");
    EXPECT_EQ(trace.operations.at(0).source, MemoryKind::Pinned);
    EXPECT_THAT(namesOf(trace, trace.calls),
                testing::IsSupersetOf({"cudaLaunchKernel", "cudaMalloc"}));
}

TEST_F(Record, ThreadsWithTheirOwnDefaultStreams)
{
    const Trace trace = traced("threads", 12);
    EXPECT_GE(trace.threads.size(), 4U);
    EXPECT_EQ(analyse(trace).at(0).streams, 4);
}

TEST_F(Record, ChildrenThatExecOrOnlyFork)
{
    const Trace trace = traced("children", 6);
    EXPECT_NE(trace.streams[trace.operations.front().stream].key.process,
              trace.streams[trace.operations.back().stream].key.process);
    EXPECT_EQ(trace.devices.size(), 1U);
}

TEST_F(Record, AChildThatLeavesByExitAndAProgramThatExecs)
{
    EXPECT_EQ(traced("fork", 3).ranges.size(), 1U);
    const Trace replaced = traced("exec", 6);
    EXPECT_NE(replaced.operations.front().stream, replaced.operations.back().stream);
}

TEST_F(Record, EventsPrioritiesAndHostFunctionsWithNoGuessing)
{
    const Trace trace = traced("events", 3);
    const Diagnosis diagnosis = diagnose(trace);
    const auto waiting = std::ranges::find(trace.operations, -1, [&](const Operation& op) {
        return trace.streams[op.stream].priority;
    });
    ASSERT_NE(waiting, trace.operations.end());
    const Wait& wait =
        diagnosis.waits[static_cast<std::size_t>(waiting - trace.operations.begin())];
    EXPECT_EQ(trace.streams[waiting->stream].kind, StreamKind::NonBlocking);
    EXPECT_EQ(trace.streams[trace.operations[0].stream].kind, StreamKind::Blocking);
    EXPECT_EQ(wait.after, 0U);
    EXPECT_FALSE(wait.inferred);
    ASSERT_EQ(trace.ranges.size(), 2U);
    for (const HostCall& function : trace.ranges) {
        EXPECT_GE(function.start + 50'000, waiting->end);
        EXPECT_GE(function.end - function.start, 3'000'000);
    }
}

TEST_F(Record, BuffersAndTheLinksRates)
{
    const Trace trace = traced("plain", 3);
    ASSERT_TRUE(trace.data);
    EXPECT_EQ(std::ranges::count(trace.data->operations, none), 3) << "kernels with no pointer";
    EXPECT_EQ(trace.data->of(0).front().buffer, trace.data->of(5).back().buffer);
    EXPECT_GT(trace.device(0).rates.bothWays, trace.device(0).rates.upload / 2);
    EXPECT_GT(trace.device(0).rates.upload, 1);
    options = {"--no-rates"};
    EXPECT_EQ(traced("plain", 3).device(0).rates, Rates());
}

TEST_F(Record, OnlyBetweenTheProfilersStartAndStop)
{
    traced("profiled", 9);
    options = {"--profiler-range"};
    EXPECT_EQ(traced("profiled", 3).operations.size(), 6U);
}

TEST_F(Record, LinesOfCudaSource)
{
    const QString nvcc = QStandardPaths::findExecutable("nvcc");
    if (nvcc.isEmpty())
        GTEST_SKIP() << "nvcc is not on the PATH";
    const QString source = written("mine.cu", R"(__global__ void plain(int* x) { *x = 1; }
template <int N> __global__ void generic(int* x) { *x = N; }
int main() {
    int* x; cudaMalloc(&x, 4);
    plain<<<1, 1>>>(x);
    generic<2><<<1, 1>>>(x);
    int y; cudaMemcpy(&y, x, 4, cudaMemcpyDeviceToHost);
    return y - 2;
})");
    options = {"--lines"};
    subject = folder.filePath("mine");
    for (const char* level : {"-O0", "-O3"}) {
        ASSERT_EQ(QProcess::execute(nvcc, {"-g", level, "-arch=native", "-o", subject, source}), 0);
        EXPECT_THAT(linesOf(traced("", 2)),
                    testing::ElementsAre("mine.cu:5", "mine.cu:6", "mine.cu:7"))
            << level;
    }
}

TEST_F(Record, PythonsForkedWorkersWithTheirLines)
{
    options = {"--lines"};
    const test::Outcome outcome =
        record({"python3", written("mine.py", R"(import multiprocessing, torch
def work(_):
    x = torch.ones(9, device="cuda")
    return (x + x).tolist()
if __name__ == "__main__":
    for way in "fork", "forkserver":
        with multiprocessing.get_context(way).Pool(1) as pool:
            pool.map(work, [0])
)")});
    if (outcome.code == 2 || outcome.err.find("No module named") != std::string::npos)
        GTEST_SKIP() << "PyTorch is not installed";
    const Trace trace = openTrace(file.toStdString());
    EXPECT_EQ(trace.loss, Loss()) << outcome.err;
    EXPECT_THAT(linesOf(trace), testing::ElementsAre("mine.py:3", "mine.py:4", "mine.py:4",
                                                     "mine.py:3", "mine.py:4", "mine.py:4"));
}

TEST_F(Record, GraphsNodeByNodeTheDriverApiAndAReset)
{
    traced("graph", 10);
    traced("reset", 6);
    const Trace driver = traced("driver", 0);
    EXPECT_EQ(driver.names[driver.calls.at(driver.operations.at(0).call).name], "cuMemcpyHtoD");
}

TEST_F(Record, NvtxRangesEvenFromBeforeCudaStarts)
{
    const Trace trace = traced("ranges", 3);
    EXPECT_THAT(namesOf(trace, trace.ranges), testing::ElementsAre("before CUDA starts", "work"));
    EXPECT_EQ(trace.ranges.at(0).thread, trace.calls.at(trace.operations.at(0).call).thread);
}

TEST_F(Record, AKillLosesLessThanASecond)
{
    const test::Outcome outcome = record({subject, "crash"});
    EXPECT_EQ(outcome.code, 128 + 9);
    const Trace trace = openTrace(file.toStdString());
    EXPECT_TRUE(trace.loss.cutShort);
    const Operation& last = trace.operations.at(trace.operations.size() - 1);
    const Nanos lost =
        (std::stoll(outcome.out) - std::ssize(trace.operations)) * (last.end - last.start);
    std::cout << "lost " << formatDuration(lost) << '\n';
    EXPECT_LT(lost, 1'000'000'000);
}

TEST_F(Record, SaysWhenTheProgramUsesCuptiOrNoCuda)
{
    for (const char* mode : {"cupti-early", "cupti-late", "cupti-careful"}) {
        const test::Outcome outcome = record({subject, mode});
        EXPECT_EQ(outcome.code, 0);
        EXPECT_THAT(outcome.err, HasSubstr("uses CUPTI itself")) << mode;
    }
    EXPECT_THAT(record({subject}).err, HasSubstr("never used CUDA"));
}

TEST_F(Record, PyTorchWithAndWithoutItsOwnProfiler)
{
    const test::Outcome outcome = record({"python3", "-c", test::torchScript});
    if (outcome.code == 2 || outcome.err.find("No module named") != std::string::npos)
        GTEST_SKIP() << "PyTorch is not installed";
    const Trace trace = openTrace(file.toStdString());
    EXPECT_EQ(trace.loss, Loss()) << outcome.err;
    EXPECT_EQ(analyse(trace).at(0).count(OperationKind::Upload), 10);
    EXPECT_THAT(namesOf(trace, trace.ranges), testing::Contains("rounds"));

    const test::Outcome profiled =
        record({"python3", "-c",
                "import torch\nprint(torch.version.cuda)\n"
                "with torch.profiler.profile():\n    torch.ones(9).cuda().sum().item()"});
    if (QFile::exists(
            QCoreApplication::applicationDirPath() +
            QString("/../lib/libstreamscope-tracer-%1.so").arg(std::stoi(profiled.out)))) {
        EXPECT_THAT(profiled.err, HasSubstr("uses CUPTI itself"));
        return;
    }
    // With no tracer for its major version, it has another library, which cannot take CUPTI from
    // ours.
    const Trace kept = openTrace(file.toStdString());
    EXPECT_EQ(kept.loss, Loss());
    EXPECT_EQ(analyse(kept).at(0).count(OperationKind::Kernel), 1);
}

TEST_F(Record, CuPyWithKernelsCompiledAsItRuns)
{
    const test::Outcome outcome = record({"python3", "-c", R"(
import cupy, cupyx
data = cupyx.zeros_pinned(1 << 20, "float32")
for stream in [cupy.cuda.Stream(non_blocking=True) for _ in range(3)]:
    with stream:
        x = cupy.empty(data.shape, data.dtype)
        x.set(data)
        (x + 1).get()
)"});
    if (outcome.code == 2 || outcome.err.find("No module named") != std::string::npos)
        GTEST_SKIP() << "CuPy is not installed";
    const Trace trace = openTrace(file.toStdString());
    EXPECT_EQ(trace.loss, Loss()) << outcome.err;
    const Activity activity = analyse(trace).at(0);
    EXPECT_EQ(activity.streams, 3);
    for (const auto kind : {OperationKind::Upload, OperationKind::Kernel, OperationKind::Download})
        EXPECT_EQ(activity.count(kind), 3);
    EXPECT_EQ(std::ranges::count(trace.operations, none, &Operation::call), 0);
}

TEST_F(Record, AWorkloadRunsBehindACommandToo)
{
    const test::Outcome outcome =
        test::streamscope({"run", "concurrent-kernels", "--set", "connections=2", "--set",
                           "blocks=4", "--via", "nice -n 1", "--json"});
    EXPECT_EQ(outcome.json()["run"]["verified"], true) << outcome.err;
}

} // namespace
