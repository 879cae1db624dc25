// nvprof's and nvvp's files: CUPTI's records of one process, a table for each kind.

#include "core/base/Parallel.h"
#include "core/import/CallNames.h"
#include "core/import/NameTable.h"
#include "core/trace/Cupti.h"

#include <fmt/format.h>

#include <cstring>

namespace core {
namespace {

constexpr const char* tablePrefix = "CUPTI_ACTIVITY_KIND_";

/// With names and threads of their own, so that they can be read beside the rest.
TraceBuilder readCalls(Database database, std::size_t count)
{
    TraceBuilder builder;
    builder.trace().calls.reserve(count);
    for (const std::string table : {"RUNTIME", "DRIVER"}) {
        std::unordered_map<std::int64_t, Index> names;
        database.forEach(
            tablePrefix + table, "start end cbid processId threadId correlationId returnValue",
            [&](const Database::Row& row) {
                const auto [known, isNew] = names.try_emplace(row[2]);
                if (isNew)
                    known->second = builder.name(nameOfCallback(table == "DRIVER", row[2]));
                const HostCall call{row[0], row[1], known->second,
                                    builder.thread({low32(row[3]), low32(row[4])}), low32(row[5])};
                builder.add(call);
                builder.addResult(call, low32(row[6]));
            });
    }
    return builder;
}

class NvprofReader {
public:
    explicit NvprofReader(Database& database)
        : m_database(database), m_names(database, "StringTable", "_id_ value", m_builder)
    {
    }

    Trace read() &&
    {
        const auto size = [&](const char* table) {
            return m_database.size(tablePrefix + std::string(table));
        };
        const std::size_t callCount = size("RUNTIME") + size("DRIVER");
        const Progress unwatched{{}, m_database.progress().stop};
        auto calls =
            std::async(policyFor(callCount), readCalls, m_database.reopened(unwatched), callCount);
        m_builder.trace().operations.reserve(size("CONCURRENT_KERNEL") + size("MEMCPY") +
                                             size("MEMSET"));
        // Version 18 is the first that CUDA 11.7 can have written.
        m_database.forEach("Version", "version", [&](const Database::Row& row) {
            m_builder.trace().loadsEagerly = row[0] < 18;
        });
        for (const std::string table : {"RUNTIME", "DRIVER"})
            m_database.forEach(
                tablePrefix + table, "processId",
                [&](const Database::Row& row) { m_process = low32(row[0]); }, 1);
        readDevices();
        readOperations();
        readSyncs();
        readRanges();
        each("OVERHEAD", "start end overheadKind", [&](const Database::Row& row) {
            m_builder.add(Overhead{row[0], row[1], m_builder.name(cuptiOverheadName(row[2]))});
        });
        m_builder.absorb(calls.get().trace());
        checkRecordCount(std::ssize(m_builder.trace().calls) +
                         std::ssize(m_builder.trace().operations));
        return std::move(m_builder).finish();
    }

private:
    void each(const std::string& table, const std::string& columns,
              const std::function<void(const Database::Row&)>& visit)
    {
        m_database.forEach(tablePrefix + table, columns, visit);
    }

    StreamKey key(std::int64_t context, std::int64_t stream)
    {
        return {m_process, m_devices[context], low32(context), low32(stream)};
    }

    void readDevices()
    {
        each("DEVICE",
             "id name numMemcpyEngines numMultiprocessors globalMemorySize "
             "maxWarpsPerMultiprocessor computeCapabilityMajor computeCapabilityMinor flags",
             [&](const Database::Row& row) {
                 m_builder.describe(
                     Device{.index = static_cast<int>(row[0] & INT32_MAX),
                            .name = printable(m_names.text(row[1])),
                            .computeCapability = fmt::format("{}.{}", row[6], row[7]),
                            .multiprocessors = low32(row[3]),
                            .threadsPerMultiprocessor = (row[5] & 0xFFFF) * 32,
                            .copyEngines = low32(row[2]),
                            .memoryBytes = byteCount(row[4]),
                            .concurrentKernels = (row[8] & 1) != 0});
             });
        each("CONTEXT", "contextId deviceId",
             [&](const Database::Row& row) { m_devices[row[0]] = low32(row[1]); });
        each("STREAM", "contextId streamId flag priority", [&](const Database::Row& row) {
            m_builder.describe(
                {key(row[0], row[1]), cuptiStreamKind(row[2]), static_cast<int>(row[3])});
        });
        each("CONTEXT", "contextId nullStreamId", [&](const Database::Row& row) {
            m_builder.describe({key(row[0], row[1]), StreamKind::Default});
        });
    }

