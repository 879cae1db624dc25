#include "core/workload/Fix.h"
#include "core/diagnosis/Assessment.h"
#include "core/engine/SimulatedTrace.h"
#include "core/formats/BundledProfiles.h"
#include "core/formats/TraceReader.h"
#include "core/formats/TraceWriter.h"
#include "core/whatif/ChangeText.h"
#include "core/whatif/WhatIf.h"
#include "core/workload/Prediction.h"
#include "tests/support/Fidelity.h"
#include "tests/support/RandomProgram.h"
#include "tests/support/ScriptedTrace.h"

#include <gmock/gmock.h>

namespace {

using namespace core;

Trace savedAndOpened(const Trace& trace)
{
    TraceReader reader;
    writeTrace(trace, [&](std::string_view line) { reader.feed(line); });
    return std::move(reader).finish();
}

/// Passes `use` each problem of the trace, with the span that it promises and the trace of its fix.
template <typename Use>
void forEachFix(const Trace& original, const Use& use)
{
    const auto trace = std::make_shared<const Trace>(original);
    const Diagnosis diagnosis = diagnose(*trace);
    for (const Finding& finding : diagnosis.findings) {
        SCOPED_TRACE(causeName(finding.cause));
        if (causeKind(finding.cause) == CauseKind::Problem)
            use(finding, finding.spanAfter,
                *whatIf(WhatIfBase(trace), {fixOf(finding.cause)}).trace);
    }
}

TEST(Fixes, NeverMakeAPredictionSlowerAndGiveWhatWasPromised)
{
    int checked = 0;
    for (const auto& [gpu, profile] : bundledProfiles()) {
        for (const Workload& listed : workloads()) {
            std::vector<Settings> all;
            all.reserve(listed.examples.size() + listed.remedies.size());
            for (const Example& example : listed.examples)
                all.push_back(listed.validated(example.settings));
            for (const Remedy& remedy : listed.remedies)
                all.push_back(listed.defaults().with(remedy.key, remedy.value));
            for (const Settings& settings : all) {
                SCOPED_TRACE(gpu + ' ' + settingsLine({listed.id, {}, settings}));
                Trace trace;
                try {
                    trace = predict(listed, settings, profile);
                } catch (const Error&) {
                    continue; // too large for that card
                }
                forEachFix(trace, [&, &model = profile](const Finding& finding, Nanos promised,
                                                        const Trace& fixed) {
                    ++checked;
                    const auto span = static_cast<double>(gpuSpan(fixed).length());
                    EXPECT_LT(span, 0.97 * static_cast<double>(gpuSpan(trace).length()));
                    const auto fix = fixFor(trace.run.value_or(RunInfo()), finding);
                    EXPECT_NEAR(static_cast<double>(promised), span,
                                0.05 * static_cast<double>(gpuSpan(trace).length()));
                    if (fix) {
                        EXPECT_LT(
                            static_cast<double>(forecast(listed, fix->settings, model).gpuTime),
                            0.97 * static_cast<double>(gpuSpan(trace).length()));
                    }
                });
            }
        }
    }
    EXPECT_GT(checked, 150);
}

TEST(Fixes, DoNotSendAGtx460BackAndForthBetweenIssueOrders)
{
    const Workload& pipeline = workload("pipeline");
    const auto advisesAnotherOrder = [&](const char* order) {
        const Trace trace = savedAndOpened(predict(
            pipeline, pipeline.validated({{{"order", order}}}), *findBundledProfile("gtx460")));
        return std::ranges::count(diagnose(trace).findings, Cause::IssueOrder, &Finding::cause) > 0;
    };
    EXPECT_TRUE(advisesAnotherOrder("depth"));
    EXPECT_FALSE(advisesAnotherOrder("breadth"));
}

TEST(Fixes, GiveWhatARecordingsFindingsPromise)
{
    int checked = 0;
    test::forEachTrace(TEST_DATA "/../../resources/recordings", [&](const auto& file,
                                                                    const Trace& trace) {
        SCOPED_TRACE(file.filename());
        forEachFix(trace, [&](const Finding&, Nanos promised, const Trace& fixed) {
            ++checked;
            EXPECT_EQ(fixed.origin, Origin::Predicted);
            EXPECT_NEAR(static_cast<double>(gpuSpan(fixed).length()), static_cast<double>(promised),
                        0.04 * static_cast<double>(gpuSpan(trace).length()));
        });
    });
    EXPECT_GT(checked, 20);
}

TEST(Fixes, KeepAllTheWorkOfAnyProgram)
{
    const auto bytesOf = [](const Trace& trace) {
        double bytes = 0;
        for (const Operation& op : trace.operations)
            bytes += static_cast<double>(op.bytes);
        return bytes;
    };
    Causes cured;
    for (std::uint32_t seed = 0; seed < 150; ++seed) {
        SCOPED_TRACE(seed);
        test::RandomProgram random(seed);
        Program program = random.make(60);
        for (Task& task : program.tasks)
            task.stream = seed % 3 == 0 ? 0 : task.stream;
        const Profile gpu =
            random.vary(bundledProfiles()[random.below(bundledProfiles().size())].profile);
        const auto trace =
            std::make_shared<const Trace>(traceOf(program, simulate(program, gpu), {&gpu, 1}));
        Causes all;
        for (const Cause cause : allCauses())
            all = all.with(cause);
        all = all.with(Cause::HeadOfLine, false); // its cure moves bytes with no copy
        const WhatIfBase base(trace);
        const auto fixed = whatIf(base, {fixOf(all)}).trace;
        const Progress progress;
        const Assessment assessment(base.schedule(), base.lifted(), wholeOf(*trace), {}, progress);
        for (const Cause cause : all.list())
            cured = cured.with(cause, cured.has(cause) || assessment.canCure(cause));
        ASSERT_EQ(fixed->loss, Loss()) << "every task and call got its times";
        ASSERT_GE(fixed->operations.size(), trace->operations.size());
        ASSERT_NEAR(bytesOf(*fixed), bytesOf(*trace),
                    4.0 * static_cast<double>(trace->operations.size()));
    }
    EXPECT_GE(cured.count(), 9);
}

TEST(Fixes, OfCausesThatHideEachOtherComeTogether)
{
    test::ScriptedTrace script;
    for (std::uint32_t stream = 1; stream <= 4; ++stream) {
        for (const OperationKind kind :
             {OperationKind::Upload, OperationKind::Kernel, OperationKind::Download})
            script.submit(kind, stream, 1'000'000);
        script.submit(OperationKind::Memset, 0, 2'000);
        script.synchronise();
    }
    std::vector<Cause> found;
    forEachFix(std::move(script).finish(), [&](const Finding& finding, Nanos promised,
                                               const Trace& fixed) {
        found.push_back(finding.cause);
        EXPECT_EQ(finding.fixes, Causes(Cause::HostSync).with(Cause::DefaultStream));
        EXPECT_THAT(finding.caveats, testing::Contains(testing::HasSubstr("hides this one")));
        EXPECT_THAT(fixed.whatIf.value_or(WhatIfInfo()).outcomes.at(0).assumes,
                    testing::HasSubstr("It includes the fix for"));
        EXPECT_NEAR(static_cast<double>(promised), 6e6, 1e5);
        EXPECT_NEAR(static_cast<double>(gpuSpan(fixed).length()), 6e6, 1e5);
    });
    EXPECT_THAT(found, testing::UnorderedElementsAre(Cause::HostSync, Cause::DefaultStream));
}

TEST(Fixes, CutASerialProgramIntoAPipelineAcrossItsSync)
{
    test::ScriptedTrace script;
    script.submit(OperationKind::Upload, 0, 4'000'000);
    script.submit(OperationKind::Kernel, 0, 4'000'000);
    script.synchronise();
    script.submit(OperationKind::Download, 0, 4'000'000);
    const Trace fixed = savedAndOpened(
        *whatIf(WhatIfBase(std::make_shared<const Trace>(std::move(script).finish())),
                {fixOf(Cause::SingleStream)})
             .trace);
    EXPECT_EQ(fixed.operations.size(), 12);
    EXPECT_EQ(analyse(fixed).at(0).streams, 4);
    EXPECT_NEAR(static_cast<double>(gpuSpan(fixed).length()), 6e6, 1e5);
    EXPECT_EQ(diagnose(fixed).problemCount(), 0);
}

} // namespace
