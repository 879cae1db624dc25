#include "core/report/OtherWork.h"

#include "core/phases/Section.h"
#include "core/trace/Names.h"

#include <fmt/format.h>

namespace core {
namespace {

struct KernelsAndCopies : Section {
    KernelsAndCopies(const Trace& trace, const Block& block) : Section(trace, block)
    {
        for (const auto& [name, count] : launches)
            kernels.insert(name == none ? "" : shortKernelName(trace.names[name]));
    }

    std::set<std::string> kernels;
};

KernelsAndCopies workIn(const Trace& trace, Indices operations)
{
    Block block;
    block.operations = operations;
    return {trace, block};
}

/// A fix may add or drop a few small kernels, as when a value stays on the GPU.
bool runMostlyTheSame(const KernelsAndCopies& one, const KernelsAndCopies& other)
{
    const auto shared = static_cast<std::size_t>(std::ranges::count_if(
        one.kernels, [&](const std::string& name) { return other.kernels.contains(name); }));
    const auto [less, more] = std::minmax(one.kernelTime, other.kernelTime);
    return one.kernels == other.kernels ||
           (2 * shared >= std::max(one.kernels.size(), other.kernels.size()) && more < 1.5 * less);
}

/// Tuning changes the threads or the time. Where both fall alike, work was left out.
bool computesLess(const Section& one, const Section& other)
{
    constexpr double mostShare = 0.8;
    constexpr double alike = 1.5;
    const double threads = one.gridThreads / std::max(other.gridThreads, 1.0);
    const double time = one.kernelTime / std::max(other.kernelTime, 1.0);
    return threads > 0 && threads < mostShare && time < mostShare && threads < time * alike &&
           time < threads * alike;
}

} // namespace

std::string otherWorkOf(const Trace& baseline, Indices theirs, const Trace& trace, Indices ours)
{
    // Chunks may have padding and halos.
    constexpr double mostShareOfBytes = 0.1;
    if (theirs.empty() || ours.empty())
        return theirs.empty() == ours.empty() ? "" : "only one of the two gives the GPU any work";
    const KernelsAndCopies other = workIn(baseline, theirs);
    const KernelsAndCopies own = workIn(trace, ours);
    for (const std::size_t way : {0U, 1U}) {
        const auto text = [way](const Section& one) {
            return formatBytes(std::llround(std::min(one.bytes.at(way), 1e18)));
        };
        const auto [less, more] = std::minmax(own.bytes.at(way), other.bytes.at(way));
        if (more - less > std::max(more * mostShareOfBytes, leastDataBytes))
            return fmt::format("it {} {}, against {}", way == 0 ? "uploads" : "downloads",
                               text(other), text(own));
    }
    if (own.kernels.empty() != other.kernels.empty())
        return "only one of the two runs kernels";
    // The same data both ways vouches for a kernel that was rewritten under another name.
    if (!runMostlyTheSame(own, other) && std::ranges::min(own.bytes) < leastDataBytes)
        return "its kernels have other names";
    if (computesLess(own, other) || computesLess(other, own))
        return fmt::format("its kernels run {} as many threads",
                           formatRatio(other.gridThreads / own.gridThreads));
    return {};
}

} // namespace core
