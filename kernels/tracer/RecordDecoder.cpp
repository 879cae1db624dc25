#include "kernels/tracer/RecordDecoder.h"

#include "core/trace/Cupti.h"

#include <fmt/ranges.h>

#include <unordered_set>

namespace kernels {
namespace {

using core::Index;
using core::OperationKind;

template <typename Record>
const Record& as(const CUpti_Activity* record)
{
    return *reinterpret_cast<const Record*>(record);
}

std::string callName(CUpti_CallbackDomain domain, CUpti_CallbackId id)
{
    const char* name = nullptr;
    if (cuptiGetCallbackName(domain, id, &name) != CUPTI_SUCCESS)
        return "CUDA call " + std::to_string(id);
    return std::string(core::plainCallName(name));
}

class Decoder {
public:
    Decoder(DecoderMemory& memory, core::TraceBuilder& builder)
        : m_memory(memory), m_builder(builder)
    {
    }

    /// The first pass: what other records need in order to be understood.
    void survey(const CUpti_Activity* record)
    {
        if (record->kind == CUPTI_ACTIVITY_KIND_RUNTIME) {
            m_runtimeCalls.insert(as<CallRecord>(record).correlationId);
        } else if (record->kind == CUPTI_ACTIVITY_KIND_DEVICE) {
            addDevice(as<DeviceRecord>(record));
        } else if (record->kind == CUPTI_ACTIVITY_KIND_CONTEXT) {
            addContext(as<ContextRecord>(record));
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
            addSync(as<SyncRecord>(record), core::cuptiSyncKind(as<SyncRecord>(record).type));
            break;
        case CUPTI_ACTIVITY_KIND_CUDA_EVENT:
            addSync(as<EventRecord>(record), core::SyncKind::EventRecord);
            break;
        case CUPTI_ACTIVITY_KIND_STREAM: addStream(as<StreamRecord>(record)); break;
        case CUPTI_ACTIVITY_KIND_OVERHEAD: addOverhead(as<OverheadRecord>(record)); break;
        case CUPTI_ACTIVITY_KIND_UNIFIED_MEMORY_COUNTER:
            addCounter(as<UnifiedMemoryRecord>(record));
            break;
        default: break;
        }
    }

private:
    std::uint32_t gpu(std::uint32_t index)
    {
        return m_memory.gpus.try_emplace(index, index).first->second;
    }

    void addDevice(const DeviceRecord& device)
    {
        // CUDA_VISIBLE_DEVICES takes this much of a UUID too.
        const std::string identity = fmt::format(
            "{:02x}",
            fmt::join(std::span(reinterpret_cast<const unsigned char*>(device.uuid.bytes), 4), ""));
        if (m_memory.numbering)
            m_memory.gpus[device.id] = m_memory.numbering(identity, device.id);
        m_builder.describe(core::Device{
            .index = static_cast<int>(gpu(device.id)),
            .name = device.name != nullptr ? device.name : "GPU",
            .computeCapability =
                fmt::format("{}.{}", device.computeCapabilityMajor, device.computeCapabilityMinor),
            .identity = identity,
            .multiprocessors = device.numMultiprocessors,
            .threadsPerMultiprocessor = device.maxWarpsPerMultiprocessor * device.numThreadsPerWarp,
            .copyEngines = device.numMemcpyEngines,
            .memoryBytes = static_cast<std::int64_t>(device.globalMemorySize),
            .concurrentKernels =
                (device.flags & CUPTI_ACTIVITY_FLAG_DEVICE_CONCURRENT_KERNELS) != 0});
    }

    template <typename Record>
    void addContext(const Record& context)
    {
        m_memory.contexts[context.contextId] = gpu(context.deviceId);
        core::Stream own{key(context.contextId, context.nullStreamId), core::StreamKind::Default};
        if constexpr (requires { context.isGreenContext; }) {
            if (m_memory.version >= firstWithGreenContexts && context.isGreenContext != 0) {
                own.parent = context.parentContextId;
                own.multiprocessors = context.numMultiprocessors;
            }
        }
        m_builder.describe(own);
    }

    void addCounter(const UnifiedMemoryRecord& counter)
    {
        addUnifiedMemory(m_builder, {{static_cast<core::Nanos>(counter.start),
                                      static_cast<core::Nanos>(counter.end)},
                                     counter.counterKind,
                                     static_cast<std::int64_t>(counter.value),
                                     gpu(counter.srcId),
                                     gpu(counter.dstId),
                                     counter.flags});
    }

    core::StreamKey key(std::uint32_t context, std::uint32_t stream)
    {
        return {m_memory.process, m_memory.contexts[context], context, stream};
    }

    template <typename Result, typename Record>
    static Result timed(const Record& record)
    {
        return {.start = static_cast<core::Nanos>(record.start),
                .end = static_cast<core::Nanos>(record.end)};
    }

