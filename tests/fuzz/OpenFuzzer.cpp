// Opens the input as a file, then draws, reports and saves it. A file's first bytes choose its
// reader, so the seeds in the corpus folder decide which one is fuzzed.

#include "core/chart/drawing/SceneBuilder.h"
#include "core/diagnosis/Explanation.h"
#include "core/formats/TraceReader.h"
#include "core/import/Open.h"
#include "core/report/Interchange.h"
#include "core/report/Report.h"
#include "core/whatif/WhatIf.h"

#include <unistd.h>

#include <cstdlib>

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size)
{
    static const std::string path =
        std::string(P_tmpdir) + "/streamscope-fuzz-" + std::to_string(getpid());
    static FILE* const onDisk = std::fopen(path.c_str(), "w");
    static const int removal = std::atexit([] { std::remove(path.c_str()); });
    if (onDisk == nullptr || removal != 0 || ftruncate(fileno(onDisk), 0) != 0 ||
        pwrite(fileno(onDisk), data, size, 0) < 0)
        std::abort();

    std::shared_ptr<const core::Trace> trace;
    try {
        trace = std::make_shared<const core::Trace>(core::openTrace(path));
    } catch (const core::Error&) {
        return 0;
    }
    const auto chart = core::makeChart(trace);
    const core::Look look;
    core::buildScene({*chart, look, {500, 600, chart->work, 0, true}},
                     [](const std::string&) { return 30.0; });
    reportJson(core::Report(*trace, chart->phases, std::nullopt, chart->baseline));
    for (core::Index op = 0; op < std::min<std::size_t>(trace->operations.size(), 200); ++op)
        explainWait(*trace, op, chart->diagnosis.waits[op]);
    writeChromeTrace(*trace, trace->markers, [](std::string_view) {});

    try {
        if (!trace->changes.empty())
            whatIf(core::WhatIfBase(trace), trace->changes);
    } catch (const core::Error&) {
        return 0; // it has no GPU work, or its edits make it too long
    }

    // Whatever opens must open again once saved, so an Error here is a finding.
    core::TraceReader again;
    writeTrace(*trace, [&](std::string_view line) { again.feed(line); });
    if (std::move(again).finish().operations.size() != trace->operations.size())
        std::abort();
    return 0;
}
