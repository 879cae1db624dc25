#pragma once
// Long pauses between phases are drawn short. This maps true time to that folded time, and back.

#include "core/phases/Phase.h"

namespace core {

class Folds {
public:
    Folds() = default;
    /// Folds the times within `extent` in which the GPU idles for long, except in the work phases
    /// and in `kept`.
    Folds(const Trace& trace, const Phases& phases, Span extent, Span kept);

    /// In order.
    const std::vector<Span>& pauses() const { return m_pauses; }
    Nanos fold(Nanos time) const;
    Nanos unfold(Nanos folded) const;
    Span fold(Span span) const { return {fold(span.start), fold(span.end)}; }
    Span unfold(Span span) const { return {unfold(span.start), unfold(span.end)}; }

private:
    std::vector<Span> m_pauses;
    std::vector<Span> m_folded; ///< by pause
};

} // namespace core
