#include "core/trace/Samples.h"

#include <bit>
#include <utility>

namespace core {
namespace {

/// Of one pause, or of many.
struct Seen {
    std::int64_t samples = 0;
    double all = 0; ///< the time that they stand for
    double named = 0;
    double length = 0;

    void add(const Seen& more)
    {
        *this = {samples + more.samples, all + more.all, named + more.named, length + more.length};
    }
    /// Where samples are missing for over a quarter of the time, that time is no function's.
    double share() const { return named / std::max({all, 0.75 * length, 1.0}); }
};

} // namespace

std::string_view sampledFunction(std::string_view name)
{
    return name.substr(0, name.find(" at "));
}

std::string_view sampledFunctionAndFile(std::string_view name)
{
    return name.find(" at ") == name.npos ? name : name.substr(0, name.rfind(':'));
}

std::vector<bool> namesInFunction(const Trace& trace, std::string_view function)
{
    std::vector<bool> fits(trace.names.size());
    for (const HostCall& sample : trace.samples) {
        const std::string& name = trace.names[sample.name];
        fits[sample.name] =
            sampledFunction(name) == function || sampledFunctionAndFile(name) == function;
    }
    return std::ranges::count(fits, true) > 0 ? fits : std::vector<bool>();
}

std::vector<double> sharesOfPauses(const Trace& trace, const std::vector<bool>& names)
{
    constexpr int fewestSamples = 4;
    std::map<std::tuple<Index, Index, int>, Seen> kinds;
    std::vector<std::pair<Seen, const Seen*>> pauses;
    std::vector<Seen> open(trace.threads.size());
    std::vector<const HostCall*> lastCalls(trace.threads.size());
    auto sample = trace.samples.begin();
    for (const HostCall& call : trace.calls) {
        for (; sample != trace.samples.end() && sample->start < call.start; ++sample) {
            const HostCall* last = lastCalls[sample->thread];
            const auto weight = static_cast<double>(sample->end - sample->start);
            if (last != nullptr && last->end <= sample->start)
                open[sample->thread].add({1, weight, names[sample->name] ? weight : 0});
        }
        const HostCall*& last = lastCalls[call.thread];
        const Nanos length = last == nullptr ? 0 : std::max<Nanos>(0, call.start - last->end);
        Seen own = std::exchange(open[call.thread], {});
        own.length = static_cast<double>(length);
        Seen& kind = kinds[{last == nullptr ? none : last->name, call.name,
                            std::bit_width(static_cast<std::uint64_t>(length)) / 2}];
        kind.add(own);
        pauses.emplace_back(own, &kind);
        last = last == nullptr || call.end > last->end ? &call : last;
    }
    std::vector<double> shares(pauses.size());
    std::ranges::transform(pauses, shares.begin(), [](const auto& pause) {
        return (pause.first.samples >= fewestSamples ? pause.first : *pause.second).share();
    });
    return shares;
}

std::vector<HostCall> sampledRuns(const Trace& trace)
{
    struct Open {
        Index run = none;
        std::map<Index, Nanos> times{}; ///< by name
    };
    std::vector<HostCall> runs;
    std::vector<Open> open(trace.threads.size());
    const Nanos end = trace.calls.empty() ? 0 : trace.calls.back().end;
    for (const HostCall& sample : trace.samples) {
        if (sample.start >= end)
            break;
        auto& [run, times] = open[sample.thread];
        const Nanos weight = sample.end - sample.start;
        if (run == none || sample.start - weight > runs[run].end ||
            sampledFunctionAndFile(trace.names[sample.name]) !=
                sampledFunctionAndFile(trace.names[runs[run].name])) {
            if (run != none)
                runs[run].end = std::min(runs[run].end, sample.start);
            run = static_cast<Index>(runs.size());
            runs.push_back(sample);
            times.clear();
        }
        runs[run].end = std::min(sample.end, end);
        times[sample.name] += weight;
        if (times[sample.name] > times[runs[run].name])
            runs[run].name = sample.name;
    }
    return runs;
}

} // namespace core