    void readOperations()
    {
        const std::string common = "start end deviceId contextId streamId correlationId channelID ";
        const auto operation = [&](const Database::Row& row, OperationKind kind) {
            return Operation{.start = row[0],
                             .end = row[1],
                             .bytes = kind == OperationKind::Kernel ? 0 : byteCount(row[7]),
                             .stream = m_builder.stream(
                                 {m_process, low32(row[2]), low32(row[3]), low32(row[4])}),
                             .correlation = low32(row[5]),
                             .channel = row.isNull(6) ? none : low32(row[6]),
                             .kind = kind};
        };
        for (const std::string table : {"CONCURRENT_KERNEL", "KERNEL"}) {
            const std::size_t before = m_builder.trace().operations.size();
            each(table, common + "name " + shapeColumns, [&](const Database::Row& row) {
                Operation op = operation(row, OperationKind::Kernel);
                op.name = m_names.name(row[7], demangled);
                op.shape = m_builder.shape(shapeIn(row, 8));
                m_builder.add(op);
            });
            if (table == "KERNEL" && m_builder.trace().operations.size() > before)
                m_builder.warn("The profiler made kernels run one at a time, as it does to collect "
                               "metrics. Record without metrics to see overlap.");
        }
        for (const char* table : {"MEMCPY", "MEMCPY2"}) {
            each(table, common + "bytes copyKind srcKind dstKind", [&](const Database::Row& row) {
                Operation op = operation(row, cuptiCopyKind(row[8]));
                op.source = cuptiMemoryKind(row[9]);
                op.target = cuptiMemoryKind(row[10]);
                m_builder.add(op);
            });
        }
        each("MEMSET", common + "bytes memoryKind", [&](const Database::Row& row) {
            Operation op = operation(row, OperationKind::Memset);
            op.target = cuptiMemoryKind(row[8]);
            m_builder.add(op);
        });
        each("UNIFIED_MEMORY_COUNTER", "start end counterKind value srcId dstId flags",
             [&](const Database::Row& row) {
                 addUnifiedMemory(
                     m_builder,
                     {{row[0], row[1]}, row[2], row[3], low32(row[4]), low32(row[5]), row[6]});
             });
    }

    void readSyncs()
    {
        const auto add = [&](const Database::Row& row, SyncKind kind) {
            m_builder.add(
                Sync{.kind = kind,
                     .process = m_process,
                     .correlation = low32(row[0]),
                     .stream = low32(row[2]) == none ? none : m_builder.stream(key(row[1], row[2])),
                     .event = low32(row[3]) == none ? 0 : low32(row[3])});
        };
        each("SYNCHRONIZATION", "correlationId contextId streamId cudaEventId type",
             [&](const Database::Row& row) { add(row, cuptiSyncKind(row[4])); });
        each("CUDA_EVENT", "correlationId contextId streamId eventId",
             [&](const Database::Row& row) { add(row, SyncKind::EventRecord); });
    }

    void readRanges()
    {
        RangePairs pairs;
        each("MARKER", "id flags timestamp name objectId", [&](const Database::Row& row) {
            std::array<std::uint32_t, 2> owner{};
            const std::string_view bytes = row.bytes(4);
            std::memcpy(owner.data(), bytes.data(), std::min(bytes.size(), sizeof owner));
            pairs.add(m_builder, static_cast<std::uint64_t>(row[0]), low32(row[1]), row[2],
                      m_names.text(row[3]), {owner[0], owner[1]});
        });
    }

    Database& m_database;
    TraceBuilder m_builder = startImport("nvprof trace");
    NameTable m_names;
    std::uint32_t m_process = 0;
    std::map<std::int64_t, std::uint32_t> m_devices; ///< by context
};

} // namespace

Trace importNvprof(Database& database)
{
    return NvprofReader(database).read();
}

} // namespace core
