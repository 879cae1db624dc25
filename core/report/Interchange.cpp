#include "core/report/Interchange.h"

#include "core/records/Json.h"

#include <fmt/ranges.h>
#include <nlohmann/json.hpp>

#include <set>
#include <utility>

namespace core {
namespace {

/// Exact, where a double would round.
std::string microseconds(Nanos time)
{
    return fmt::format("{}.{:03}", time / 1000, time % 1000);
}

std::string kinetoName(const Operation& op)
{
    constexpr EnumNames<MemoryKind, 6> memory{
        {"Unknown", "Pageable", "Pinned", "Device", "Array", "Managed"}};
    if (op.kind == OperationKind::Memset)
        return fmt::format("Memset ({})", memory[op.target]);
    const char* direction = op.kind == OperationKind::Upload     ? "HtoD"
                            : op.kind == OperationKind::Download ? "DtoH"
                                                                 : "DtoD";
    return fmt::format("Memcpy {} ({} -> {})", direction, memory[op.source], memory[op.target]);
}

class ChromeWriter {
public:
    ChromeWriter(const Trace& trace, const Sink& sink) : m_trace(trace), m_sink(sink)
    {
        for (const std::string& name : trace.names)
            m_quoted.push_back(jsonText(name));
    }

    void write(const std::vector<Marker>& markers)
    {
        Json devices = Json::array();
        for (const Device& device : m_trace.devices) {
            Json& added = devices.emplace_back(Json{{"id", device.index}, {"name", device.name}});
            if (device.multiprocessors)
                added["numSms"] = *device.multiprocessors;
            if (device.memoryBytes)
                added["totalGlobalMem"] = *device.memoryBytes;
        }
        m_sink(fmt::format(
            R"({{"schemaVersion":1,"displayTimeUnit":"ns","streamscopeOrigin":"{}","baseTimeNanoseconds":{},"deviceProperties":{},"traceEvents":[)",
            originNames[m_trace.origin], m_trace.epoch, jsonText(devices)));
        nameTracks();
        for (const HostCall& range : m_trace.ranges)
            writeOnHost("user_annotation", range);
        for (const HostCall& frameworkCall : m_trace.operators)
            writeOnHost("cpu_op", frameworkCall);
        for (const HostCall& call : m_trace.calls)
            writeOnHost("cuda_runtime", call);
        for (const Operation& op : m_trace.operations)
            writeOnGpu(op);
        for (const Marker& marker : markers)
            event(R"("ph":"i","s":"g","name":{},"pid":0,"tid":0,"ts":{})", jsonText(marker.note),
                  microseconds(marker.time));
        m_sink("\n]}\n");
    }

private:
    template <typename... Values>
    void event(fmt::format_string<Values...> format, Values&&... values)
    {
        m_sink((std::exchange(m_first, false) ? "\n{" : ",\n{") +
               fmt::format(format, std::forward<Values>(values)...) + '}');
    }

    /// Ids are unique only within a process, and flows are joined by id alone.
    static std::uint64_t flowId(std::uint64_t process, std::uint32_t correlation)
    {
        return (process % (1U << 20U)) << 32U | correlation;
    }

    void nameTracks()
    {
        std::set<std::uint32_t> devices;
        for (Index i = 0; i < m_trace.streams.size(); ++i) {
            const StreamKey& key = m_trace.streams[i].key;
            if (devices.insert(key.device).second) {
                event(R"("ph":"M","name":"process_name","pid":{},"tid":0,"args":{{"name":{}}})",
                      key.device,
                      jsonText(fmt::format("{} ({})", m_trace.device(key.device).name,
                                           originNames[m_trace.origin])));
            }
            // The same id in another process is another stream, and needs a track of its own.
            std::uint64_t track = key.id;
            while (!m_usedTracks.emplace(key.device, track).second)
                track += 1'000'000;
            m_tracks.push_back(track);
            event(R"("ph":"M","name":"thread_name","pid":{},"tid":{},"args":{{"name":{}}})",
                  key.device, track, jsonText(m_trace.streamName(i)));
        }
    }

    void writeOnHost(const char* category, const HostCall& call)
    {
        const Thread& thread = m_trace.threads[call.thread];
        event(
            R"("ph":"X","cat":"{}","name":{},"pid":{},"tid":{},"ts":{},"dur":{},"args":{{"correlation":{}}})",
            category, m_quoted[call.name], thread.process, thread.id, microseconds(call.start),
            microseconds(call.end - call.start), call.correlation);
    }

