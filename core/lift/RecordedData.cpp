#include "core/lift/RecordedData.h"

#include "core/engine/TracedFlow.h"
#include "core/lift/HostAccesses.h"
#include "core/lift/Lift.h"
#include "core/lift/ShownRaces.h"

#include <set>

namespace core {
namespace {

/// By name: the calls that order work by means that no record shows, or after a gap in the trace.
std::vector<bool> hiddenOrders(const Trace& trace)
{
    std::vector<bool> hides;
    hides.reserve(trace.names.size());
    for (const std::string& name : trace.names)
        hides.push_back(
            name.starts_with("cu") &&
            std::ranges::any_of(
                std::array{"ProfilerSt", "BatchMemOp", "ExternalSemaphore", "Reset", "CtxDestroy"},
                [&](const char* part) { return name.find(part) != name.npos; }));
    return hides;
}

bool isVague(const CallFacts& facts)
{
    const bool isNamed = facts.waitKind == WaitKind::Promised;
    if (facts.type == CallType::Sync || facts.type == CallType::DeviceSync)
        return !isNamed || facts.awaits == Await::Nothing;
    if (facts.type == CallType::Poll)
        return !facts.mayHaveWaited &&
               (facts.awaits == Await::Nothing ? !facts.isSpinning : !isNamed);
    // A host function can wake the host, and cudaFree usually waits for the whole GPU.
    return facts.type == CallType::HostFunction || facts.type == CallType::Free ||
           (facts.type == CallType::EventWait && !isNamed);
}

void addInferredRaces(const Schedule& schedule, Trace& trace)
{
    const Program program = lift(schedule, {}).program;
    Bars bars(program);
    for (const Index op : indicesOf(trace.operations).all())
        bars.tasks[op].index = op;
    for (const Race& race : racesOf(program, bars, Reading::Certain)) {
        if (std::ranges::none_of(trace.races, [&](const Race& shown) {
                return shown.first == race.first && shown.second == race.second;
            }))
            trace.races.push_back(race);
    }
    trace.possibleRaces =
        trace.races.empty() ? racesOf(program, bars, Reading::Likely) : std::vector<Race>();
}

} // namespace

void inferData(Trace& trace)
{
    // A search for races takes time for each operation and stream.
    constexpr std::size_t mostOperationsTimesStreams = 100 * mostWithData;
    if (trace.allocations.empty() || trace.operations.empty() || trace.flow || trace.loss != Loss())
        return;
    std::set<Index> streams;
    for (const Operation& op :
         std::span(trace.operations).first(std::min(trace.operations.size(), mostWithData)))
        streams.insert(op.stream);
    if (trace.operations.size() > mostWithData ||
        trace.operations.size() * streams.size() > mostOperationsTimesStreams)
        return;

    const Schedule schedule(trace, {});
    OperationAccesses found = inferOperationAccesses(schedule);
    addHostAccesses(schedule, found);
    trace.data = std::make_shared<const DataMap>(std::move(found.data));
    std::erase_if(trace.races, [](const Race& race) { return !race.isShown; });
    const bool isAnyShown = !trace.races.empty();
    if (streams.size() > 1)
        addInferredRaces(schedule, trace);
    if (isAnyShown) {
        DataMap data = *trace.data;
        addShownRaces(trace, data);
        trace.data = std::make_shared<const DataMap>(std::move(data));
    }
}

void liftData(const Schedule& schedule, const DataMap& data, Program& program)
{
    const Trace& trace = schedule.trace;
    program.buffers = data.buffers;
    auto number = [&, count = Index{0}](Index list) mutable {
        std::vector<Access> accesses = data.accesses.copyOf(list);
        for (Access& access : accesses)
            access.id = count++;
        return program.accesses.add(accesses);
    };
    const std::vector<bool> hides = hiddenOrders(trace);
    auto hostWork = data.hostWork.begin();
    for (const Index call : indicesOf(trace.calls).all()) {
        const CallFacts& facts = schedule.calls[call];
        Step& step = program.steps[call];
        for (Index last = none; hostWork != data.hostWork.end() && hostWork->first == call;
             ++hostWork) {
            const auto added = static_cast<Index>(program.hostWork.size());
            program.hostWork.push_back({.accesses = number(hostWork->second)});
            (last == none ? step.hostWork : program.hostWork[last].next) = added;
            last = added;
        }
        for (Index task = step.task; task < trace.operations.size();
             task = program.tasks[task].next) {
            program.tasks[task].accesses = number(data.operations[task]);
            step.hasReadSource = trace.operations[task].source == MemoryKind::Pageable;
        }
        if (facts.isNested)
            continue;
        step.isVague = hides[trace.calls[call].name] || isVague(facts);
        step.hasFoundEnded =
            facts.mayHaveWaited && (facts.stream != none || facts.waitsFor != none);
        if (step.hasFoundEnded) {
            step.stream = facts.stream;
            step.waitsFor = facts.waitsFor;
        }
    }
}

} // namespace core
