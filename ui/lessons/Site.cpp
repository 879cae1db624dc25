#include "ui/lessons/Site.h"

#include "core/lesson/Figures.h"
#include "core/lesson/Puzzle.h"
#include "core/workload/ScenarioWorkload.h"
#include "ui/Saving.h"
#include "ui/Text.h"
#include "ui/export/HtmlReport.h"
#include "ui/export/LivePage.h"
#include "ui/help/Manual.h"
#include "ui/lessons/Prose.h"

#include <QJsonArray>
#include <QTextDocument>

namespace ui {
namespace {

QString proseHtml(const std::string& markdown)
{
    if (markdown.empty())
        return {};
    QTextDocument document;
    document.setDefaultFont(font(14));
    setProse(document, qt(markdown));
    const QString html = document.toHtml();
    const qsizetype from = html.indexOf('>', html.indexOf("<body")) + 1;
    return html.mid(from, html.lastIndexOf("</body>") - from);
}

QJsonArray textsJson(const std::vector<std::string>& texts)
{
    QJsonArray list;
    for (const std::string& text : texts)
        list.append(qt(text));
    return list;
}

/// All but its `trace`.
QJsonObject stepJson(const core::Lesson& lesson, const core::LessonStep& step,
                     const std::vector<ShownRun>& shown)
{
    const std::size_t index = step.run.value_or(0);
    const core::StepRuns runs{step.run ? shown[index].chart.get() : nullptr,
                              index > 0 ? shown[index - 1].chart.get() : nullptr};
    const core::LessonRun run = step.run ? lesson.runs[index] : core::LessonRun();
    QJsonArray pointings;
    for (const auto& [at, which] : step.pointings)
        pointings.append(QJsonArray{static_cast<int>(at), qt(which)});
    const bool showsText = run.scenario && (step.startsRun || step.goal > 0);
    const QString note = differenceNote(step, failedClaims(step, runs));
    QJsonObject json{
        {"title", qt(step.title)},
        {"text", proseHtml(withFigures(step.text, runs))},
        {"outcome", proseHtml(withFigures(step.outcome, runs)) + note.toHtmlEscaped()},
        {"options", textsJson(step.options)},
        {"answer", static_cast<int>(step.answer)},
        {"starts_run", step.startsRun},
        {"secret", step.secret},
        {"flip", step.startsRun && !run.flipped.empty() ? flipInstruction(run) : ""},
        {"pointings", pointings},
        {"code", QJsonArray()},
        {"goal", qint64{step.goal}},
        {"scenario", showsText ? qt(scenarioText(*run.scenario, run.settings)) : ""},
        {"solution", qt(step.solution)},
        {"hand_in",
         qt(toHandIn("", lesson, static_cast<std::size_t>(&step - lesson.steps.data())))},
        {"goal_text", qt(core::formatDuration(step.goal))}};
    if (step.ruleSince && runs.now != nullptr)
        json["code"] =
            textsJson(codeChanges(step, *shown[*step.ruleSince].chart->trace, *runs.now->trace));
    return json;
}

} // namespace

void exportSite(const Library& library, const QString& recordings, const QString& path,
                const core::Progress& progress)
{
    if (const std::string reason = whyNoEngine(); !reason.empty())
        cannotSave(path, reason);
    checkWritable(path);
    const core::Workload& first = core::workloads().front();
    const std::shared_ptr<const core::Chart> opening =
        obtainRun({&first, first.defaults()}, std::nullopt, recordings, progress).chart;
    QStringList traces{packedTrace(*opening->trace, {}, progress)};
    const auto placeOf = [&](const core::Trace& trace) {
        const QString packed = packedTrace(trace, trace.markers, progress);
        if (!traces.contains(packed))
            traces << packed;
        return traces.indexOf(packed);
    };

    QJsonArray lessons;
    for (const SharedLesson& lesson : library.lessons) {
        std::vector<ShownRun> shown(lesson->runs.size());
        std::ranges::transform(lesson->runs, shown.begin(), [&](const core::LessonRun& run) {
            return obtainRun(run, std::nullopt, recordings, progress);
        });
        QJsonArray steps;
        for (const core::LessonStep& step : lesson->steps) {
            QJsonObject json = stepJson(*lesson, step, shown);
            json["trace"] = step.run ? placeOf(*shown[*step.run].chart->trace) : -1;
            steps.append(json);
        }
        lessons.append(QJsonObject{{"id", qt(lesson->id)},
                                   {"title", qt(lesson->heading())},
                                   {"group", isOwn(*lesson)         ? "From your lecturer"
                                             : lesson->isExercise() ? "Exercises"
                                             : lesson->isPuzzle()   ? "Puzzles"
                                                                    : "Lessons"},
                                   {"program", qt(lesson->program)},
                                   {"summary", plainProse(lesson->summary)},
                                   {"steps", steps}});
    }
    QJsonArray glossary;
    for (const core::Term& term : library.glossary)
        glossary.append(QJsonArray{qt(term.spellings[0]), qt(term.meaning)});
    const auto language =
        std::ranges::find(manualSections(), "scenarios.md#the-language", &ManualSection::topic);
    saveBytes(htmlReport(*opening, {.range = opening->work}, progress,
                         {{"traces", QJsonArray::fromStringList(traces)},
                          {"lessons", lessons},
                          {"glossary", glossary},
                          {"language", proseHtml(language->text.toStdString())}}),
              path, progress);
}

} // namespace ui
