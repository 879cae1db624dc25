#include "core/chart/model/Folds.h"

#include <cmath>

namespace core {
namespace {

constexpr std::size_t mostFolds = 16;

/// Stretches each span of `from` onto its like in `to`, and shifts the time between them.
Nanos mapped(Nanos time, const std::vector<Span>& from, const std::vector<Span>& to)
{
    const auto after = std::ranges::upper_bound(from, time, {}, &Span::start);
    if (after == from.begin())
        return time;
    const Span source = after[-1];
    const Span target = to[static_cast<std::size_t>(after - from.begin() - 1)];
    if (time >= source.end)
        return target.end + time - source.end;
    const double share =
        static_cast<double>(time - source.start) / static_cast<double>(source.length());
    return target.start + std::llround(share * static_cast<double>(target.length()));
}

} // namespace

Folds::Folds(const Trace& trace, const Phases& phases, Span extent, Span kept)
{
    SpanSet work;
    for (const Phase& phase : phases.all) {
        if (phase.kind == PhaseKind::Work) {
            work.merge(phase.part.span);
            continue;
        }
        for (const Operation& op : phase.part.operations.of(trace.operations))
            work.merge({op.start, op.end + 1});
    }
    SpanSet inView;
    if (kept.length() > 0)
        inView.append(kept);
    const SpanSet shown = coveredBy(1, {&work, &inView});
    const Nanos width = shown.total() / 20;
    if (width < 10)
        return;
    Nanos idleSince = extent.start;
    for (std::size_t i = 0; i <= shown.size(); ++i) {
        // Half of a fold's width stays as it is on each side, with the calls that start the work.
        const Span next = i < shown.size() ? shown[i] : Span{extent.end, extent.end};
        if (next.start - idleSince > 4 * width)
            m_pauses.push_back({idleSince + width / 2, next.start - width / 2});
        idleSince = next.end;
    }
    std::ranges::sort(m_pauses, std::greater(), &Span::length);
    m_pauses.resize(std::min(m_pauses.size(), mostFolds));
    std::ranges::sort(m_pauses, {}, &Span::start);
    for (Nanos cut = 0; const Span pause : m_pauses) {
        m_folded.push_back({pause.start - cut, pause.start - cut + width});
        cut += pause.length() - width;
    }
}

Nanos Folds::fold(Nanos time) const
{
    return mapped(time, m_pauses, m_folded);
}

Nanos Folds::unfold(Nanos folded) const
{
    return mapped(folded, m_folded, m_pauses);
}

} // namespace core
