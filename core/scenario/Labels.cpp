#include "core/scenario/Labels.h"

#include "core/engine/SimulatedTrace.h"

#include <cmath>
#include <fmt/format.h>
#include <set>

namespace core::scenario {
namespace {

constexpr std::size_t mostWarnings = 20;

Written writtenBy(const Order* order)
{
    return order == nullptr ? Written() : Written{order->where.line, order->turn};
}

class Labeller {
public:
    Labeller(Trace& trace, const Script& script, const Lowered& lowered, const Correspondence& of)
        : m_trace(trace),
          m_script(script),
          m_lowered(lowered),
          m_program(lowered.program),
          m_of(of),
          m_labels(script.labels.size(), none),
          m_barOfTask(m_program.tasks.size()),
          m_barOfStep(m_program.steps.size())
    {
    }

    void nameOperations()
    {
        for (const Index index : indicesOf(m_trace.operations).all()) {
            Operation& op = m_trace.operations[index];
            const Index task = m_of.tasks[index];
            const Order* order = task == none ? nullptr : m_lowered.ofTask[task];
            m_trace.scenario.operations.push_back(writtenBy(order));
            if (order == nullptr)
                continue;
            m_barOfTask[task] = {Source::Operation, index};
            if (order->verb == Verb::Kernel)
                op.name = labelOf(*order);
            // The driver chooses the streams of a graph's branches.
            if (Stream& stream = m_trace.streams[op.stream];
                stream.number == 0 && stream.kind != StreamKind::Default)
                stream.number = m_program.tasks[task].stream;
        }
        for (Stream& stream : m_trace.streams) {
            if (stream.number != 0 && stream.number < m_program.streams.size())
                stream.name = m_program.streams[stream.number].name;
        }
    }

    void nameCalls(const std::string& file)
    {
        for (const Index index : indicesOf(m_trace.calls).all()) {
            const Order* order = orderOfCall(index);
            const Written written = m_trace.scenario.calls.emplace_back(writtenBy(order));
            if (written.line == none)
                continue;
            const HostCall& call = m_trace.calls[index];
            m_correlations[order] = call.correlation;
            m_trace.places.try_emplace(written.line + 1, Place{file, written.line + 1});
            m_trace.sites.push_back(
                {m_trace.threads[call.thread].process, call.correlation, written.line + 1, index});
        }
        for (const Sync& sync : m_trace.syncs) {
            if (const Order* order = orderOfCall(sync.call);
                order != nullptr && order->verb == Verb::Record)
                m_trace.scenario.events[sync.event] = m_script.events[order->name];
        }
        for (const Index thread : indicesOf(m_script.threads).all())
            m_trace.scenario.threads[m_of.threads[thread]] = m_script.threads[thread];
    }

    /// CUPTI does not say which stream a host function is in.
    void placeFunctions()
    {
        if (m_trace.origin != Origin::Measured)
            return;
        std::vector<Sync>& syncs = m_trace.syncs;
        for (const Index index : indicesOf(m_trace.calls).all()) {
            const Order* order = orderOfCall(index);
            if (order == nullptr || order->verb != Verb::Function)
                continue;
            const auto stream = std::ranges::find_if(m_trace.streams, [&](const Stream& one) {
                return order->stream == 0 ? one.kind == StreamKind::Default
                                          : one.number == order->stream;
            });
            const HostCall& call = m_trace.calls[index];
            if (stream != m_trace.streams.end())
                syncs.push_back({SyncKind::Unknown, m_trace.threads[call.thread].process,
                                 call.correlation,
                                 static_cast<Index>(stream - m_trace.streams.begin()), index});
        }
        std::ranges::sort(syncs, {}, &Sync::call);
    }

