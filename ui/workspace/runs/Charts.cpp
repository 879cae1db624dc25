#include "ui/workspace/runs/Charts.h"

#include "core/workload/Prediction.h"

#include <QFile>

namespace ui {

std::shared_ptr<const core::Chart> chartOfFile(const Services& services, const QString& path,
                                               const core::Progress& progress)
{
    return core::makeChart(std::make_shared<const core::Trace>(
                               services.open(QFile::encodeName(path).toStdString(), progress)),
                           progress, {}, {}, {.mostJudgedAtOnce = core::judgedInABlink});
}

std::shared_ptr<const core::Chart>
chartBesidePrediction(const std::shared_ptr<const core::Trace>& trace, const SharedProfile& profile,
                      const core::Progress& progress)
{
    std::shared_ptr<const core::Trace> prediction;
    const std::optional<core::RunInfo>& run = trace->run;
    try {
        const std::optional<core::Workload> workload =
            profile && run ? workloadOf(*run) : std::nullopt;
        if (run && workload)
            prediction = std::make_shared<const core::Trace>(
                predict(*workload, run->parameters, *profile, progress));
    } catch (const core::Error&) {
        // A run at a limit may be past the model's, and is too good to lose for that.
        progress.throwIfCancelled();
    }
    return core::makeChart(trace, progress, {}, prediction);
}

} // namespace ui
