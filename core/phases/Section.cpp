#include "core/phases/Section.h"

namespace core {

Section::Section(const Trace& trace, const Block& block) : Block(block)
{
    span = {trace.operations[operations.first].start, 0};
    busy = 0;
    Index thread = none;
    std::vector<bool> isUsed(trace.streams.size());
    for (const Operation& op : operations.of(trace.operations)) {
        span.end = std::max(span.end, op.end);
        busy += static_cast<double>(op.end - op.start);
        if (!isUsed[op.stream])
            streams.insert(op.stream);
        isUsed[op.stream] = true;
        if (op.call != none && thread != trace.calls[op.call].thread)
            threads.insert(thread = trace.calls[op.call].thread);
        if (op.kind == OperationKind::Kernel) {
            ++launches[op.name];
            kernelTime += static_cast<double>(op.end - op.start);
            const LaunchShape shape = op.shape == none ? LaunchShape() : trace.shapes[op.shape];
            gridBlocks += shape.blocks();
            gridThreads += shape.blocks() * shape.threads();
        } else if (op.kind == OperationKind::Upload || op.kind == OperationKind::Download) {
            uploads += op.kind == OperationKind::Upload ? 1 : 0;
            // A file that gives no sizes must still tell that there were copies.
            bytes[op.kind == OperationKind::Upload ? 0 : 1] +=
                static_cast<double>(std::max<std::int64_t>(op.bytes, 1));
        }
    }
}

void Section::absorb(const Section& next)
{
    Block::absorb(next);
    isLoop |= next.isLoop;
    for (const auto& [name, count] : next.launches)
        launches[name] += count;
    streams.insert(next.streams.begin(), next.streams.end());
    threads.insert(next.threads.begin(), next.threads.end());
    kernelTime += next.kernelTime;
    gridBlocks += next.gridBlocks;
    gridThreads += next.gridThreads;
    uploads += next.uploads;
    bytes = {bytes[0] + next.bytes[0], bytes[1] + next.bytes[1]};
    endsWithTimer = next.endsWithTimer;
}

double Section::shareOfKernelsIn(const Section& other) const
{
    const auto& [fewer, more] = launches.size() < other.launches.size()
                                    ? std::tie(launches, other.launches)
                                    : std::tie(other.launches, launches);
    std::size_t shared = 0;
    for (const auto& [name, count] : fewer)
        shared += more.count(name);
    return static_cast<double>(shared) /
           static_cast<double>(std::max<std::size_t>(launches.size(), 1));
}

std::size_t Section::launchCount() const
{
    std::size_t total = 0;
    for (const auto& [name, count] : launches)
        total += count;
    return total;
}

bool Section::repeats() const
{
    // Twice can be chance, such as one launch for each of two arrays.
    constexpr Index leastRepeats = 3;
    return !launches.empty() && operations.size() >= leastRepeats * launches.size() &&
           std::ranges::any_of(launches,
                               [](const auto& kernel) { return kernel.second >= leastRepeats; });
}

bool Section::loadsData() const
{
    // A loop of real work uploads a few arrays for each launch at most.
    constexpr std::size_t mostUploadsPerLaunch = 4;
    return bytes[1] < leastDataBytes && uploads > mostUploadsPerLaunch * launchCount();
}

double Section::steadyTime() const
{
    // Where the trace has nothing else, the loading must still be told from no work at all.
    constexpr double kernelsOverLoading = 1000;
    const auto time = static_cast<double>(std::max<Nanos>(span.length() - once, 0));
    return loadsData() || (launches.empty() && std::min(bytes[0], bytes[1]) == 0)
               ? kernelTime + time / kernelsOverLoading
               : time;
}

} // namespace core
