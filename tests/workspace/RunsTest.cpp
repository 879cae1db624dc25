#include "tests/workspace/WorkspaceFixture.h"

namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using Workspace = test::WorkspaceFixture;

TEST_F(Workspace, RunsTheExperimentAndGoesBackToARunsSettings)
{
    const ui::RunId first = run(2);
    const ui::RunId second = run(3);
    EXPECT_EQ(asked.at(1).settings.number("streams"), 3);
    EXPECT_EQ(workspace->comparer().shown()->run.id, second);
    EXPECT_EQ(get(second).title(), "Run 2");

    runs().select(first);
    EXPECT_EQ(&shown(), get(first).chart.get());
    EXPECT_EQ(workspace->experiment().settings().number("streams"), 2);
}

TEST_F(Workspace, RunsOfEqualSettingsStillSayHowTheyDifferFromTheRest)
{
    const std::array ids{run(4), run(2), run(4)};
    EXPECT_THAT(ui::Runs::namesAmong({&get(ids[0]), &get(ids[1]), &get(ids[2])}),
                ElementsAre("4 streams · Run 1", "2 streams", "4 streams · Run 3"));
}

TEST_F(Workspace, ANewRunJoinsThoseThatAreOnOneAxis)
{
    runs().setOnAxis(run(1), true);
    const ui::RunId second = run(2);
    EXPECT_FALSE(get(second).isOnAxis);
    runs().setOnAxis(second, true);
    EXPECT_TRUE(get(run(4)).isOnAxis);
}

TEST_F(Workspace, ShowsTheFirstRepetitionUntilTheRunHasEnded)
{
    previews = true;
    std::promise<void> rest;
    once = [&](const core::Progress&) { rest.get_future().wait(); };
    workspace->run();
    waitUntil([&] { return runs().current() != nullptr; });
    EXPECT_EQ(runs().current()->title(), "First repetition");
    EXPECT_TRUE(workspace->canCancel());
    rest.set_value();
    settle();
    ASSERT_EQ(runs().all().size(), 1);
    EXPECT_EQ(runs().current()->title(), "Run 1");
}

TEST_F(Workspace, KeepsEachWorkloadsSettingsAndDefaultsThoseItDoesNotKnow)
{
    ui::Experiment& experiment = workspace->experiment();
    const core::Workload& pipeline = experiment.workload();
    experiment.set("streams", 7);
    experiment.choose(core::workload("fft"));
    EXPECT_EQ(experiment.settings(), core::workload("fft").defaults());
    experiment.choose(pipeline);
    EXPECT_EQ(experiment.settings().number("streams"), 7);

    experiment.restore(pipeline, {{{"streams", 900}, {"memory", "pageable"}, {"novel", 1}}});
    EXPECT_EQ(experiment.settings(), pipeline.defaults().with("memory", "pageable"));
}

TEST_F(Workspace, TellsRunsOfOneNameApartAndNeverReusesAnId)
{
    QDir(folder.path()).mkdir("other");
    const QStringList paths{folder.filePath("a: b"), folder.filePath("other/a: b")};
    ui::saveTrace(test::pipelineTrace(2), paths[0]);
    ui::saveTrace(test::pipelineTrace(5), paths[1]);
    workspace->documents().open(paths);
    settle();
    const ui::RunId first = runs().all().at(0).id;
    const ui::RunId second = runs().all().at(1).id;
    runs().setBaseline(first);
    settle();
    EXPECT_THAT(shown().summary.changes, HasSubstr("Since a: b: Streams: 2 → 5"));

    runs().remove(second);
    const ui::RunId third = run(3);
    EXPECT_NE(third, second);
    runs().select(second);
    runs().setMarkers(second, {{1, "gone"}});
    EXPECT_EQ(runs().current()->id, third);
    EXPECT_THAT(get(third).markers, testing::IsEmpty());
}

