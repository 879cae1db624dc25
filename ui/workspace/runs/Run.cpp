#include "ui/workspace/runs/Run.h"

#include "core/workload/Workload.h"
#include "ui/Text.h"

namespace ui {

QString Run::title() const
{
    if (!givenName.isEmpty())
        return givenName;
    switch (kind) {
    case RunKind::Recovered: return "Recovered after a crash: " + name;
    case RunKind::Kept: return "Kept from last time: " + name;
    case RunKind::Recording: return "Bundled recording: " + name;
    case RunKind::Experiment:
    case RunKind::Live:
    case RunKind::Preview:
    case RunKind::Program:
    case RunKind::OfTrial:
    case RunKind::Pasted:
    case RunKind::File: break;
    }
    return name;
}

QString Run::label() const
{
    const std::optional<core::RunInfo>& info = chart->trace->run;
    if (!givenName.isEmpty() || !isOfExperiment() || !info)
        return givenName.isEmpty() ? name : givenName;
    return (number ? QString("#%1 · ").arg(*number) : "") +
           (profile                    ? "Predicted · "
            : kind == RunKind::Preview ? name + " · "
                                       : "") +
           qt(core::runLabel(*info));
}

bool Run::isFleeting() const
{
    return (kind == RunKind::Live || kind == RunKind::Preview) && markers.empty() &&
           changes.empty() && savesUnderWay == 0 && !saveFailed && !isOnAxis && givenName.isEmpty();
}

bool Run::isUnsaved() const
{
    return hasUnsavedMarkers() || hasUnsavedEdits() || (!isInFile && !isFleeting());
}

bool Run::isPrecious() const
{
    return hasUnsavedMarkers() || hasUnsavedEdits() ||
           (!isInFile && (saveFailed || !isOfExperiment()));
}

} // namespace ui
