#include "app/Installation.h"
#include "core/formats/TraceFile.h"
#include "core/import/Open.h"
#include "core/workload/Workload.h"

#include <QDir>
#include <gmock/gmock.h>

namespace {

TEST(Recordings, AreRealWholeRunsOfExactlyTheExamples)
{
    QStringList expected;
    for (const core::Workload& listed : core::workloads()) {
        ASSERT_TRUE(listed.examples.at(0).settings.values.empty()) << "the defaults come first";
        for (const core::Example& example : listed.examples) {
            const std::string name = listed.recordingName(example);
            SCOPED_TRACE(name);
            expected << QString::fromStdString(name);
            const core::Trace trace =
                core::openTrace(app::recordingsFolder().toStdString() + '/' + name);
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

} // namespace
