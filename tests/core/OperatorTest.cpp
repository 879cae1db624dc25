// How a chart names a real program's work: operators, kernels and many threads.

#include "core/chart/model/Search.h"
#include "tests/support/OwnPrograms.h"
#include "tests/support/Samples.h"

namespace {

using namespace core;

TEST(Operators, TieEachKernelToThoseThatLaunchedIt)
{
    const auto chart = makeChart(std::make_shared<const Trace>(test::ownTraining()));
    const Trace& trace = *chart->trace;
    Search search(*chart, "ATEN::conv");
    for (const Index index : indicesOf(trace.operations).all()) {
        const Operation& op = trace.operations[index];
        const bool isKernel = op.kind == OperationKind::Kernel;
        EXPECT_EQ(search.finds({Source::Operation, index}), isKernel);
        EXPECT_EQ(chart->callers.describe(trace, op.call),
                  isKernel ? "aten::conv2d › aten::cudnn_convolution" : "");
    }
}

TEST(KernelNames, AreShortAndDistinct)
{
    std::vector<test::Op> ops;
    for (const char* name : {"void sgemm<float, 128, 5>(int)", "void sgemm<float, 1024, 5>(int)",
                             "void ns::scale<float>(float*)", "add(float*)", "add(double*)"})
        ops.push_back({OperationKind::Kernel, 10 + std::ssize(ops), 20, 1, 0, name});
    std::vector<std::string> names = distinctKernelNames(test::traceOf(ops));
    std::erase(names, "");
    EXPECT_THAT(names, testing::ElementsAre("sgemm<128>", "sgemm<1024>", "scale", "add<float>",
                                            "add<double>"));
}

TEST(ManyThreads, LeaveTheGpusRowsFirst)
{
    Trace trace = test::traceOf(std::vector<test::Op>(200, {OperationKind::Kernel, 1000, 2000}));
    trace.threads.clear();
    for (HostCall& call : trace.calls) {
        call.thread = static_cast<Index>(trace.threads.size());
        trace.threads.push_back({1, call.thread + 1});
    }
    const auto chart = makeChart(std::make_shared<const Trace>(std::move(trace)));
    EXPECT_LT(std::ranges::find(chart->rows, "Compute", &Row::label) - chart->rows.begin(), 4);
}

} // namespace
