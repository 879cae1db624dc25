#include "app/CommandParts.h"
#include "app/PartArguments.h"
#include "app/Services.h"
#include "core/whatif/BestPlan.h"
#include "core/whatif/ChangeText.h"
#include "core/whatif/WhatIf.h"
#include "ui/Saving.h"

#include <fmt/ranges.h>

namespace app {
namespace {

/// The hardware comes first, so that a fix is for the problems which that hardware has.
std::vector<core::Change> changesFrom(const Arguments& arguments)
{
    std::vector<std::string> texts;
    for (const std::string& assignment : arguments.hardware) {
        const auto [key, value] = splitAssignment(assignment, "--hardware link=25");
        texts.push_back(fmt::format("hardware:{}={}", key, value));
    }
    if (!arguments.fixes.empty())
        texts.push_back(fmt::format("fix={}", fmt::join(arguments.fixes, "+")));
    texts.insert(texts.end(), arguments.edits.begin(), arguments.edits.end());
    std::vector<core::Change> changes = core::parseChanges(texts);
    if (!arguments.profile.empty())
        changes.insert(changes.begin(),
                       {.kind = core::ChangeKind::Profile,
                        .profile = std::make_shared<const core::Profile>(namedProfile(arguments))});
    return changes;
}

/// Of what stands for the scope in the simulation. `phase` is that scope's, or `none`.
core::Report reportOn(const core::WhatIf& result, const core::Scope& scope, core::Index phase)
{
    const core::Trace& trace = *result.trace;
    core::Phases phases = findPhases(trace);
    core::Comparison baseline = ownBaseline(trace);
    std::optional<core::Focus> focus;
    if (!scope.isWhole()) {
        baseline.operations = scope.operations;
        focus = {scope.name,
                 partOf(trace, standingFor(scope.operations, result.origins.operations))};
        if (phase < phases.all.size() && phases.all[phase].name == scope.name)
            focus = phaseFocus(phases, phase);
    }
    return {trace, std::move(phases), focus, baseline};
}

} // namespace

ExitCode whatIf(const Arguments& arguments)
{
    const auto qt = startForOutput(arguments);
    std::vector<core::Change> changes = changesFrom(arguments);
    if (!arguments.output.empty())
        ui::checkWritable(qtPath(arguments.output));

    const core::WhatIfBase base(std::make_shared<const core::Trace>(openAnyTrace(arguments.file)));
    const std::optional<core::Focus> focus =
        chosenFocus(*base.original(), base.phases(), arguments);
    if (focus && focus->part.operations.empty())
        core::refuse("No GPU work starts in that part of the trace, so there is nothing to "
                     "simulate. 'streamscope report' lists the phases.");
    const core::Scope scope = focus ? scopeOf(*focus) : core::Scope();
    for (core::Change& change : changes)
        change = scoped(change, scope);
    if (const std::vector<core::Change>& saved = base.original()->changes; arguments.savedEdits) {
        if (saved.empty())
            fmt::print(stderr, "streamscope: The trace was saved with no edits.\n");
        changes.insert(changes.begin(), saved.begin(), saved.end());
    }
    const core::Progress progress = stagesOnStandardError();
    if (arguments.bestPlan) {
        const auto [plan, remark] =
            bestPlan(base, changes, progress, {scope, arguments.assumesIndependence});
        if (!remark.empty())
            fmt::print(stderr, "streamscope: {}\n", remark);
        changes.insert(changes.end(), plan.begin(), plan.end());
    }
    const core::WhatIf result = whatIf(base, changes, progress, scope);
    const std::shared_ptr<const core::Trace>& trace = result.trace;
    core::Report report = reportOn(result, scope, focus ? focus->phase : core::none);
    if (arguments.worth)
        report.ranking = rankWorth(base, changes, progress, scope);
    const ExitCode verdict = judge(report, arguments);
    saveResult(trace, arguments);
    return verdict;
}

} // namespace app
