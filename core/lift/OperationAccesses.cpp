#include "core/lift/OperationAccesses.h"

#include "core/trace/Signature.h"

#include <fmt/format.h>

#include <set>
#include <utility>

namespace core {
namespace {

using Spot = std::pair<Index, std::int64_t>; ///< a buffer, and an offset in it

Spot spotOf(const Access& access)
{
    return {access.buffer, access.from};
}

class AccessFinder {
public:
    explicit AccessFinder(const Schedule& schedule)
        : m_trace(schedule.trace), m_accesses(m_trace.operations.size())
    {
        for (const Index place : Indices{0, static_cast<Index>(m_trace.calls.size())}.all())
            std::ranges::copy(schedule.submissions.at(place), std::back_inserter(m_issued));
    }

    OperationAccesses find() &&
    {
        for (const Allocation& allocation : m_trace.allocations) {
            addBuffer(allocation);
            if (allocation.kind == MemoryKind::Pinned && allocation.call != none)
                m_pinningCalls.insert(allocation.call);
        }
        for (const Index op : m_issued)
            addUses(op);
        boundPointers();
        placeIndexedPointers();
        findResults();
        addVariables();
        addFrees();
        for (const std::vector<Access>& accesses : m_accesses)
            m_found.data.operations.push_back(m_found.data.accesses.add(accesses));
        return std::move(m_found);
    }

private:
    /// A kernel, and a place that it is given.
    using Given = std::pair<Index, Spot>;

    bool isKernel(Index op) const { return m_trace.operations[op].kind == OperationKind::Kernel; }

    Index addBuffer(const Allocation& made)
    {
        const auto [known, isNew] =
            m_numbers.try_emplace({made.process, made.buffer}, m_sizes.size());
        if (!isNew)
            return known->second;
        const bool isSeen = made.bytes > 0;
        const Place* place = m_trace.placeOf(made.call);
        const bool isHosts = made.kind == MemoryKind::Pageable || made.kind == MemoryKind::Pinned ||
                             made.kind == MemoryKind::Managed;
        std::string name =
            fmt::format("{} buffer {}", isHosts ? memoryNames[made.kind] : "GPU", made.buffer);
        if (isSeen)
            name += fmt::format(" ({}{})", formatRoundBytes(made.bytes),
                                place != nullptr ? ", from " + place->label() : "");
        m_found.data.buffers.push_back(std::move(name));
        m_found.kinds.push_back(isSeen ? made.kind : MemoryKind::Unknown);
        m_sizes.push_back(made.bytes);
        return known->second;
    }

    Index bufferOf(const DataUse& use, MemoryKind kind)
    {
        return addBuffer({.process = use.process, .buffer = use.buffer, .kind = kind});
    }

    const std::vector<ArgumentKind>& signatureOf(const Operation& kernel)
    {
        const auto [known, isNew] = m_signatures.try_emplace(kernel.name);
        if (isNew && kernel.name != none)
            known->second = argumentsOf(m_trace.names[kernel.name]);
        return known->second;
    }

    std::span<const DataUse> usesOf(const Operation& op) const
    {
        if (op.node == 0 || m_updatesGraphs)
            return m_trace.usesOf(op.call);
        return std::ranges::equal_range(
            m_trace.uses, std::tuple(none, op.node, m_trace.streams[op.stream].key.process), {},
            [](const DataUse& use) { return std::tuple(use.call, use.node, use.process); });
    }

    void addUses(Index index)
    {
        // Graphs use their nodes' data again in each launch, so a small file can hold far more.
        constexpr std::size_t mostAccesses = 20 * mostWithData;
        const Operation& op = m_trace.operations[index];
        if (m_count > mostAccesses)
            return;
        if (isKernel(index))
            addPointers(index, usesOf(op));
        else
            addRanges(op, usesOf(op), m_accesses[index]);
        m_count += m_accesses[index].size();
    }

    void addRanges(const Operation& op, std::span<const DataUse> uses,
                   std::vector<Access>& accesses)
    {
        constexpr std::int64_t mostRows = 256;
        const auto has = [&](UseKind kind) {
            return std::ranges::count(uses, kind, &DataUse::kind) > 0;
        };
        if (!has(UseKind::Write) || (op.kind != OperationKind::Memset && !has(UseKind::Read)))
            return;
        for (const DataUse& use : uses) {
            const bool writes = use.kind == UseKind::Write;
            if (!writes && use.kind != UseKind::Read)
                continue;
            const Index buffer = bufferOf(use, writes ? op.target : op.source);
            // The last row that is listed stands for those after it.
            const std::int64_t listed = std::min(use.rows, mostRows);
            for (std::int64_t row = 0; row < listed; ++row) {
                const std::int64_t from = use.offset + row * use.pitch;
                accesses.push_back({from, from + use.bytes, buffer, writes});
            }
            accesses.back().reach = use.offset + (use.rows - 1) * use.pitch + use.bytes;
        }
    }

