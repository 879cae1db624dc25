// Reads the input as a scenario, then predicts, draws, prints and rewrites it.

#include "core/chart/drawing/SceneBuilder.h"
#include "core/formats/BundledProfiles.h"
#include "core/scenario/Assist.h"
#include "core/scenario/Rewrite.h"
#include "core/scenario/Transcript.h"
#include "tests/support/Scenarios.h"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size)
try {
    // Larger ones are as likely to fail, and a thousand times slower under the sanitizers.
    constexpr std::size_t mostCalls = 2000;
    const std::string text(data, data + size);
    core::scenario::completions(text, text.substr(0, text.find('\n')));
    const core::Workload workload = core::scenarioWorkload(text, "fuzz");
    for (const core::Parameter& parameter : workload.parameters)
        scenarioText(workload, {{{parameter.key, parameter.stops().back()}}});
    if (unroll(core::scenario::parse(text)).calls.size() > mostCalls)
        return 0;

    const core::Profile& gpu =
        core::bundledProfiles()[size % core::bundledProfiles().size()].profile;
    const auto trace = std::make_shared<const core::Trace>(test::predicted(text, gpu));
    const auto chart = core::makeChart(trace, {}, {}, {}, {.withIdeal = true});
    const core::Look look;
    core::buildScene({*chart, look, {500, 600, chart->work, 0, true}},
                     [](const std::string&) { return 30.0; });
    core::scenario::transcribe(*trace, wholeOf(*trace), "fuzz");

    const std::vector<core::Written>& bars = trace->scenario.operations;
    core::scenario::withBarStretched(text, bars.back(), 1.5);
    core::scenario::withBarMoved(text, bars.back(), {.before = bars.front()});
    core::scenario::withWaitAdded(text, bars.front(), bars.back());
    return 0;
} catch (const core::Error&) {
    return 0;
}
