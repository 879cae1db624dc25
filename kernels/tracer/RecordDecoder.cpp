#include "kernels/tracer/RecordDecoder.h"

#include <cxxabi.h>

#include <regex>
#include <unordered_set>

namespace kernels {
namespace {

using core::Index;
using core::MemoryKind;
using core::OperationKind;

template <typename Record>
const Record& as(const CUpti_Activity* record)
{
    return *reinterpret_cast<const Record*>(record);
}

std::string demangled(const char* name)
{
    const std::unique_ptr<char, void (*)(void*)> text(
        abi::__cxa_demangle(name, nullptr, nullptr, nullptr), std::free);
    return text ? text.get() : name;
}

/// "cudaMemcpyAsync" for cudaMemcpyAsync_ptsz_v7000.
std::string callName(CUpti_CallbackDomain domain, CUpti_CallbackId id)
{
    static const std::regex decoration("^__|(_v[0-9]+|_ptsz|_ptds)+$");
    const char* name = nullptr;
    if (cuptiGetCallbackName(domain, id, &name) != CUPTI_SUCCESS)
        return "CUDA call " + std::to_string(id);
    return std::regex_replace(name, decoration, "");
}

/// By number, since older headers lack some of the names.
const char* overheadName(std::uint32_t kind)
{
    constexpr std::array<const char*, 8> names{
        "Driver compiles a kernel", "Tracer flushes records", "Tracer instruments a kernel",
        "Tracer allocates",         "Driver loads a module",  "Driver loads a kernel",
        "Command buffer full",      "Tracer takes a buffer"};
    return kind != 0 && kind >> 16U < names.size() ? names[kind >> 16U] : "Other overhead";
}

OperationKind copyKind(std::uint8_t kind)
{
    if (kind == CUPTI_ACTIVITY_MEMCPY_KIND_HTOD || kind == CUPTI_ACTIVITY_MEMCPY_KIND_HTOA)
        return OperationKind::Upload;
    if (kind == CUPTI_ACTIVITY_MEMCPY_KIND_DTOH || kind == CUPTI_ACTIVITY_MEMCPY_KIND_ATOH)
        return OperationKind::Download;
    return OperationKind::OtherCopy;
}

MemoryKind memoryKind(unsigned kind)
{
    switch (kind) {
    case CUPTI_ACTIVITY_MEMORY_KIND_PAGEABLE: return MemoryKind::Pageable;
    case CUPTI_ACTIVITY_MEMORY_KIND_PINNED: return MemoryKind::Pinned;
    case CUPTI_ACTIVITY_MEMORY_KIND_DEVICE:
    case CUPTI_ACTIVITY_MEMORY_KIND_DEVICE_STATIC: return MemoryKind::Device;
    case CUPTI_ACTIVITY_MEMORY_KIND_ARRAY: return MemoryKind::Array;
    case CUPTI_ACTIVITY_MEMORY_KIND_MANAGED:
    case CUPTI_ACTIVITY_MEMORY_KIND_MANAGED_STATIC: return MemoryKind::Managed;
    default: return MemoryKind::Unknown;
    }
}

core::SyncKind syncKind(CUpti_ActivitySynchronizationType type)
{
    using enum core::SyncKind;
    switch (type) {
    case CUPTI_ACTIVITY_SYNCHRONIZATION_TYPE_EVENT_SYNCHRONIZE: return EventSync;
    case CUPTI_ACTIVITY_SYNCHRONIZATION_TYPE_STREAM_WAIT_EVENT: return StreamWait;
    case CUPTI_ACTIVITY_SYNCHRONIZATION_TYPE_STREAM_SYNCHRONIZE: return StreamSync;
    case CUPTI_ACTIVITY_SYNCHRONIZATION_TYPE_CONTEXT_SYNCHRONIZE: return DeviceSync;
    default: return Unknown;
    }
}

core::StreamKind streamKind(unsigned flag)
{
    switch (flag & CUPTI_ACTIVITY_STREAM_CREATE_MASK) {
    case CUPTI_ACTIVITY_STREAM_CREATE_FLAG_DEFAULT: return core::StreamKind::Blocking;
    case CUPTI_ACTIVITY_STREAM_CREATE_FLAG_NON_BLOCKING: return core::StreamKind::NonBlocking;
    case CUPTI_ACTIVITY_STREAM_CREATE_FLAG_NULL: return core::StreamKind::Default;
    default: return core::StreamKind::Unknown;
    }
}

class Decoder {
public:
    Decoder(std::uint32_t process, core::TraceBuilder& builder)
        : m_process(process), m_builder(builder)
    {
    }

    /// The first pass: what other records need in order to be understood.
    void survey(const CUpti_Activity* record)
    {
        if (record->kind == CUPTI_ACTIVITY_KIND_RUNTIME) {
            m_runtimeCalls.insert(as<CallRecord>(record).correlationId);
        } else if (record->kind == CUPTI_ACTIVITY_KIND_CONTEXT) {
            const auto& context = as<ContextRecord>(record);
            m_devices[context.contextId] = context.deviceId;
            m_builder.describe(
                {key(context.contextId, context.nullStreamId), core::StreamKind::Default});
        }
    }

