// Nsight Systems' SQLite export. A table that would be empty is absent.

#include "core/import/NameTable.h"
#include "core/trace/Cupti.h"

#include <fmt/format.h>

namespace core {
namespace {

constexpr std::int64_t firstMigrationKind = 11;
/// Such a row repeats a call, to hold its stack.
constexpr std::int64_t backtraceClass = 67;

std::uint32_t processOf(std::int64_t global)
{
    return low32(global >> 24 & 0xFFFFFF);
}

/// nsys counts from pageable, and CUPTI from unknown.
MemoryKind memoryIn(const Database::Row& row, int column)
{
    return row.isNull(column) ? MemoryKind::Unknown
                              : cuptiMemoryKind(std::int64_t{low32(row[column])} + 1);
}

std::optional<std::int64_t> countIn(const Database::Row& row, int column)
{
    return row.isNull(column) ? std::nullopt : std::optional<std::int64_t>(low32(row[column]));
}

/// The table's own numbers changed their meanings after 2024.4.
SyncKind syncKindOfCall(std::string_view name, SyncKind otherwise)
{
    using enum SyncKind;
    for (const auto& [word, kind] : {std::pair("WaitEvent", StreamWait),
                                     {"EventRecord", EventRecord},
                                     {"EventSync", EventSync},
                                     {"EventQuery", EventSync},
                                     {"StreamSync", StreamSync},
                                     {"StreamQuery", StreamSync},
                                     {"Synchronize", DeviceSync}}) {
        if (name.find(word) != std::string_view::npos)
            return kind;
    }
    return otherwise;
}

class NsysReader {
public:
    explicit NsysReader(Database& database)
        : m_database(database), m_names(database, "StringIds", "id value", m_builder)
    {
    }

    Trace read() &&
    {
        m_builder.trace().calls.reserve(m_database.size("CUPTI_ACTIVITY_KIND_RUNTIME"));
        // Whole exports have described themselves in one of these two tables since 2022.
        m_builder.trace().loadsEagerly = m_database.has("ANALYSIS_DETAILS") &&
                                         !m_database.has("EXPORT_META_DATA") &&
                                         !m_database.has("META_DATA_EXPORT");
        readDevices();
        readOperations();
        readHost();
        readStreams();
        if (m_database.has("CUPTI_ACTIVITY_KIND_GRAPH_TRACE"))
            m_builder.warn("CUDA graphs were traced as wholes, so their kernels and copies are "
                           "missing. Record with --cuda-graph-trace=node.");
        Trace trace = std::move(m_builder).finish();
        for (Sync& sync : trace.syncs) {
            if (sync.call != none)
                sync.kind = syncKindOfCall(trace.names[trace.calls[sync.call].name], sync.kind);
        }
        return trace;
    }

private:
    /// Each process numbers the GPUs that it sees from 0.
    std::uint32_t gpuOf(std::uint32_t process, std::int64_t device) const
    {
        const auto found = m_gpus.find({process, device});
        return found != m_gpus.end() ? found->second : low32(device);
    }

