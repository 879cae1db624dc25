#pragma once

#include "core/chart/layout/Layout.h"

namespace core {

/// What is selected in the chart in view: a bar or a range of time, never both.
class Selection {
public:
    virtual ~Selection() = default;

    const std::optional<Hit>& bar() const { return m_bar; }
    const std::optional<Span>& range() const { return m_range; }

    /// No hit, or one without a record, clears the selection.
    void selectBar(const std::optional<Hit>& hit)
    {
        m_bar = hit && hit->record.index != none ? hit : std::nullopt;
        m_range.reset();
        announce();
    }

    void selectRange(Span range)
    {
        m_bar.reset();
        m_range = range;
        announce();
    }

    void clear() { selectBar(std::nullopt); }

private:
    virtual void announce() {}

    std::optional<Hit> m_bar;
    std::optional<Span> m_range;
};

} // namespace core