    void addSpells()
    {
        if (!m_of.spells.empty())
            startAt(m_of.spells.front().span.start);
        // A function in a graph runs once for each launch.
        std::multimap<const Order*, Record*> bars;
        for (const Index task : indicesOf(m_program.tasks).all()) {
            if (m_program.tasks[task].kind == TaskKind::HostFunction)
                bars.emplace(m_lowered.ofTask[task], &m_barOfTask[task]);
        }
        for (const Index step : indicesOf(m_program.steps).all()) {
            if (m_lowered.ofStep[step]->verb == Verb::Work)
                bars.emplace(m_lowered.ofStep[step], &m_barOfStep[step]);
        }
        m_trace.ranges.clear();
        for (const auto& [order, span] : m_of.spells) {
            if (const auto bar = bars.lower_bound(order); bar != bars.end() && bar->first == order)
                *bars.extract(bar).mapped() = {Source::Range,
                                               static_cast<Index>(m_trace.ranges.size())};
            // Functions run in a thread of the driver's, which has the id 0 here.
            const Index thread =
                threadOf(order->verb == Verb::Work ? m_of.threads[order->thread] : 0);
            m_trace.ranges.push_back({span.start - m_trace.epoch, span.end - m_trace.epoch,
                                      labelOf(*order), thread, m_correlations[order]});
            m_trace.scenario.ranges.push_back(writtenBy(order));
        }
    }

    void addRaces()
    {
        markRaces(m_trace, findRaces(m_program, m_lowered.accesses), m_script.buffers,
                  [this](const Access& access) {
                      return access.task == none ? m_barOfStep[access.step]
                                                 : m_barOfTask[access.task];
                  });
    }

private:
    const Order* orderOfCall(Index call) const
    {
        return call == none || m_of.steps[call] == none ? nullptr
                                                        : m_lowered.ofStep[m_of.steps[call]];
    }

    Index labelOf(const Order& order)
    {
        Index& name = m_labels[order.name];
        if (name == none) {
            name = static_cast<Index>(m_trace.names.size());
            m_trace.names.push_back(m_script.labels[order.name]);
        }
        return name;
    }

    Index threadOf(std::uint32_t id)
    {
        std::vector<Thread>& threads = m_trace.threads;
        const auto index =
            static_cast<Index>(std::ranges::find(threads, id, &Thread::id) - threads.begin());
        if (index == threads.size())
            threads.push_back({threads.empty() ? 0 : threads.front().process, id});
        return index;
    }

    /// The host may work before its first call, and time 0 is a trace's earliest record.
    void startAt(Nanos first)
    {
        const Nanos by = std::max<Nanos>(0, m_trace.epoch - first);
        const auto shift = [by](auto& records) {
            for (auto& record : records) {
                record.start += by;
                record.end += by;
            }
        };
        shift(m_trace.operations);
        shift(m_trace.calls);
        shift(m_trace.overheads);
        m_trace.epoch -= by;
    }