    void readDevices()
    {
        m_database.forEach("TARGET_INFO_CUDA_DEVICE", "pid cudaId gpuId",
                           [&](const Database::Row& row) {
                               if (!row.isNull(2))
                                   m_gpus[{low32(row[0]), row[1]}] = low32(row[2]);
                           });
        // Until the middle of 2021 the name was in a table of its own.
        m_database.forEach(
            "TARGET_INFO_CUDA_GPU", "deviceId id name numMultiprocessors numMemcpyEngines",
            [&](const Database::Row& row) {
                m_builder.describe(
                    Device{.index = static_cast<int>(row[row.isNull(0) ? 1 : 0] & INT32_MAX),
                           .name = printable(row.text(2)),
                           .multiprocessors = countIn(row, 3),
                           .copyEngines = countIn(row, 4)});
            });
        m_database.forEach(
            "TARGET_INFO_GPU",
            "id cuDevice name computeMajor computeMinor smCount maxWarpsPerSm asyncEngines "
            "totalMemory isDiscrete maxBlocksPerSm maxShmemPerSm",
            [&](const Database::Row& row) {
                const std::int64_t index =
                    m_gpus.empty() && !row.isNull(1) && row[1] >= 0 ? row[1] : row[0];
                if (row.bytes(2).empty() && m_database.has("TARGET_INFO_CUDA_GPU"))
                    return;
                m_builder.describe(Device{
                    .index = static_cast<int>(index & INT32_MAX),
                    .name = printable(row.text(2)),
                    .computeCapability = row.isNull(3) ? "" : fmt::format("{}.{}", row[3], row[4]),
                    .multiprocessors = countIn(row, 5),
                    .threadsPerMultiprocessor =
                        row.isNull(6) ? std::nullopt : std::optional((row[6] & 0xFFFF) * 32),
                    .blocksPerMultiprocessor = countIn(row, 10),
                    .sharedBytesPerMultiprocessor = countIn(row, 11),
                    .copyEngines = countIn(row, 7),
                    .memoryBytes = row.isNull(8) ? std::nullopt : std::optional(byteCount(row[8])),
                    .integrated = row.isNull(9) ? std::nullopt : std::optional(row[9] == 0)});
            });
    }

    void readOperations()
    {
        const std::string common = "start end globalPid deviceId contextId streamId correlationId ";
        const auto operation = [&](const Database::Row& row, OperationKind kind,
                                   bool migration = false) {
            const std::uint32_t process = processOf(row[2]);
            const std::uint32_t gpu = gpuOf(process, row[3]);
            return Operation{.start = row[0],
                             .end = row[1],
                             .bytes = kind == OperationKind::Kernel ? 0 : byteCount(row[7]),
                             .stream = migration ? migrationStream(m_builder, gpu)
                                                 : m_builder.stream({process, gpu, low32(row[4]),
                                                                     low32(row[5])}),
                             .correlation = low32(row[6]),
                             .kind = kind};
        };
        m_database.forEach("CUPTI_ACTIVITY_KIND_KERNEL", common + "demangledName " + shapeColumns,
                           [&](const Database::Row& row) {
                               Operation op = operation(row, OperationKind::Kernel);
                               op.name = m_names.name(row[7]);
                               op.shape = m_builder.shape(shapeIn(row, 8));
                               m_builder.add(op);
                           });
        m_database.forEach("CUPTI_ACTIVITY_KIND_MEMCPY",
                           common + "bytes copyKind srcKind dstKind migrationCause",
                           [&](const Database::Row& row) {
                               const bool migration = row[8] >= firstMigrationKind;
                               Operation op = operation(row, cuptiCopyKind(row[8]), migration);
                               op.source = migration ? MemoryKind::Managed : memoryIn(row, 9);
                               op.target = migration ? MemoryKind::Managed : memoryIn(row, 10);
                               op.isPrefetch = migration && row[11] == askedForByProgram;
                               m_builder.add(op);
                           });
        m_database.forEach("CUPTI_ACTIVITY_KIND_MEMSET", common + "bytes memKind",
                           [&](const Database::Row& row) {
                               Operation op = operation(row, OperationKind::Memset);
                               op.target = memoryIn(row, 8);
                               m_builder.add(op);
                           });
    }

    void readHost()
    {
        const auto threadOf = [&](std::int64_t global) {
            return m_builder.thread({processOf(global), low32(global & 0xFFFFFF)});
        };
        m_database.forEach("CUPTI_ACTIVITY_KIND_RUNTIME",
                           "start end nameId globalTid correlationId returnValue eventClass",
                           [&](const Database::Row& row) {
                               if (row[6] == backtraceClass)
                                   return;
                               const HostCall call{row[0], row[1],
                                                   m_names.name(row[2], plainCallName),
                                                   threadOf(row[3]), low32(row[4])};
                               m_builder.add(call);
                               m_builder.addResult(call, low32(row[5]));
                           });
        for (const char* table : {"CUPTI_ACTIVITY_KIND_OVERHEAD", "PROFILER_OVERHEAD"}) {
            m_database.forEach(
                table, "start end nameId correlationId", [&](const Database::Row& row) {
                    m_builder.add(Overhead{row[0], row[1], m_names.name(row[2]), low32(row[3])});
                });
        }
        m_database.forEach(
            "NVTX_EVENTS", "start end eventType text textId globalTid",
            [&](const Database::Row& row) {
                // Marks, pushed ranges and start-end ranges. Other rows name threads and domains.
                const bool mark = row[2] == 34;
                if (!mark && ((row[2] != 59 && row[2] != 60) || row.isNull(1)))
                    return;
                const Index name = row.isNull(3)
                                       ? m_names.name(row[4])
                                       : m_builder.name(printable(row.text(3), longestName));
                m_builder.addRange({row[0], row[mark ? 0 : 1], name, threadOf(row[5])});
            });
    }

