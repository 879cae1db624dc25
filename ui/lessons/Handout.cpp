#include "ui/lessons/Handout.h"

#include "core/lesson/Figures.h"
#include "ui/Saving.h"
#include "ui/Widgets.h"
#include "ui/export/Picture.h"
#include "ui/lessons/Prose.h"

#include <QAbstractTextDocumentLayout>
#include <QBuffer>
#include <QPdfWriter>
#include <QTextCursor>
#include <QTextDocument>
#include <QTextDocumentFragment>

namespace ui {
namespace {

constexpr int dotsPerInch = 96;
constexpr int textPixels = 13;
constexpr double pictureWidth = 660;

class HandoutWriter {
public:
    HandoutWriter(const core::Lesson& lesson, const std::vector<ShownRun>& runs)
        : m_lesson(lesson), m_runs(runs)
    {
        m_document.setDefaultFont(font(textPixels));
    }

    QByteArray pdf(const std::vector<core::Term>& glossary)
    {
        addPlain(qt(m_lesson.title), font(24, true), 0);
        addProse(m_lesson.summary, {});
        for (const core::LessonStep& step : m_lesson.steps)
            addStep(step);
        addTerms(glossary);

        QBuffer buffer;
        buffer.open(QBuffer::WriteOnly);
        QPdfWriter writer(&buffer);
        writer.setCreator("Streamscope " STREAMSCOPE_VERSION);
        writer.setTitle(qt(m_lesson.title));
        writer.setResolution(dotsPerInch);
        writer.setPageSize(QPageSize(QPageSize::A4));
        writer.setPageMargins({16, 16, 16, 16}, QPageLayout::Millimeter);
        m_document.documentLayout()->setPaintDevice(&writer);
        m_document.setPageSize(writer.pageLayout().paintRectPixels(dotsPerInch).size());
        m_document.print(&writer);
        m_document.documentLayout()->setPaintDevice(nullptr);
        return buffer.buffer();
    }

private:
    void startBlock(int above, const QFont& face = font(textPixels))
    {
        QTextBlockFormat block;
        block.setTopMargin(above);
        QTextCharFormat format;
        format.setFont(face);
        if (!m_document.isEmpty())
            m_cursor.insertBlock(block, format);
        m_cursor.setCharFormat(format);
    }

    void addPlain(const QString& text, const QFont& face = font(textPixels), int above = 6)
    {
        startBlock(above, face);
        m_cursor.insertText(text);
    }

    void addProse(const std::string& markdown, core::StepRuns runs)
    {
        QTextDocument part;
        part.setDefaultFont(m_document.defaultFont());
        setProse(part, qt(withFigures(markdown, runs)));
        if (part.isEmpty())
            return;
        startBlock(6);
        m_cursor.insertFragment(QTextDocumentFragment(&part));
    }

    void addPicture(const core::LessonStep& step, const core::Chart& chart)
    {
        const QImage image = Picture(chart, {.range = chart.work,
                                             .look = {.spotlight = pointedBars(step, chart)},
                                             .width = 2000})
                                 .image();
        QTextImageFormat format;
        format.setName(QString("picture-%1").arg(m_cursor.position()));
        format.setWidth(
            std::min(pictureWidth, 1.3 * pictureWidth * image.width() / image.height()));
        format.setHeight(format.width() * image.height() / image.width());
        m_document.addResource(QTextDocument::ImageResource, format.name(), image);
        startBlock(6);
        m_cursor.insertImage(format);
    }

    void addStep(const core::LessonStep& step)
    {
        const std::size_t run = step.run.value_or(0);
        const core::StepRuns runs{step.run ? m_runs[run].chart.get() : nullptr,
                                  run > 0 ? m_runs[run - 1].chart.get() : nullptr};
        addPlain(qt(step.title), font(17, true), 18);
        addProse(step.text, runs);
        for (char letter = 'a'; const std::string& option : step.options)
            addPlain(QString("(%1)  ").arg(letter++) + qt(option), font(textPixels), 2);
        if (step.startsRun && !m_lesson.runs[run].flipped.empty())
            addPlain(flipInstruction(m_lesson.runs[run]) + '.', font(textPixels, true));
        if (step.startsRun || !step.pointings.empty())
            addPicture(step, *runs.now);
        if (!step.options.empty())
            addPlain("Answer: " + qt(step.options[step.answer]) + '.', font(textPixels, true));
        addProse(step.outcome, runs);
        if (const QString note = differenceNote(step, failedClaims(step, runs)); !note.isEmpty())
            addPlain(note);
        if (!step.ruleSince)
            return;
        QFont code = font(11);
        code.setFamilies({"DejaVu Sans Mono", "Liberation Mono", "Inter"});
        for (const std::string& line :
             codeChanges(step, *m_runs[*step.ruleSince].chart->trace, *runs.now->trace))
            addPlain(qt(line), code, 3);
    }

    void addTerms(const std::vector<core::Term>& glossary)
    {
        QTextDocument text(m_document.toPlainText());
        std::set<std::size_t> used;
        linkTerms(text, glossary, used);
        if (!used.empty())
            addPlain("Terms", font(17, true), 18);
        for (const std::size_t term : used) {
            addPlain(qt(glossary[term].spellings[0]) + ". ", font(12, true), 3);
            QTextCharFormat plain;
            plain.setFont(font(12));
            m_cursor.insertText(qt(glossary[term].meaning), plain);
        }
    }

    const core::Lesson& m_lesson;
    const std::vector<ShownRun>& m_runs;
    QTextDocument m_document;
    QTextCursor m_cursor{&m_document};
};

} // namespace

void exportHandout(const core::Lesson& lesson, const std::vector<core::Term>& glossary,
                   std::vector<ShownRun> runs, const std::optional<GpuLink>& gpu,
                   const QString& recordings, const QString& path, const core::Progress& progress)
{
    checkWritable(path);
    runs.resize(lesson.runs.size());
    for (std::size_t run = 0; run < runs.size(); ++run) {
        if (!runs[run].chart)
            runs[run] = obtainRun(lesson.runs[run], gpu, recordings, progress);
    }
    progress.report(1, "Writing the handout");
    const QByteArray pdf = HandoutWriter(lesson, runs).pdf(glossary);
    progress.throwIfCancelled();
    saveBytes(pdf, path);
}

} // namespace ui
