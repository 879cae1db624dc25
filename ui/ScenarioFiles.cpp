#include "ui/ScenarioFiles.h"

#include "core/scenario/Parser.h"
#include "core/scenario/Transcript.h"
#include "core/source/CudaSource.h"
#include "ui/TextFile.h"

namespace ui {

bool isScenarioFile(const QString& path)
{
    return path.endsWith(".streams", Qt::CaseInsensitive);
}

bool isWorkbookFile(const QString& path)
{
    return path.endsWith(".ssbook", Qt::CaseInsensitive);
}

bool isFigureFile(const QString& path)
{
    return path.endsWith(".ssfigure", Qt::CaseInsensitive);
}

std::string readScenario(const QString& path)
{
    return core::joinLines(
        core::splitLines(readText(path, core::scenario::mostTextBytes, "scenario")));
}

std::string cudaProgram(const std::string& scenario, const core::Rates& rates)
{
    const core::HostCode parsed = core::scenario::parse(scenario);
    return core::joinLines(cudaSource(parsed, unroll(parsed, {rates})).lines);
}

std::string scenarioOf(const core::Trace& trace, const core::Focus& focus,
                       const core::Progress& progress)
{
    if (trace.run && !trace.run->scenario.empty() && focus.name.empty())
        return trace.run->scenario;
    const std::string title = trace.run             ? runTitle(*trace.run)
                              : trace.title.empty() ? "A trace"
                                                    : trace.title;
    return core::scenario::transcribe(
        trace, focus.part, focus.name.empty() ? title : title + ": " + focus.name, progress);
}

core::Focus stepFocus(const core::Trace& trace, const core::Phase& phase)
{
    if (phase.steps.count == 0)
        core::refuse("Nothing repeats in the phase '" + core::printable(phase.name, 60) +
                     "', so it has no steps. Take all of it, or another phase.");
    return windowFocus(trace, phase.steps.typical, "a typical step of " + phase.name);
}

} // namespace ui
