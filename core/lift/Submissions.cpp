#include "core/lift/Submissions.h"

#include <algorithm>
#include <numeric>

namespace core {

Submissions::Submissions(const Trace& trace)
    : m_order(trace.operations.size()), m_starts(trace.calls.size() + 2)
{
    std::vector<Index> places(m_order.size());
    std::vector<Index> nextInStream(trace.streams.size(), none);
    auto laterCall = static_cast<Index>(trace.calls.size());
    for (std::size_t i = places.size(); i-- > 0;) {
        const Operation& op = trace.operations[i];
        places[i] = op.call;
        if (op.call == none) {
            while (laterCall > 0 && trace.calls[laterCall - 1].start >= op.start)
                --laterCall;
            // A sync that is under way may be waiting for it.
            const bool amidCall = laterCall > 0 && trace.calls[laterCall - 1].end > op.start;
            places[i] = std::min(laterCall - (amidCall ? 1 : 0), nextInStream[op.stream]);
        }
        nextInStream[op.stream] = places[i];
        ++m_starts[places[i]];
    }
    std::partial_sum(m_starts.begin(), m_starts.end(), m_starts.begin());
    for (auto i = static_cast<Index>(places.size()); i-- > 0;)
        m_order[--m_starts[places[i]]] = i;
}

} // namespace core
