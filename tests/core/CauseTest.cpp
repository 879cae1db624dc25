// The causes that whole programs have, each beside a healthy case, and the words for them.

#include "core/diagnosis/Diagnosis.h"
#include "core/diagnosis/Dialect.h"
#include "tests/support/Mistakes.h"
#include "tests/support/OwnPrograms.h"
#include "tests/support/Samples.h"
#include "tests/support/Scenarios.h"

namespace {

using namespace core;
using testing::HasSubstr;

class WholeProgramCause : public testing::Test {
protected:
    static constexpr Nanos ms = 1'000'000;

    void launch(std::uint32_t stream, Nanos length, const std::string& name = "step")
    {
        script.kernel = name;
        script.submit(OperationKind::Kernel, stream, length);
    }

    Diagnosis judged() { return diagnose(std::exchange(script, test::ScriptedTrace()).finish()); }

    test::ScriptedTrace script;
};

TEST_F(WholeProgramCause, HostWorkIsNamedByItsRangeAndCountedOnce)
{
    const Diagnosis diagnosis = diagnose(test::ownTraining());
    const Finding& first = diagnosis.findings.at(0);
    EXPECT_EQ(first.cause, Cause::HostWork);
    EXPECT_THAT(first.summary, HasSubstr("in load batch"));
    EXPECT_LE(first.lost, 66 * ms);
    EXPECT_EQ(std::ranges::count(diagnosis.findings, Cause::Unexplained, &Finding::cause), 0);
    EXPECT_THAT(first.code, HasSubstr("model(x)")) << "it is PyTorch's, and shows no DataLoader";
}

TEST_F(WholeProgramCause, ThreadsThatWorkTogetherCountOnce)
{
    const Diagnosis diagnosis = diagnose(test::predicted(
        "for t in 2\n thread w[t]\n  s[t]: kernel 1ms share=50%\n  host: work 50ms\n"
        "  s[t]: kernel 1ms share=50%\n end\nend"));
    EXPECT_THAT(diagnosis.findings.at(0).summary, HasSubstr("the host spent 50.0 ms"));
}

TEST_F(WholeProgramCause, AdviceNamesAReadOnlyWhereSomethingIsDownloaded)
{
    for (const auto& [kernel, read] :
         {std::pair("void at::native::add()", "item()"), {"loop_add_fusion", "float(loss)"}}) {
        for (const OperationKind copy : {OperationKind::Upload, OperationKind::Download}) {
            for (int turn = 0; turn < 10; ++turn) {
                launch(1, ms, kernel);
                script.submit(copy, 1, 1000);
                script.synchronise();
                script.pause(ms / 3);
            }
            const Finding first = judged().findings.at(0);
            EXPECT_EQ(first.cause, Cause::HostSync);
            EXPECT_EQ((first.advice + first.code).find(read) != std::string::npos,
                      copy == OperationKind::Download)
                << kernel;
        }
    }
}

TEST_F(WholeProgramCause, TinyCopiesThatAreAwaitedAreFirstOfAllTooSmall)
{
    for (int turn = 0; turn < 500; ++turn) {
        script.submit(OperationKind::Upload, 1, 800);
        script.synchronise();
    }
    EXPECT_EQ(judged().findings.at(0).title, "The copies are too small");
}

TEST_F(WholeProgramCause, AnAllocationStaysTheProgramsThoughTheTracersFlushWaitsForIt)
{
    for (int turn = 0; turn < 6; ++turn) {
        launch(1, ms);
        script.spend("cudaMallocHost", 6 * ms);
    }
    launch(1, ms);
    Trace trace = std::move(script).finish();
    const Finding plain = diagnose(trace).findings.at(0);
    ASSERT_EQ(plain.cause, Cause::Allocation);

    const HostCall pinning = trace.calls.at(5);
    ASSERT_EQ(trace.names[pinning.name], "cudaMallocHost");
    trace.overheads.push_back(
        {pinning.start + 9000, pinning.end, static_cast<Index>(trace.names.size())});
    trace.names.emplace_back("Tracer flushes records");
    EXPECT_EQ(diagnose(trace).findings.at(0).lost, plain.lost);
    trace.names.back() = "Tracer allocates";
    EXPECT_LT(diagnose(trace).findings.at(0).lost, plain.lost);
}

TEST_F(WholeProgramCause, HostWorkBehindQueuedKernelsIsNoProblem)
{
    for (int turn = 0; turn < 10; ++turn) {
        launch(1, 3 * ms);
        script.pause(2 * ms);
    }
    EXPECT_EQ(judged().problemCount(), 0);
}

TEST_F(WholeProgramCause, SmallGridsAreAProblemOnlyWithSmsLeftEmpty)
{
    for (const std::uint32_t blocks : {1U, 4U}) {
        script.blocks = blocks;
        for (int turn = 0; turn < 5; ++turn)
            launch(1, ms);
        EXPECT_EQ(test::mainProblem(judged()), blocks == 1 ? "small-grid" : "");
    }
}

TEST_F(WholeProgramCause, WhatKeepsSmallGridsApartComesFirst)
{
    script.blocks = 1;
    for (std::uint32_t stream = 1; stream <= 4; ++stream) {
        script.submit(OperationKind::Upload, stream, ms / 4);
        launch(stream, ms);
        script.synchronise();
    }
    const Diagnosis diagnosis = judged();
    EXPECT_EQ(test::mainProblem(diagnosis), "host-sync");
    EXPECT_EQ(std::ranges::count(diagnosis.findings, Cause::SmallGrid, &Finding::cause), 1);
}

TEST_F(WholeProgramCause, FewChunksCostFillingAndDraining)
{
    EXPECT_EQ(test::mainProblem(diagnose(test::ownPipeline(2, 2, 8 * ms, 8 * ms))), "few-chunks");
    EXPECT_EQ(test::mainProblem(diagnose(test::ownPipeline(16, 4, 8 * ms, 8 * ms))), "");
}

TEST_F(WholeProgramCause, ARoundTripIsAPossibilityAfterTheCertainCauses)
{
    for (const Nanos download : {2 * ms, ms}) {
        for (int turn = 0; turn < 5; ++turn) {
            script.submit(OperationKind::Upload, 1, 2 * ms);
            launch(1, ms);
            script.submit(OperationKind::Download, 1, download);
        }
        const Diagnosis diagnosis = judged();
        EXPECT_EQ(test::mainProblem(diagnosis), "single-stream");
        EXPECT_EQ(std::ranges::count(diagnosis.findings, Cause::RoundTrip, &Finding::cause),
                  download == 2 * ms ? 1 : 0);
    }
}

TEST_F(WholeProgramCause, AFailedCallComesFirstButAQueryMayFail)
{
    for (const std::string call : {"cudaMemcpy", "cudaStreamQuery"}) {
        script.spend(call.c_str(), 0, call == "cudaMemcpy" ? 1 : 600);
        for (const auto kind : {OperationKind::Upload, OperationKind::Kernel})
            script.submit(kind, 1, ms);
        const Finding first = judged().findings.at(0);
        EXPECT_EQ(first.cause, call == "cudaMemcpy" ? Cause::FailedCall : Cause::SingleStream);
        EXPECT_EQ(first.summary.find("an invalid argument") != std::string::npos,
                  call == "cudaMemcpy");
    }
}

TEST_F(WholeProgramCause, ALaunchWithNoKernelFailedUnlessItWasCapturedOrRecordsWereLost)
{
    const auto problemWith = [this](bool captures, std::int64_t dropped) {
        launch(1, ms);
        script.spend(captures ? "cudaStreamBeginCapture" : "cudaGetDevice", 0);
        script.spend("cudaLaunchKernel", 0);
        Trace trace = std::exchange(script, test::ScriptedTrace()).finish();
        trace.loss.dropped = dropped;
        return test::mainProblem(diagnose(trace));
    };
    EXPECT_EQ(problemWith(false, 0), "failed-call");
    EXPECT_EQ(problemWith(true, 0), "");
    EXPECT_EQ(problemWith(false, 1), "");
}

TEST_F(WholeProgramCause, ExposedCommunicationHasFiguresOfItsOwn)
{
    for (int turn = 0; turn < 4; ++turn) {
        launch(1, 2 * ms);
        launch(1, ms, "ncclDevKernel_AllReduce_Sum_f32(void*)");
    }
    const Trace trace = std::move(script).finish();
    EXPECT_EQ(test::mainProblem(diagnose(trace)), "exposed-communication");
    const Activity activity = analyse(trace).at(0);
    EXPECT_EQ(activity.communicationBusy, 4 * ms);
    EXPECT_EQ(activity.kernelBusy, 12 * ms) << "a collective is still a kernel";
}

TEST_F(WholeProgramCause, ExposedCommunicationIsNamedBehindAHostThatSeemsBusy)
{
    for (int turn = 0; turn < 4; ++turn) {
        launch(1, 2 * ms);
        launch(1, 2 * ms, "ncclDevKernel_AllReduce_Sum_f32(void*)");
        script.pause(6 * ms);
    }
    const Diagnosis diagnosis = judged();
    EXPECT_THAT(diagnosis.findings,
                testing::Contains(testing::Field(&Finding::cause, Cause::ExposedCommunication)));
}

TEST_F(WholeProgramCause, CommunicationAloneIsOnlyANote)
{
    for (int turn = 0; turn < 4; ++turn)
        launch(1, ms, "ncclDevKernel_AllReduce_Sum_f32(void*)");
    const Diagnosis diagnosis = judged();
    EXPECT_EQ(diagnosis.problemCount(), 0);
    EXPECT_THAT(diagnosis.notes, testing::Contains(HasSubstr("only communicated")));
}

TEST_F(WholeProgramCause, NoOverlapFarFromTheFloorIsNeverCalledUnblocked)
{
    for (int turn = 0; turn < 3; ++turn) {
        launch(1, 2'000);
        script.submit(OperationKind::Memset, 1, 2'000);
    }
    EXPECT_THAT(judged().verdict, testing::Not(HasSubstr("Nothing blocks")));
}

TEST(Dialect, ComesFromTheKernelsNames)
{
    const std::map<std::string, Dialect> names{
        {"scale(float*)", Dialect::Cuda},
        {"add_gpu", Dialect::Cuda},
        {"void at::native::reduce_kernel<512>()", Dialect::PyTorch},
        {"cupy_multiply__float32", Dialect::CuPy},
        {"cudapy::__main__::brighten(Array<float>)", Dialect::Numba},
        {"__omp_offloading_fd00_4c_main_l12", Dialect::OpenMp},
        {"jacobi_57_gpu", Dialect::OpenAcc}};
    const Phrase pin{"Pin it.", "cudaMallocHost(&data, bytes);"};
    for (const auto& [name, dialect] : names) {
        EXPECT_EQ(dialectOf(test::traceOf({{OperationKind::Kernel, 10, 20, 1, 0, name}})), dialect)
            << name;
        EXPECT_EQ(std::string(translate(pin, Idiom::Pin, dialect).code) == pin.code,
                  dialect == Dialect::Cuda)
            << name;
    }
}

} // namespace
