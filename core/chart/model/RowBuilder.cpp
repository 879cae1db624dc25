#include "core/chart/model/RowBuilder.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>

namespace core {
namespace {

using enum OperationKind;

constexpr EnumNames<OperationKind, 5> engineLabels{
    {"Compute", "Copy to GPU", "Copy to host", "Other copies", "Memset"}};
constexpr std::array engineOrder{Upload, Kernel, Download, OtherCopy, Memset};

constexpr std::size_t fewThreads = 4;
/// Of more than a few, so many show at most.
constexpr std::size_t mostThreadsShown = 8;

std::string engineLabel(const EngineRows& which, OperationKind kind)
{
    return std::string(which.isShared(kind) ? "Copy engine" : engineLabels[kind]);
}

std::optional<OperationKind> onlyKind(const EngineRows& which, OperationKind kind)
{
    return which.isShared(kind) ? std::nullopt : std::optional(kind);
}

std::string slug(std::string text)
{
    std::ranges::transform(text, text.begin(), [](unsigned char c) {
        return std::isalnum(c) != 0 ? std::tolower(c) : '-';
    });
    return text;
}

class RowBuilder {
public:
    RowBuilder(Chart& chart, Packed packed)
        : m_chart(chart), m_trace(*chart.trace), m_packed(std::move(packed))
    {
    }

    std::vector<Row> build() &&
    {
        m_chart.streamRanks.resize(m_trace.streams.size());
        m_chart.streamRows.resize(m_trace.streams.size(), none);
        // Under many streams, the original would be out of sight.
        if (m_chart.showsOriginal()) {
            addBaseline(*m_chart.baseline.trace);
            add({}, RowKind::Heading, "WITH THE EDITS (PREDICTED)");
        }
        // Under many rows of the host, the GPUs would be out of sight.
        const bool hostLeads = m_trace.threads.size() <= fewThreads &&
                               m_chart.activities.size() <= 1 && m_trace.operators.empty();
        if (hostLeads)
            addHost(false);
        for (Index activity = 0; activity < m_chart.activities.size(); ++activity)
            addDevice(activity);
        if (m_chart.beside && !idealLeads())
            addPrediction(*m_chart.beside);
        if (m_chart.baseline.trace && !m_chart.showsOriginal())
            addBaseline(*m_chart.baseline.trace);
        if (!hostLeads)
            addHost(true);
        return std::move(m_rows);
    }

private:
    /// Its rows are there to be compared with the engines', so they come right after those.
    bool idealLeads() const { return m_chart.showsIdeal() && m_chart.activities.size() == 1; }

    Index add(Row row, RowKind kind, const std::string& label, Index parent = none,
              const std::string& keyPrefix = {})
    {
        row.kind = kind;
        row.label = label;
        row.key = keyPrefix + slug(label);
        if (const int copy = ++m_keys[row.key]; copy > 1)
            row.key += fmt::format(".{}", copy);
        row.parent = parent;
        if (parent != none) {
            m_rows[parent].hasChildren = true;
            row.activity = m_rows[parent].activity;
        }
        for (const Lane& lane : row.lanes)
            m_chart.extent = {std::min(m_chart.extent.start, lane.spans[0].start),
                              std::max(m_chart.extent.end, lane.spans.end())};
        m_rows.push_back(std::move(row));
        return static_cast<Index>(m_rows.size() - 1);
    }

    /// By thread. Those that gave the GPU the most work show, and the rest fold away.
    std::vector<bool> threadsToShow() const
    {
        const std::size_t count = m_trace.threads.size();
        std::vector<bool> isShown(count, count <= fewThreads + m_trace.scenario.threads.size());
        if (count <= fewThreads)
            return isShown;
        std::vector<std::pair<std::int64_t, Index>> ranked;
        for (const Index thread : indicesOf(m_trace.threads).all())
            ranked.emplace_back(0, thread);
        for (const Operation& op : m_trace.operations) {
            if (op.call != none)
                --ranked[m_trace.calls[op.call].thread].first;
        }
        std::ranges::sort(ranked);
        for (std::size_t i = 0; i < std::min(count, mostThreadsShown); ++i)
            isShown[ranked[i].second] = isShown[ranked[i].second] || i == 0 || ranked[i].first < 0;
        return isShown;
    }

    /// `row` counts a thread's samples, ranges, operators and calls.
    std::string hostLabel(Index thread, std::size_t row) const
    {
        constexpr std::array names{"Host code", "Ranges", "Operators", "Thread"};
        const bool ofCalls = row + 1 == names.size();
        const std::uint32_t id = m_trace.threads[thread].id;
        const auto& named = m_trace.scenario.threads;
        if (named.empty())
            return m_trace.threads.size() > 1 ? fmt::format("{} {}", names.at(row), id)
                   : ofCalls                  ? "Host thread"
                                              : names.at(row);
        if (!named.contains(id))
            return ofCalls ? fmt::format("Thread {}", id) : "Host functions";
        return fmt::format("{} {}", named.size() == 1 ? "Host" : named.at(id) + ':',
                           ofCalls ? "calls" : "work");
    }

