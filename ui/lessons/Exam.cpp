#include "ui/lessons/Exam.h"

#include "ui/Saving.h"
#include "ui/Text.h"
#include "ui/lessons/Pages.h"

#include <QFileInfo>

namespace ui {
namespace {

/// The axis runs on to the time in one stream, so that its end gives no answer away.
void addTimeline(Pages& pages, const std::shared_ptr<const core::Trace>& trace, core::Span range,
                 bool isBlank)
{
    using enum PicturePart;
    const std::shared_ptr<const core::Chart> chart = core::makeChart(trace);
    PictureOptions options{.range = range,
                           .look = {.hasHeadings = false, .isBlank = isBlank},
                           .theme = Theme::print(),
                           .hidden = {Title, Settings, Figures, Findings},
                           .typeSize = 170};
    std::vector<std::string> keys;
    for (const core::Row& row : chart->rows) {
        if (row.kind == core::RowKind::Stream || row.source == core::Source::Range)
            keys.push_back(row.key);
    }
    options.look.showOnly(chart->rows, keys);
    pages.addPicture(*chart, std::move(options));
}

} // namespace

QString keyPathOf(const QString& path)
{
    return path.chopped(QFileInfo(path).suffix().size() + 1) + "-key.pdf";
}

void exportExam(std::span<const core::Workload> sources, const core::Paper& paper,
                const QString& path, const QString& keyPath, const core::Progress& progress)
{
    for (const QString& output : {path, keyPath}) {
        if (!output.endsWith(".pdf", Qt::CaseInsensitive) ||
            QFileInfo(path).absoluteFilePath() == QFileInfo(keyPath).absoluteFilePath())
            cannotSave(output, "The questions and the key are two PDF files, so they need two "
                               "names that end in .pdf.");
        checkWritable(output);
    }
    const std::vector<core::Question> questions = makeQuestions(sources, paper, progress);
    if (std::cmp_less(questions.size(), paper.count))
        core::refuse(core::describeShortfall(questions.size()));
    const QString title = paper.title.empty() ? "CUDA streams" : qt(core::printable(paper.title));
    Pages exam(title + QString(": paper %1").arg(paper.seed));
    Pages key(title + QString(": key to paper %1").arg(paper.seed));
    exam.addPlain(QString("Name: %1      Marks: ______ of %2")
                      .arg(QString(44, '_'))
                      .arg(paper.count * paper.marks),
                  font(Pages::textPixels), 14);
    exam.addPlain("The host issues the lines in order, and its calls take no time. Work starts as "
                  "soon as its stream, its events and its "
                  "engine allow, and what was ready first goes first. Streams are blocking and "
                  "memory is pinned unless a line says "
                  "otherwise. A kernel needs all the SMs unless it has a share; it takes those "
                  "that are free.",
                  font(11));
    for (int number = 0; const core::Question& question : questions) {
        progress.report(static_cast<double>(number) / paper.count, "Drawing the questions");
        const core::Trace& serial = *question.trace->baseline;
        const core::Nanos longest =
            std::max(serial.calls.back().end, question.trace->calls.back().end);
        const core::Span range{0, longest + longest / 10};
        ++number;
        const QString heading =
            QString("Question %1 (%2)").arg(number).arg(qt(core::formatCount(paper.marks, "mark")));
        exam.addHeading(heading, number > 1 && number % 2 == 1);
        exam.addPlain(qt(question.task));
        exam.addScenario(question.listing);
        // The chart of a race would mark its bars.
        addTimeline(exam, question.trace, range, question.topic != core::Topic::FindMistake);
        key.addHeading(heading, number > 1 && number % 2 == 1);
        key.addPlain(qt(question.answer));
        if (!question.mendedListing.empty())
            key.addScenario(question.mendedListing);
        for (const std::string& line : question.working)
            key.addPlain(qt(line), font(11), 1);
        addTimeline(key, question.mended ? question.mended : question.trace, range, false);
    }
    const QByteArray answers = key.pdf();
    saveBytes(exam.pdf(), path, progress);
    saveBytes(answers, keyPath);
}

} // namespace ui
