#include "core/diagnosis/Descriptor.h"
#include "core/diagnosis/Detections.h"
#include "core/diagnosis/Explanation.h"
#include "core/diagnosis/PartSimulator.h"
#include "core/engine/Simulator.h"
#include "core/import/Open.h"
#include "core/whatif/ChangeText.h"
#include "core/whatif/WhatIf.h"
#include "tests/support/LargeTraces.h"
#include "tests/support/Mistakes.h"
#include "tests/support/ScriptedTrace.h"

#include <gmock/gmock.h>
#include <nlohmann/json.hpp>

#include <fstream>
#include <numeric>
#include <random>

namespace {

using namespace core;
using enum OperationKind;
using test::mainProblem;
using test::ScriptedTrace;
using testing::Contains;
using testing::HasSubstr;

constexpr Nanos milli = 1'000'000;

/// Four chunks of three 1 ms stages, chunk by chunk, with `between` after each.
ScriptedTrace scriptedPipeline(const std::function<void(ScriptedTrace&)>& between = {},
                               ScriptedTrace script = ScriptedTrace())
{
    for (std::uint32_t stream = 1; stream <= 4; ++stream) {
        for (const OperationKind kind : {Upload, Kernel, Download})
            script.submit(kind, stream, milli);
        if (between)
            between(script);
    }
    script.synchronise();
    return script;
}

std::string waitOf(const Trace& trace, std::uint32_t stream, OperationKind kind)
{
    const auto op = std::ranges::find_if(trace.operations, [&](const Operation& one) {
        return one.kind == kind && trace.streams[one.stream].key.id == stream;
    });
    const auto index = static_cast<Index>(op - trace.operations.begin());
    return explainWait(trace, index, diagnose(trace).waits.at(index));
}

void expectConsistent(const Trace& trace, const Diagnosis& diagnosis)
{
    EXPECT_EQ(std::reduce(diagnosis.path.parts.begin(), diagnosis.path.parts.end()),
              diagnosis.span);
    EXPECT_THAT(diagnosis.path.parts, testing::Each(testing::Ge(0)));
    EXPECT_LE(diagnosis.floor, diagnosis.span);
    for (const Finding& finding : diagnosis.findings) {
        EXPECT_EQ(finding.lost > 0, finding.cause != Cause::FailedCall);
        EXPECT_LE(finding.lost, diagnosis.span);
        EXPECT_TRUE(finding.evidence.has(finding.example));
    }
    for (Index i = 0; i < trace.operations.size(); ++i) {
        const Operation& op = trace.operations[i];
        const Nanos ready = readyAt(trace, op, diagnosis.waits[i]);
        ASSERT_LE(submittedAt(trace, op, diagnosis.waits[i]).value_or(0), ready);
        ASSERT_LE(ready, op.start);
    }
}

TEST(RealTraces, NamesLazyLoadingInEachCallThatLoadsAKernel)
{
    for (const char* loader : {"cuKernelGetFunction", "cuFuncLoad", "cuModuleGetFunction"}) {
        ScriptedTrace script;
        for (const OperationKind kind : {Upload, Kernel, Download}) {
            if (kind == Kernel)
                script.synchronise(loader);
            for (std::uint32_t stream = 1; stream <= 4; ++stream)
                script.submit(kind, stream, milli);
        }
        EXPECT_EQ(mainProblem(diagnose(std::move(script).finish())), "lazy-loading") << loader;
    }
}

TEST(RealTraces, GiveTheirMainProblemFirst)
{
    std::ifstream list(REAL_TRACES "/expected.json");
    if (!list)
        GTEST_SKIP() << "no real traces at " REAL_TRACES;
    const auto expected = nlohmann::json::parse(list);
    for (const auto& [name, facts] : expected.items()) {
        SCOPED_TRACE(name);
        const Trace trace = openTrace(REAL_TRACES "/" + name);
        const Diagnosis diagnosis = diagnose(trace);
        expectConsistent(trace, diagnosis);
        if (const auto problem = facts.find("main_problem"); problem != facts.end()) {
            EXPECT_EQ(mainProblem(diagnosis),
                      problem->empty() ? "" : problem->front().get<std::string>());
        }
    }
}

TEST(Diagnosis, FindsNothingInAHealthyPipeline)
{
    const Trace trace = scriptedPipeline().finish();
    const Diagnosis diagnosis = diagnose(trace);
    EXPECT_EQ(diagnosis.problemCount(), 0);
    EXPECT_THAT(diagnosis.verdict, HasSubstr("Nothing blocks the overlap"));
    EXPECT_EQ(diagnosis.floor, 4 * milli);
    EXPECT_EQ(diagnosis.path[PathPart::Kernels] + diagnosis.path[PathPart::Uploads] +
                  diagnosis.path[PathPart::Downloads],
              6 * milli)
        << "the path goes through the waits for engines";
    EXPECT_THAT(waitOf(trace, 2, Upload), HasSubstr("had the copy engine"));
    EXPECT_THAT(waitOf(trace, 1, Download), HasSubstr("before it in its stream"));
}

TEST(Diagnosis, EstimatesWhatTheCuredProgramTakes)
{
    const auto healthy = static_cast<double>(diagnose(scriptedPipeline().finish()).span);
    const std::map<std::string, std::function<void(ScriptedTrace&)>> mistakes{
        {"host-sync", [](ScriptedTrace& script) { script.synchronise(); }},
        {"allocation", [](ScriptedTrace& script) { script.synchronise("cudaFree"); }},
        {"default-stream", [](ScriptedTrace& script) { script.submit(Memset, 0, 2'000); }},
        {"host-work", [](ScriptedTrace& script) { script.pause(3 * milli); }}};
    for (const auto& [cause, mistake] : mistakes) {
        const Diagnosis diagnosis = diagnose(scriptedPipeline(mistake).finish());
        ASSERT_EQ(mainProblem(diagnosis), cause);
        EXPECT_EQ(diagnosis.problemCount(), 1) << "repeats merge";
        EXPECT_NEAR(static_cast<double>(diagnosis.span - diagnosis.findings[0].lost), healthy,
                    0.02 * healthy)
            << cause;
    }
}

TEST(Diagnosis, CountsTheMeasuredCostOfCopyingBothWays)
{
    ScriptedTrace oneStream;
    for (const OperationKind kind : {Upload, Kernel, Download})
        oneStream.submit(kind, 1, 4 * milli);
    for (Trace trace : {scriptedPipeline([](auto& script) { script.synchronise(); }).finish(),
                        std::move(oneStream).finish()}) {
        const auto guessed = Contains(HasSubstr("a guess from typical hosts"));
        const Finding free = diagnose(trace).findings.at(0);
        trace.devices[0].rates.bothWays = 0;
        const Finding unknown = diagnose(trace).findings.at(0);
        EXPECT_THAT(unknown.caveats, guessed);
        EXPECT_LT(unknown.lost, free.lost);

        // Two uploads run beside two downloads, and each pair takes 1.5 ms.
        trace.devices[0].rates.bothWays = 20 / 1.5;
        const Finding known = diagnose(trace).findings.at(0);
        EXPECT_NEAR(static_cast<double>(free.lost - known.lost), milli, 0.1 * milli);
        EXPECT_THAT(known.caveats, testing::Not(guessed));
    }
}

TEST(Diagnosis, NamesTinyCopiesWhetherOrNotTheHostKeepsAhead)
{
    for (const Nanos perCall : {1'500, 5'000}) {
        TraceBuilder builder(TraceBuilder::Zero::IsATime);
        Nanos free = 0;
        for (std::uint32_t i = 1; i <= 100; ++i) {
            const Nanos returned = i * perCall;
            builder.add(HostCall{returned - perCall, returned, builder.name("cudaMemcpyAsync"),
                                 builder.thread({1, 1}), i});
            const Nanos start = std::max(free, returned) + 1'500;
            free = start + 900;
            builder.add(Operation{
                .start = start,
                .end = free,
                .bytes = 4 * KiB,
                .stream = builder.describe(Stream{{1, 0, 1, 1 + i % 2}, StreamKind::Blocking}),
                .correlation = i,
                .kind = Upload});
        }
        const Diagnosis diagnosis = diagnose(std::move(builder).finish());
        ASSERT_EQ(mainProblem(diagnosis), "launch-bound") << perCall;
        EXPECT_THAT(diagnosis.findings[0].advice, HasSubstr("one buffer"));
    }
}

TEST(Diagnosis, SaysInOneSentenceWhatHeldAnOperation)
{
    const auto after = [](const std::function<void(ScriptedTrace&)>& between) {
        return waitOf(scriptedPipeline(between).finish(), 2, Upload);
    };
    EXPECT_THAT(after([](auto& script) { script.synchronise(); }),
                HasSubstr("was in cudaDeviceSynchronize"));
    EXPECT_THAT(after([](auto& script) { script.pause(5 * milli); }), HasSubstr("its own code"));
    EXPECT_THAT(after([](auto& script) { script.submit(Memset, 0, 2'000); }),
                HasSubstr("on the default stream"));

    ScriptedTrace script;
    script.submit(Kernel, 1, milli);
    script.submit(Kernel, 2, milli);
    script.follow(3, 2);
    script.submit(Download, 3, milli);
    const Trace trace = std::move(script).finish();
    EXPECT_THAT(waitOf(trace, 2, Kernel), HasSubstr("filled the SMs"));
    EXPECT_THAT(waitOf(trace, 3, Download), HasSubstr("for an event after"));
}

TEST(Diagnosis, TellsAnEventOnTheDefaultStreamByItsTiming)
{
    const auto marked = [](bool onDefault, std::int64_t copyEngines) {
        return diagnose(scriptedPipeline([&](auto& script) { script.markUnnamed(onDefault); },
                                         ScriptedTrace(copyEngines))
                            .finish());
    };
    const Diagnosis fenced = marked(true, 2);
    ASSERT_EQ(mainProblem(fenced), "default-stream");
    EXPECT_THAT(fenced.findings[0].code, HasSubstr("cudaEventRecord(event, stream)"));
    EXPECT_THAT(fenced.notes, Contains(HasSubstr("inferred from the timing")));

    const Diagnosis healthy = marked(false, 2);
    EXPECT_EQ(mainProblem(healthy), "");
    EXPECT_NEAR(static_cast<double>(fenced.span - fenced.findings[0].lost),
                static_cast<double>(healthy.span), 0.1 * milli);
    EXPECT_EQ(mainProblem(marked(false, 1)), "issue-order") << "one engine looks like a fence";
}

TEST(Diagnosis, IgnoresWhatDelayedNothing)
{
    ScriptedTrace script;
    script.submit(Upload, 1, 20'000, MemoryKind::Pageable);
    EXPECT_EQ(mainProblem(diagnose(scriptedPipeline({}, std::move(script)).finish())), "");

    ScriptedTrace join;
    for (std::uint32_t stream = 1; stream <= 4; ++stream) {
        join.submit(Upload, stream, milli);
        join.submit(Kernel, stream, milli);
    }
    join.synchronise();
    join.submit(Download, 1, milli);
    EXPECT_EQ(mainProblem(diagnose(std::move(join).finish())), "") << "the sync joins the streams";
}

TEST(Diagnosis, BlamesTheIssueOrderOnOneCopyEngine)
{
    const Diagnosis diagnosis = diagnose(scriptedPipeline({}, ScriptedTrace(1)).finish());
    ASSERT_EQ(mainProblem(diagnosis), "issue-order");
    EXPECT_NEAR(diagnosis.shareOf(diagnosis.span - diagnosis.findings[0].lost), 8.0 / 12, 0.02);
}

TEST(Diagnosis, SaysWhatItCannotKnow)
{
    Trace trace = scriptedPipeline([](auto& script) { script.synchronise(); }).finish();
    trace.loss.dropped = 3;
    EXPECT_THAT(diagnose(trace).notes, Contains(HasSubstr("Records are missing")));

    trace.calls.clear();
    trace.syncs.clear();
    for (Operation& op : trace.operations)
        op.call = none;
    const Diagnosis diagnosis = diagnose(trace);
    EXPECT_THAT(diagnosis.notes, Contains(HasSubstr("Without host calls")));
    EXPECT_EQ(mainProblem(diagnosis), "unexplained");
}

TEST(Diagnosis, FollowsASyncToWorkThatWasQueuedBeforeTheTraceBegan)
{
    TraceBuilder builder(TraceBuilder::Zero::IsATime);
    const Index stream = builder.stream({1, 0, 1, 7});
    const Index thread = builder.thread({1, 1});
    builder.add(HostCall{0, 5 * milli, builder.name("cudaDeviceSynchronize"), thread, 1});
    builder.add(HostCall{5 * milli, 5'005'000, builder.name("cudaLaunchKernel"), thread, 2});
    builder.add(Operation{.start = 1'000, .end = 4'995'000, .stream = stream});
    builder.add(
        Operation{.start = 5'006'000, .end = 6'006'000, .stream = stream, .correlation = 2});
    EXPECT_EQ(diagnose(std::move(builder).finish()).path[PathPart::Kernels], 5'994'000);
}

TEST(Diagnosis, AgreesWithTheSchedulerThatMadeTheTrace)
{
    for (std::uint32_t seed = 0; seed < 300; ++seed) {
        SCOPED_TRACE(seed);
        std::mt19937 random(seed);
        const auto below = [&](std::uint32_t n) {
            return static_cast<std::uint32_t>(random() % n);
        };
        ScriptedTrace script;
        for (int i = 0; i < 30; ++i) {
            script.submit(static_cast<OperationKind>(below(3)), below(5), 100'000 + below(900'000));
            const std::uint32_t extra = below(20);
            if (extra == 0)
                script.synchronise();
            else if (extra == 1)
                script.pause(below(2'000'000));
            else if (extra == 2)
                script.follow(1 + below(4), 1 + below(4));
        }
        const auto truth = script.freedAt;
        const Trace trace = std::move(script).finish();
        const Diagnosis diagnosis = diagnose(trace);
        expectConsistent(trace, diagnosis);
        for (Index i = 0; i < trace.operations.size(); ++i) {
            const Operation& op = trace.operations[i];
            const Index blocker = diagnosis.waits[i].blocker();
            ASSERT_NE(diagnosis.waits[i].hold, Hold::Unknown) << i;
            ASSERT_EQ(blocker == none ? trace.calls[op.call].end : trace.operations[blocker].end,
                      truth.at(op.correlation))
                << i;
        }
    }
}

TEST(Diagnosis, StaysConsistentOnTimesThatNoGpuWouldGive)
{
    for (std::uint32_t seed = 0; seed < 300; ++seed) {
        SCOPED_TRACE(seed);
        std::mt19937 random(seed);
        const auto below = [&](std::uint32_t n) {
            return static_cast<std::uint32_t>(random() % n);
        };
        const std::array names{
            "cudaLaunchKernel",   "cudaMemcpy",           "cudaMemcpyAsync",
            "cudaFree",           "cudaStreamWaitEvent",  "cudaStreamSynchronize",
            "cudaEventRecord",    "cudaGraphLaunch",      "cudaStreamQuery",
            "cudaLaunchHostFunc", "cudaDeviceSynchronize"};
        TraceBuilder builder(TraceBuilder::Zero::IsATime);
        builder.describe(Stream{{1, 0, 1, 0}, StreamKind::Default});
        for (int i = 0; i < 25; ++i) {
            const Nanos called = below(3'000'000);
            const Nanos start = below(3'000'000);
            builder.add(HostCall{called, called + below(700'000),
                                 builder.name(names[below(names.size())]),
                                 builder.thread({1, below(2)}), below(30)});
            builder.add(Operation{
                .start = start,
                .end = start + below(300'000),
                .bytes = below(4 << 20),
                .stream = builder.stream({1, seed % 2 * (below(8) / 7), 1, seed % 2 * below(4)}),
                .name = builder.name("k"),
                .correlation = below(30),
                .kind = static_cast<OperationKind>(below(5)),
                .source = static_cast<MemoryKind>(below(4))});
        }
        const Trace trace = std::move(builder).finish();
        expectConsistent(trace, diagnose(trace));
        Causes all;
        for (const Cause cause : allCauses())
            all = all.with(cause);
        ASSERT_EQ(
            whatIf(WhatIfBase(std::make_shared<const Trace>(trace)), {fixOf(all)}).trace->loss,
            Loss());
    }
}

TEST(Diagnosis, KnowsThatAGraphWaitsForTheWholeOfItsLastLaunch)
{
    TraceBuilder builder(TraceBuilder::Zero::IsATime);
    for (std::uint32_t launch = 0; launch < 4; ++launch) {
        const Nanos called = launch * Nanos{10'000};
        builder.add(HostCall{called, called + 9'000, builder.name("cudaGraphLaunch"),
                             builder.thread({1, 1}), launch + 1});
        // The driver starts each launch in whichever of its own streams it likes.
        for (std::uint32_t node = 0; node < 2; ++node) {
            const Nanos start = 12'000 + launch * milli * 2 + node * Nanos{1'000};
            builder.add(Operation{.start = start,
                                  .end = start + (node + 1) * (milli - 2'000),
                                  .stream = builder.stream({1, 0, 1, 1 + 2 * launch + node}),
                                  .correlation = launch + 1,
                                  .kind = node == 0 ? Upload : Download});
        }
    }
    const auto trace = std::make_shared<const Trace>(std::move(builder).finish());
    EXPECT_EQ(mainProblem(diagnose(*trace)), "");
    EXPECT_EQ(diagnose(*trace).waits.at(2).after, 1);
}

TEST(LongLoops, AreSampledOnlyIfSteadyAndGainWhatTheirWholeSimulationDoes)
{
    const Trace steady = test::largeLoop(230'000);
    Trace stalled = steady;
    const Nanos midway = stalled.calls[202UL * 500].start;
    const auto stall = [&](auto& records) {
        for (auto& record : records) {
            const Nanos pause = record.start >= midway ? 200 * milli : 0;
            record.start += pause;
            record.end += pause;
        }
    };
    stall(stalled.calls);
    stall(stalled.operations);
    for (const Trace* trace : {&steady, &std::as_const(stalled)}) {
        const Progress progress;
        const Schedule schedule(*trace, progress);
        const Lifted lifted = lift(schedule);
        const Part whole = wholeOf(*trace);
        const Edit faster = edit::ScaleWork{
            {indicesOf(trace->calls).all().begin(), indicesOf(trace->calls).all().end()}, 0.5};
        const auto [span, error] =
            PartSimulator(*trace, lifted, whole, progress).spanWith({&faster});
        Program edited = lifted.program;
        applyEdits({&faster, 1}, edited);
        const double inFull = simulateSpan(edited, lifted.gpus, progress);
        EXPECT_EQ(error.has_value(), trace == &steady);
        EXPECT_NEAR(static_cast<double>(span), inFull, error ? inFull / 100 : 1);
    }
    const Diagnosis diagnosis = diagnose(steady);
    ASSERT_EQ(diagnosis.problemCount(), 3);
    EXPECT_THAT(diagnosis.findings[0].caveats, Contains(HasSubstr("from a sample")));
}

TEST(Detections, OnTwoThreadsAreThoseOfOneAfterAnother)
{
    const Trace trace = test::largeLoop(40'000);
    const Progress progress;
    const Schedule schedule(trace, progress);
    const Lifted lifted = lift(schedule);
    Subject subject(schedule, lifted, wholeOf(trace));
    Detections detections(subject, progress);
    for (const Cause cause : allCauses()) {
        const auto detect = descriptorOf(cause).detect;
        const std::optional<Suspect> wanted = detect != nullptr ? detect(subject) : std::nullopt;
        const std::optional<Suspect> found = detections.take(cause);
        EXPECT_EQ(found ? found->evidence.total : -1, wanted ? wanted->evidence.total : -1);
        if (found)
            subject.claim(*found);
    }
}

} // namespace
