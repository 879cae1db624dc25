#include "core/trace/Merge.h"

#include "core/trace/Meetings.h"
#include "core/trace/TraceBuilder.h"

#include <set>

namespace core {
namespace {

/// Keeps the number if no earlier part has it.
std::uint32_t freeNumber(std::uint32_t wanted, std::set<std::uint32_t>& taken)
{
    while (!taken.insert(wanted).second)
        ++wanted;
    return wanted;
}

class Merger {
public:
    void add(const Trace& part)
    {
        m_processes.clear();
        m_gpus.clear();
        addFacts(part);
        std::vector<Index> streams;
        for (Stream stream : part.streams) {
            stream.key.process = processOf(stream.key.process);
            stream.key.device = gpuOf(stream.key.device, part);
            streams.push_back(m_builder.describe(stream));
        }
        addHost(part);
        for (Operation op : part.operations) {
            op.stream = streams[op.stream];
            op.shape = op.shape == none ? none : m_builder.shape(part.shapes[op.shape]);
            const std::uint32_t peer = op.peer ? gpuOf(*op.peer, part) : none;
            op.peer =
                peer <= UINT8_MAX ? std::optional(static_cast<std::uint8_t>(peer)) : std::nullopt;
            m_builder.add(moved(op, part));
        }
        for (Sync sync : part.syncs) {
            sync.process = processOf(sync.process);
            sync.stream = sync.stream == none ? none : streams[sync.stream];
            m_builder.add(sync);
        }
    }

    Trace finish() && { return std::move(m_builder).finish(); }

private:
    std::uint32_t processOf(std::uint32_t own)
    {
        if (!m_processes.contains(own))
            m_processes[own] = freeNumber(own, m_takenProcesses);
        return m_processes[own];
    }

    /// Every rank may call its card number 0, and two ranks may share one.
    std::uint32_t gpuOf(std::uint32_t own, const Trace& part)
    {
        if (m_gpus.contains(own))
            return m_gpus[own];
        Device device = part.device(own);
        const std::vector<Device>& known = m_builder.trace().devices;
        const auto same = std::ranges::find(known, device.identity, &Device::identity);
        if (!device.identity.empty() && same != known.end())
            return m_gpus[own] = static_cast<std::uint32_t>(same->index);
        device.index = static_cast<int>(m_gpus[own] = freeNumber(own, m_takenGpus));
        m_builder.describe(device);
        return m_gpus[own];
    }

    /// Onto the source's clock, and the merged trace's names.
    template <typename Record>
    Record moved(Record record, const Trace& part)
    {
        record.start += part.epoch;
        record.end += part.epoch;
        record.name = record.name == none ? none : m_names[record.name];
        return record;
    }

    void addFacts(const Trace& part)
    {
        Trace& whole = m_builder.trace();
        if (m_takenProcesses.empty()) {
            whole.origin = part.origin;
            whole.title = part.title;
            whole.environment = part.environment;
            whole.loadsEagerly = part.loadsEagerly;
        }
        // What is not measured throughout must not be labelled so.
        whole.origin = whole.origin == Origin::Measured ? part.origin : whole.origin;
        whole.resolution = std::max(whole.resolution, part.resolution);
        whole.loss = {whole.loss.dropped + part.loss.dropped,
                      whole.loss.untimed + part.loss.untimed,
                      whole.loss.cutShort || part.loss.cutShort};
        whole.places.insert(part.places.begin(), part.places.end());
        for (const std::string& warning : part.warnings)
            m_builder.warn(warning);
        for (Marker marker : part.markers) {
            marker.time += part.epoch;
            marker.end += part.epoch;
            whole.markers.push_back(std::move(marker));
        }
        m_names.clear();
        for (const std::string& name : part.names)
            m_names.push_back(m_builder.name(name));
    }

    void addHost(const Trace& part)
    {
        Trace& whole = m_builder.trace();
        std::vector<Index> threads;
        threads.reserve(part.threads.size());
        for (const auto [process, id] : part.threads)
            threads.push_back(m_builder.thread({processOf(process), id}));
        for (const auto list :
             {&Trace::calls, &Trace::ranges, &Trace::operators, &Trace::samples}) {
            for (HostCall call : part.*list) {
                call.thread = threads[call.thread];
                (whole.*list).push_back(moved(call, part));
            }
        }
        for (const Overhead& overhead : part.overheads)
            m_builder.add(moved(overhead, part));
        const auto addNotes = [&](auto list) {
            for (auto note : part.*list) {
                note.process = processOf(note.process);
                (whole.*list).push_back(note);
            }
        };
        addNotes(&Trace::failures);
        addNotes(&Trace::allocations);
        addNotes(&Trace::uses);
        addNotes(&Trace::sites);
        addNotes(&Trace::edges);
        for (const auto& [process, rank] : part.ranks)
            whole.ranks[processOf(process)] = rank;
    }

    TraceBuilder m_builder{TraceBuilder::Zero::IsATime};
    std::set<std::uint32_t> m_takenProcesses;
    std::set<std::uint32_t> m_takenGpus;
    // From the numbers of the part in hand.
    std::map<std::uint32_t, std::uint32_t> m_processes;
    std::map<std::uint32_t, std::uint32_t> m_gpus;
    std::vector<Index> m_names;
};

} // namespace

Trace mergeTraces(std::vector<Trace> parts)
{
    Merger merger;
    const CollectiveEnds first = collectiveEnds(parts.front());
    Nanos largest = 0;
    for (Trace& part : parts) {
        const Nanos offset = clockOffset(first, collectiveEnds(part));
        largest = std::max(largest, std::abs(offset));
        part.epoch += offset;
        merger.add(part);
        part = {};
    }
    Trace whole = std::move(merger).finish();
    if (largest > 0)
        whole.warnings.push_back("The ranks' clocks differed by up to " + formatDuration(largest) +
                                 ". They are set so that their collectives end together.");
    return whole;
}

} // namespace core