    /// A kernel writes something. So its only pointer that is not const is written, and so is each
    /// one where its author marks the inputs.
    void addPointers(Index index, std::span<const DataUse> uses)
    {
        const Operation& op = m_trace.operations[index];
        const std::vector<ArgumentKind>& signature = signatureOf(op);
        if (std::ranges::count(signature, ArgumentKind::Indirect) > 0)
            return;
        const bool marksInputs = std::ranges::count(signature, ArgumentKind::ConstPointer) > 0;
        std::vector<Access>& accesses = m_accesses[index];
        std::vector<Spot> spots;
        std::uint32_t varied = 0;
        for (const DataUse& use : uses) {
            if (use.kind != UseKind::Address)
                continue;
            const ArgumentKind kind = use.argument - 1 < signature.size()
                                          ? signature[use.argument - 1]
                                          : ArgumentKind::Other;
            accesses.push_back({.from = use.offset,
                                .to = use.offset + 1,
                                .buffer = bufferOf(use, MemoryKind::Device),
                                .writes = marksInputs && kind == ArgumentKind::PlainPointer,
                                .mayWrite = kind != ArgumentKind::ConstPointer,
                                .isInferred = true,
                                .hasNewNumbers = use.varied != 0});
            spots.push_back(spotOf(accesses.back()));
            varied = use.varied;
            double& fewest =
                m_fewestBlocks.try_emplace({op.name, spots.back()}, blocksOf(op)).first->second;
            fewest = std::min(fewest, blocksOf(op));
        }
        if (std::ranges::count(accesses, true, &Access::mayWrite) == 1)
            std::ranges::find(accesses, true, &Access::mayWrite)->writes = true;

        bool variesIndex = false;
        for (std::size_t argument = 0; argument < 32; ++argument)
            variesIndex |=
                (varied >> argument & 1U) != 0 &&
                (argument >= signature.size() || signature[argument] == ArgumentKind::Integer);
        const std::vector<Spot> before = std::exchange(m_lastSpots[op.name], spots);
        for (const Spot& spot : spots) {
            if (variesIndex && before == spots)
                m_indexed.insert({op.name, spot});
        }
    }

    double blocksOf(const Operation& kernel) const
    {
        return kernel.shape == none ? 1 : m_trace.shapes[kernel.shape].blocks();
    }

    /// A pointer reaches up to the next one that the same kernel is ever given, as chunks do. That
    /// does not hold for a launch with more blocks than others at both places.
    void boundPointers()
    {
        for (const Index index : m_issued) {
            const Operation& op = m_trace.operations[index];
            for (Access& access : m_accesses[index]) {
                if (!access.isInferred)
                    continue;
                const auto own = m_fewestBlocks.find({op.name, spotOf(access)});
                const auto next = std::next(own);
                const bool isChunk = next != m_fewestBlocks.end() && next->first.first == op.name &&
                                     next->first.second.first == access.buffer &&
                                     blocksOf(op) <= std::max(own->second, next->second);
                access.reach = isChunk ? next->first.second.second : m_sizes[access.buffer];
            }
        }
    }

    /// A kernel that gets the same pointers with another integer may take that as its chunk's
    /// offset. Its place is then that of the copy next to it in its stream, if there is one.
    void placeIndexedPointers()
    {
        std::vector<std::pair<Index, Access>> anchors;
        std::vector<std::vector<Index>> streams(m_trace.streams.size());
        for (const Index op : m_issued)
            streams[m_trace.operations[op].stream].push_back(op);
        for (const std::vector<Index>& ops : streams) {
            for (std::size_t at = 0; at < ops.size(); ++at) {
                for (Access& access : m_accesses[ops[at]]) {
                    if (!access.isInferred ||
                        !m_indexed.contains({m_trace.operations[ops[at]].name, spotOf(access)}))
                        continue;
                    const Access* copied = at > 0 ? copiedBy(ops[at - 1], access, true) : nullptr;
                    if (copied == nullptr && at + 1 < ops.size())
                        copied = copiedBy(ops[at + 1], access, false);
                    access.to = access.from;
                    if (copied != nullptr)
                        anchors.emplace_back(ops[at], access).second.from =
                            std::max(access.from, copied->from);
                }
            }
        }
        for (auto& [op, anchor] : anchors) {
            anchor.to = anchor.reach = anchor.from + 1;
            m_accesses[op].push_back(anchor);
        }
    }

    const Access* copiedBy(Index op, const Access& pointer, bool writes) const
    {
        const auto found = std::ranges::find_if(m_accesses[op], [&](const Access& range) {
            return !range.isInferred && range.writes == writes && range.overlaps(pointer.widest());
        });
        return found == m_accesses[op].end() ? nullptr : &*found;
    }

