#include "core/diagnosis/HostCode.h"

#include "core/phases/Landmarks.h"
#include "core/trace/Samples.h"

namespace core {

std::vector<NamedCode> sampledIn(const Pauses& pauses, const SpanSet& busy, const Trace& trace)
{
    // Five samples give a function's time to within about a half.
    constexpr int fewestSamples = 5;
    struct Function {
        int samples = 0;
        double time = 0;
        std::map<Index, double> lines{};
    };
    double idle = 0;
    for (const auto& [thread, spans] : pauses) {
        for (std::size_t i = 0; i < spans.size(); ++i)
            idle += static_cast<double>(spans[i].length() - busy.busyWithin(spans[i]));
    }
    std::map<std::string_view, Function> functions;
    double sampled = 0;
    for (const HostCall& sample : trace.samples) {
        const Span instant{sample.start, sample.start + 1};
        const auto own = pauses.find(sample.thread);
        if (own == pauses.end() || own->second.busyWithin(instant) == 0 ||
            busy.busyWithin(instant) > 0)
            continue;
        const auto weight = static_cast<double>(sample.end - sample.start);
        Function& function = functions[sampledFunctionAndFile(trace.names[sample.name])];
        ++function.samples;
        function.time += weight;
        function.lines[sample.name] += weight;
        sampled += weight;
    }
    std::vector<NamedCode> found;
    for (const auto& [name, function] : functions) {
        const double time = function.time * std::min(1.0, idle / sampled);
        const auto line = std::ranges::max_element(function.lines, {},
                                                   [](const auto& one) { return one.second; });
        if (function.samples >= fewestSamples && time >= idle / 10)
            found.push_back({printable(trace.names[line->first], 160),
                             static_cast<Nanos>(std::min(time, 1e18))});
    }
    std::ranges::sort(found, std::greater(), &NamedCode::time);
    return found;
}

NamedCode rangeOver(const Pauses& pauses, const Trace& trace)
{
    struct Cover {
        double within = 0;
        double length = 0;
    };
    std::map<Index, Cover> covers;
    double total = 0;
    for (const auto& [thread, spans] : pauses) {
        total += static_cast<double>(spans.total());
        for (const auto* list : {&trace.ranges, &trace.operators}) {
            for (const HostCall& range : *list) {
                const Nanos within = spans.busyWithin({range.start, range.end});
                if (within == 0 || range.correlation != 0 ||
                    isProfilerStep(trace.names[range.name]))
                    continue;
                covers[range.name].within += static_cast<double>(within);
                covers[range.name].length += static_cast<double>(range.end - range.start);
            }
        }
    }
    const auto best = std::ranges::min_element(covers, {}, [total](const auto& entry) {
        const auto [within, length] = entry.second;
        return within >= total / 2 ? std::pair(0, length) : std::pair(1, -within);
    });
    if (best == covers.end() || best->second.within < total / 5)
        return {};
    return {printable(trace.names[best->first], 80),
            static_cast<Nanos>(std::min({best->second.within, total, 1e18}))};
}

bool isDataLoaders(std::string_view name)
{
    return name.find("DataLoader") != name.npos;
}

} // namespace core