    void writeOnGpu(const Operation& op)
    {
        const StreamKey& key = m_trace.streams[op.stream].key;
        const bool kernel = op.kind == OperationKind::Kernel;
        std::string more = kernel ? "" : fmt::format(R"(,"bytes":{})", op.bytes);
        if (op.shape != none) {
            const LaunchShape& shape = m_trace.shapes[op.shape];
            more += fmt::format(
                R"(,"grid":[{}],"block":[{}],"registers per thread":{},"shared memory":{})",
                fmt::join(shape.grid, ","), fmt::join(shape.block, ","), shape.registers,
                shape.sharedBytes);
        }
        event(
            R"("ph":"X","cat":"{}","name":{},"pid":{},"tid":{},"ts":{},"dur":{},"args":{{"device":{},"context":{},"stream":{},"process":{},"correlation":{}{}}})",
            kernel                             ? "kernel"
            : op.kind == OperationKind::Memset ? "gpu_memset"
                                               : "gpu_memcpy",
            !kernel           ? jsonText(kinetoName(op))
            : op.name != none ? m_quoted[op.name]
                              : R"("kernel")",
            key.device, m_tracks[op.stream], microseconds(op.start),
            microseconds(op.end - op.start), key.device, key.context, key.id, key.process,
            op.correlation, more);
        if (op.call == none)
            return;
        const HostCall& call = m_trace.calls[op.call];
        const std::uint64_t id = flowId(key.process, op.correlation);
        event(R"("ph":"s","id":{},"cat":"ac2g","name":"ac2g","pid":{},"tid":{},"ts":{})", id,
              key.process, m_trace.threads[call.thread].id, microseconds(call.start));
        event(R"("ph":"f","bp":"e","id":{},"cat":"ac2g","name":"ac2g","pid":{},"tid":{},"ts":{})",
              id, key.device, m_tracks[op.stream], microseconds(op.start));
    }

    const Trace& m_trace;
    const Sink& m_sink;
    std::vector<std::string> m_quoted;
    std::vector<std::uint64_t> m_tracks; ///< by stream
    std::set<std::pair<std::uint32_t, std::uint64_t>> m_usedTracks;
    bool m_first = true;
};

} // namespace

std::string csvText(std::string_view text)
{
    const std::size_t first = text.find_first_not_of(" \t\r\n");
    const bool formula = first != std::string_view::npos &&
                         std::string_view("=+-@").find(text[first]) != std::string_view::npos;
    std::string cell = formula ? "\"'" : "\"";
    for (const char c : text)
        cell.append(c == '"' ? 2 : 1, c);
    return cell + '"';
}

void writeCallsCsv(const Chart& chart, const Sink& sink)
{
    const Trace& trace = *chart.trace;
    sink("origin,process,thread,name,start_ns,end_ns,duration_ns,phase\n");
    std::size_t phase = 1;
    for (const Index index : indicesOf(trace.calls).all()) {
        const HostCall& call = trace.calls[index];
        while (phase < chart.phases.all.size() && chart.phases.all[phase].part.calls.first <= index)
            ++phase;
        sink(fmt::format("{},{},{},{},{},{},{},{}\n", originNames[trace.origin],
                         trace.threads[call.thread].process, call.thread + 1,
                         csvText(trace.names[call.name]), call.start, call.end,
                         call.end - call.start, phase));
    }
}

void writeCsv(const Chart& chart, const Sink& sink)
{
    constexpr EnumNames<Hold, 9> reasons{{"host", "stream", "event", "default-stream",
                                          "copy-engine", "full-gpu", "shared-queue", "issue-order",
                                          "unknown"}};
    const Trace& trace = *chart.trace;
    const auto placeOf = [&](Index op) {
        const auto phase = std::ranges::find_if(
            chart.phases.all, [op](const Phase& one) { return one.part.operations.has(op); });
        const std::vector<Index>& starts = phase->steps.starts;
        const auto step = std::ranges::upper_bound(starts, op) - starts.begin();
        return fmt::format(
            "{},{},{}", phase - chart.phases.all.begin() + 1, step > 0 ? std::to_string(step) : "",
            chart.diagnosis.waits.empty() ? "" : reasons[chart.diagnosis.waits[op].hold]);
    };
    sink("origin,device,process,stream,kind,name,start_ns,end_ns,duration_ns,call_start_ns,bytes,"
         "source,target,"
         "grid_x,grid_y,grid_z,block_x,block_y,block_z,registers,shared_bytes,phase,step,waited_"
         "for\n");
    std::vector<std::string> streams;
    for (const Index stream : indicesOf(trace.streams).all()) {
        const std::string name = trace.streamName(stream);
        streams.push_back(trace.streams[stream].name.empty() ? name : csvText(name));
    }
    for (Index index = 0; const Operation& op : trace.operations) {
        const Stream& stream = trace.streams[op.stream];
        std::string shapeCells = ",,,,,,,";
        if (op.shape != none) {
            const LaunchShape& shape = trace.shapes[op.shape];
            shapeCells =
                fmt::format("{},{},{},{}", fmt::join(shape.grid, ","), fmt::join(shape.block, ","),
                            shape.registers, shape.sharedBytes);
        }
        sink(fmt::format(
            "{},{},{},{},{},{},{},{},{},{},{},{},{}\n", originNames[trace.origin],
            stream.key.device, stream.key.process, streams[op.stream], operationNames[op.kind],
            op.name != none ? csvText(trace.names[op.name]) : "", op.start, op.end,
            op.end - op.start, op.call != none ? std::to_string(trace.calls[op.call].start) : "",
            op.kind == OperationKind::Kernel
                ? ",,"
                : fmt::format("{},{},{}", op.bytes, memoryNames[op.source], memoryNames[op.target]),
            shapeCells, placeOf(index++)));
    }
}

void writeChromeTrace(const Trace& trace, const std::vector<Marker>& markers, const Sink& sink)
{
    ChromeWriter(trace, sink).write(markers);
}

} // namespace core
