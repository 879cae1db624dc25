// Interval code against brute force: time is small enough here to count tick by tick.

#include "core/chart/details/Details.h"
#include "core/chart/details/Table.h"
#include "core/chart/drawing/Coverage.h"
#include "core/chart/drawing/Overlay.h"
#include "core/chart/drawing/SceneBuilder.h"
#include "core/chart/input/Navigation.h"
#include "tests/support/Samples.h"

#include <random>

namespace {

using namespace core;
using enum OperationKind;
using test::Op;

const Look plain;

class Seeded : public testing::Test {
protected:
    static constexpr int rounds = 200;

    Nanos below(Nanos limit) { return static_cast<Nanos>(m_random() % std::uint64_t(limit)); }

    std::vector<Op> randomOps(Nanos horizon, Nanos longest, Nanos most)
    {
        std::vector<Op> ops(static_cast<std::size_t>(1 + below(most)));
        for (Op& op : ops) {
            const Nanos start = below(horizon);
            op = {static_cast<OperationKind>(below(5)), start, start + below(longest),
                  static_cast<std::uint32_t>(below(4)), static_cast<std::uint32_t>(below(2))};
        }
        return ops;
    }

    SpanSet randomSpans(std::vector<bool>& busy)
    {
        SpanSet spans;
        const Nanos scale = 2 + below(40);
        for (Nanos start = below(scale); start + scale < std::ssize(busy); start += below(scale)) {
            const Nanos end = start + below(scale);
            spans.append({start, end});
            std::fill(busy.begin() + start, busy.begin() + end, true);
            start = end;
        }
        return spans;
    }

private:
    std::mt19937_64 m_random{20};
};

TEST_F(Seeded, BusyTimeMatchesCounting)
{
    for (int round = 0; round < rounds; ++round) {
        std::vector<bool> busy(300);
        const SpanSet spans = randomSpans(busy);
        const Nanos from = below(300);
        const Nanos to = from + below(300 - from);
        ASSERT_EQ(spans.busyWithin({from, to}),
                  std::count(busy.begin() + from, busy.begin() + to, true));
    }
}

TEST_F(Seeded, DeviceFiguresMatchCounting)
{
    for (int round = 0; round < rounds; ++round) {
        const std::vector<Op> ops = randomOps(100, 30, 25);
        for (const Activity& activity : analyse(test::traceOf(ops))) {
            std::array<Nanos, 7> expected{};
            for (Nanos tick = 0; tick < 130; ++tick) {
                const auto running = [&](OperationKind kind) {
                    return std::ranges::count_if(ops, [&](const Op& op) {
                        return op.device == activity.device && op.kind == kind &&
                               op.start <= tick && tick < op.end;
                    });
                };
                const bool kernel = running(Kernel) > 0;
                const bool up = running(Upload) > 0;
                const bool down = running(Download) > 0;
                const bool other = running(OtherCopy) > 0;
                const int engines = kernel + up + down + other;
                const bool copy = up || down || other;
                const std::array now{
                    kernel,       copy,        kernel && copy, up && down, running(Kernel) > 1,
                    engines >= 2, engines >= 3};
                std::ranges::transform(expected, now, expected.begin(), std::plus());
            }
            ASSERT_EQ(
                (std::array{activity.kernelBusy, activity.copyBusy, activity.copyAndKernel.total(),
                            activity.bothDirections, activity.multiKernel,
                            activity.twoEngines.total(), activity.threeEngines.total()}),
                expected)
                << "round " << round;
        }
    }
}

TEST_F(Seeded, ManyTimesAreLocatedAsEachAloneIs)
{
    for (int round = 0; round < rounds; ++round) {
        SpanSet spans;
        Nanos end = 0;
        for (Nanos left = below(3000); left > 0; --left) {
            const Nanos start = end + below(below(50) == 0 ? 500 : 3);
            spans.append({start, end = start + below(5)});
        }
        std::vector<Nanos> times(40);
        std::ranges::generate(times, [&] { return below(end + 100) - 50; });
        std::ranges::sort(times);
        std::vector<std::size_t> found(times.size());
        spans.locate(times, spans.firstEndingAfter(times.front()), found);
        for (std::size_t i = 0; i < times.size(); ++i)
            ASSERT_EQ(found[i], spans.firstEndingAfter(times[i])) << "round " << round;
    }
}

TEST_F(Seeded, ColumnsShowExactCoverageAndNothingBusyIsSkipped)
{
    for (int round = 0; round < rounds; ++round) {
        std::vector<bool> busy(2000);
        const SpanSet spans = randomSpans(busy);
        const Nanos perPixel = 1 + below(15);
        const Nanos from = below(400);
        const Viewport view{{from, from + 100 * perPixel}, 0, 100};
        std::vector<bool> drawn(busy.size());
        walkSpans(
            spans, view,
            [&](std::size_t i, double, double) {
                std::fill(drawn.begin() + spans[i].start, drawn.begin() + spans[i].end, true);
            },
            [&](std::size_t, double x, double coverage) {
                const Nanos start = from + static_cast<Nanos>(x) * perPixel;
                const auto ticks =
                    std::count(busy.begin() + start, busy.begin() + start + perPixel, true);
                EXPECT_DOUBLE_EQ(coverage, double(ticks) / double(perPixel));
                std::fill_n(drawn.begin() + start, perPixel, true);
            });
        for (auto tick = std::size_t(from); tick < std::size_t(view.range.end); ++tick)
            ASSERT_TRUE(!busy[tick] || drawn[tick]) << "round " << round << ", tick " << tick;
    }
}

TEST_F(Seeded, EveryOperationIsHitInItsEngineRowAndItsStreamRow)
{
    for (int round = 0; round < rounds / 4; ++round) {
        std::vector<Op> ops = randomOps(400, 80, 20);
        for (Op& op : ops)
            op.end += 4;
        const auto chart = makeChart(std::make_shared<Trace>(test::traceOf(ops)));
        const Layout layout(*chart, plain,
                            {1200, Layout::naturalHeight(*chart, plain, {}), chart->extent});
        for (Index i = 0; i < ops.size(); ++i) {
            const Operation& op = chart->trace->operations[i];
            const double x = layout.viewport().x((op.start + op.end) / 2);
            std::set<std::size_t> rows;
            for (int y = 0; y < layout.body().bottom(); y += 2) {
                const auto hit = layout.hit(x, y);
                if (hit && hit->record == Record{Source::Operation, i})
                    rows.insert(hit->row);
            }
            ASSERT_EQ(rows.size(), 2U) << "round " << round;
        }
    }
}

TEST_F(Seeded, HitsAndSnapsFindTheNearestBarOfAllInTheLane)
{
    for (int round = 0; round < rounds; ++round) {
        const auto chart =
            makeChart(std::make_shared<Trace>(test::traceOf(randomOps(100'000, 2000, 150))));
        const Layout layout(*chart, plain, {700, 2000, {below(30'000), 70'000 + below(30'000)}});
        const Viewport& view = layout.viewport();
        const auto row = static_cast<std::size_t>(below(std::ssize(chart->rows)));
        if (!layout.shows(row) || chart->rows[row].lanes.size() != 1)
            continue;
        const SpanSet& spans = chart->rows[row].lanes[0].spans;
        const double y = layout.lane(row, 0).y + 1;
        for (int probe = 0; probe < 50; ++probe) {
            const double x = view.left + static_cast<double>(below(540));
            const auto distanceTo = [&](Span span) {
                return std::max({0.0, view.x(span.start) - x, x - view.x(span.end)});
            };
            double nearestBar = 1e9;
            double nearestEdge = 1e9;
            for (std::size_t i = 0; i < spans.size(); ++i) {
                nearestBar = std::min(nearestBar, distanceTo(spans[i]));
                nearestEdge = std::min({nearestEdge, std::abs(view.x(spans[i].start) - x),
                                        std::abs(view.x(spans[i].end) - x)});
            }
            const auto hit = layout.hit(x, y);
            ASSERT_NEAR(hit ? distanceTo(chart->spanOf(hit->record)) : -1,
                        nearestBar <= 3 ? nearestBar : -1, 0.02);
            if (nearestEdge <= 8) {
                ASSERT_NEAR(std::abs(view.x(snappedTime(layout, x, y)) - x), nearestEdge, 0.02);
            }
        }
    }
}

TEST_F(Seeded, AnyGuessFindsTheSameSpan)
{
    for (int round = 0; round < rounds; ++round) {
        std::vector<bool> busy(2000);
        const SpanSet spans = randomSpans(busy);
        const Nanos time = below(2100) - 50;
        std::size_t expected = 0;
        while (expected < spans.size() && spans[expected].end <= time)
            ++expected;
        ASSERT_EQ(spans.firstEndingAfter(
                      time, static_cast<std::size_t>(below(2 * Nanos(spans.size()) + 1))),
                  expected);
    }
}

TEST_F(Seeded, TablesSortEveryRowAndTotalEveryOperation)
{
    const auto chart = makeChart(std::make_shared<Trace>(test::traceOf(randomOps(1000, 100, 300))));
    const auto& ops = chart->trace->operations;
    const std::vector<Index> rows = sortedRows(operationsTable(*chart), {4, true});
    ASSERT_EQ(std::set(rows.begin(), rows.end()).size(), ops.size());
    EXPECT_TRUE(std::ranges::is_sorted(rows, std::greater(),
                                       [&](Index i) { return ops[i].end - ops[i].start; }));
    std::map<Index, double> totals;
    for (const Operation& op : ops)
        totals[chart->totals.indexOf(op)] += static_cast<double>(op.end - op.start);
    for (const auto& [index, total] : totals)
        EXPECT_EQ(chart->totals.all().at(index).total, total);
}

TEST(Chart, LightsAnOperationInThreeRowsFromEitherEnd)
{
    const auto chart = makeChart(std::make_shared<Trace>(test::pipelineTrace()));
    const Layout layout(*chart, plain, {1000, 600, chart->work});
    for (const Record record :
         {Record{Source::Operation, 4}, {Source::HostCall, chart->trace->operations[4].call}}) {
        Scene scene;
        addOverlay(scene, layout, {{record}}, {});
        EXPECT_EQ(scene.front().boxes.size(), 3U);
        EXPECT_EQ(scene.front().lines.back().to.x,
                  layout.viewport().x(chart->trace->operations[4].start));
    }
}

TEST(Chart, GroupsRowsByDeviceProcessAndThread)
{
    TraceBuilder builder;
    for (std::uint32_t i = 1; i <= 4; ++i) {
        builder.add(HostCall{i, i + 1, builder.name("call"), builder.thread({i % 2, i})});
        builder.add(Operation{.start = i,
                              .end = i + i,
                              .stream = builder.stream({i % 2, i / 4, 1, 7}),
                              .name = builder.name(i == 3 ? "long" : "short")});
    }
    const auto chart = makeChart(std::make_shared<Trace>(std::move(builder).finish()));
    std::multiset<std::string> labels;
    std::set<std::string> keys;
    for (const Row& row : chart->rows) {
        labels.insert(row.label + row.note);
        keys.insert(row.key);
    }
    EXPECT_THAT(labels,
                testing::IsSupersetOf({"PROCESS 0", "Thread 3", "GPU 0 STREAMS OF PROCESS 1",
                                       "GPU 1 STREAMS", "long50%", "short100%"}));
    EXPECT_EQ(keys.size(), chart->rows.size());
}

TEST(Chart, TellsNanosecondsApartAnHourIn)
{
    constexpr Nanos hour = 3'600'000'000'000;
    const auto chart = makeChart(std::make_shared<Trace>(
        test::traceOf({{Kernel, hour + 1, hour + 2}, {Kernel, hour + 3, hour + 5}})));
    const Layout layout(*chart, plain, {1152, 600, {hour, hour + 100}});
    const Hit first = locate(layout, {Source::Operation, 0});
    EXPECT_EQ(layout.bar(first.row, first.record).value_or(Rect()).width, 10);
    EXPECT_THAT(recordDetails(*chart, {Source::Operation, 1}).facts,
                testing::Contains(Attribute{"Start", "3600.000000003 s"}));
}

TEST_F(Seeded, ZoomKeepsTheTimeUnderThePointerLateInALongTrace)
{
    const Span hour{0, 3'600'000'000'000};
    for (int round = 0; round < rounds; ++round) {
        const Nanos start = hour.end - 2'000'000 + below(1000);
        Viewport view{{start, start + 1000 + below(1'000'000)}, 100, 1000};
        const auto x = static_cast<double>(100 + below(1000));
        const Nanos before = view.timeAt(x);
        view.range = view.zoomed(x, 3, hour);
        ASSERT_EQ(view.timeAt(x), before);
    }
}

TEST(Chart, SplitsARowOnlyWhereItsWorkRunsAtOnce)
{
    const auto chart = makeChart(std::make_shared<Trace>(test::traceOf(
        {{Kernel, 0, 10, 1}, {Kernel, 5, 15, 2}, {Kernel, 10, 20, 1}, {Upload, 20, 30}})));
    std::map<std::string, std::size_t> lanes;
    for (const Row& row : chart->rows)
        lanes[row.label] = row.lanes.size();
    EXPECT_EQ(lanes["Compute"], 2U);
    EXPECT_EQ(lanes["Copy to GPU"], 1U);
    EXPECT_EQ(lanes["Stream 1"], 1U);
}

TEST(Chart, DrawsTwoEnginesLowerThanThreeAndShadesCopyBesideKernel)
{
    const auto chart = makeChart(std::make_shared<Trace>(test::pipelineTrace()));
    const Layout layout(*chart, plain, {1000, 600, chart->work});
    std::map<Ink, Rect> first;
    for (const Layer& layer : buildScene(layout, [](const auto&) { return 30.0; })) {
        for (const Box& box : layer.boxes)
            first.try_emplace(box.ink, box.rect);
    }
    EXPECT_LT(first[Ink::TwoEngines].height, first[Ink::ThreeEngines].height);
    EXPECT_DOUBLE_EQ(first[Ink::Shade].x, layout.viewport().x(1'000'000));
    EXPECT_DOUBLE_EQ(first[Ink::Shade].right(), layout.viewport().x(4'000'000));
    EXPECT_DOUBLE_EQ(first[Ink::ThreeEngines].x, layout.viewport().x(2'000'000));
}

TEST(Chart, DrawsEmptyAndExtremeTraces)
{
    constexpr Nanos latest = std::numeric_limits<Nanos>::max() / 2;
    for (const auto& ops : std::vector<std::vector<Op>>{
             {}, {{Kernel, 0, 0}}, {{Kernel, 0, 5}, {Upload, latest - 1, latest}}}) {
        const auto chart = makeChart(std::make_shared<Trace>(test::traceOf(ops)));
        EXPECT_GE(chart->work.length(), Viewport::shortestRange);
        const Scene scene = buildScene(Layout(*chart, plain, {800, 400, chart->work, 0, true}),
                                       [](const auto&) { return 30.0; });
        EXPECT_FALSE(scene.front().labels.empty());
    }
}

} // namespace
