#pragma once

#include "core/lesson/Figures.h"
#include "core/lesson/Puzzle.h"
#include "ui/workspace/course/Library.h"
#include "ui/workspace/jobs/Job.h"

namespace ui {

/// What a lesson keeps from the student until they have answered: all panels but the code, or all
/// that would name the cause.
enum class Cover { Nothing, Result, Cause };

/// Where a student is in a lesson: what they have answered, and which runs they may see.
class LessonPlayer : public QObject {
    Q_OBJECT

public:
    /// Called on the UI thread; empty where there is no GPU.
    using GpuSource = std::function<std::optional<GpuLink>()>;

    LessonPlayer(GpuSource gpu, QString recordings, Job& job);

    void start(SharedLesson lesson, std::size_t step = 0);
    void leave();
    void goTo(std::size_t step);
    void choose(std::size_t option);
    /// Gives the chosen answer. For a flip, the switch is still to come.
    void commit();
    /// Tells of the form's settings. True if they are the awaited flip, which then runs.
    bool notice(const core::Workload& workload, const core::Settings& settings);
    /// Tells of a new prediction, which for a puzzle is the student's attempt.
    void attempt(const std::shared_ptr<const core::Trace>& trace);
    /// Shows the step's run, and first makes it if that failed or was cancelled.
    void present();

    /// A question is open, and nothing may run that would give its answer away.
    bool isLocked() const;
    Cover cover() const;
    /// The question is open, and nothing of its run may show.
    bool hidesResult() const;
    /// Null unless the student has to flip a switch now.
    const core::LessonRun* awaitedFlip() const;

    /// Null while no lesson is open. All below need one.
    const SharedLesson& lesson() const { return m_lesson; }
    std::size_t stepIndex() const { return m_index; }
    const core::LessonStep& step() const { return m_lesson->steps[m_index]; }
    std::optional<std::size_t> chosen() const { return m_states[m_index].chosen; }
    bool isAsking() const { return !step().options.empty() && !m_states[m_index].answered; }
    /// All that the step needs now is there.
    bool isReady() const;
    bool isRevealed() const
    {
        return !isAsking() && awaitedFlip() == nullptr && isReady() && !isPuzzling();
    }
    /// The step is a puzzle that is neither solved nor given up.
    bool isPuzzling() const { return step().goal > 0 && !m_states[m_index].answered; }
    /// Of the latest attempt at this step's puzzle.
    const core::Attempted& attempted() const { return m_states[m_index].attempted; }
    /// Whether the student got this step right; empty until they have answered it.
    std::optional<bool> mark() const;
    /// Ends the puzzle unsolved, so that the solution may show.
    void giveUp();
    bool isBusy() const { return m_judging.isBusy(); }
    /// The run that the form shows; null before the first.
    const core::LessonRun* runInForm() const;
    /// Null while the result is hidden or not there.
    const ShownRun* runInChart() const;
    core::StepRuns runs() const;
    const std::vector<ShownRun>& allRuns() const { return m_runs; }

signals:
    void changed();
    /// The form and the chart are to follow the step.
    void presented();

private:
    struct StepState {
        std::optional<std::size_t> chosen;
        bool answered = false;
        bool flipped = false;
        bool solved = false; ///< without the solution
        core::Attempted attempted{};
    };

    bool isFlip() const;
    std::vector<std::size_t> missingRuns() const;

    GpuSource m_gpu;
    QString m_recordings;
    Job& m_job;
    SharedLesson m_lesson;
    std::size_t m_index = 0;
    std::vector<StepState> m_states;
    std::vector<ShownRun> m_runs;
    Job m_judging;
};

} // namespace ui
