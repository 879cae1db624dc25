#include "core/engine/TracedFlow.h"

#include "core/engine/RaceWords.h"

namespace core {
namespace {

/// No tracer names the stream of a graph's launch or of a host function. False if the trace lacks
/// such a stream.
bool nameStreams(Trace& trace, const Program& program, const Bars& bars)
{
    std::map<Index, Index> byNumber;
    for (const Index index : indicesOf(trace.streams).all()) {
        const Stream& stream = trace.streams[index];
        if (stream.number != 0 || stream.kind == StreamKind::Default)
            byNumber[stream.number] = index;
    }
    std::vector<bool> isNamed(trace.calls.size());
    for (const Sync& sync : trace.syncs) {
        if (sync.call != none)
            isNamed[sync.call] = true;
    }
    bool hasAll = true;
    for (const Index index : indicesOf(program.steps).all()) {
        const Step& step = program.steps[index];
        const Index call = bars.calls[index];
        if ((step.action != Action::GraphLaunch && step.action != Action::HostFunction) ||
            call == none || isNamed[call])
            continue;
        const auto stream = byNumber.find(program.streams[step.stream].number);
        hasAll &= stream != byNumber.end();
        if (stream != byNumber.end())
            trace.syncs.push_back({SyncKind::Unknown,
                                   trace.threads[trace.calls[call].thread].process,
                                   trace.calls[call].correlation, stream->second, call});
    }
    if (!std::ranges::is_sorted(trace.syncs, {}, &Sync::call))
        std::ranges::sort(trace.syncs, {}, &Sync::call);
    return hasAll;
}

std::vector<Access> accessesIn(Index list, const Program& program)
{
    std::vector<Access> accesses = program.accesses.copyOf(list);
    for (Access& access : accesses)
        access.id = none;
    return accesses;
}

/// False unless each task has a bar, and each operation a task.
bool addStreamWork(DataFlow& flow, const Trace& trace, const Program& program, const Bars& bars)
{
    std::vector<Index> entries(program.tasks.size(), none);
    for (const Index index : indicesOf(program.steps).all()) {
        const Step& step = program.steps[index];
        if (step.handle != none && bars.calls[index] != none)
            flow.handles[bars.calls[index]] = step.handle;
        for (Index number = step.task; number != none; number = program.tasks[number].next) {
            const Task& task = program.tasks[number];
            if (bars.tasks[number].index == none || bars.calls[index] == none)
                return false;
            entries[number] = static_cast<Index>(flow.streamWork.size());
            // One step can stand for all the launches that a library makes.
            const Record bar = bars.tasks[number];
            DataFlow::StreamWork work{
                bar,
                bar.source == Source::Range ? bars.calls[index] : trace.operations[bar.index].call,
                task.isNode};
            work.accesses = accessesIn(task.accesses, program);
            for (const Edge& edge : program.edges[task.edges]) {
                if (edge.kind == WaitKind::Promised && entries[edge.task] != none)
                    work.edges.push_back(entries[edge.task]);
            }
            flow.streamWork.push_back(std::move(work));
        }
    }
    const auto isOperation = [](const auto& work) { return work.bar.source == Source::Operation; };
    return std::ranges::count_if(flow.streamWork, isOperation) == std::ssize(trace.operations);
}

/// Each entry comes after the one that it waits for.
void addThreadWork(DataFlow& flow, const Program& program, const Bars& bars)
{
    struct Pending {
        Index work;
        Index before;
    };
    std::vector<std::vector<Pending>> toCome(program.threads.size()); // the last first
    std::vector<Index> nextCalls(program.threads.size(), none);
    for (auto index = static_cast<Index>(program.steps.size()); index-- > 0;) {
        const Step& step = program.steps[index];
        Index& next = nextCalls[step.thread];
        next = bars.calls[index] == none ? next : bars.calls[index];
        std::vector<Pending>& own = toCome[step.thread];
        const std::ptrdiff_t later = std::ssize(own);
        for (Index work = step.hostWork; work != none; work = program.hostWork[work].next)
            own.push_back({work, next});
        std::reverse(own.begin() + later, own.end());
    }
    std::vector<Index> entries(program.hostWork.size(), none);
    for (std::size_t known = none; known != flow.threadWork.size();) {
        known = flow.threadWork.size();
        for (const Index thread : indicesOf(toCome).all()) {
            for (std::vector<Pending>& own = toCome[thread]; !own.empty(); own.pop_back()) {
                const auto [index, before] = own.back();
                const HostWork& work = program.hostWork[index];
                if (work.after != none && entries[work.after] == none)
                    break;
                entries[index] = static_cast<Index>(flow.threadWork.size());
                flow.threadWork.push_back({bars.threads[thread], before, bars.ranges[index],
                                           work.after == none ? none : entries[work.after],
                                           accessesIn(work.accesses, program)});
            }
        }
    }
}

std::shared_ptr<const DataMap> dataMapOf(const Trace& trace, const Program& program,
                                         const Bars& bars)
{
    DataMap data{program.buffers, program.accesses,
                 std::vector<Index>(trace.operations.size(), none)};
    for (const Index task : indicesOf(program.tasks).all()) {
        if (const auto [source, op] = bars.tasks[task]; source == Source::Operation && op != none)
            data.operations[op] = program.tasks[task].accesses;
    }
    std::vector<std::vector<Index>> pending(program.threads.size()); // until each one's next call
    for (const Index index : indicesOf(program.steps).all()) {
        const Step& step = program.steps[index];
        for (Index work = step.hostWork; work != none; work = program.hostWork[work].next)
            pending[step.thread].push_back(program.hostWork[work].accesses);
        if (bars.calls[index] == none)
            continue;
        for (const Index list : std::exchange(pending[step.thread], {}))
            data.hostWork.emplace_back(bars.calls[index], list);
    }
    std::ranges::sort(data.hostWork);
    return std::make_shared<const DataMap>(std::move(data));
}

} // namespace

std::vector<Race> racesOf(const Program& program, const Bars& bars, Reading reading)
{
    std::vector<Race> races;
    for (const Conflict& race : findRaces(program, mostRaces, reading)) {
        if (bars.of(race.first).index != none && bars.of(race.second).index != none)
            races.push_back({bars.of(race.first), bars.of(race.second),
                             printable(program.buffers[race.secondAccess.buffer], 80),
                             describeRace(race, program)});
    }
    return races;
}

void attachFlow(Trace& trace, const Program& program, const Bars& bars)
{
    trace.races = racesOf(program, bars, Reading::Certain);
    if (!program.knowsAllWaits && !program.accesses.empty())
        trace.data = dataMapOf(trace, program, bars);
    DataFlow flow{program.buffers};
    if (!program.knowsAllWaits || !nameStreams(trace, program, bars) ||
        !addStreamWork(flow, trace, program, bars))
        return;
    addThreadWork(flow, program, bars);
    trace.flow = std::move(flow);
}

} // namespace core
