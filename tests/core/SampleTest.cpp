// The host's code by name, from a trace's samples.

#include "core/chart/model/Chart.h"
#include "core/trace/Samples.h"
#include "core/whatif/ChangeText.h"
#include "core/whatif/WhatIf.h"
#include "tests/support/OwnPrograms.h"

#include <gmock/gmock.h>

namespace {

/// Each turn has 3/4 of its pause in the first function, and 1/4 in `log`. It is sampled every 1.1
/// ms.
std::shared_ptr<const core::Trace> sampledLoop(core::Nanos pause, int turns,
                                               const std::string& first)
{
    test::ScriptedTrace script;
    script.kernel = "void at::native::step()";
    for (int turn = 0; turn < turns; ++turn) {
        script.submit(core::OperationKind::Kernel, 1, 100'000);
        script.synchronise();
        script.pause(pause);
    }
    core::Trace trace = std::move(script).finish();
    const auto name = static_cast<core::Index>(trace.names.size());
    trace.names.insert(trace.names.end(), {first, "log at train.py:9", "main at train.py:3"});
    for (core::Nanos time = 1; time < trace.calls.back().start; time += 1'100'003) {
        const core::Nanos since =
            time - std::ranges::upper_bound(trace.calls, time, {}, &core::HostCall::start)[-1].end;
        trace.samples.push_back({time, time + 1'100'003,
                                 name + (since < 0               ? 2
                                         : since < pause * 3 / 4 ? 0
                                                                 : 1)});
    }
    return std::make_shared<const core::Trace>(trace);
}

TEST(Samples, NameTheFunctionsInWhichTheGpuIdles)
{
    const core::Finding loading =
        diagnose(*sampledLoop(20'000'000, 21, "__getitem__ at data.py:41, for a DataLoader"))
            .findings.at(0);
    EXPECT_THAT(loading.summary,
                testing::ContainsRegex("(29.|30.) ms of the GPU's idle time is in __getitem__ at "
                                       "data.py:41.*; (9...|10.) ms in log at train.py:9"));
    EXPECT_THAT(loading.code, testing::HasSubstr("DataLoader"));
    const core::Finding other =
        diagnose(*sampledLoop(20'000'000, 21, "score at train.py:7")).findings.at(0);
    EXPECT_THAT(other.advice + other.code, testing::Not(testing::HasSubstr("DataLoader")));
    EXPECT_THAT(diagnose(*sampledLoop(1'000'000, 3, "score at train.py:7")).findings.at(0).summary,
                testing::Not(testing::HasSubstr("score")))
        << "too few samples saw it";
}

TEST(Samples, LetAWhatIfScaleOneFunctionThoughItsPausesAreShorterThanTheirPeriod)
{
    for (const auto& [pause, turns] : {std::pair(20'000'000, 21), {300'000, 2000}}) {
        const auto trace = sampledLoop(pause, turns, "score at train.py:7");
        const core::WhatIf edited =
            whatIf(core::WhatIfBase(trace),
                   core::parseChanges(std::vector<std::string>{"host-time:score=0"}));
        const core::ChangeOutcome outcome =
            edited.trace->whatIf.value_or(core::WhatIfInfo()).outcomes.at(0);
        const double expected = 0.75 * pause * (turns - 1);
        EXPECT_NEAR(static_cast<double>(outcome.gain), expected, expected / 20);
        EXPECT_EQ(outcome.title, "Run score in no time");
    }
}

TEST(Samples, AreDrawnAsOneBarForEachRunOfAFunction)
{
    const auto chart = makeChart(sampledLoop(20'000'000, 4, "score at train.py:7"));
    const auto row = std::ranges::find(chart->rows, "Host code", &core::Row::label);
    ASSERT_NE(row, chart->rows.end());
    ASSERT_EQ(row->lanes.size(), 1);
    EXPECT_EQ(std::ranges::count_if(
                  row->lanes[0].records,
                  [&](core::Index bar) {
                      return core::sampledFunction(chart->nameOf({core::Source::Sampled, bar})) ==
                                 "score" &&
                             std::abs(chart->spanOf({core::Source::Sampled, bar}).length() -
                                      15'000'000) < 1'500'000;
                  }),
              3);
}

} // namespace
