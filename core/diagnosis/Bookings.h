#pragma once

#include "core/diagnosis/Tolerances.h"
#include "core/trace/Trace.h"

#include <algorithm>
#include <vector>

namespace core {

/// When a resource is taken. Engines serve whatever is ready, so later work may fill earlier gaps.
class Bookings {
public:
    /// Takes the first `length` that is free from `ready` on, and returns when that ends.
    Nanos book(Nanos ready, Nanos length, bool inPieces)
    {
        constexpr std::size_t mostGaps = 16;
        for (std::size_t i = 0; ready < m_freeFrom && i < m_gaps.size(); ++i) {
            const Span gap = m_gaps[i];
            const Nanos start = std::max(ready, gap.start);
            if (start + length > gap.end) {
                if (inPieces && start < gap.end) {
                    length -= gap.end - start;
                    m_gaps[i].end = start;
                }
                continue;
            }
            m_gaps[i] = start - gap.start > gap.end - start - length
                            ? Span{gap.start, start}
                            : Span{start + length, gap.end};
            return start + length;
        }
        if (ready > m_freeFrom + handOver) {
            if (m_gaps.size() == mostGaps)
                m_gaps.erase(m_gaps.begin());
            m_gaps.push_back({m_freeFrom, ready});
        }
        m_freeFrom = std::max(m_freeFrom, ready) + length;
        return m_freeFrom;
    }

private:
    std::vector<Span> m_gaps;
    Nanos m_freeFrom = 0;
};

} // namespace core
