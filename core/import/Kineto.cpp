#include "core/import/Kineto.h"

#include <fmt/format.h>

namespace core {
namespace {

StreamKey streamOf(const ChromeEvent& event)
{
    return {
        low32(event.process), low32(lastInteger(event.device.empty() ? event.pid : event.device)),
        low32(event.context), low32(lastInteger(event.stream.empty() ? event.tid : event.stream))};
}

} // namespace

void KinetoReader::readField(std::string_view key, JsonValue value)
{
    m_isRecognised |= key == "schemaVersion";
    if ((key == "deviceProperties" || key == "computeProperties") &&
        value.type() == simdjson::ondemand::json_type::array) {
        m_isRecognised = true;
        for (JsonValue device : value.get_array())
            readDevice(device);
    } else if (key == "distributedInfo" && value.type() == simdjson::ondemand::json_type::object) {
        eachField(value, [&](std::string_view name, JsonValue fact) {
            if (name == "rank")
                m_builder.trace().ranks[0] = low32(lastInteger(scalarText(fact)));
        });
    } else if (key == "streamscopeOrigin") {
        // Our own export: it may hold several processes, and a prediction must stay one.
        m_keepsProcesses = true;
        m_builder.trace().title = "Chrome trace";
        if (scalarText(value) == originNames[Origin::Predicted])
            m_builder.trace().origin = Origin::Predicted;
    }
}

void KinetoReader::readDevice(JsonValue object)
{
    std::map<std::string_view, std::string_view> facts;
    eachField(object,
              [&](std::string_view key, JsonValue value) { facts[key] = scalarText(value); });
    // The keys were renamed in 2021.
    const auto count = [&](std::string_view key, std::string_view older) {
        const std::string_view text = facts[key].empty() ? facts[older] : facts[key];
        return text.empty() ? std::nullopt : std::optional(byteCount(lastInteger(text)));
    };
    const auto major = count("computeMajor", "major");
    m_builder.describe(Device{
        .index = static_cast<int>(lastInteger(facts["id"]) & INT32_MAX),
        .name = printable(facts["name"]),
        .computeCapability =
            major ? fmt::format("{}.{}", *major, count("computeMinor", "minor").value_or(0)) : "",
        .multiprocessors = count("numSms", "multiProcessorCount"),
        .threadsPerMultiprocessor =
            count("maxThreadsPerMultiprocessor", "maxThreadsPerMultiProcessor"),
        .sharedBytesPerMultiprocessor = count("sharedMemPerMultiprocessor", ""),
        .memoryBytes = count("totalGlobalMem", "")});
}

Index KinetoReader::nameOf(std::string_view text)
{
    auto known = m_names.find(text);
    if (known == m_names.end())
        known = m_names.emplace(text, m_builder.name(printable(text, longestName))).first;
    return known->second;
}

HostCall KinetoReader::onThread(const ChromeEvent& event)
{
    auto record = event.timed<HostCall>();
    record.name = nameOf(event.name);
    record.thread = m_builder.thread(
        {m_keepsProcesses ? low32(lastInteger(event.pid)) : 0, low32(lastInteger(event.tid))});
    return record;
}

void KinetoReader::add(const ChromeEvent& event)
{
    if (event.phase != "X")
        return;
    const std::string_view category = event.category;
    const bool call =
        category == "cuda_runtime" || category == "cuda_driver" || category == "Runtime";
    const bool isOperator = category == "cpu_op" || category == "Operator";
    // The categories had capitals only in 2021.
    m_builder.trace().loadsEagerly |= category == "Runtime";
    if (call) {
        m_builder.add(onThread(event));
    } else if (category == "user_annotation" ||
               (isOperator && event.name.starts_with("ProfilerStep#"))) {
        m_builder.addRange(onThread(event));
    } else if (isOperator) {
        m_builder.addOperator(onThread(event));
    } else if (category == "overhead") {
        auto overhead = event.timed<Overhead>();
        overhead.name = nameOf(event.name);
        m_builder.add(overhead);
    } else if (category == "kernel" || category == "Kernel") {
        addOperation(event, OperationKind::Kernel);
    } else if (category == "gpu_memcpy" || category == "Memcpy") {
        addOperation(event, copyKindNamed(event.name));
    } else if (category == "gpu_memset" || category == "Memset") {
        addOperation(event, OperationKind::Memset);
    } else if (category == "cuda_sync") {
        addSync(event);
    } else if (category != "python_function" && category != "Trace") {
        return;
    }
    m_isRecognised = true;
}

/// A wait names the call that recorded its event, which serves as the event's id.
void KinetoReader::addSync(const ChromeEvent& event)
{
    StreamKey key = streamOf(event);
    const auto add = [&](SyncKind kind, std::int64_t call) {
        m_builder.add(Sync{kind, key.process, low32(call),
                           kind == SyncKind::EventSync ? none : m_builder.stream(key), none,
                           std::max<std::int64_t>(event.awaitedRecord, 0)});
    };
    const bool isOfStream = event.name == "Stream Wait Event";
    if (event.name == "Stream Sync" && !event.stream.starts_with('-')) {
        add(SyncKind::StreamSync, event.correlation);
    } else if (event.awaitedRecord > 0 && (isOfStream || event.name == "Event Sync")) {
        add(isOfStream ? SyncKind::StreamWait : SyncKind::EventSync, event.correlation);
        key.id = low32(event.awaitedStream);
        add(SyncKind::EventRecord, event.awaitedRecord);
    }
}

void KinetoReader::addOperation(const ChromeEvent& event, OperationKind kind)
{
    auto op = event.timed<Operation>();
    op.kind = kind;
    op.stream = m_builder.stream(streamOf(event));
    if (kind == OperationKind::Kernel) {
        op.name = nameOf(event.name);
        op.shape = event.shape.grid[0] > 0 ? m_builder.shape(event.shape) : none;
    } else {
        // "Memcpy HtoD (Pinned -> Device)", "Memset (Device)".
        const std::string_view kinds = event.name.substr(event.name.find('(') + 1);
        const std::size_t arrow = kinds.find("-> ");
        op.bytes = event.bytes;
        op.source = arrow == std::string_view::npos ? MemoryKind::Unknown : memoryKindNamed(kinds);
        op.target =
            memoryKindNamed(arrow == std::string_view::npos ? kinds : kinds.substr(arrow + 3));
    }
    m_wholeMicroseconds &= op.end < op.start || (op.start % 1000 == 0 && op.end % 1000 == 0);
    m_builder.add(op);
}

Trace KinetoReader::finish() &&
{
    m_builder.trace().resolution = m_wholeMicroseconds ? 1000 : 1;
    return std::move(m_builder).finish();
}

} // namespace core
