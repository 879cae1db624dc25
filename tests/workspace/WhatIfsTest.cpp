#include "core/whatif/ChangeText.h"
#include "tests/support/LargeTraces.h"
#include "tests/support/OwnPrograms.h"
#include "tests/workspace/WorkspaceFixture.h"

namespace {

using core::Origin;
using Pace = ui::WhatIfs::Pace;

class EditsOfARun : public test::WorkspaceFixture {
protected:
    ui::RunId open(core::Trace trace)
    {
        return runs().add(
            {.kind = ui::RunKind::File,
             .chart = core::makeChart(std::make_shared<core::Trace>(std::move(trace))),
             .name = "mine"});
    }

    static core::Change kernelTime(double factor)
    {
        return {.kind = core::ChangeKind::KernelTime, .factor = factor};
    }

    ui::WhatIfs& edits() { return workspace->whatIfs(); }
    core::Nanos kernelsBusy() { return shown().activities.at(0).kernelBusy; }
};

TEST_F(EditsOfARun, ADragIsOneStepToUndoAndEndsOnItsLastValue)
{
    open(test::ownLoop());
    for (const double factor : {0.9, 0.7, 0.5})
        edits().put(kernelTime(factor), Pace::Dragging);
    settle();
    EXPECT_EQ(kernelsBusy(), 4'000'000);
    EXPECT_EQ(shown().trace->origin, Origin::Predicted);
    EXPECT_EQ(shown().baseline.trace, runs().current()->chart->trace);

    edits().undo();
    settle();
    EXPECT_EQ(&shown(), runs().current()->chart.get());
    EXPECT_FALSE(edits().canUndo());
    edits().redo();
    settle();
    EXPECT_EQ(kernelsBusy(), 4'000'000);
}

TEST_F(EditsOfARun, StayWithItAndALateResultNeverShowsOverAnother)
{
    const ui::RunId large = open(test::largePipeline(30'000));
    edits().put(kernelTime(0.5));
    const ui::RunId small = open(test::ownLoop());
    settle();
    EXPECT_EQ(&shown(), get(small).chart.get());
    EXPECT_FALSE(edits().canUndo());

    runs().select(large);
    int charts = 0;
    QObject::connect(&edits(), &ui::WhatIfs::simulatedChanged, &edits(), [&] { ++charts; });
    edits().put(kernelTime(0.25));
    edits().put(kernelTime(0));
    settle();
    EXPECT_EQ(charts, 1);
    EXPECT_EQ(kernelsBusy(), 0);
}

TEST_F(EditsOfARun, AreSwitchedOffWhenTheirSimulationIsCancelled)
{
    const ui::RunId id = open(test::largePipeline(30'000));
    edits().put(kernelTime(0.5));
    ASSERT_TRUE(workspace->canCancel());
    workspace->cancel();
    settle();
    EXPECT_FALSE(edits().changes().at(0).isOn);
    EXPECT_EQ(&shown(), get(id).chart.get());
}

TEST_F(EditsOfARun, SurviveACrashAndGoIntoItsFile)
{
    open(test::ownLoop());
    for (const double factor : {0.9, 0.5})
        edits().put(kernelTime(factor), Pace::Dragging);
    settle();
    restart(); // as after a crash
    EXPECT_THAT(edits().changes(), testing::ElementsAre(kernelTime(0.5)));
    EXPECT_EQ(kernelsBusy(), 4'000'000);

    save(runs().current()->id, "edited");
    settle();
    const core::Trace saved = test::traceIn(folder.filePath("edited"));
    EXPECT_EQ(saved.origin, Origin::Measured);
    EXPECT_THAT(saved.changes, testing::ElementsAre(kernelTime(0.5)));
}

TEST_F(EditsOfARun, TakeAChosenProfileAndNoPredictionReplacesTheTrace)
{
    const ui::RunId id = open(test::ownLoop());
    workspace->lab().calibrate();
    settle();
    EXPECT_EQ(&shown(), get(id).chart.get());
    workspace->predictor().choose(workspace->predictor().choices().end()[-2]);
    settle();
    EXPECT_EQ(runs().current()->id, id);
    EXPECT_EQ(shown().summary.gpu, "Tesla C1060 (estimate)");
    EXPECT_EQ(shown().trace->operations.size(), 12);
}

TEST_F(EditsOfARun, WithNoGpuWorkAreRefusedInASentence)
{
    open({});
    edits().put(kernelTime(0.5));
    settle();
    EXPECT_THAT(edits().remark().toStdString(), testing::HasSubstr("nothing to simulate"));
}

} // namespace
