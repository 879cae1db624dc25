#include "ui/workspace/runs/Run.h"

#include "core/workload/Workload.h"
#include "ui/Text.h"

namespace ui {

QString Run::title() const
{
    if (!givenName.isEmpty())
        return givenName;
    return kind == RunKind::Recording ? "Bundled recording: " + name : name;
}

QString Run::label() const
{
    const std::optional<core::RunInfo>& info = chart->trace->run;
    if (!givenName.isEmpty() || !isOfExperiment() || !info)
        return givenName.isEmpty() ? name : givenName;
    return (number ? QString("#%1 · ").arg(*number) : "") +
           (kind == RunKind::Live      ? "Follows the form · "
            : profile                  ? "Predicted · "
            : kind == RunKind::Preview ? name + " · "
                                       : "") +
           qt(core::runLabel(*info));
}

bool Run::isFleeting() const
{
    return (kind == RunKind::Live || kind == RunKind::Preview) && markers.empty() &&
           changes.empty() && !isOnAxis && givenName.isEmpty();
}

bool Run::isWork() const
{
    const bool isInFile = kind == RunKind::File || kind == RunKind::Recording;
    return isInFile ? !givenName.isEmpty() || markers != chart->trace->markers ||
                          changes != chart->trace->changes
                    : !isFleeting();
}

} // namespace ui
