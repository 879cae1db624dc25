#include "app/Installation.h"
#include "core/formats/TraceFile.h"
#include "core/import/Open.h"
#include "core/workload/Fix.h"
#include "tests/support/Mistakes.h"

#include <QDir>
#include <gmock/gmock.h>

namespace {

core::Trace recordingOf(const core::Workload& workload, const core::Example& example)
{
    return core::openTrace(app::recordingsFolder().toStdString() + '/' +
                           workload.recordingName(example));
}

TEST(Recordings, AreRealWholeRunsOfExactlyTheExamples)
{
    QStringList expected;
    for (const core::Workload& listed : core::workloads()) {
        ASSERT_TRUE(listed.examples.at(0).settings.values.empty()) << "the defaults come first";
        for (const core::Example& example : listed.examples) {
            const std::string name = listed.recordingName(example);
            SCOPED_TRACE(name);
            expected << QString::fromStdString(name);
            const core::Trace trace = recordingOf(listed, example);
            const core::RunInfo run = trace.run.value_or(core::RunInfo());
            EXPECT_EQ(trace.origin, core::Origin::Measured);
            EXPECT_THAT(trace.devices.at(0).name, testing::HasSubstr("NVIDIA"));
            EXPECT_EQ(trace.loss, core::Loss());
            EXPECT_EQ(run.requested, listed.validated(example.settings));
            EXPECT_EQ(run.verdict.value_or(core::Verdict()).correct, example.name != "race");
            EXPECT_FALSE(trace.code.empty());
        }
    }
    EXPECT_THAT(QDir(app::recordingsFolder()).entryList(QDir::Files),
                testing::UnorderedElementsAreArray(expected));
}

TEST(Recordings, HaveOneLabelEach)
{
    std::vector<std::string> examples;
    for (const core::Workload& listed : core::workloads()) {
        for (const core::Example& example : listed.examples)
            examples.push_back(test::nameOf(listed, example));
    }
    std::vector<std::string> labelled;
    for (const auto& labels :
         {test::faultsOfExamples, test::linkBoundFaultsOfExamples, test::missedFaultsOfExamples}) {
        for (const auto& [name, fault] : labels)
            labelled.push_back(name);
    }
    EXPECT_THAT(labelled, testing::UnorderedElementsAreArray(examples));
}

TEST(Recordings, ShowTheFaultsThatTheyWereWrittenToHave)
{
    test::EstimateErrors errors;
    auto labels = test::faultsOfExamples;
    labels.insert(test::linkBoundFaultsOfExamples.begin(), test::linkBoundFaultsOfExamples.end());
    for (const test::KnownFault& known : test::knownFaults(labels)) {
        const auto& [listed, example, name, fault] = known;
        const core::Trace trace = recordingOf(listed, example);
        const core::Diagnosis diagnosis = core::diagnose(trace);
        EXPECT_EQ(test::mainProblem(diagnosis), fault) << name;
        if (diagnosis.problemCount() == 0)
            continue;
        const auto fix = fixFor(trace.run.value_or(core::RunInfo()), diagnosis.findings[0]);
        if (const core::Example* cured = fix ? listed.exampleWith(fix->settings) : nullptr)
            errors.add(name, diagnosis, core::diagnose(recordingOf(listed, *cured)).span);
    }
    EXPECT_LE(errors.median(), 0.20);
}

} // namespace
