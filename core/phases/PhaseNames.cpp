#include "core/phases/PhaseNames.h"

#include "core/trace/Names.h"

#include <fmt/format.h>

namespace core {
namespace {

std::size_t operationsInBoth(const Section& section, const NamedPart& part)
{
    const Index first = std::max(part.operations.first, section.operations.first);
    const Index last = std::min(part.operations.last, section.operations.last);
    return first < last ? last - first : 0;
}

/// The name of the kernel that takes most of the phase's kernel time. Empty if none does, or if the
/// name is one of a library's long ones, which tell a reader nothing.
std::string leadingKernel(const Trace& trace, const Section& section,
                          const std::vector<std::string>& kernelNames)
{
    constexpr std::size_t longest = 24;
    std::map<Index, double> times;
    for (const Operation& op : section.operations.of(trace.operations)) {
        if (op.name != none)
            times[op.name] += static_cast<double>(op.end - op.start);
    }
    for (const auto& [name, time] : times) {
        if (time > section.kernelTime * 2 / 3 && kernelNames[name].size() <= longest)
            return kernelNames[name];
    }
    return times.empty() ? "Copies" : "";
}

/// The choices in which versions of the same work can differ, besides their streams.
std::array<std::string, 4> waysOf(const Trace& trace, const Section& section)
{
    const auto operations = section.operations.of(trace.operations);
    const auto kernel = section.launches.size() != 1
                            ? operations.end()
                            : std::ranges::find_if(
                                  operations, [](const Operation& op) { return op.shape != none; });
    const bool hasOneKernel = kernel != operations.end();
    return {section.usesPageable ? "Pageable part" : "Pinned part",
            section.usesGraphs ? "Graph part" : "Launched part",
            section.isDepthFirst ? "Depth-first part" : "Breadth-first part",
            hasOneKernel ? fmt::format("Blocks of {}", trace.shapes[kernel->shape].threads()) : ""};
}

/// By what sets it apart from the other versions of its work. Empty if nothing does.
std::string versionName(const Trace& trace, const std::vector<Section>& sections,
                        const std::vector<Phase>& phases, Index index)
{
    const Phase& phase = phases[index];
    const auto ways = waysOf(trace, sections[index]);
    std::set<Index> streamCounts;
    auto telling = ways.end();
    for (const Index other : indicesOf(phases).all()) {
        if (std::min(other, phases[other].sameWorkAs) != std::min(index, phase.sameWorkAs))
            continue;
        streamCounts.insert(phases[other].streams);
        if (phases[other].streams == phase.streams)
            telling =
                std::min(telling, std::ranges::mismatch(ways, waysOf(trace, sections[other])).in1);
    }
    if (telling != ways.end())
        return *telling;
    if (streamCounts.size() == 2 && streamCounts.contains(1))
        return phase.streams == 1 ? "Serial part" : "Streamed part";
    return streamCounts.size() > 1 ? formatCount(phase.streams, "stream") : "";
}

std::string plainName(const Section& section, PhaseKind kind, bool isFirst)
{
    if (kind == PhaseKind::WarmUp)
        return section.isTuning ? "Tuning" : "Warm-up";
    if (kind == PhaseKind::SetUp)
        return !isFirst && section.bytes[1] > section.bytes[0] ? "Read-back" : "Set-up";
    return section.isLoop ? "Loop" : "Work";
}

} // namespace

const NamedPart* holderOf(const Section& section, const std::vector<NamedPart>& named)
{
    const auto holder = std::ranges::find_if(named, [&](const NamedPart& part) {
        return operationsInBoth(section, part) * 2 > section.operations.size();
    });
    return holder == named.end() ? nullptr : &*holder;
}

std::string givenName(const Trace& trace, const Section& section,
                      const std::vector<NamedPart>& named)
{
    const NamedPart* holder = holderOf(section, named);
    return holder != nullptr && operationsInBoth(section, *holder) * 2 > holder->operations.size()
               ? printable(trace.names[holder->name], 40)
               : "";
}

void giveNames(const Trace& trace, const std::vector<Section>& sections, std::vector<Phase>& phases)
{
    std::vector<std::string> kernels(phases.size());
    if (std::ranges::count(phases, PhaseKind::Work, &Phase::kind) > 1) {
        const std::vector<std::string> kernelNames = distinctKernelNames(trace);
        for (const Index index : indicesOf(phases).all()) {
            if (phases[index].kind == PhaseKind::Work)
                kernels[index] = leadingKernel(trace, sections[index], kernelNames);
        }
    }
    std::map<std::string, int> uses;
    for (const Index index : indicesOf(phases).all()) {
        Phase& phase = phases[index];
        const std::string& kernel = kernels[index];
        phase.hasProgramsName = !phase.name.empty();
        if (phase.name.empty())
            phase.name = versionName(trace, sections, phases, index);
        if (phase.name.empty() && !kernel.empty() && std::ranges::count(kernels, kernel) == 1) {
            phase.name = kernel;
            phase.hasProgramsName = true;
        }
        if (phase.name.empty())
            phase.name = plainName(sections[index], phase.kind, index == 0);
        if (const int use = ++uses[phase.name]; use > 1)
            phase.name += fmt::format(" {}", use);
    }
}

} // namespace core