    void decode(const CUpti_Activity* record)
    {
        switch (record->kind) {
        case CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL: addKernel(as<KernelRecord>(record)); break;
        case CUPTI_ACTIVITY_KIND_MEMCPY: addCopy(as<CopyRecord>(record)); break;
        case CUPTI_ACTIVITY_KIND_MEMCPY2: addCopy(as<PeerCopyRecord>(record)); break;
        case CUPTI_ACTIVITY_KIND_MEMSET: addMemset(as<MemsetRecord>(record)); break;
        case CUPTI_ACTIVITY_KIND_RUNTIME:
            addCall(as<CallRecord>(record), CUPTI_CB_DOMAIN_RUNTIME_API);
            break;
        case CUPTI_ACTIVITY_KIND_DRIVER:
            // A driver call inside a runtime call has its id, and would only repeat it.
            if (!m_runtimeCalls.contains(as<CallRecord>(record).correlationId))
                addCall(as<CallRecord>(record), CUPTI_CB_DOMAIN_DRIVER_API);
            break;
        case CUPTI_ACTIVITY_KIND_SYNCHRONIZATION:
            addSync(as<SyncRecord>(record), syncKind(as<SyncRecord>(record).type));
            break;
        case CUPTI_ACTIVITY_KIND_CUDA_EVENT:
            addSync(as<EventRecord>(record), core::SyncKind::EventRecord);
            break;
        case CUPTI_ACTIVITY_KIND_STREAM: addStream(as<StreamRecord>(record)); break;
        case CUPTI_ACTIVITY_KIND_OVERHEAD: addOverhead(as<OverheadRecord>(record)); break;
        default: break;
        }
    }

private:
    core::StreamKey key(std::uint32_t context, std::uint32_t stream)
    {
        return {m_process, m_devices[context], context, stream};
    }

    template <typename Result, typename Record>
    static Result timed(const Record& record)
    {
        Result result{.start = static_cast<core::Nanos>(record.start),
                      .end = static_cast<core::Nanos>(record.end)};
        if constexpr (requires { record.correlationId; })
            result.correlation = record.correlationId;
        return result;
    }

    template <typename Record>
    core::Operation operation(const Record& record, OperationKind kind)
    {
        auto op = timed<core::Operation>(record);
        op.kind = kind;
        op.stream =
            m_builder.stream({m_process, record.deviceId, record.contextId, record.streamId});
        op.channel = record.channelID;
        return op;
    }

    void addKernel(const KernelRecord& kernel)
    {
        const auto size = [](std::int32_t value) { return static_cast<std::uint32_t>(value); };
        core::Operation op = operation(kernel, OperationKind::Kernel);
        const char* name = kernel.name != nullptr ? kernel.name : "kernel";
        const auto [known, isNew] = m_kernelNames.try_emplace(name);
        if (isNew)
            known->second = m_builder.name(demangled(name));
        op.name = known->second;
        op.shape = m_builder.shape({{size(kernel.gridX), size(kernel.gridY), size(kernel.gridZ)},
                                    {size(kernel.blockX), size(kernel.blockY), size(kernel.blockZ)},
                                    kernel.registersPerThread,
                                    size(kernel.staticSharedMemory + kernel.dynamicSharedMemory)});
        m_builder.add(op);
    }

    template <typename Record>
    void addCopy(const Record& copy)
    {
        core::Operation op = operation(copy, copyKind(copy.copyKind));
        op.bytes = static_cast<std::int64_t>(copy.bytes);
        op.source = memoryKind(copy.srcKind);
        op.target = memoryKind(copy.dstKind);
        if constexpr (requires { copy.runtimeCorrelationId; }) {
            if (m_runtimeCalls.contains(copy.runtimeCorrelationId))
                op.correlation = copy.runtimeCorrelationId;
        }
        m_builder.add(op);
    }

    void addMemset(const MemsetRecord& memset)
    {
        core::Operation op = operation(memset, OperationKind::Memset);
        op.bytes = static_cast<std::int64_t>(memset.bytes);
        op.target = memoryKind(memset.memoryKind);
        m_builder.add(op);
    }

    void addCall(const CallRecord& record, CUpti_CallbackDomain domain)
    {
        auto call = timed<core::HostCall>(record);
        const auto [known, isNew] = m_callNames.try_emplace({domain, record.cbid});
        if (isNew)
            known->second = m_builder.name(callName(domain, record.cbid));
        call.name = known->second;
        call.thread = m_builder.thread({m_process, record.threadId});
        m_builder.add(call);
    }

    template <typename Record>
    void addSync(const Record& record, core::SyncKind kind)
    {
        core::Sync sync{.kind = kind, .process = m_process, .correlation = record.correlationId};
        if (record.streamId != core::none)
            sync.stream = m_builder.stream(key(record.contextId, record.streamId));
        if constexpr (requires { record.cudaEventSyncId; }) {
            if (record.cudaEventSyncId < core::none)
                sync.event = static_cast<std::int64_t>(record.cudaEventSyncId);
        }
        m_builder.add(sync);
    }

    void addStream(const StreamRecord& stream)
    {
        m_builder.describe({key(stream.contextId, stream.streamId), streamKind(stream.flag),
                            static_cast<int>(stream.priority)});
    }

    void addOverhead(const OverheadRecord& record)
    {
        auto overhead = timed<core::Overhead>(record);
        overhead.name = m_builder.name(overheadName(record.overheadKind));
        m_builder.add(overhead);
    }

    std::uint32_t m_process;
    core::TraceBuilder& m_builder;
    std::map<std::uint32_t, std::uint32_t> m_devices; ///< by context
    std::unordered_set<std::uint32_t> m_runtimeCalls;
    std::map<const char*, Index> m_kernelNames; ///< CUPTI shares one string per kernel
    std::map<std::pair<CUpti_CallbackDomain, CUpti_CallbackId>, Index> m_callNames;
};

} // namespace

void decodeRecords(std::span<const CUpti_Activity* const> records, std::uint32_t process,
                   core::TraceBuilder& builder)
{
    Decoder decoder(process, builder);
    for (const CUpti_Activity* record : records)
        decoder.survey(record);
    for (const CUpti_Activity* record : records)
        decoder.decode(record);
}

} // namespace kernels
