#include "core/diagnosis/SharedLink.h"

#include <algorithm>
#include <cmath>

namespace core {
namespace {

bool crossesLink(Index resource)
{
    const Engine engine = Resources::engine(resource);
    return engine == Engine::Uploads || engine == Engine::Downloads;
}

Index oppositeOf(Index resource)
{
    return Resources::engine(resource) == Engine::Uploads ? resource + 1 : resource - 1;
}

} // namespace

double linkSlowdown(const Device& device)
{
    const Rates& rates = device.rates;
    return rates.bothWays > 0
               ? std::clamp((rates.upload + rates.download) / rates.bothWays, 1.0, 2.0)
               : 1;
}

std::vector<Nanos> sharingLosses(const Schedule& schedule,
                                 const std::function<Span(Index op)>& spanOf)
{
    const Resources& resources = schedule.resources;
    const auto& ops = schedule.trace.operations;
    std::vector<std::pair<Span, Index>> copies;
    for (Index op = 0; op < ops.size(); ++op) {
        const Index resource = resources.of(ops[op]);
        if (crossesLink(resource) && linkSlowdown(resources.device(resource)) > 1)
            copies.emplace_back(spanOf(op), op);
    }
    std::ranges::sort(copies, {}, [](const auto& copy) { return copy.first.start; });
    std::vector<SpanSet> busy(resources.count());
    for (const auto& [span, op] : copies)
        busy[resources.of(ops[op])].merge(span);

    std::vector<Nanos> losses(copies.empty() ? 0 : ops.size());
    for (const auto& [span, op] : copies) {
        const Index resource = resources.of(ops[op]);
        const auto shared = static_cast<double>(busy[oppositeOf(resource)].busyWithin(span));
        losses[op] = std::llround(shared * (1 - 1 / linkSlowdown(resources.device(resource))));
    }
    return losses;
}

bool hasUnknownSharing(const Schedule& schedule)
{
    const Resources& resources = schedule.resources;
    std::vector<bool> used(resources.count());
    for (const Operation& op : schedule.trace.operations) {
        if (op.bytes < MiB)
            continue;
        const Index resource = resources.of(op);
        used[resource] = true;
        if (crossesLink(resource) && used[oppositeOf(resource)] &&
            resources.device(resource).rates.bothWays <= 0)
            return true;
    }
    return false;
}

} // namespace core
