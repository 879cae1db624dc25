#include "core/records/RecordWriter.h"

#include "core/records/Json.h"

#include <fmt/ranges.h>
#include <nlohmann/json.hpp>

namespace core {
namespace {

/// The records that come by the million are formatted directly, with each name quoted once.
class SectionWriter {
public:
    SectionWriter(const Trace& trace, const Sink& sink) : m_trace(trace), m_sink(sink)
    {
        for (const std::string& name : trace.names)
            m_quoted.push_back(jsonText(name));
    }

    void write()
    {
        writeFacts();
        for (const HostCall& call : m_trace.calls)
            write("call", call);
        for (const HostCall& range : m_trace.ranges)
            write("range", range);
        for (const HostCall& frameworkCall : m_trace.operators)
            write("operator", frameworkCall);
        for (const HostCall& sample : m_trace.samples)
            write("sample", sample);
        writeNotes();
        for (const Operation& op : m_trace.operations)
            write(op);
        for (const Sync& sync : m_trace.syncs)
            write(sync);
        for (const Overhead& overhead : m_trace.overheads) {
            begin("overhead", overhead);
            add(R"(,"name":{})", m_quoted[overhead.name]);
            closeLine();
        }
    }

private:
    template <typename... Values>
    void add(fmt::format_string<Values...> format, Values&&... values)
    {
        fmt::format_to(std::back_inserter(m_line), format, std::forward<Values>(values)...);
    }

    template <typename Record>
    void begin(std::string_view type, const Record& record)
    {
        add(R"({{"type":"{}","start":{},"end":{},"correlation":{})", type, record.start, record.end,
            record.correlation);
    }

    void addKey(const StreamKey& key)
    {
        add(R"(,"process":{},"device":{},"context":{},"stream":{})", key.process, key.device,
            key.context, key.id);
    }

    void closeLine()
    {
        m_line += "}\n";
        m_sink(m_line);
        m_line.clear();
    }

    /// Adds the first uses, which are of one call or node, and returns their count.
    std::size_t addUses(std::span<const DataUse> uses)
    {
        const DataUse& first = uses.front();
        if (first.node != 0)
            add(R"(,"node":{})", first.node);
        if (first.varied != 0)
            add(R"(,"varied":{})", first.varied);
        std::size_t count = 0;
        for (const DataUse& use : uses) {
            const UseKind last = uses[count == 0 ? 0 : count - 1].kind;
            if (use.process != first.process || use.correlation != first.correlation ||
                use.node != first.node || use.kind < last)
                break;
            if (count == 0 || use.kind != last)
                add(R"({},"{}":[)", count == 0 ? "" : "]", useNames[use.kind]);
            else
                m_line += ',';
            add("{}", use.buffer);
            if (use.kind == UseKind::Address)
                add(",{},{}", use.offset, use.argument);
            else if (use.kind != UseKind::Free)
                add(",{},{},{},{}", use.offset, use.bytes, use.rows, use.pitch);
            ++count;
        }
        m_line += ']';
        return count;
    }

    /// What the trace says of calls, beyond their times.
    void writeNotes()
    {
        const auto beginNote = [this](std::string_view type, const auto& note) {
            add(R"({{"type":"{}","process":{},"correlation":{})", type, note.process,
                note.correlation);
        };
        for (const Failure& failure : m_trace.failures) {
            beginNote("failure", failure);
            add(R"(,"code":{})", failure.code);
            closeLine();
        }
        for (const Allocation& allocation : m_trace.allocations) {
            beginNote("allocation", allocation);
            add(R"(,"buffer":{},"bytes":{},"memory":"{}")", allocation.buffer, allocation.bytes,
                memoryNames[allocation.kind]);
            closeLine();
        }
        for (std::span<const DataUse> rest = m_trace.uses; !rest.empty();) {
            beginNote("data", rest.front());
            rest = rest.subspan(addUses(rest));
            closeLine();
        }
        for (const CallSite& site : m_trace.sites) {
            beginNote("site", site);
            add(R"(,"place":{})", site.place);
            closeLine();
        }
        for (const auto& [process, to, from] : m_trace.edges) {
            add(R"({{"type":"edge","process":{},"from":{},"to":{})", process, from, to);
            closeLine();
        }
        for (const auto& [process, rank] : m_trace.ranks)
            m_sink(recordLine("rank", {{"process", process}, {"rank", rank}}));
        for (const auto& [key, place] : m_trace.places)
            m_sink(recordLine("place", {{"place", key},
                                        {"file", place.file},
                                        {"line", place.line},
                                        {"function", place.function}}));
    }