    void addHost(bool needsHeading)
    {
        auto& rows = m_packed.threads;
        const bool alone = m_trace.threads.size() == 1 || m_trace.scenario.threads.size() == 1;
        const auto addThread = [&](Index thread, Index parent) {
            for (std::size_t i = 0; i < rows.size(); ++i) {
                if (!rows[i][thread].lanes.empty())
                    add(std::move(rows[i][thread]), RowKind::Host, hostLabel(thread, i), parent);
            }
        };

        const std::vector<bool> isShown = threadsToShow();
        std::map<std::uint32_t, std::map<std::uint32_t, Index>> processes;
        std::map<Thread, Index> others;
        for (const Index i : indicesOf(m_trace.threads).all())
            (isShown[i] ? processes[m_trace.threads[i].process][m_trace.threads[i].id]
                        : others[m_trace.threads[i]]) = i;
        for (const auto& [process, threads] : processes) {
            const Index parent =
                alone && !needsHeading
                    ? none
                    : add({}, RowKind::Heading,
                          processes.size() == 1 ? "HOST" : fmt::format("PROCESS {}", process));
            for (const auto& [id, thread] : threads)
                addThread(thread, parent);
        }
        if (!others.empty()) {
            const Index parent = add({.startsClosed = true}, RowKind::Heading, "OTHER THREADS");
            m_rows[parent].label += fmt::format(" ({})", others.size());
            for (const auto& [key, thread] : others)
                addThread(thread, parent);
        }
        Row overhead{.source = Source::Overhead};
        for (Index i = 0; i < m_trace.overheads.size(); ++i) {
            const auto [start, end, name, correlation] = m_trace.overheads[i];
            // The tracer's own thread does that, and holds up none of the program's.
            if (m_trace.origin != Origin::Measured ||
                m_trace.names[name] != "Tracer flushes records")
                place(overhead, {start, end}, i);
        }
        if (!overhead.lanes.empty())
            add(std::move(overhead), RowKind::Host, "Overhead");
    }

    void addDevice(Index activity)
    {
        const std::uint32_t device = m_chart.activities[activity].device;
        const EngineRows which(m_trace, device);
        auto& [engines, communication, kernels] = m_packed.gpus[device];
        const std::string prefix =
            m_chart.activities.size() > 1 ? fmt::format("GPU {} ", device) : "";
        const Index heading = add({.activity = activity}, RowKind::Heading, prefix + "ENGINES");
        for (const OperationKind kind : engineOrder) {
            Row& row = engines[static_cast<std::size_t>(kind)];
            row.only = onlyKind(which, kind);
            if (row.lanes.empty() &&
                (kind == OtherCopy || kind == Memset || (kind == Download && which.sharesOne)))
                continue;
            if (which.isShared(kind))
                row.aliases = {slug(prefix + "Copy to GPU"), slug(prefix + "Copy to host")};
            row.namesKernels = kind == Kernel && namesTellMore(kernels, device);
            const Index added = add(std::move(row), RowKind::Engine, engineLabel(which, kind),
                                    heading, slug(prefix));
            if (kind == Kernel)
                addKernels(kernels, added, slug(prefix) + "kernel-");
        }
        if (!communication.lanes.empty())
            add(std::move(communication), RowKind::Engine, "Communication", heading, slug(prefix));
        add({}, RowKind::Overlap, "Overlap", heading, slug(prefix));
        if (idealLeads())
            addPrediction(*m_chart.beside);
        addStreams(activity, prefix);
    }

    /// With one stream, or with more kinds of kernel than streams, the stream says little.
    bool namesTellMore(const std::vector<Row>& kernels, std::uint32_t device) const
    {
        const auto isUsed = [](const Row& row) { return !row.lanes.empty(); };
        return std::ranges::count_if(kernels, isUsed) >=
               std::ranges::count_if(indicesOf(m_trace.streams).all(),
                                     [&](Index stream) { return isBusyOn(stream, device); });
    }

    bool isBusyOn(Index stream, std::uint32_t device) const
    {
        return m_trace.streams[stream].key.device == device &&
               !m_packed.streams[stream].lanes.empty();
    }

    void addKernels(std::vector<Row>& kernels, Index compute, const std::string& keyPrefix)
    {
        const auto timeOf = [](const Row& row) {
            double time = 0;
            for (const Lane& lane : row.lanes)
                time += static_cast<double>(lane.spans.total());
            return time;
        };
        double all = 0;
        for (const Row& row : kernels)
            all += timeOf(row);
        for (Row& row : kernels) {
            if (row.lanes.empty())
                continue;
            row.note = formatPercent(timeOf(row) / std::max(all, 1.0));
            const Record sample{Source::Operation, row.lanes[0].records[0]};
            const bool isRest = &row == &kernels.back();
            // The key is from the plain name, which does not depend on the other kernels.
            const Index added = add(std::move(row), RowKind::Kernel,
                                    isRest ? "All others" : shortKernelName(m_chart.nameOf(sample)),
                                    compute, keyPrefix);
            if (!isRest)
                m_rows[added].label = m_chart.shortNameOf(sample);
        }
    }

