#include "core/chart/layout/Tidying.h"

namespace core {
namespace {

void hideEmptyRows(const Chart& chart, Span time, Look& look)
{
    std::vector<int> busyChildren(chart.rows.size());
    for (const Row& row : chart.rows) {
        const bool isBusy = std::ranges::any_of(row.lanes, [time](const Lane& lane) {
            const std::size_t next = lane.spans.firstEndingAfter(time.start);
            return next < lane.spans.size() && lane.spans[next].start <= time.end;
        });
        if (isBusy && row.parent != none)
            ++busyChildren[row.parent];
        // With two engines at work, an empty row of overlap has something to say.
        if (row.kind == RowKind::Overlap ? busyChildren[row.parent] < 2
                                         : row.kind != RowKind::Heading && !isBusy)
            look.hidden.insert(row.key);
    }
}

bool showsStreams(const Layout& layout)
{
    constexpr int enough = 4;
    int seen = 0;
    for (const Index index : Indices{0, static_cast<Index>(layout.chart().rows.size())}.all()) {
        if (layout.chart().rows[index].kind == RowKind::Stream && layout.shows(index) &&
            seen++ < enough && layout.row(index).bottom() > layout.body().bottom())
            return false;
    }
    return true;
}

} // namespace

Look tidied(const Chart& chart, Look look, const Frame& frame, Span time,
            const std::set<std::string>& keptOpen)
{
    // In a workload, a stream or an engine that does nothing is part of the lesson.
    if (!chart.trace->run)
        hideEmptyRows(chart, time, look);
    Frame unscrolled = frame;
    unscrolled.scroll = 0;
    // The group nearest to the streams goes first, since it tells much the same.
    for (auto row = std::ranges::find(chart.rows, RowKind::Stream, &Row::kind);
         row != chart.rows.begin() && !showsStreams(Layout(chart, look, unscrolled));) {
        const bool headsStreams = row != chart.rows.end() && row->kind == RowKind::Stream;
        if (--row; row->kind == RowKind::Heading && row->hasChildren && !headsStreams &&
                   !keptOpen.contains(row->key))
            look.setOpen(*row, false);
    }
    return look;
}

} // namespace core