    void writeFacts()
    {
        for (const Device& device : m_trace.devices)
            m_sink(recordLine("device", toJson(device)));
        for (const auto& [name, value] : m_trace.environment)
            m_sink(recordLine("environment", {{"name", name}, {"value", value}}));
        for (const std::string& warning : m_trace.warnings)
            m_sink(recordLine("warning", {{"text", warning}}));
        if (m_trace.run)
            m_sink(recordLine("run", toJson(*m_trace.run)));
        if (!m_trace.code.empty())
            m_sink(recordLine("code", {{"lines", m_trace.code}}));
        if (const Loss& loss = m_trace.loss; loss != Loss()) {
            m_sink(recordLine("loss", {{"dropped", loss.dropped},
                                       {"untimed", loss.untimed},
                                       {"cut_short", loss.cutShort}}));
        }
        for (const Stream& stream : m_trace.streams) {
            // It would undo what an earlier batch said of the stream.
            if (stream == Stream{stream.key})
                continue;
            add(R"({{"type":"stream")");
            addKey(stream.key);
            add(R"(,"kind":"{}","priority":{},"number":{})", streamKindNames[stream.kind],
                stream.priority, stream.number);
            if (!stream.name.empty())
                add(R"(,"name":{})", jsonText(stream.name));
            if (stream.parent != 0)
                add(R"(,"parent":{},"multiprocessors":{})", stream.parent, stream.multiprocessors);
            closeLine();
        }
    }

    void write(std::string_view type, const HostCall& call)
    {
        const Thread& thread = m_trace.threads[call.thread];
        begin(type, call);
        add(R"(,"process":{},"thread":{},"name":{})", thread.process, thread.id,
            m_quoted[call.name]);
        if (call.line != none)
            add(R"(,"line":{})", call.line);
        closeLine();
    }

    void write(const Operation& op)
    {
        begin(operationNames[op.kind], op);
        addKey(m_trace.streams[op.stream].key);
        if (op.channel != none)
            add(R"(,"channel":{})", op.channel);
        if (op.name != none)
            add(R"(,"name":{})", m_quoted[op.name]);
        if (op.shape != none) {
            const LaunchShape& shape = m_trace.shapes[op.shape];
            add(R"(,"grid":[{}],"block":[{}],"registers":{},"shared_bytes":{})",
                fmt::join(shape.grid, ","), fmt::join(shape.block, ","), shape.registers,
                shape.sharedBytes);
        }
        if (op.kind != OperationKind::Kernel) {
            add(R"(,"bytes":{},"source":"{}","target":"{}")", op.bytes, memoryNames[op.source],
                memoryNames[op.target]);
        }
        if (op.node != 0)
            add(R"(,"node":{})", op.node);
        if (op.isPrefetch)
            add(R"(,"prefetch":true)");
        if (op.peer)
            add(R"(,"{}":{})", op.isFromPeer ? "from_device" : "to_device", *op.peer);
        closeLine();
    }

    void write(const Sync& sync)
    {
        add(R"({{"type":"sync","kind":"{}","correlation":{},"event":{})", syncNames[sync.kind],
            sync.correlation, sync.event);
        if (sync.stream != none)
            addKey(m_trace.streams[sync.stream].key);
        else
            add(R"(,"process":{})", sync.process);
        closeLine();
    }

    const Trace& m_trace;
    const Sink& m_sink;
    std::vector<std::string> m_quoted;
    std::string m_line;
};

Json headerOf(const Trace& trace)
{
    Json header{{"format", "sstrace"},
                {"version", fmt::format("{}.{}", traceMajorVersion, traceMinorVersion)},
                {"origin", originNames[trace.origin]},
                {"epoch_ns", trace.epoch}};
    if (!trace.title.empty())
        header["title"] = trace.title;
    if (trace.resolution > 1)
        header["resolution_ns"] = trace.resolution;
    if (trace.loadsEagerly)
        header["eager_loading"] = true;
    return header;
}

} // namespace

std::string headerLine(const Trace& trace)
{
    return recordLine("header", headerOf(trace));
}

std::string appendedHeader(const std::string& title)
{
    Json header = headerOf({.title = title});
    header["appended"] = true;
    return recordLine("header", header);
}

void writeRecords(const Trace& trace, const Sink& sink)
{
    SectionWriter(trace, sink).write();
}

std::string endLine()
{
    return recordLine("end", Json::object());
}

} // namespace core
