#pragma once

#include "core/trace/SpanSet.h"

#include <chrono>
#include <optional>
#include <utility>
#include <vector>

namespace core {

/// The ranges that a view has shown, for Back and Forward.
class ViewHistory {
public:
    /// Notes that the view is leaving `range`. Gradual moves that follow each other closely, such
    /// as turns of the wheel, count as one.
    void leave(Span range, bool gradual)
    {
        const auto now = std::chrono::steady_clock::now();
        if (!gradual || !m_lastGradual || now - *m_lastGradual > std::chrono::milliseconds(700))
            m_back.push_back(range);
        m_lastGradual = gradual ? std::optional(now) : std::nullopt;
        m_forward.clear();
    }

    Span back(Span current) { return move(m_back, m_forward, current); }
    Span forward(Span current) { return move(m_forward, m_back, current); }

private:
    Span move(std::vector<Span>& from, std::vector<Span>& to, Span current)
    {
        m_lastGradual.reset();
        if (from.empty())
            return current;
        to.push_back(std::exchange(current, from.back()));
        from.pop_back();
        return current;
    }

    std::vector<Span> m_back;
    std::vector<Span> m_forward;
    std::optional<std::chrono::steady_clock::time_point> m_lastGradual;
};

} // namespace core
