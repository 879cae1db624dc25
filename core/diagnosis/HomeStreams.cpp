#include "core/diagnosis/HomeStreams.h"

#include <algorithm>

namespace core {

std::vector<Index> homeStreams(const Trace& trace, const Submissions& submissions)
{
    const auto order = submissions.all();
    const auto at = [&](std::size_t place) -> const Operation& {
        return trace.operations[order[place]];
    };
    const auto onDefault = [&](std::size_t place) {
        return trace.streams[at(place).stream].kind == StreamKind::Default;
    };
    // Issued stage by stage, the n-th of a run belongs with the n-th of the run beside it.
    struct Stretch {
        std::size_t first = 0;
        std::size_t count = 0;
    };
    const auto stretchFrom = [&](std::size_t first) {
        std::size_t end = first;
        while (end < order.size() && onDefault(end) == onDefault(first) &&
               at(end).kind == at(first).kind)
            ++end;
        return Stretch{first, end - first};
    };

    std::vector<Index> homes(order.size());
    std::ranges::transform(trace.operations, homes.begin(), &Operation::stream);
    std::vector<Stretch> strays;
    Stretch before;
    for (Stretch next = stretchFrom(0); next.count > 0;
         next = stretchFrom(next.first + next.count)) {
        if (onDefault(next.first)) {
            if (before.count > 0)
                strays.push_back(next);
            continue;
        }
        for (const Stretch& stray : strays) {
            const OperationKind kind = at(stray.first).kind;
            const bool prepares = kind == OperationKind::Upload || kind == OperationKind::Memset;
            const Stretch& beside = prepares ? next : before;
            for (std::size_t i = 0; i < stray.count; ++i)
                homes[order[stray.first + i]] =
                    at(beside.first + i * beside.count / stray.count).stream;
        }
        strays.clear();
        before = next;
    }
    return homes;
}

} // namespace core
