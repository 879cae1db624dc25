#include "kernels/injection/StreamNotes.h"

#include "kernels/injection/Journal.h"

#include <cstring>
#include <deque>
#include <unordered_map>

namespace kernels {
namespace {

using core::StreamKey;
using core::SyncKind;

struct WrittenValue {
    std::uint64_t value = 0;
    std::int64_t event = 0;
};

/// The journal's lock guards it. A key's device is by the process's own numbering.
struct Handles {
    std::unordered_map<CUstream, StreamKey> streams;
    std::unordered_map<CUevent, std::int64_t> latestRecords;
    std::unordered_map<CUdeviceptr, std::deque<WrittenValue>> values;
    std::int64_t events = 0;
    // By what takes part in a capture: the stream that began it.
    std::map<StreamKey, StreamKey> capturedStreams;
    std::unordered_map<CUevent, StreamKey> capturedEvents;
};

/// Never destroyed, since a program's destructors may call CUDA.
Handles& handles()
{
    static auto* const all = new Handles;
    return *all;
}

/// For a stream of the current context. Empty if CUPTI does not know it.
std::optional<StreamKey> askForKey(const CUpti_CallbackData& call, CUstream stream)
{
    const bool isPerThread = std::strstr(call.functionName, "_ptsz") != nullptr;
    StreamKey key;
    const bool isKnown =
        cuptiGetStreamIdEx(call.context, stream, isPerThread ? 1 : 0, &key.id) == CUPTI_SUCCESS &&
        cuptiGetContextId(call.context, &key.context) == CUPTI_SUCCESS &&
        cuptiGetDeviceId(call.context, &key.device) == CUPTI_SUCCESS;
    return isKnown ? std::optional(key) : std::nullopt;
}

/// A stream keeps the context that it was made in. The default streams are the current one's.
std::optional<StreamKey> keyOf(const CUpti_CallbackData& call, CUstream stream)
{
    std::optional<StreamKey> key;
    Journal::get()->write([&](auto&, auto) {
        if (const auto made = handles().streams.find(stream); made != handles().streams.end())
            key = made->second;
    });
    // CUPTI takes the driver's locks, so it is not asked under ours.
    return key ? key : askForKey(call, stream);
}

/// Adds a note of this kind for a call that has succeeded. `complete` gets the note, the stream's
/// key and the builder.
template <typename Complete>
void noteSync(const CUpti_CallbackData& call, SyncKind kind, CUstream stream,
              const Complete& complete)
{
    const std::optional<StreamKey> key = hasSucceeded(call) ? keyOf(call, stream) : std::nullopt;
    if (!key)
        return;
    Journal::get()->write([&](core::TraceBuilder& builder, std::uint32_t process) {
        core::Sync sync{handles().capturedStreams.contains(*key) ? SyncKind::Captured : kind,
                        process, call.correlationId,
                        builder.stream({process, key->device, key->context, key->id})};
        complete(sync, *key, builder);
        if (sync.kind == SyncKind::Captured)
            sync = {SyncKind::Captured, process, call.correlationId};
        builder.add(sync);
    });
}

std::int64_t latestRecordOf(CUevent event)
{
    const auto latest = handles().latestRecords.find(event);
    return latest == handles().latestRecords.end() ? 0 : latest->second;
}

void noteRecord(const CUpti_CallbackData& call)
{
    const auto& given = parametersOf<cuEventRecord_params>(call);
    noteSync(call, SyncKind::EventRecord, given.hStream,
             [&](core::Sync& sync, StreamKey key, auto&) {
                 const bool isCaptured = sync.kind == SyncKind::Captured;
                 sync.event = handles().latestRecords[given.hEvent] = isCaptured ? 0 : newEvent();
                 if (isCaptured)
                     handles().capturedEvents[given.hEvent] = handles().capturedStreams.at(key);
                 else
                     handles().capturedEvents.erase(given.hEvent);
             });
}

/// A stream that waits for a captured event joins that capture.
void noteWait(const CUpti_CallbackData& call)
{
    const auto& given = parametersOf<cuStreamWaitEvent_params>(call);
    noteSync(call, SyncKind::StreamWait, given.hStream,
             [&](core::Sync& sync, StreamKey key, auto&) {
                 sync.event = latestRecordOf(given.hEvent);
                 if (const auto origin = handles().capturedEvents.find(given.hEvent);
                     origin != handles().capturedEvents.end()) {
                     handles().capturedStreams.try_emplace(key, origin->second);
                     sync.kind = SyncKind::Captured;
                 }
             });
}

/// Also for a query that finds the work done.
void noteEventSync(const CUpti_CallbackData& call)
{
    if (hasSucceeded(call))
        Journal::get()->write([&](core::TraceBuilder& builder, std::uint32_t process) {
            builder.add(core::Sync{
                .kind = SyncKind::EventSync,
                .process = process,
                .correlation = call.correlationId,
                .event = latestRecordOf(parametersOf<cuEventSynchronize_params>(call).hEvent)});
        });
}

void noteStreamSync(const CUpti_CallbackData& call)
{
    noteSync(call, SyncKind::StreamSync, parametersOf<cuStreamSynchronize_params>(call).hStream,
             [](auto&...) {});
}

/// The driver's calls that write or await a value all take these.
template <typename Value>
struct ValueParameters {
    CUstream stream;
    CUdeviceptr address;
    Value value;
    unsigned flags;
};

void warnOfValues(core::TraceBuilder& builder)
{
    builder.warn("A stream waits for a value in memory that no earlier cuStreamWriteValue has set. "
                 "The trace "
                 "does not show who sets it, so a what-if may miss that wait.");
}

template <typename Value>
void noteValueWrite(const CUpti_CallbackData& call)
{
    constexpr std::size_t mostAddresses = 10'000;
    constexpr std::size_t mostValues = 1024;
    const auto& given = parametersOf<ValueParameters<Value>>(call);
    noteSync(call, SyncKind::EventRecord, given.stream, [&](core::Sync& sync, auto, auto&) {
        if (sync.kind == SyncKind::Captured)
            return;
        if (handles().values.size() > mostAddresses)
            handles().values.clear();
        std::deque<WrittenValue>& written = handles().values[given.address];
        written.push_back({given.value, sync.event = newEvent()});
        if (written.size() > mostValues)
            written.pop_front();
    });
}

/// It waits for the first of the latest writes that all meet its condition.
template <typename Value>
void noteValueWait(const CUpti_CallbackData& call)
{
    const auto& given = parametersOf<ValueParameters<Value>>(call);
    const auto isMet = [&](const WrittenValue& written) {
        const auto value = static_cast<Value>(written.value);
        const unsigned condition = given.flags & 3U;
        return condition == CU_STREAM_WAIT_VALUE_GEQ
                   ? static_cast<std::make_signed_t<Value>>(value - given.value) >= 0
               : condition == CU_STREAM_WAIT_VALUE_EQ  ? value == given.value
               : condition == CU_STREAM_WAIT_VALUE_AND ? (value & given.value) != 0
                                                       : ~(value | given.value) != 0;
    };
    noteSync(call, SyncKind::StreamWait, given.stream,
             [&](core::Sync& sync, auto, core::TraceBuilder& builder) {
                 if (const auto known = handles().values.find(given.address);
                     known != handles().values.end()) {
                     for (auto write = known->second.rbegin();
                          write != known->second.rend() && isMet(*write); ++write)
                         sync.event = write->event;
                 }
                 if (sync.event == 0 && sync.kind != SyncKind::Captured)
                     warnOfValues(builder);
             });
}

void noteValueBatch(const CUpti_CallbackData& call)
{
    if (hasSucceeded(call))
        Journal::get()->write([](core::TraceBuilder& builder, auto) {
            builder.warn("The trace does not record the waits of cuStreamBatchMemOp, so a what-if "
                         "may miss them.");
        });
}

/// Those of cuGreenCtxStreamCreate, which older headers lack.
struct GreenStreamParameters {
    CUstream* phStream;
    void* context;
    unsigned flags;
    int priority;
};

template <typename Parameters>
void noteStream(const CUpti_CallbackData& call)
{
    const auto& given = parametersOf<Parameters>(call);
    const auto key = hasSucceeded(call) ? askForKey(call, *given.phStream) : std::nullopt;
    if (!key)
        return;
    core::Stream stream{*key};
    unsigned flags = 0;
    if constexpr (requires { given.priority; }) {
        flags = given.flags;
        stream.priority = std::min(given.priority, 0); // CUDA has none below the usual
    } else {
        flags = given.Flags;
    }
    stream.kind = (flags & CU_STREAM_NON_BLOCKING) != 0 ? core::StreamKind::NonBlocking
                                                        : core::StreamKind::Blocking;
    Journal::get()->write([&](core::TraceBuilder& builder, std::uint32_t process) {
        handles().streams[*given.phStream] = *key;
        stream.key.process = process;
        builder.describe(stream);
    });
}

/// A new one can get the same handle.
void forgetEvent(const CUpti_CallbackData& call)
{
    if (isEntered(call))
        Journal::get()->write(
            [event = parametersOf<cuEventDestroy_v2_params>(call).hEvent](auto&, auto) {
                handles().latestRecords.erase(event);
                handles().capturedEvents.erase(event);
            });
}

void forgetStream(const CUpti_CallbackData& call)
{
    if (isEntered(call))
        Journal::get()->write(
            [&](auto&, auto) { handles().streams.erase(parametersOf<CUstream>(call)); });
}

// Each call that begins or ends a capture takes its stream first.

void beginCapture(const CUpti_CallbackData& call)
{
    if (const auto key =
            hasSucceeded(call) ? keyOf(call, parametersOf<CUstream>(call)) : std::nullopt)
        Journal::get()->write([&](auto&, auto) { handles().capturedStreams[*key] = *key; });
}

/// A capture that has failed ends all the same.
void endCapture(const CUpti_CallbackData& call)
{
    if (isEntered(call))
        return;
    const StreamKey key = keyOf(call, parametersOf<CUstream>(call)).value_or(StreamKey());
    Journal::get()->write([&](auto&, auto) {
        const auto isItsOwn = [&](const auto& entry) { return entry.second == key; };
        std::erase_if(handles().capturedStreams, isItsOwn);
        std::erase_if(handles().capturedEvents, isItsOwn);
    });
}

} // namespace

CallHandler streamHandlerOf(std::string_view name)
{
    static const std::map<std::string_view, CallHandler> handlers{
        {"cuEventRecord", noteRecord},
        {"cuEventRecordWithFlags", noteRecord},
        {"cuStreamWaitEvent", noteWait},
        {"cuEventSynchronize", noteEventSync},
        {"cuEventQuery", noteEventSync},
        {"cuEventDestroy", forgetEvent},
        {"cuStreamCreate", noteStream<cuStreamCreate_params>},
        {"cuStreamCreateWithPriority", noteStream<cuStreamCreateWithPriority_params>},
        {"cuGreenCtxStreamCreate", noteStream<GreenStreamParameters>},
        {"cuStreamDestroy", forgetStream},
        {"cuStreamSynchronize", noteStreamSync},
        {"cuStreamQuery", noteStreamSync},
        {"cuStreamWriteValue32", noteValueWrite<std::uint32_t>},
        {"cuStreamWriteValue64", noteValueWrite<std::uint64_t>},
        {"cuStreamWaitValue32", noteValueWait<std::uint32_t>},
        {"cuStreamWaitValue64", noteValueWait<std::uint64_t>},
        {"cuStreamBatchMemOp", noteValueBatch},
        {"cuStreamBeginCapture", beginCapture},
        {"cuStreamBeginCaptureToGraph", beginCapture},
        {"cuStreamEndCapture", endCapture}};
    const auto found = handlers.find(name);
    return found == handlers.end() ? nullptr : found->second;
}

void noteStreamOf(const CUpti_CallbackData& call, CUstream stream)
{
    noteSync(call, SyncKind::Unknown, stream, [](auto&...) {});
}

bool isCapturing(const CUpti_CallbackData& call, CUstream stream)
{
    const std::optional<StreamKey> key = keyOf(call, stream);
    bool isCaptured = false;
    Journal::get()->write(
        [&](auto&, auto) { isCaptured = key && handles().capturedStreams.contains(*key); });
    return isCaptured;
}

bool isAnyCaptured()
{
    return !handles().capturedStreams.empty();
}

std::int64_t newEvent()
{
    return ++handles().events;
}

} // namespace kernels