    Trace& m_trace;
    const Script& m_script;
    const Lowered& m_lowered;
    const Program& m_program;
    const Correspondence& m_of;
    std::vector<Index> m_labels; ///< among the trace's names
    std::vector<Record> m_barOfTask;
    std::vector<Record> m_barOfStep;
    std::map<const Order*, std::uint32_t> m_correlations;
};

void matchCalls(const Trace& trace, const Program& program, Correspondence& of)
{
    std::map<std::uint32_t, std::vector<Index>> toCome; // by thread id, the last step first
    for (auto step = static_cast<Index>(program.steps.size()); step-- > 0;) {
        if (program.steps[step].name != none)
            toCome[of.threads[program.steps[step].thread]].push_back(step);
    }
    of.steps.assign(trace.calls.size(), none);
    for (const Index index : indicesOf(trace.calls).all()) {
        const HostCall& call = trace.calls[index];
        std::vector<Index>& steps = toCome[trace.threads[call.thread].id];
        if (!steps.empty() &&
            trace.names[call.name] == program.names[program.steps[steps.back()].name]) {
            of.steps[index] = steps.back();
            steps.pop_back();
        }
    }
}

/// Of the step's tasks that could start next, the one that is most like the operation.
Index likeliestTask(const Trace& trace, const Operation& op, const Program& program, Index first,
                    const std::vector<bool>& isTaken)
{
    // The driver starts a graph's nodes roughly in their order.
    constexpr int mostCompared = 256;
    const auto distance = [](double a, double b) { return std::abs(std::log((a + 1) / (b + 1))); };
    std::set<Index> branches;
    std::pair best{never, none};
    for (Index index = first, compared = 0; index != none && compared < mostCompared;
         index = program.tasks[index].next) {
        const Task& task = program.tasks[index];
        if (isTaken[index] || task.kind == TaskKind::HostFunction)
            continue;
        ++compared;
        if (!branches.insert(task.stream).second || task.kind != taskKindOf(op.kind))
            continue;
        // Other kernels can make one take longer, but never shorter.
        const auto time = static_cast<double>(op.end - op.start);
        const bool isTooEarly = task.after != none && !isTaken[task.after] &&
                                program.tasks[task.after].kind != TaskKind::HostFunction;
        const double unlike =
            task.grid == none || op.shape == none
                ? distance(static_cast<double>(op.bytes), static_cast<double>(task.bytes))
                : distance(time, task.time) * (time < task.time ? 10 : 1) +
                      (trace.shapes[op.shape].blocks() == program.grids[task.grid].shape.blocks()
                           ? 0
                           : 10);
        best = std::min(best, {unlike + (isTooEarly ? 100 : 0), index});
    }
    return best.second;
}

} // namespace

Correspondence matched(const Trace& trace, const Lowered& lowered, Correspondence known)
{
    matchCalls(trace, lowered.program, known);
    std::vector<bool> isTaken(lowered.program.tasks.size());
    std::map<Index, Index> firstLeft; // by step
    known.tasks.assign(trace.operations.size(), none);
    for (const Index index : indicesOf(trace.operations).all()) {
        const Operation& op = trace.operations[index];
        const Index step = op.call == none ? none : known.steps[op.call];
        if (step == none)
            continue;
        Index& first = firstLeft.try_emplace(step, lowered.program.steps[step].task).first->second;
        const Index task = known.tasks[index] =
            likeliestTask(trace, op, lowered.program, first, isTaken);
        if (task != none)
            isTaken[task] = true;
        while (first != none && isTaken[first])
            first = lowered.program.tasks[first].next;
    }
    return known;
}

std::pair<Trace, Correspondence> predictedTrace(const Lowered& lowered, const Timeline& timeline,
                                                const Profile& profile)
{
    const Program& program = lowered.program;
    Correspondence of;
    Trace trace = traceOf(program, timeline, {&profile, 1}, &of.tasks);
    for (const HostCall& call : trace.calls)
        of.steps.push_back(call.correlation - 1);
    for (const Thread& thread : program.threads)
        of.threads.push_back(thread.id);
    for (const Index step : indicesOf(program.steps).all()) {
        const double end = timeline.steps[step].start;
        if (const double work = program.steps[step].work; work > 0)
            of.spells.push_back(
                {lowered.ofStep[step], {std::llround(end - work), std::llround(end)}});
    }
    for (const Index task : indicesOf(program.tasks).all()) {
        const auto [start, end] = timeline.tasks[task];
        if (program.tasks[task].kind == TaskKind::HostFunction && lowered.ofTask[task] != nullptr)
            of.spells.push_back({lowered.ofTask[task], {std::llround(start), std::llround(end)}});
    }
    std::ranges::sort(of.spells, {}, [](const Spell& spell) {
        return std::pair(spell.span.start, spell.order->where.line);
    });
    return {std::move(trace), std::move(of)};
}

std::vector<Remark> warningsOf(const Scenario& scenario, const Script& script,
                               const Lowered& lowered)
{
    std::vector<Remark> warnings = script.warnings;
    std::set<Index> lines;
    for (const Index step : indicesOf(lowered.ofStep).all()) {
        const Order& order = *lowered.ofStep[step];
        if ((order.verb == Verb::Wait || order.verb == Verb::AwaitEvent) &&
            lowered.program.steps[step].waitsFor == none && lines.insert(order.where.line).second) {
            warnings.push_back(scenario.remark(
                order.where, fmt::format("the event '{}' is not recorded yet, so as in CUDA "
                                         "nothing waits. Record it before this call.",
                                         printable(script.events[order.name], 40))));
        }
    }
    warnings.resize(std::min(warnings.size(), mostWarnings));
    return warnings;
}

void label(Trace& trace, const Scenario& scenario, const Script& script, const Lowered& lowered,
           const Correspondence& of, const std::string& file)
{
    Labeller labeller(trace, script, lowered, of);
    labeller.nameOperations();
    labeller.nameCalls(file);
    labeller.placeFunctions();
    labeller.addSpells();
    labeller.addRaces();
    for (const Remark& warning : warningsOf(scenario, script, lowered))
        trace.warnings.push_back(warning.sentence());
}

} // namespace core::scenario
