#include "core/chart/drawing/TieScene.h"

#include <cmath>
#include <fmt/format.h>

namespace core {
namespace {

constexpr double markRadius = 4;
/// Marks that are closer than this on average would only hide the bars.
constexpr double leastPixelsForEach = 5;

std::span<const EventMark> marksInView(const Layout& layout)
{
    const std::vector<EventMark>& all = layout.chart().events;
    const Viewport& view = layout.viewport();
    const std::span<const EventMark> marks(
        std::ranges::lower_bound(all, view.range.start, {}, &EventMark::time),
        std::ranges::upper_bound(all, view.range.end, {}, &EventMark::time));
    return static_cast<double>(marks.size()) * leastPixelsForEach <= view.width ? marks
                                                                                : marks.first(0);
}

/// A record sits at the foot of its row and a wait at the head, so that both show at one instant.
std::optional<Point> placeOf(const Layout& layout, Index stream, Nanos time, bool isWait)
{
    const Index row = stream == none ? none : layout.chart().streamRows[stream];
    if (row == none || !layout.shows(row))
        return std::nullopt;
    const Rect rect = layout.row(row);
    return Point{layout.viewport().x(time),
                 isWait ? rect.y + markRadius + 1 : rect.bottom() - markRadius - 1};
}

/// In the gap after the mark, if that has room.
void addName(Layer& layer, const Layout& layout, const EventMark& mark, Point at,
             const TextWidth& textWidth)
{
    const std::string name = eventName(*layout.chart().trace, mark);
    const Index row = layout.chart().streamRows[mark.stream];
    const Rect room{at.x + 2 * markRadius, layout.row(row).y, textWidth(name) + 4,
                    layout.row(row).height};
    const Span span{mark.time, layout.viewport().timeAt(room.right())};
    const auto isFree = [&](const Lane& lane) { return lane.spans.busyWithin(span) == 0; };
    const auto meets = [&](const Label& other) {
        return other.rect.y == room.y && other.rect.right() > room.x;
    };
    if (!name.empty() && room.right() <= layer.clip.right() &&
        std::ranges::all_of(layout.chart().rows[row].lanes, isFree) &&
        std::ranges::none_of(layer.labels, meets))
        layer.labels.push_back({room, name, Ink::MutedText});
}

void addEvents(Layer& layer, const Layout& layout, const TextWidth& textWidth)
{
    for (const EventMark& mark : marksInView(layout)) {
        const std::optional<Point> at = placeOf(layout, mark.stream, mark.time, mark.isWait);
        if (!at || (mark.isWait && mark.fromStream == mark.stream))
            continue;
        layer.boxes.push_back(
            {{at->x - markRadius, at->y - markRadius, 2 * markRadius, 2 * markRadius},
             Ink::Text,
             mark.isWait ? Shape::Ring : Shape::Dot});
        if (!mark.isWait)
            addName(layer, layout, mark, *at, textWidth);
        const double since = std::max(layout.viewport().x(mark.reached), layer.clip.x);
        if (since < at->x - markRadius && at->y > layer.clip.y && at->y < layer.clip.bottom())
            layer.lines.push_back(
                {{since, at->y}, {at->x - markRadius, at->y}, Ink::MutedText, true});
        if (const std::optional<Point> from =
                placeOf(layout, mark.fromStream, mark.fromTime, false)) {
            // It stops at the ring's edge.
            const double share = 1 - markRadius / std::hypot(at->x - from->x, at->y - from->y);
            addArrow(layer, *from,
                     {std::lerp(from->x, at->x, share), std::lerp(from->y, at->y, share)},
                     Ink::Text);
        }
    }
}

void addRaces(Layer& layer, const Layout& layout)
{
    const auto middleOf = [](const Rect& bar) {
        return Point{bar.x + bar.width / 2, bar.y + bar.height / 2};
    };
    for (const Race& race : layout.chart().trace->races) {
        const std::optional<Rect> first = outline(layer, layout, race.first, Ink::Blocker);
        const std::optional<Rect> second = outline(layer, layout, race.second, Ink::Blocker);
        if (!first || !second)
            continue;
        const bool downward = second->y > first->y;
        const Point from{middleOf(*first).x, downward ? first->bottom() : first->y};
        const Point to{middleOf(*second).x, downward ? second->y : second->bottom()};
        addArrow(layer, from, to, Ink::Blocker);
        addArrow(layer, to, from, Ink::Blocker);
    }
}

} // namespace

void addArrow(Layer& layer, Point from, Point to, Ink ink, bool isDashed)
{
    constexpr double barb = 7;
    const Rect& clip = layer.clip;
    double enters = 0;
    double leaves = 1;
    for (const auto& [start, way, low, high] :
         {std::tuple(from.x, to.x - from.x, clip.x, clip.right()),
          {from.y, to.y - from.y, clip.y, clip.bottom()}}) {
        if (way == 0 && (start < low || start > high))
            return;
        if (way != 0) {
            enters = std::max(enters, std::min((low - start) / way, (high - start) / way));
            leaves = std::min(leaves, std::max((low - start) / way, (high - start) / way));
        }
    }
    if (enters >= leaves)
        return;
    const auto along = [&](double share) {
        return Point{std::lerp(from.x, to.x, share), std::lerp(from.y, to.y, share)};
    };
    layer.lines.push_back({along(enters), along(leaves), ink, isDashed});
    const double heading = std::atan2(to.y - from.y, to.x - from.x);
    for (const double angle : {heading - 0.45, heading + 0.45}) {
        if (leaves == 1)
            layer.lines.push_back(
                {to, {to.x - barb * std::cos(angle), to.y - barb * std::sin(angle)}, ink});
    }
}

std::optional<Rect> outline(Layer& layer, const Layout& layout, Record record, Ink ink)
{
    std::optional<Rect> last;
    for (std::size_t row = 0; record.index != none && row < layout.chart().rows.size(); ++row) {
        if (const std::optional<Rect> bar = layout.bar(row, record)) {
            layer.boxes.push_back({*bar, ink, Shape::Outline});
            last = bar;
        }
    }
    return last;
}

Layer tieLayer(const Layout& layout, const TextWidth& textWidth)
{
    const Viewport& view = layout.viewport();
    Layer layer{{view.left - markRadius, layout.body().y, view.width + 2 * markRadius,
                 layout.body().height}};
    addEvents(layer, layout, textWidth);
    if (layout.look().showsRaces)
        addRaces(layer, layout);
    return layer;
}

const EventMark* eventAt(const Layout& layout, double x, double y)
{
    for (const EventMark& mark : marksInView(layout)) {
        const std::optional<Point> at = placeOf(layout, mark.stream, mark.time, mark.isWait);
        if (at && mark.fromStream != mark.stream &&
            std::hypot(at->x - x, at->y - y) <= markRadius + 1)
            return &mark;
    }
    return nullptr;
}

Tooltip eventTooltip(const Chart& chart, const EventMark& mark)
{
    const Trace& trace = *chart.trace;
    const std::string name = eventName(trace, mark);
    const std::string event = name.empty() ? "an event" : name;
    if (!mark.isWait)
        return {fmt::format("{} records {}", trace.streamName(mark.stream), event),
                {"It is complete at " + formatDuration(mark.time) + '.'}};
    const std::string outcome =
        mark.fromStream == none ? "It was not recorded before this call, so nothing waits."
        : mark.time > mark.reached
            ? fmt::format("{} holds it for {}.", trace.streamName(mark.fromStream),
                          formatDuration(mark.time - mark.reached))
            : trace.streamName(mark.fromStream) + " has completed it already.";
    return {fmt::format("{} waits for {}", trace.streamName(mark.stream), event), {outcome}};
}

} // namespace core