    template <typename Record>
    core::Operation operation(const Record& record, OperationKind kind)
    {
        auto op = timed<core::Operation>(record);
        op.correlation = record.correlationId;
        op.kind = kind;
        op.stream = m_builder.stream(
            {m_memory.process, gpu(record.deviceId), record.contextId, record.streamId});
        op.channel = record.channelID;
        op.node = static_cast<std::int64_t>(record.graphNodeId);
        return op;
    }

    void addKernel(const KernelRecord& kernel)
    {
        const auto size = [](std::int32_t value) { return static_cast<std::uint32_t>(value); };
        core::Operation op = operation(kernel, OperationKind::Kernel);
        const char* name = kernel.name != nullptr ? kernel.name : "kernel";
        const auto [known, isNew] = m_kernelNames.try_emplace(name);
        if (isNew)
            known->second =
                m_builder.name(core::printable(core::demangled(name), core::longestName));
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
        core::Operation op = operation(copy, core::cuptiCopyKind(copy.copyKind));
        op.bytes = static_cast<std::int64_t>(copy.bytes);
        op.source = core::cuptiMemoryKind(copy.srcKind);
        op.target = core::cuptiMemoryKind(copy.dstKind);
        if constexpr (requires { copy.runtimeCorrelationId; }) {
            if (m_runtimeCalls.contains(copy.runtimeCorrelationId))
                op.correlation = copy.runtimeCorrelationId;
        }
        if constexpr (requires { copy.srcDeviceId; }) {
            op.isFromPeer = copy.srcDeviceId != copy.deviceId;
            op.peer =
                static_cast<std::uint8_t>(gpu(op.isFromPeer ? copy.srcDeviceId : copy.dstDeviceId));
        }
        m_builder.add(op);
    }

    void addMemset(const MemsetRecord& memset)
    {
        core::Operation op = operation(memset, OperationKind::Memset);
        op.bytes = static_cast<std::int64_t>(memset.bytes);
        op.target = core::cuptiMemoryKind(memset.memoryKind);
        m_builder.add(op);
    }

    void addCall(const CallRecord& record, CUpti_CallbackDomain domain)
    {
        auto call = timed<core::HostCall>(record);
        call.correlation = record.correlationId;
        const auto [known, isNew] = m_callNames.try_emplace({domain, record.cbid});
        if (isNew)
            known->second = m_builder.name(callName(domain, record.cbid));
        call.name = known->second;
        // The tracer asks these of each new kernel until one fails, under the launch's own id.
        if (m_builder.trace().names[call.name].ends_with("GetParamInfo"))
            return;
        call.thread = m_builder.thread({m_memory.process, record.threadId});
        m_builder.add(call);
        m_builder.addResult(call, record.returnValue);
    }

    template <typename Record>
    void addSync(const Record& record, core::SyncKind kind)
    {
        core::Sync sync{
            .kind = kind, .process = m_memory.process, .correlation = record.correlationId};
        if (record.streamId != core::none)
            sync.stream = m_builder.stream(key(record.contextId, record.streamId));
        if constexpr (requires { record.cudaEventSyncId; }) {
            if (m_memory.version >= firstWithEventSyncId && record.cudaEventSyncId < core::none)
                sync.event = static_cast<std::int64_t>(record.cudaEventSyncId);
        }
        m_builder.add(sync);
    }

    void addStream(const StreamRecord& stream)
    {
        m_builder.describe({key(stream.contextId, stream.streamId),
                            core::cuptiStreamKind(stream.flag), static_cast<int>(stream.priority)});
    }

    template <typename Record>
    void addOverhead(const Record& record)
    {
        auto overhead = timed<core::Overhead>(record);
        if constexpr (requires { record.correlationId; }) {
            if (m_memory.version >= firstWithOverheadCorrelation)
                overhead.correlation = record.correlationId;
        }
        overhead.name = m_builder.name(core::cuptiOverheadName(record.overheadKind));
        m_builder.add(overhead);
    }

    DecoderMemory& m_memory;
    core::TraceBuilder& m_builder;
    std::unordered_set<std::uint32_t> m_runtimeCalls;
    std::map<const char*, Index> m_kernelNames; ///< CUPTI shares one string per kernel
    std::map<std::pair<CUpti_CallbackDomain, CUpti_CallbackId>, Index> m_callNames;
};

} // namespace

void decodeRecords(std::span<const CUpti_Activity* const> records, DecoderMemory& memory,
                   core::TraceBuilder& builder)
{
    Decoder decoder(memory, builder);
    for (const CUpti_Activity* record : records)
        decoder.survey(record);
    for (const CUpti_Activity* record : records)
        decoder.decode(record);
}

} // namespace kernels
