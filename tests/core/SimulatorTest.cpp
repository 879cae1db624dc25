#include "core/calibration/Calibration.h"
#include "core/calibration/HardwareEdits.h"
#include "core/calibration/Probes.h"
#include "core/chart/summary/Summary.h"
#include "core/formats/BundledProfiles.h"
#include "core/workload/Fix.h"
#include "core/workload/Prediction.h"
#include "tests/support/Mistakes.h"
#include "tests/support/RandomSettings.h"

#include <gmock/gmock.h>

namespace {

using namespace core;
using testing::HasSubstr;

Trace predicted(const char* id, const Settings& given = {}, const char* gpu = "h100")
{
    return predict(workload(id), workload(id).validated(given), *findBundledProfile(gpu));
}

double lengthOf(const Trace& trace)
{
    return static_cast<double>(gpuSpan(trace).length());
}

/// Harris's stages are equal, and his copies do not slow each other.
double twelfthsOfSerial(const char* gpu, const char* order)
{
    Profile profile = *findBundledProfile(gpu);
    profile.link.uploadBeside = profile.link.downloadBeside = 1;
    const Workload& pipeline = workload("pipeline");
    const auto runWith = [&](std::int64_t work) {
        return predict(pipeline, pipeline.validated({{{"order", order}, {"work", work}}}), profile);
    };
    const Activity trial = analyse(*runWith(200).baseline).at(0);
    const Trace trace = runWith(std::llround(200.0 * static_cast<double>(trial.uploadBusy) /
                                             static_cast<double>(trial.kernelBusy)));
    return 12 * lengthOf(trace) / lengthOf(*trace.baseline);
}

TEST(Simulator, GivesHarrissRatiosForThreeGenerations)
{
    EXPECT_NEAR(twelfthsOfSerial("c1060", "depth"), 12, 0.1);
    EXPECT_NEAR(twelfthsOfSerial("c1060", "breadth"), 8, 0.1);
    EXPECT_NEAR(twelfthsOfSerial("c2050", "depth"), 6, 0.1);
    EXPECT_NEAR(twelfthsOfSerial("c2050", "breadth"), 9, 0.1);
    EXPECT_NEAR(twelfthsOfSerial("k20c", "depth"), 6, 0.1);
    EXPECT_NEAR(twelfthsOfSerial("k20c", "breadth"), 6, 0.1);
}

TEST(Simulator, HasTheOlderGpusIssueOrderNamedAndCured)
{
    for (const auto& [gpu, bad] :
         {std::pair("c1060", "depth"), {"gtx460", "depth"}, {"c2050", "breadth"}}) {
        SCOPED_TRACE(gpu);
        const Trace trace = predicted("pipeline", {{{"order", bad}}}, gpu);
        const Diagnosis diagnosis = diagnose(trace);
        ASSERT_EQ(diagnosis.problemCount(), 1);
        ASSERT_EQ(test::mainProblem(diagnosis), "issue-order");
        const Fix fix =
            fixFor(trace.run.value_or(RunInfo()), diagnosis.findings[0]).value_or(Fix());
        const double cured = lengthOf(predicted("pipeline", fix.settings, gpu));
        EXPECT_LT(cured, 0.8 * lengthOf(trace));
        EXPECT_NEAR(static_cast<double>(diagnosis.span - diagnosis.findings[0].lost) / cured, 1,
                    0.15);
    }
}

TEST(Simulator, ShowsTheFaultsThatTheExamplesWereWrittenToHave)
{
    for (const Workload& listed : workloads()) {
        for (const Example& example : listed.examples) {
            const auto fault = test::faultsOfExamples.find(
                listed.id + (example.name.empty() ? "" : '-' + example.name));
            if (fault != test::faultsOfExamples.end()) {
                EXPECT_EQ(
                    test::mainProblem(diagnose(predicted(listed.id.c_str(), example.settings))),
                    fault->second)
                    << fault->first;
            }
        }
    }
}

TEST(Findings, NameALaunchBoundRunWhereLaunchesReachTheGpuLate)
{
    Profile profile = *findBundledProfile("h100");
    profile.traced.submission = 14'000;
    profile.traced.launchCall = 5000;
    const Workload& solver = workload("solver");
    EXPECT_EQ(test::mainProblem(
                  diagnose(predict(solver, solver.validated({{{"method", "resident"}}}), profile))),
              "launch-bound");
}

TEST(Simulator, ClaimsNoResultAndWarnsOfARace)
{
    const Trace trace = predicted("events", {{{"wait", "none"}}});
    const Summary summary = summarise(trace, analyse(trace));
    EXPECT_EQ(summary.origin, "Predicted");
    EXPECT_EQ(trace.baseline->origin, Origin::Predicted);
    EXPECT_FALSE(trace.run.value_or(RunInfo()).verdict);
    EXPECT_THAT(summary.warnings, testing::ElementsAre(HasSubstr("would be wrong")));
    EXPECT_THAT(predicted("events").warnings, testing::IsEmpty());
    EXPECT_THAT(predicted("solver").run.value_or(RunInfo()).metrics,
                testing::Each(testing::Field(&Metric::key, testing::Ne("cpu_solve_ns"))));
}

/// The operations that the calls before each one oblige it to wait for, by CUDA's rules alone.
void expectOrderKept(const Trace& trace)
{
    std::vector<const Operation*> issued;
    issued.reserve(trace.operations.size());
    for (const Operation& op : trace.operations)
        issued.push_back(&op);
    std::ranges::sort(issued, {},
                      [](const Operation* op) { return std::pair(op->correlation, op->start); });
    const auto fenced = [&](Index a, Index b) {
        return trace.streams[a].kind == StreamKind::Default &&
               trace.streams[b].kind == StreamKind::Blocking;
    };
    for (std::size_t later = 0; later < issued.size(); ++later) {
        const Operation& op = *issued[later];
        ASSERT_GE(op.start, trace.calls.at(op.call).start);
        for (std::size_t earlier = 0; earlier < later; ++earlier) {
            const Index stream = issued[earlier]->stream;
            if (stream == op.stream || fenced(stream, op.stream) || fenced(op.stream, stream)) {
                ASSERT_LE(issued[earlier]->end, op.start);
            }
        }
    }
    for (const Sync& sync : trace.syncs) {
        const auto record = std::ranges::find_if(trace.syncs, [&](const Sync& one) {
            return one.kind == SyncKind::EventRecord && one.event == sync.event;
        });
        Nanos due = 0;
        for (const Operation* op : issued) {
            const Sync& source = sync.kind == SyncKind::StreamWait ? *record : sync;
            if (op->correlation < source.correlation &&
                (source.stream == none || source.stream == op->stream))
                due = std::max(due, op->end);
        }
        if (sync.kind == SyncKind::DeviceSync || sync.kind == SyncKind::StreamSync) {
            ASSERT_GE(trace.calls[sync.call].end, due);
        }
        for (const Operation* op : issued) {
            if (sync.kind == SyncKind::StreamWait && op->stream == sync.stream &&
                op->correlation > sync.correlation) {
                ASSERT_GE(op->start, due);
            }
        }
    }
}

void expectNoEngineOverloaded(const Trace& trace, const Hardware& hardware)
{
    for (const Operation& op : trace.operations) {
        std::map<OperationKind, std::int64_t> running;
        for (const Operation& other : trace.operations)
            running[other.kind] += other.start <= op.start && op.start < other.end ? 1 : 0;
        const std::int64_t copies =
            running[OperationKind::Upload] + running[OperationKind::Download];
        ASSERT_LE(running[OperationKind::Upload], 1);
        ASSERT_LE(running[OperationKind::Download], 1);
        ASSERT_LE(copies, std::max<std::int64_t>(hardware.copyEngines, 1));
        ASSERT_LE(running[OperationKind::Kernel],
                  hardware.copyEngines == 0 && copies > 0 ? 0 : hardware.concurrentKernels);
    }
}

TEST(Simulator, KeepsOrderEnginesAndFloorOnAnyHardware)
{
    std::mt19937 random(7); // NOLINT(cert-msc32-c,cert-msc51-cpp): a failure must repeat
    int checked = 0;
    for (int round = 0; round < 600; ++round) {
        Settings edits;
        for (const Parameter& knob : hardwareParameters()) {
            if (random() % 3 == 0)
                edits.values[knob.key] = knob.choices.empty()
                                             ? knob.stops()[random() % knob.stops().size()]
                                             : test::randomValue(knob, random);
        }
        const Profile profile =
            withHardware(bundledProfiles()[random() % bundledProfiles().size()].profile, edits);
        const Workload& chosen = workloads()[random() % workloads().size()];
        const Settings settings =
            test::randomSettings(chosen, profile.device, random, 200, 256 * MiB);
        SCOPED_TRACE(profile.device.name + profile.note + settingsLine({chosen.id, {}, settings}));
        Trace trace;
        try {
            trace = predict(chosen, settings, profile);
        } catch (const Error&) {
            continue;
        }
        ++checked;
        expectOrderKept(trace);
        expectNoEngineOverloaded(trace, profile.hardware);
        const Forecast expected = forecast(chosen, settings, profile);
        ASSERT_NEAR(lengthOf(trace), static_cast<double>(expected.gpuTime), 1);
        ASSERT_GE(expected.gpuTime + 1, expected.floor);
        ASSERT_GE(expected.untraced, expected.floor);
        for (const auto& [kind, curve] : {std::pair(OperationKind::Upload, profile.link.upload),
                                          {OperationKind::Download, profile.link.download}}) {
            double bytes = 0;
            for (const Operation& op : trace.operations) {
                ASSERT_GT(op.end, op.start);
                bytes += op.kind == kind ? static_cast<double>(op.bytes) : 0;
            }
            ASSERT_GE(lengthOf(trace) + 1, bytes / curve.peakSpeed());
        }
        ASSERT_FALSE(HasFailure());
    }
    EXPECT_GT(checked, 450);
}

TEST(HardwareEdits, ChangeTheChartAndNotTheProgram)
{
    const Profile& h100 = *findBundledProfile("h100");
    const Workload& pipeline = workload("pipeline");
    const Trace before = predict(pipeline, pipeline.defaults(), h100);
    const auto after = [&](const char* key, const char* text) {
        const Trace trace =
            predict(pipeline, pipeline.defaults(),
                    withHardware(h100, {{{key, hardwareParameter(key).parse(text)}}}));
        EXPECT_EQ(trace.code, before.code);
        EXPECT_THAT(trace.devices.at(0).name, testing::EndsWith("(edited)"));
        return analyse(trace).at(0);
    };
    EXPECT_EQ(after("copy-engines", "1").bothDirections, 0);
    EXPECT_EQ(after("copy-engines", "0").copyAndKernel.total(), 0);
    EXPECT_NEAR(static_cast<double>(after("sms", "33").kernelBusy) /
                    static_cast<double>(analyse(before).at(0).kernelBusy),
                4, 0.2);
    const Profile slow =
        withHardware(h100, {{{"link", hardwareParameter("link").parse("5.7 GB/s")}}});
    EXPECT_NEAR(slow.link.upload.topSpeed(), 5.7, 0.01);
    EXPECT_EQ(slow.basis, Basis::Estimate);
    EXPECT_EQ(withHardware(h100, hardwareSettings(h100)), h100);
}

TEST(Calibration, FindsAGpuAgainFromItsProbes)
{
    Profile truth = *findBundledProfile("t4");
    truth.traced.launchCall *= 1.6;
    truth.traced.copyCall *= 0.7;
    truth.link.uploadBeside = 0.7;
    std::vector<Trace> probes;
    for (const Probe& probe : calibrationProbes(truth.device)) {
        if (!probe.inOneStream)
            probes.push_back(predict(*probe.workload, probe.settings, truth));
    }
    const Profile found = fitProfile(truth.device, probes);
    EXPECT_EQ(found.basis, Basis::Measured);
    EXPECT_NEAR(found.traced.launchCall / truth.traced.launchCall, 1, 0.05);
    EXPECT_NEAR(found.link.uploadBeside, 0.7, 0.05);

    std::mt19937 random(8); // NOLINT(cert-msc32-c,cert-msc51-cpp)
    int close = 0;
    for (unsigned round = 0; round < 60; ++round) {
        const Workload& chosen =
            workload(std::array{"pipeline", "copies", "solver", "fft"}[round % 4]);
        const Settings settings = test::randomSettings(chosen, truth.device, random, 1000, 8 * MiB);
        const auto time = [&](const Profile& profile) {
            return static_cast<double>(forecast(chosen, settings, profile).gpuTime);
        };
        close += std::abs(time(found) / time(truth) - 1) < 0.05 ? 1 : 0;
    }
    EXPECT_GE(close, 54);
}

} // namespace
