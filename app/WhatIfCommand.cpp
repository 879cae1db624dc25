#include "app/CommandParts.h"
#include "app/Services.h"
#include "core/whatif/BestPlan.h"
#include "core/whatif/ChangeText.h"
#include "core/whatif/WhatIf.h"
#include "ui/Saving.h"

#include <fmt/format.h>

#include <filesystem>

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

} // namespace

ExitCode whatIf(const Arguments& arguments)
{
    const auto qt = startQt<QCoreApplication>();
    std::vector<core::Change> changes = changesFrom(arguments);
    if (!arguments.output.empty()) {
        std::error_code missing;
        if (std::filesystem::equivalent(arguments.file, arguments.output, missing))
            core::refuse("-o names the trace itself, which would be lost. Choose another file.");
        ui::checkWritable(qtPath(arguments.output));
    }
    const core::Study study(std::make_shared<const core::Trace>(openAnyTrace(arguments.file)));
    if (const std::vector<core::Change>& saved = study.original()->changes; arguments.savedEdits) {
        if (saved.empty())
            fmt::print(stderr, "streamscope: The trace was saved with no edits.\n");
        changes.insert(changes.begin(), saved.begin(), saved.end());
    }
    const core::Progress progress = stagesOnStandardError();
    if (arguments.bestPlan) {
        const std::vector<core::Change> plan = bestPlan(study, changes, progress);
        if (plan.empty())
            fmt::print(stderr, "streamscope: {}\n", core::noBetterPlan);
        changes.insert(changes.end(), plan.begin(), plan.end());
    }
    const std::shared_ptr<const core::Trace> trace = whatIfRun(study, changes, progress);
    const ExitCode verdict =
        judge(*trace, arguments,
              arguments.worth ? rankWorth(study, changes, progress) : std::vector<core::Worth>());
    if (!arguments.output.empty())
        ui::saveTrace(*trace, qtPath(arguments.output));
    return verdict;
}

} // namespace app
