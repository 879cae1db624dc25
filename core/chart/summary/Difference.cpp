#include "core/chart/summary/Difference.h"

#include "core/trace/CallType.h"
#include "core/trace/Names.h"
#include "core/trace/SpanSet.h"

#include <fmt/format.h>

#include <numeric>
#include <set>

namespace core {
namespace {

struct Share {
    Nanos time = 0;
    std::int64_t count = 0;
    std::int64_t bytes = 0;
    bool isPageable = false;
};
using Account = std::map<std::string, Share>; ///< by title

constexpr const char* sideBySideTitle = "Time saved by work that ran side by side";

/// An instant of an idle GPU goes to the first of these that any thread is in.
constexpr std::array idleTitles{"Idle while the host allocates or frees",
                                "Idle while the host loads kernels",
                                "Idle while the host issues work", "Idle while the host waits"};

std::size_t idleKindOf(CallType type)
{
    using enum CallType;
    switch (type) {
    case Allocation:
    case Free: return 0;
    case Load: return 1;
    case DeviceSync:
    case Sync:
    case Poll: return 3;
    case ThreadJoin: return idleTitles.size();
    default: return 2;
    }
}

void addIdleTime(const Trace& trace, const SpanSet& busy, Account& account)
{
    const std::vector<CallType> types = callTypes(trace);
    std::array<SpanSet, idleTitles.size()> calls; // each also has those before it
    for (const HostCall& call : trace.calls) {
        for (std::size_t kind = idleKindOf(types[call.name]); kind < calls.size(); ++kind)
            calls.at(kind).merge({call.start, call.end});
    }
    std::array<Nanos, idleTitles.size() + 1> times{};
    for (std::size_t next = 1; next < busy.size(); ++next) {
        const Span gap{busy[next - 1].end, busy[next].start};
        for (std::size_t kind = 0; kind < calls.size(); ++kind)
            times.at(kind) += calls.at(kind).busyWithin(gap);
        times.back() += gap.length();
    }
    std::adjacent_difference(times.begin(), times.end(), times.begin());
    for (std::size_t kind = 0; kind < calls.size(); ++kind)
        account[idleTitles.at(kind)].time = times.at(kind);
    account[trace.calls.empty() ? "Idle" : "Idle while the host runs its own code"].time =
        times.back();
}

Account accountOf(const Trace& trace, Indices operations)
{
    constexpr EnumNames<OperationKind, 5> titles{
        {"Kernels", "Uploads", "Downloads", "Other copies", "Memsets"}};
    Account account;
    std::map<std::pair<OperationKind, Index>, Share*> shares;
    SpanSet busy;
    Nanos sum = 0;
    Span whole{INT64_MAX, 0};
    for (const Operation& op : operations.of(trace.operations)) {
        Share*& share = shares[{op.kind, op.name}];
        if (share == nullptr)
            share = &account[op.name == none ? std::string(titles[op.kind])
                                             : "Kernel " + shortKernelName(trace.names[op.name])];
        *share = {share->time + op.end - op.start, share->count + 1,
                  std::min(share->bytes + op.bytes, INT64_MAX / 2),
                  share->isPageable || isPageable(op)};
        busy.merge({op.start, op.end});
        sum += op.end - op.start;
        whole = {std::min(whole.start, op.start), std::max(whole.end, op.end)};
    }
    account[sideBySideTitle].time = busy.total() - sum;
    addIdleTime(trace, busy, account);
    // An operation of no length can stand at either end.
    if (!operations.empty())
        account[idleTitles.at(2)].time +=
            whole.length() - (busy.empty() ? 0 : busy.end() - busy[0].start);
    return account;
}

std::string describeShares(const std::string& title, const Share& before, const Share& after)
{
    std::string text = fmt::format("{}: {} → {}", title, formatDuration(std::abs(before.time)),
                                   formatDuration(std::abs(after.time)));
    if (before.count != after.count)
        text += fmt::format(", {} → {}", formatCount(before.count),
                            formatCount(after.count, "operation"));
    if (formatBytes(before.bytes) != formatBytes(after.bytes))
        text += fmt::format(", {} → {}", formatBytes(before.bytes), formatBytes(after.bytes));
    if (before.isPageable != after.isPageable && before.count > 0 && after.count > 0)
        text += before.isPageable ? ", pageable → pinned" : ", pinned → pageable";
    return text;
}

std::set<std::string> kernelsOf(const Trace& trace)
{
    std::vector<bool> isSeen(trace.names.size());
    std::set<std::string> names;
    for (const Operation& op : trace.operations) {
        if (op.name != none && !isSeen[op.name])
            names.insert(shortKernelName(trace.names[op.name]));
        if (op.name != none)
            isSeen[op.name] = true;
    }
    return names;
}

} // namespace

std::vector<Contribution> explainDifference(const Trace& before, Indices theirs, const Trace& after,
                                            Indices ours)
{
    constexpr std::size_t mostNamed = 12;
    Account old = accountOf(before, theirs);
    Account now = accountOf(after, ours);
    for (const auto& [title, share] : now)
        old[title];
    std::vector<Contribution> all;
    for (const auto& [title, share] : old) {
        if (share.time != now[title].time)
            all.push_back({describeShares(title, share, now[title]), share.time - now[title].time});
    }
    const auto bySize = [&all] {
        std::ranges::sort(all, {}, [](const Contribution& one) {
            return std::pair<Nanos, const std::string&>(-std::abs(one.gain), one.title);
        });
    };
    bySize();
    Contribution rest{"Smaller changes"};
    for (; !all.empty() &&
           (all.size() > mostNamed || std::abs(all.back().gain) < std::abs(all.front().gain) / 100);
         all.pop_back())
        rest.gain += all.back().gain;
    if (rest.gain != 0)
        all.push_back(rest);
    bySize();
    return all;
}

std::string describeGain(Nanos gain)
{
    return formatDuration(std::abs(gain)) + (gain < 0 ? " slower" : " faster");
}

bool areRelated(const Trace& one, const Trace& other)
{
    if (one.run && other.run)
        return one.run->workload == other.run->workload;
    const std::set<std::string> own = kernelsOf(one);
    const std::set<std::string> others = kernelsOf(other);
    const auto shared = std::ranges::count_if(
        own, [&others](const std::string& name) { return others.contains(name); });
    return 2 * shared >= std::max(std::ssize(own), std::ssize(others));
}

} // namespace core
