#include "core/import/Open.h"
#include "core/scenario/Assist.h"
#include "kernels/measure/Measurement.h"
#include "tests/gpu/OnGpu.h"
#include "tests/support/Command.h"
#include "tests/support/Scenarios.h"

#include <QProcess>
#include <QStandardPaths>
#include <QTemporaryDir>
#include <fstream>
#include <gmock/gmock.h>
#include <set>

namespace {

class ScenarioOnGpu : public test::OnGpu {
protected:
    static std::shared_ptr<const core::Trace> runText(std::string_view text)
    {
        return (*worker)(requestFor(core::scenarioWorkload(std::string(text), "test"), {}, 0, {}),
                         {})
            .trace;
    }

    static double millisecondsOf(std::string_view text)
    {
        return static_cast<double>(gpuSpan(*runText(text)).length()) / 1e6;
    }
};

TEST_F(ScenarioOnGpu, KernelsHoldTheirShareForTheirTime)
{
    EXPECT_NEAR(millisecondsOf("A: kernel 4ms"), 4, 0.1);
    EXPECT_NEAR(millisecondsOf("A: kernel 4ms\nB: kernel 4ms"), 8, 0.2);
    EXPECT_NEAR(millisecondsOf("A: kernel 4ms share=50%\nB: kernel 4ms share=50%"), 4, 0.1);
    EXPECT_NEAR(millisecondsOf("A: kernel 4ms share=50%\nB: kernel 3ms"), 5, 0.2);
}

TEST_F(ScenarioOnGpu, AnUrgentKernelGetsIn)
{
    const auto trace =
        runText("stream H high-priority\nA: kernel 8ms\nhost: work 2ms\nH: kernel 1ms");
    EXPECT_LT(trace->operations.at(1).end, trace->operations.at(0).end);
}

TEST_F(ScenarioOnGpu, TheCheckFailsIfAnyKernelOrCopyIsLeftOut)
{
    const core::Workload workload = core::scenarioWorkload(
        "A: upload 1MB\nA: kernel 1ms\nB: kernel 1ms\nA: download 1MB\nB: download 1MB pageable",
        "x");
    const core::Script whole = unroll(workload.code({}));
    for (std::ptrdiff_t left = 0; left < std::ssize(whole.calls); ++left) {
        core::Variant variant{.script = whole};
        const bool isLastSync = left + 1 == std::ssize(whole.calls);
        if (!isLastSync)
            variant.script.calls.erase(variant.script.calls.begin() + left);
        kernels::BufferPool pool;
        kernels::Measurement measurement(variant, pool);
        measurement.prepare();
        EXPECT_EQ(workload.check({}, measurement.runChecked()).correct, isLastSync) << left;
    }
}

TEST_F(ScenarioOnGpu, EveryTemplateRunsAndEachBarHasItsLine)
{
    const auto linesOf = [](const std::vector<core::Written>& bars) {
        std::multiset<core::Index> lines;
        for (const core::Written& bar : bars)
            lines.insert(bar.line);
        return lines;
    };
    for (const core::scenario::Template& listed : core::scenario::templates()) {
        const auto trace = runText(listed.text);
        const core::Trace expected = test::predicted(std::string(listed.text));
        const core::Verdict verdict =
            trace->run.value_or(core::RunInfo()).verdict.value_or(core::Verdict());
        // A text with a race is never called right.
        EXPECT_EQ(verdict.correct, !std::string_view(listed.title).starts_with("A race"))
            << listed.title << ": " << verdict.detail;
        EXPECT_EQ(trace->origin, core::Origin::Measured);
        EXPECT_EQ(linesOf(trace->scenario.operations), linesOf(expected.scenario.operations))
            << listed.title;
        EXPECT_EQ(linesOf(trace->scenario.ranges), linesOf(expected.scenario.ranges))
            << listed.title;
    }
}

TEST_F(ScenarioOnGpu, EachTemplatesExportedProgramGivesTheSameTimeline)
{
    const QString nvcc = QStandardPaths::findExecutable("nvcc");
    if (nvcc.isEmpty())
        GTEST_SKIP() << "nvcc is not on the PATH";
    const QTemporaryDir folder;
    const QString text = folder.filePath("a.streams");
    const QString source = folder.filePath("a.cu");
    const QString program = folder.filePath("a");
    const QString file = folder.filePath("a.sstrace");
    for (const core::scenario::Template& listed : core::scenario::templates()) {
        SCOPED_TRACE(listed.title);
        std::ofstream(text.toStdString()) << listed.text;
        ASSERT_EQ(test::streamscope({"export", text, "-o", source}).code, 0);
        ASSERT_EQ(QProcess::execute(nvcc, {"-arch=native", "-o", program, source}), 0);
        ASSERT_EQ(test::streamscope({"record", "--no-rates", "-o", file, "--", program}).code, 0);
        core::Trace exported = core::openTrace(file.toStdString());
        const auto run = runText(listed.text);
        // What comes before is its set-up.
        ASSERT_GE(exported.operations.size(), run->operations.size());
        exported.operations.erase(exported.operations.begin(),
                                  exported.operations.end() - std::ssize(run->operations));
        EXPECT_EQ(analyse(exported).at(0).counts, analyse(*run).at(0).counts);
        const double ratio = static_cast<double>(gpuSpan(exported).length()) /
                             static_cast<double>(gpuSpan(*run).length());
        fmt::print("{:<32}{:.3f} of the run's span\n", listed.title, ratio);
        EXPECT_NEAR(ratio, 1, 0.1);
    }
}

} // namespace