    /// These tables name a stream without its GPU, so they can only add to streams that ran
    /// something.
    void readStreams()
    {
        std::map<std::tuple<std::uint32_t, std::uint32_t, std::uint32_t>, Index> used;
        std::vector<Stream>& streams = m_builder.trace().streams;
        for (Index i = 0; i < streams.size(); ++i)
            used[{streams[i].key.process, streams[i].key.context, streams[i].key.id}] = i;
        const auto find = [&](std::uint32_t process, const Database::Row& row) {
            const auto found = used.find({process, low32(row[1]), low32(row[2])});
            return found != used.end() && streams[found->second].kind != StreamKind::Migrations
                       ? found->second
                       : none;
        };

        m_database.forEach("TARGET_INFO_CUDA_STREAM", "processId contextId streamId flag priority",
                           [&](const Database::Row& row) {
                               if (const Index stream = find(low32(row[0]), row); stream != none)
                                   streams[stream] = {streams[stream].key, cuptiStreamKind(row[3]),
                                                      static_cast<int>(row[4])};
                           });
        for (const auto& [table, column] : {std::pair("TARGET_INFO_CUDA_NULL_STREAM", "streamId"),
                                            {"TARGET_INFO_CUDA_CONTEXT_INFO", "nullStreamId"}}) {
            m_database.forEach(
                table, std::string("processId contextId ") + column, [&](const Database::Row& row) {
                    if (const Index stream = find(low32(row[0]), row); stream != none)
                        streams[stream].kind = StreamKind::Default;
                });
        }
        m_database.forEach("TARGET_INFO_CUDA_CONTEXT_INFO",
                           "processId contextId isGreenContext parentContextId numMultiprocessors",
                           [&](const Database::Row& row) {
                               const auto own = used.lower_bound({low32(row[0]), low32(row[1]), 0});
                               if (row[2] == 0 || own == used.end())
                                   return;
                               if (Stream& stream = streams[own->second];
                                   stream.key.process == row[0] && stream.key.context == row[1]) {
                                   stream.parent = low32(row[3]);
                                   stream.multiprocessors = low32(row[4]);
                               }
                           });
        for (const std::string table : {"SYNCHRONIZATION", "CUDA_EVENT"}) {
            m_database.forEach(
                "CUPTI_ACTIVITY_KIND_" + table,
                "globalPid contextId streamId correlationId syncType eventSyncId eventId",
                [&](const Database::Row& row) {
                    // Older files give only the event, whose latest record a wait is for.
                    const std::uint32_t event = low32(row[row.isNull(5) ? 6 : 5]);
                    m_builder.add(
                        Sync{.kind = row.isNull(4) ? SyncKind::EventRecord : cuptiSyncKind(row[4]),
                             .process = processOf(row[0]),
                             .correlation = low32(row[3]),
                             .stream = find(processOf(row[0]), row),
                             .event = event == none ? 0 : event});
                });
        }
    }

    Database& m_database;
    TraceBuilder m_builder = startImport("Nsight Systems trace");
    NameTable m_names;
    std::map<std::pair<std::uint32_t, std::int64_t>, std::uint32_t> m_gpus;
};

} // namespace

Trace importNsys(Database& database)
{
    return NsysReader(database).read();
}

} // namespace core
