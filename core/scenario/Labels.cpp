#include "core/scenario/Labels.h"

#include <fmt/format.h>
#include <set>

namespace core::scenario {
namespace {

constexpr std::size_t mostWarnings = 20;

void labelWork(Trace& trace, const Script& script, const Lowered& lowered, const Bars& bars)
{
    const Program& program = lowered.program;
    ScenarioMap& map = trace.scenario;
    map.operations.resize(trace.operations.size());
    map.ranges.resize(trace.ranges.size());
    std::vector<Index> labels(script.labels.size(), none); // among the trace's names
    for (const Index task : indicesOf(program.tasks).all()) {
        const auto [source, index] = bars.tasks[task];
        if (index == none)
            continue;
        const Call& call = *lowered.ofTask[task];
        (source == Source::Range ? map.ranges : map.operations)[index] = call.written();
        if (source == Source::Range)
            continue;
        Operation& op = trace.operations[index];
        if (call.verb == Verb::Kernel && trace.origin == Origin::Measured) {
            if (labels[call.name] == none) {
                labels[call.name] = static_cast<Index>(trace.names.size());
                trace.names.push_back(script.labels[call.name]);
            }
            op.name = labels[call.name];
        }
        // The driver chooses the streams of a graph's branches.
        if (Stream& stream = trace.streams[op.stream];
            stream.number == 0 && stream.kind != StreamKind::Default)
            stream.number = program.tasks[task].stream;
    }
    for (const Index work : indicesOf(program.hostWork).all()) {
        if (bars.ranges[work] != none)
            map.ranges[bars.ranges[work]] = lowered.ofHostWork[work]->written();
    }
    for (Stream& stream : trace.streams) {
        if (stream.number != 0 && stream.number < program.streams.size())
            stream.name = program.streams[stream.number].name;
    }
}

void labelCalls(Trace& trace, const Script& script, const Lowered& lowered, const Bars& bars,
                const std::string& file)
{
    std::vector<const Call*> sources(trace.calls.size());
    for (const Index step : indicesOf(lowered.ofStep).all()) {
        if (bars.calls[step] != none)
            sources[bars.calls[step]] = lowered.ofStep[step];
    }
    for (const Index index : indicesOf(trace.calls).all()) {
        const Written written = trace.scenario.calls.emplace_back(
            sources[index] == nullptr ? Written() : sources[index]->written());
        if (written.line == none)
            continue;
        const HostCall& call = trace.calls[index];
        trace.places.try_emplace(written.line + 1, Place{file, written.line + 1});
        trace.sites.push_back(
            {trace.threads[call.thread].process, call.correlation, written.line + 1, index});
    }
    for (const Sync& sync : trace.syncs) {
        if (const Call* call = sync.call == none ? nullptr : sources[sync.call];
            call != nullptr && call->verb == Verb::Record)
            trace.scenario.events[sync.event] = script.events[call->name];
    }
    for (const Index thread : indicesOf(script.threads).all())
        trace.scenario.threads[trace.threads[bars.threads[thread]].id] = script.threads[thread];
}

} // namespace

std::vector<Remark> warningsOf(const HostCode& scenario, const Script& script,
                               const Lowered& lowered)
{
    std::vector<Remark> warnings = script.warnings;
    std::set<Index> lines;
    for (const Index step : indicesOf(lowered.ofStep).all()) {
        const Call& call = *lowered.ofStep[step];
        if ((call.verb == Verb::Wait || call.verb == Verb::AwaitEvent) &&
            lowered.program.steps[step].waitsFor == none && lines.insert(call.where.line).second) {
            // One warning for a line is enough, and this is the more precise.
            std::erase_if(warnings,
                          [&](const Remark& other) { return other.where.line == call.where.line; });
            warnings.push_back(scenario.remark(
                call.where, fmt::format("the event '{}' is not recorded yet, so as in CUDA "
                                        "nothing waits. Record it before this call.",
                                        printable(script.events[call.name], 40))));
        }
    }
    warnings.resize(std::min(warnings.size(), mostWarnings));
    return warnings;
}

void label(Trace& trace, const HostCode& scenario, const Script& script, const Lowered& lowered,
           const Bars& bars, const std::string& file)
{
    labelWork(trace, script, lowered, bars);
    labelCalls(trace, script, lowered, bars, file);
    for (const Remark& warning : warningsOf(scenario, script, lowered))
        trace.warnings.push_back(warning.sentence());
}

} // namespace core::scenario