TEST_F(Workspace, RemovingTheBaselineEndsTheComparisonAndTheOnlyRunStays)
{
    const ui::RunId first = run(2);
    runs().toggleBaseline();
    const ui::RunId second = run(3);
    EXPECT_EQ(shown().baseline.name, "2 streams");
    runs().remove(first);
    EXPECT_EQ(shown().baseline.name, "1 stream");
    runs().remove(second);
    EXPECT_THAT(streams(), ElementsAre(3));
}

TEST_F(Workspace, DropsAComparisonThatEndsAfterTheUserHasMovedOn)
{
    const ui::RunId first = run(2);
    runs().toggleBaseline();
    const ui::RunId second = run(3);
    runs().select(second);
    ASSERT_TRUE(workspace->comparer().isBusy());
    runs().select(first);
    settle();
    EXPECT_EQ(workspace->comparer().shown()->run.id, first);
}

TEST_F(Workspace, ClearsTheSelectionWithItsChart)
{
    const ui::RunId first = run(2);
    run(3);
    ui::Selection& selection = workspace->selection();
    selection.selectRange({0, 5});
    selection.selectBar(core::Hit{0, {core::Source::Operation, 8}});
    EXPECT_FALSE(selection.range());
    EXPECT_TRUE(selection.bar());
    runs().select(first);
    EXPECT_FALSE(selection.bar());
}

TEST_F(Workspace, ALivePredictionGivesWayUnlessItIsMarkedOrTheBaseline)
{
    startAgain({test::noDriver});
    settle();
    const auto slideTo = [&](std::int64_t count) {
        workspace->experiment().set("streams", count);
        settle();
    };
    slideTo(2);
    slideTo(3);
    runs().toggleBaseline();
    slideTo(5);
    runs().setMarkers(runs().current()->id, {{1, "mine"}});
    slideTo(6);
    slideTo(7);
    EXPECT_THAT(streams(), ElementsAre(3, 5, 7));
}

TEST_F(Workspace, ComparesATrialOfAFixWithTheUnfixedRunOnce)
{
    run(1);
    const ui::Experiment& experiment = workspace->experiment();
    workspace->tryFix({&experiment.workload(), experiment.settings().with("streams", 4), {}}, 123);
    settle();
    EXPECT_EQ(shown().baseline.name, "the unfixed run");
    EXPECT_EQ(workspace->comparer().shown()->estimate, 123);
    run(4);
    EXPECT_EQ(workspace->comparer().shown()->estimate, std::nullopt);
}

TEST_F(Workspace, CancelEndsTheTaskAndAFaultIsToldUntilTheNext)
{
    once = [this](const core::Progress& progress) { gate.pass(progress); };
    workspace->run();
    waitUntil([&] { return gate.isReached(); });
    EXPECT_TRUE(workspace->canCancel() && !workspace->canRun());
    workspace->cancel();
    EXPECT_TRUE(workspace->canRun());
    EXPECT_EQ(workspace->status(), "Cancelled.");

    once = [](const core::Progress&) { throw core::Error(core::Fault::Cuda, "It broke."); };
    workspace->run();
    settle();
    EXPECT_EQ(said(ui::Channel::Error), "It broke.");
    run(2);
    EXPECT_EQ(said(ui::Channel::Error), "");
    EXPECT_THAT(streams(), ElementsAre(2));
}

TEST_F(Workspace, OpensEachRecordingOnce)
{
    startAgain({test::noDriver}, RECORDINGS);
    settle();
    const core::Workload& pipeline = workspace->experiment().workload();
    for (const std::size_t example : {1U, 0U, 1U}) {
        workspace->openExample(pipeline, pipeline.examples.at(example));
        settle();
        EXPECT_EQ(runs().current()->recording, &pipeline.examples.at(example));
    }
    EXPECT_EQ(runs().all().size(), 2U);
    EXPECT_FALSE(workspace->workbook().hasWork());
}

} // namespace