    /// By stream: those that idle in the phase, if they are so many that they would hide its own.
    std::vector<bool> streamsOfOtherPhases(std::uint32_t device) const
    {
        const std::vector<Row>& streams = m_packed.streams;
        std::vector<bool> isIdle(streams.size());
        if (!m_chart.phases.areSeveral())
            return isIdle;
        for (const Index i : indicesOf(streams).all())
            isIdle[i] = isBusyOn(i, device);
        for (const Operation& op :
             m_chart.phases.all[m_chart.phase].part.operations.of(m_trace.operations))
            isIdle[op.stream] = false;
        return std::count(isIdle.begin(), isIdle.end(), true) > 2
                   ? isIdle
                   : std::vector<bool>(streams.size());
    }

    void addStreams(Index activity, const std::string& prefix)
    {
        std::vector<Row>& streams = m_packed.streams;
        std::map<std::uint32_t, std::map<std::tuple<bool, bool, std::uint32_t, StreamKey>, Index>>
            processes;
        const std::uint32_t anyProcess =
            std::ranges::max(m_trace.streams, {}, [](const Stream& one) {
                return one.key.process;
            }).key.process;
        const std::vector<bool> comesLast =
            streamsOfOtherPhases(m_chart.activities[activity].device);
        for (Index i = 0; i < streams.size(); ++i) {
            const Stream& stream = m_trace.streams[i];
            // A stream that a workload made and never used is worth seeing.
            if (stream.key.device == m_chart.activities[activity].device &&
                (stream.number != 0 || !streams[i].lanes.empty()))
                processes[stream.kind == StreamKind::Migrations ? anyProcess : stream.key.process][{
                    comesLast[i], stream.kind != StreamKind::Default, stream.number, stream.key}] =
                    i;
        }
        for (const auto& [process, order] : processes) {
            const std::string owner =
                processes.size() > 1 ? fmt::format(" OF PROCESS {}", process) : "";
            const Index heading = add({.activity = activity}, RowKind::Heading,
                                      fmt::format("{}STREAMS{}", prefix, owner));
            for (const auto& [key, i] : order) {
                m_chart.streamRanks[i] = m_streamRows++;
                m_chart.streamRows[i] = add(std::move(streams[i]), RowKind::Stream,
                                            m_trace.streamName(i), heading, slug(prefix));
            }
        }
    }

    void addPrediction(const Trace& prediction)
    {
        Engines engines;
        const EngineRows which(prediction);
        for (Index i = 0; i < prediction.operations.size(); ++i)
            place(engines[which.of(prediction.operations[i].kind)],
                  m_chart.spanOf({Source::Prediction, i}), i);
        const Index heading =
            add({}, RowKind::Heading, m_chart.showsIdeal() ? "IDEAL GPU (PREDICTED)" : "PREDICTED");
        for (const OperationKind kind : engineOrder) {
            Row& row = engines[static_cast<std::size_t>(kind)];
            row.source = Source::Prediction;
            row.only = onlyKind(which, kind);
            if (!row.lanes.empty())
                add(std::move(row), RowKind::Prediction, engineLabel(which, kind), heading,
                    "predicted-");
        }
    }

    /// One row if nothing in it overlaps; else a row for each engine.
    void addBaseline(const Trace& baseline)
    {
        const Indices compared = m_chart.baseline.compared();
        const auto operations = compared.of(baseline.operations);
        const bool serial =
            std::ranges::adjacent_find(operations, [](const Operation& a, const Operation& b) {
                return a.end > b.start;
            }) == operations.end();
        Engines engines;
        const EngineRows which(baseline);
        for (const Index i : compared.all())
            place(engines[serial ? 0 : which.of(baseline.operations[i].kind)],
                  m_chart.spanOf({Source::Baseline, i}), i);

        std::string name = m_chart.baseline.name;
        const Index heading = add({}, RowKind::Heading, "BASELINE");
        if (!serial || m_chart.showsOriginal())
            m_rows[heading].label += ": " + name;
        if (m_chart.showsOriginal())
            name = "all work";
        if (!m_chart.baseline.chosen && !name.empty())
            name[0] = static_cast<char>(std::toupper(static_cast<unsigned char>(name[0])));
        for (const OperationKind kind : engineOrder) {
            Row& row = engines[static_cast<std::size_t>(kind)];
            row.source = Source::Baseline;
            if (!serial && which.isShared(kind))
                row.aliases = {"baseline-copy-to-gpu", "baseline-copy-to-host"};
            if (!row.lanes.empty())
                add(std::move(row), RowKind::Baseline, serial ? name : engineLabel(which, kind),
                    heading, "baseline-");
        }
    }

    Chart& m_chart;
    const Trace& m_trace;
    Packed m_packed;
    std::vector<Row> m_rows;
    std::map<std::string, int> m_keys;
    Index m_streamRows = 0;
};

} // namespace

std::vector<Row> buildRows(Chart& chart, Packed packed)
{
    return RowBuilder(chart, std::move(packed)).build();
}

} // namespace core
