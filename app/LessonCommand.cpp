#include "app/CommandParts.h"
#include "app/Installation.h"
#include "ui/Saving.h"
#include "ui/Widgets.h"
#include "ui/lessons/Exam.h"
#include "ui/lessons/Handout.h"
#include "ui/lessons/Site.h"

#include <QJsonArray>
#include <QJsonDocument>
#include <QJsonObject>
#include <fmt/format.h>

namespace app {
namespace {

void writeHandout(const ui::Library& library, const Arguments& arguments)
{
    const auto found = std::ranges::find(library.lessons, arguments.handout,
                                         [](const auto& lesson) { return lesson->id; });
    if (found == library.lessons.end())
        core::refuse(fmt::format("There is no lesson '{}'. 'streamscope lessons' lists them.",
                                 core::printable(arguments.handout, 40)));
    if (!qtPath(arguments.output).endsWith(".pdf", Qt::CaseInsensitive))
        core::refuse("A handout is a PDF, so its name must end in .pdf.");
    ui::exportHandout(**found, library.glossary, {}, std::nullopt, recordingsFolder(),
                      qtPath(arguments.output), !arguments.withoutAnswers);
}

void printLessons(const ui::Library& library, bool asJson)
{
    QJsonArray list;
    for (const ui::SharedLesson& lesson : library.lessons) {
        list.append(QJsonObject{{"id", ui::qt(lesson->id)},
                                {"title", ui::qt(lesson->title)},
                                {"summary", ui::qt(lesson->summary)},
                                {"kind", lesson->isPuzzle()     ? "puzzle"
                                         : lesson->isExercise() ? "exercise"
                                                                : "lesson"},
                                {"steps", static_cast<int>(lesson->steps.size())}});
        if (!asJson)
            print(fmt::format("{:<23} {}\n", core::printable(lesson->id), lesson->title));
    }
    if (asJson)
        print(QJsonDocument(list).toJson().toStdString());
}

} // namespace

ExitCode listLessons(const Arguments& arguments)
{
    const auto qt = startOffscreen();
    const ui::Library library = ui::loadLibrary(recordingsFolder(), qtPath(arguments.lessonFolder));
    for (const std::string& mistake : library.mistakes)
        fmt::print(stderr, "{}\n", mistake);
    if (arguments.handout.empty())
        printLessons(library, arguments.json);
    else
        writeHandout(library, arguments);
    return library.mistakes.empty() ? Done : BadInput;
}

ExitCode writeSite(const Arguments& arguments)
{
    const auto qt = startOffscreen();
    if (!qtPath(arguments.output).endsWith(".html", Qt::CaseInsensitive))
        core::refuse("The site is one page, so its name must end in .html.");
    const ui::Library library = ui::loadLibrary(recordingsFolder(), qtPath(arguments.lessonFolder));
    if (!library.mistakes.empty())
        core::refuse(library.mistakes.front());
    ui::exportSite(library, recordingsFolder(), qtPath(arguments.output));
    return Done;
}

ExitCode writeExam(const Arguments& arguments)
{
    const auto qt = startOffscreen();
    std::vector<core::Workload> sources(arguments.files.size());
    std::ranges::transform(arguments.files, sources.begin(), namedWorkload);
    if (!std::ranges::all_of(sources, &core::Workload::isScenario))
        core::refuse("Questions are made from .streams files. 'streamscope export TRACE -o "
                     "NAME.streams' writes one.");
    const QString path = qtPath(arguments.output);
    const QString key = arguments.key.empty() ? ui::keyPathOf(path) : qtPath(arguments.key);
    if (ui::followLinks(key) == ui::followLinks(path))
        core::refuse("The key would replace the questions. Give --key another name.");
    core::Paper paper = arguments.paper;
    if (!arguments.topics.empty())
        paper.topics.clear();
    for (const std::string& topic : arguments.topics)
        paper.topics.push_back(core::topicNames.find(topic).value_or(core::Topic::Draw));
    ui::exportExam(sources, paper, path, key);
    return Done;
}

} // namespace app
