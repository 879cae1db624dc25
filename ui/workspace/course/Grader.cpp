#include "ui/workspace/course/Grader.h"

#include "core/workload/Prediction.h"
#include "core/workload/ScenarioWorkload.h"
#include "ui/ScenarioFiles.h"

#include <QFileInfo>

namespace ui {
namespace {

core::Workload scenarioIn(const QString& path)
{
    return core::scenarioWorkload(readScenario(path), QFileInfo(path).fileName().toStdString());
}

core::ClassRow rowFor(const std::string& file, const core::Trace& trace,
                      const std::shared_ptr<const core::Trace>& baseline,
                      const Assignment& assignment)
{
    core::Phases phases = findPhases(trace);
    std::optional<core::Focus> focus;
    std::optional<std::string> range;
    bool isNumber = false;
    if (const int number = assignment.part.toInt(&isNumber); isNumber)
        focus = phaseFocus(phases, phaseNumbered(phases, number));
    else if (!assignment.part.isEmpty())
        focus = rangeFocus(trace, range.emplace(assignment.part.toStdString()));
    const core::Report report = reportOnPart(
        trace, std::move(phases), focus,
        comparisonOf(trace, baseline, QFileInfo(assignment.baseline).baseName().toStdString()),
        range);
    return classRow(file, report, assignment.standard, false);
}

} // namespace

void Grader::start(const Assignment& assignment)
{
    m_rows.clear();
    emit rowsChanged();
    m_job.start([this, assignment](const core::Progress& progress) -> Job::Finish {
        const auto traceIn = [&](const QString& path) {
            if (!isScenarioFile(path))
                return m_documents.read(path, {.stop = progress.stop});
            const core::Workload workload = scenarioIn(path);
            return predict(workload, workload.defaults(), *assignment.profile);
        };
        const auto baseline =
            assignment.baseline.isEmpty()
                ? nullptr
                : std::make_shared<const core::Trace>(traceIn(assignment.baseline));
        for (double done = 0; const QString& path : assignment.files) {
            progress.report(done++ / static_cast<double>(assignment.files.size()), "Grading");
            core::ClassRow row{QFile::encodeName(path).toStdString()};
            try {
                const std::optional<core::HandedIn> answer =
                    isScenarioFile(path) ? markHandIn(scenarioIn(path), {}, assignment.lessons)
                                         : std::nullopt;
                row =
                    rowFor(row.file, answer ? answer->trace : traceIn(path), baseline, assignment);
                if (answer)
                    (answer->attempted.isSolved ? row.warnings : row.failures)
                        .push_back(answer->attempted.verdict);
            } catch (const core::Error& error) {
                row.failures = {error.what()};
            }
            m_job.post(progress, [this, row] {
                addRow(row, m_rows);
                emit rowsChanged();
            });
        }
        return [] {};
    });
}

} // namespace ui
