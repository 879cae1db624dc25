#include "ui/workspace/course/Library.h"

#include "core/formats/BundledProfiles.h"
#include "core/workload/Prediction.h"
#include "ui/Text.h"
#include "ui/TextFile.h"

#include <QCollator>
#include <QDir>

namespace ui {
namespace {

constexpr qsizetype mostLessonFiles = 200;

void addLesson(Library& library, core::Lesson lesson)
{
    const auto groupOf = [](const core::Lesson& one) {
        return isOwn(one) ? 0 : one.isExercise() ? 1 : one.isPuzzle() ? 2 : 3;
    };
    lesson.number = 1;
    for (const SharedLesson& earlier : library.lessons)
        lesson.number += groupOf(*earlier) == groupOf(lesson) ? 1 : 0;
    library.lessons.push_back(std::make_shared<const core::Lesson>(std::move(lesson)));
}

void addFolder(Library& library, const QString& path, const std::string& idPrefix)
{
    const QDir folder(path);
    const std::string name = core::printable(path.toStdString(), 400);
    QStringList files = folder.entryList({"*.md"}, QDir::Files);
    if (files.isEmpty() || files.size() > mostLessonFiles) {
        library.mistakes.push_back(name +
                                   (!folder.exists() ? " is not there."
                                    : files.isEmpty()
                                        ? " has no lessons, which are files that end in .md."
                                        : " has more than 200 lessons.") +
                                   " Choose another folder.");
        return;
    }
    QCollator order{QLocale(QLocale::English)};
    order.setNumericMode(true);
    std::ranges::sort(files, order);
    for (const QString& file : std::as_const(files)) {
        const QString stem = file.chopped(3);
        if (stem.compare("readme", Qt::CaseInsensitive) == 0)
            continue;
        try {
            const std::string text =
                readText(folder.filePath(file), core::largestLessonFile, "lesson");
            // The number in front of a bundled lesson's name only sets the order.
            const QString id = idPrefix.empty() ? stem.section('-', 1) : stem;
            if (stem == "glossary")
                std::ranges::copy(core::parseGlossary(text), std::back_inserter(library.glossary));
            else
                addLesson(library, core::parseLesson(text, idPrefix + id.toStdString(),
                                                     folder.filePath(file).toStdString()));
        } catch (const core::Error& error) {
            library.mistakes.emplace_back(error.what());
        }
    }
}

} // namespace

Library loadLibrary(const QString& recordings, const QString& own)
{
    Library library;
    if (!recordings.isEmpty())
        addFolder(library, QDir::cleanPath(recordings + "/../lessons"), "");
    if (!own.isEmpty())
        addFolder(library, own, "own-");
    return library;
}

QString ShownRun::origin() const
{
    return (chart->trace->origin == core::Origin::Predicted ? "Predicted for "
            : isFromFile                                    ? "A real recording from "
            : recording == nullptr                          ? "Measured just now on "
                                                            : "A real recording from ") +
           qt(chart->summary.gpu);
}

ShownRun obtainRun(const core::LessonRun& run, const std::optional<GpuLink>& gpu,
                   const QString& recordings, const core::Progress& progress)
{
    if (run.workload == nullptr)
        return {
            .chart = core::makeChart(
                std::make_shared<const core::Trace>(core::openTrace(run.file, progress)), progress),
            .isFromFile = true};
    const core::Workload& workload = *run.workload;
    const bool isOfAnyGpu = run.gpu.empty() && run.hardware.values.empty();
    if (isOfAnyGpu && gpu)
        return {core::makeChart(gpu->run(workload, run.settings, progress), progress)};
    const core::Example* example = workload.exampleWith(run.settings);
    if (isOfAnyGpu && example != nullptr && !recordings.isEmpty()) {
        const QString path = recordings + '/' + qt(workload.recordingName(*example));
        return {core::makeChart(std::make_shared<const core::Trace>(core::openTrace(
                                    QFile::encodeName(path).toStdString(), progress)),
                                progress),
                nullptr, example};
    }
    const auto profile = std::make_shared<const core::Profile>(run.profile());
    return {core::makeChart(std::make_shared<const core::Trace>(
                                predict(workload, run.settings, *profile, progress)),
                            progress),
            profile};
}

} // namespace ui
