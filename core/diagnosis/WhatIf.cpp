#include "core/diagnosis/WhatIf.h"

#include "core/diagnosis/Assessment.h"
#include "core/engine/SimulatedTrace.h"

#include <fmt/format.h>

namespace core {

WhatIf whatIf(const std::shared_ptr<const Trace>& original, Causes causes, const Progress& progress)
{
    if (original->operations.empty())
        refuse("The trace holds no kernels, copies or memsets, so there is nothing to simulate. "
               "Record with CUDA tracing on while the program uses the GPU.");
    const Schedule schedule(*original, progress);
    Lifted lifted = lift(schedule, progress);
    Causes cured;
    std::vector<std::string> remarks;
    std::vector<std::string> warnings;
    if (!causes.empty()) {
        Assessment assessment(schedule, lifted, progress);
        for (const Cause cause : causes.list()) {
            if (assessment.canCure(cause))
                cured = cured.with(assessment.causesToCure(cause));
            else
                remarks.push_back(fmt::format(
                    isLimit(cause)
                        ? fmt::runtime("{} is a limit of the hardware, which no fix lifts, so it "
                                       "changes nothing.")
                        : fmt::runtime(
                              "The original shows no sign of {}, so that fix changes nothing."),
                    causeNames[cause]));
        }
        for (const Cause cause : cured.list()) {
            if (!causes.has(cause))
                remarks.push_back(fmt::format("{} is fixed too, since it would hide the gain.",
                                              causeNames[cause]));
        }
        warnings = remarks;
        std::ranges::copy(assessment.caveats(cured), std::back_inserter(warnings));
        lifted.program = assessment.cured(cured);
    }
    if (original->calls.empty())
        warnings.emplace_back("The original has no host calls. When its work was submitted is "
                              "inferred from the starts, so its what-ifs are rougher.");
    if (original->loss != Loss())
        warnings.emplace_back(
            "The original lacks some records, and so does this simulation of it.");

    const Timeline timeline = simulate(lifted.program, lifted.gpus, Tracing::On, progress);
    WhatIf result{traceOf(lifted.program, timeline, lifted.gpus), cured, remarks};
    result.trace.title = original->title;
    result.trace.warnings = std::move(warnings);
    result.trace.baseline = original;
    result.trace.baselineName = fmt::format("the {} original", originNames[original->origin]);
    return result;
}

} // namespace core