    /// What a copy takes away was written by the last kernel that could.
    void findResults()
    {
        std::map<Spot, Access*> lastGiven;
        for (const Index op : m_issued) {
            for (Access& access : m_accesses[op]) {
                if (access.isInferred && access.mayWrite && access.from < access.to)
                    lastGiven[spotOf(access)] = &access;
                if (access.isInferred)
                    continue;
                const auto first = lastGiven.lower_bound(spotOf(access));
                const auto last = lastGiven.lower_bound({access.buffer, access.to});
                for (auto given = first; given != last; ++given)
                    given->second->writes |= !access.writes;
                lastGiven.erase(first, last);
            }
        }
    }

    /// Memory on the GPU that no call allocated is a __device__ variable, which any kernel may use.
    void addVariables()
    {
        const auto variables = static_cast<Index>(m_sizes.size());
        const auto useThem = [&](Index op, bool mayWrite) {
            m_accesses[op].push_back({.to = 0,
                                      .buffer = variables,
                                      .reach = 1,
                                      .mayWrite = mayWrite,
                                      .isInferred = true});
        };
        bool isAnySet = false;
        bool isAnyFetched = false;
        for (const Index index : m_issued) {
            const Operation& op = m_trace.operations[index];
            const auto hasOne = [&](bool writes) {
                return (writes ? op.target : op.source) == MemoryKind::Device &&
                       std::ranges::any_of(m_accesses[index], [&](const Access& access) {
                           return !access.isInferred && access.writes == writes &&
                                  m_sizes[access.buffer] == 0;
                       });
            };
            const bool sets = hasOne(true);
            const bool fetches = hasOne(false);
            if (sets || fetches)
                useThem(index, sets);
            isAnySet |= sets;
            isAnyFetched |= fetches;
        }
        m_found.data.buffers.emplace_back("a __device__ variable");
        m_found.kinds.push_back(MemoryKind::Device);
        m_sizes.push_back(1);
        for (const Index op : m_issued) {
            if ((isAnySet || isAnyFetched) && isKernel(op) && !m_accesses[op].empty())
                useThem(op, isAnyFetched);
        }
    }

    /// A buffer that is freed in a stream's order must be done with by then, in all streams.
    void addFrees()
    {
        std::set<Index> freed;
        for (const DataUse& use : m_trace.uses) {
            if (use.kind != UseKind::Free || use.call == none)
                continue;
            const Index buffer = bufferOf(use, MemoryKind::Device);
            if (m_found.kinds[buffer] == MemoryKind::Pinned)
                addPinnedAgain(use.call, buffer);
            if (!m_trace.names[m_trace.calls[use.call].name].ends_with("Async"))
                continue;
            freed.insert(buffer);
            m_found.byCalls.emplace_back(use.call, Access{.to = 0,
                                                          .buffer = buffer,
                                                          .reach = m_sizes[buffer],
                                                          .mayWrite = true,
                                                          .isInferred = true});
        }
        for (std::vector<Access>& accesses : m_accesses) {
            for (Access& access : accesses)
                access.mayWrite |= freed.contains(access.buffer);
        }
    }

    /// A program that pins anew after a free would, once it is cured, refill the one buffer.
    void addPinnedAgain(Index call, Index buffer)
    {
        if (const auto next = m_pinningCalls.upper_bound(call); next != m_pinningCalls.end())
            m_found.byCalls.emplace_back(*next, Access{.to = m_sizes[buffer],
                                                       .buffer = buffer,
                                                       .writes = true,
                                                       .isInferred = true});
    }

    const Trace& m_trace;
    /// A node's data is noted as it is made, so it is not known once any graph is changed.
    bool m_updatesGraphs = std::ranges::any_of(m_trace.names, [](const std::string& name) {
        return name.find("GraphExecUpdate") != name.npos || name.ends_with("NodeSetParams");
    });
    OperationAccesses m_found{};
    std::vector<std::vector<Access>> m_accesses; ///< by operation
    std::size_t m_count = 0;                     ///< of all those
    std::vector<Index> m_issued;                 ///< the operations, in the order of their calls
    std::map<std::pair<std::uint32_t, std::uint32_t>, Index> m_numbers; ///< by process and number
    std::vector<std::int64_t> m_sizes;                                  ///< by buffer; 0 if unknown
    std::map<Index, std::vector<ArgumentKind>> m_signatures;
    std::map<Index, std::vector<Spot>> m_lastSpots; ///< by kernel
    std::map<Given, double> m_fewestBlocks;
    std::set<Given> m_indexed;
    std::set<Index> m_pinningCalls;
};

} // namespace

OperationAccesses inferOperationAccesses(const Schedule& schedule)
{
    return AccessFinder(schedule).find();
}

} // namespace core
