// `report`, on one file or on those of a whole class, and the checks that other commands share.

#include "app/CommandParts.h"

#include "app/Installation.h"
#include "app/PartArguments.h"
#include "app/Services.h"
#include "core/lesson/Puzzle.h"
#include "core/report/ClassTable.h"
#include "ui/Saving.h"
#include "ui/ScenarioFiles.h"
#include "ui/workspace/course/Library.h"

#include <QFileInfo>
#include <fmt/format.h>

namespace app {
namespace {

/// Null if the arguments name none.
std::shared_ptr<const core::Trace> namedBaseline(const Arguments& arguments)
{
    return arguments.baseline.empty()
               ? nullptr
               : std::make_shared<const core::Trace>(openAnyTrace(arguments.baseline));
}

core::Comparison comparisonOf(const core::Trace& trace,
                              const std::shared_ptr<const core::Trace>& named,
                              const Arguments& arguments)
{
    return core::comparisonOf(trace, named,
                              QFileInfo(qtPath(arguments.baseline)).baseName().toStdString());
}

core::Report reportOn(const core::Trace& trace, core::Comparison baseline,
                      const Arguments& arguments)
{
    core::Phases phases = findPhases(trace);
    const std::optional<core::Focus> focus = chosenFocus(trace, phases, arguments);
    core::Report report =
        reportOnPart(trace, std::move(phases), focus, std::move(baseline), arguments.range);
    if (arguments.withIdeal && !report.ideal && hasIdealAccount(trace))
        report.ideal = idealAccount(trace);
    return report;
}

/// Empty unless the file is handed in for a puzzle.
std::optional<core::HandedIn> answerIn(const std::string& file, const Arguments& arguments)
{
    if (!ui::isScenarioFile(qtPath(file))) {
        if (!arguments.puzzle.empty())
            core::refuse("The answer to a puzzle is a .streams file.");
        return std::nullopt;
    }
    static const ui::Library library =
        ui::loadLibrary(recordingsFolder(), qtPath(arguments.lessonFolder));
    return markHandIn(namedWorkload(file), arguments.puzzle, library.lessons);
}

/// A file that cannot be read or judged is a row that says why.
core::ClassRow gradeFile(const std::string& file,
                         const std::shared_ptr<const core::Trace>& baseline,
                         const Arguments& arguments)
try {
    const std::optional<core::HandedIn> answer = answerIn(file, arguments);
    const core::Trace trace = answer ? answer->trace : inputTrace(file, arguments);
    const core::Report report =
        reportOn(trace, comparisonOf(trace, baseline, arguments), arguments);
    core::ClassRow row = classRow(file, report, arguments.standard, arguments.json);
    if (answer)
        (answer->attempted.isSolved ? row.warnings : row.failures)
            .push_back(answer->attempted.verdict);
    return row;
} catch (const core::Error& error) {
    return {.file = file, .failures = {error.what()}};
}

} // namespace

core::Comparison baselineFor(const core::Trace& trace, const Arguments& arguments)
{
    return comparisonOf(trace, namedBaseline(arguments), arguments);
}

ExitCode judge(const core::Trace& trace, const Arguments& arguments)
{
    return judge(reportOn(trace, baselineFor(trace, arguments), arguments), arguments);
}

ExitCode judge(const core::Report& report, const Arguments& arguments)
{
    // With nothing asked of it, a run is only reported on.
    std::vector<std::string> failures;
    if (arguments.standard != core::Standard() || report.summary.wrongResult)
        failures = gradeOf(report, arguments.standard).failures;
    print(arguments.json ? reportJson(report) : reportText(report));
    for (const std::string& failure : failures)
        fmt::print(stderr, "streamscope: {}\n", failure);
    return failures.empty() ? Done : CheckFailed;
}

ExitCode report(const Arguments& arguments)
{
    const auto qt = startQt<QCoreApplication>();
    const QString table = qtPath(arguments.output);
    if (arguments.files.size() == 1 && table.isEmpty() &&
        !answerIn(arguments.files.front(), arguments))
        return judge(inputTrace(arguments.files.front(), arguments), arguments);
    // It is easy to let a shell's pattern follow -o, which would put the table over a student's
    // trace.
    if (!table.isEmpty() && !table.endsWith(".csv", Qt::CaseInsensitive))
        core::refuse("-o writes the table as CSV, so its name must end in .csv.");
    if (!table.isEmpty())
        ui::checkWritable(table);

    const std::shared_ptr<const core::Trace> baseline = namedBaseline(arguments);
    std::vector<core::ClassRow> rows;
    for (const std::string& file : arguments.files)
        addRow(gradeFile(file, baseline, arguments), rows);
    if (!table.isEmpty())
        ui::saveBytes(QByteArray::fromStdString(classCsv(rows)), table);
    print(arguments.json ? classJson(rows) : classText(rows));
    return std::ranges::all_of(rows, &core::ClassRow::passes) ? Done : CheckFailed;
}

} // namespace app
