#include "ui/lessons/Handout.h"

#include "core/lesson/Figures.h"
#include "core/workload/ScenarioWorkload.h"
#include "ui/Saving.h"
#include "ui/Widgets.h"
#include "ui/lessons/Pages.h"
#include "ui/lessons/Prose.h"

namespace ui {
namespace {

class HandoutWriter {
public:
    HandoutWriter(const core::Lesson& lesson, const std::vector<ShownRun>& runs, bool withAnswers)
        : m_lesson(lesson), m_runs(runs), m_withAnswers(withAnswers), m_pages(qt(lesson.heading()))
    {
    }

    QByteArray pdf(const std::vector<core::Term>& glossary)
    {
        m_pages.addProse(qt(m_lesson.summary));
        for (const core::LessonStep& step : m_lesson.steps) {
            // The rule is the answer to the whole lesson.
            if (m_withAnswers || !step.ruleSince)
                addStep(step);
        }
        addTerms(glossary);
        const std::string program =
            programOf(m_lesson, m_runs.empty() ? nullptr : m_runs.back().chart.get());
        if (m_withAnswers && !program.empty() && !m_lesson.isPuzzle()) {
            m_pages.addHeading("The whole program", true);
            for (const std::string& line : core::splitLines(program))
                m_pages.addCode(qt(line));
        }
        return m_pages.pdf();
    }

private:
    void addPicture(const core::LessonStep& step, const core::Chart& chart)
    {
        PictureOptions options{.range = chart.work};
        if (m_withAnswers || !step.isMarked()) {
            options.look.spotlight = pointedBars(step, chart);
        } else if (step.secret) {
            options.hidden = {PicturePart::Settings, PicturePart::Findings};
        } else if (step.goal > 0) {
            options.hidden = {PicturePart::Findings};
        } else if (step.startsRun) {
            options.look.isBlank = true;
        } else {
            return;
        }
        m_pages.addPicture(chart, std::move(options));
    }

    void addStep(const core::LessonStep& step)
    {
        const std::size_t run = step.run.value_or(0);
        const core::StepRuns runs{step.run ? m_runs[run].chart.get() : nullptr,
                                  run > 0 ? m_runs[run - 1].chart.get() : nullptr};
        m_pages.addHeading(qt(step.title));
        m_pages.addProse(qt(withFigures(step.text, runs)));
        if (const core::LessonRun* own = step.startsRun ? &m_lesson.runs[run] : nullptr;
            own != nullptr && own->scenario && !step.secret &&
            (run == 0 || m_lesson.runs[run - 1].scenario != own->scenario))
            m_pages.addScenario(scenarioText(*own->scenario, own->settings));
        for (char letter = 'a'; const std::string& option : step.options)
            m_pages.addPlain(QString("(%1)  ").arg(letter++) + qt(option), font(Pages::textPixels),
                             2);
        if (step.goal > 0)
            addBold("Change it so that it takes " + qt(core::formatDuration(step.goal)) +
                    " or less, with no race.");
        if (step.startsRun && !m_lesson.runs[run].flipped.empty())
            addBold(flipInstruction(m_lesson.runs[run]) + '.');
        if (runs.now != nullptr && (step.startsRun || !step.pointings.empty()))
            addPicture(step, *runs.now);
        if (m_withAnswers || !step.isMarked())
            addOutcome(step, runs);
    }

    void addBold(const QString& text) { m_pages.addPlain(text, font(Pages::textPixels, true)); }

    void addOutcome(const core::LessonStep& step, core::StepRuns runs)
    {
        if (!step.options.empty())
            addBold("Answer: " + qt(step.options[step.answer]) + '.');
        if (!step.solution.empty()) {
            addBold("A solution:");
            m_pages.addScenario(step.solution);
        }
        m_pages.addProse(qt(withFigures(step.outcome, runs)));
        if (const QString note = differenceNote(step, failedClaims(step, runs)); !note.isEmpty())
            m_pages.addPlain(note);
        if (!step.ruleSince || runs.now == nullptr)
            return;
        for (const std::string& line :
             codeChanges(step, *m_runs[*step.ruleSince].chart->trace, *runs.now->trace))
            m_pages.addCode(qt(line), 3);
    }

    void addTerms(const std::vector<core::Term>& glossary)
    {
        QTextDocument text(m_pages.plainText());
        std::set<std::size_t> used;
        linkTerms(text, glossary, used);
        if (!used.empty())
            m_pages.addHeading("Terms");
        for (const std::size_t term : used) {
            m_pages.addPlain(qt(glossary[term].spellings[0]) + ". ", font(12, true), 3);
            m_pages.append(qt(glossary[term].meaning), font(12));
        }
    }

    const core::Lesson& m_lesson;
    const std::vector<ShownRun>& m_runs;
    bool m_withAnswers;
    Pages m_pages;
};

} // namespace

void exportHandout(const core::Lesson& lesson, const std::vector<core::Term>& glossary,
                   std::vector<ShownRun> runs, const std::optional<GpuLink>& gpu,
                   const QString& recordings, const QString& path, bool withAnswers,
                   const core::Progress& progress)
{
    checkWritable(path);
    runs.resize(lesson.runs.size());
    for (std::size_t run = 0; run < runs.size(); ++run) {
        if (!runs[run].chart)
            runs[run] = obtainRun(lesson.runs[run], gpu, recordings, progress);
    }
    progress.report(1, "Writing the handout");
    const QByteArray pdf = HandoutWriter(lesson, runs, withAnswers).pdf(glossary);
    progress.throwIfCancelled();
    saveBytes(pdf, path);
}

} // namespace ui
