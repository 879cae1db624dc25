#include "ui/workspace/course/LessonPlayer.h"
#include "core/workload/ScenarioWorkload.h"

namespace ui {

LessonPlayer::LessonPlayer(GpuSource gpu, QString recordings, Job& job)
    : m_gpu(std::move(gpu)), m_recordings(std::move(recordings)), m_job(job)
{
}

void LessonPlayer::start(SharedLesson lesson, std::size_t step)
{
    m_lesson = std::move(lesson);
    m_states.assign(m_lesson->steps.size(), {});
    m_runs.assign(m_lesson->runs.size(), {});
    goTo(step < m_states.size() ? step : 0);
}

void LessonPlayer::leave()
{
    if (m_lesson && !isReady())
        m_job.cancel();
    m_lesson.reset();
    emit changed();
}

void LessonPlayer::goTo(std::size_t step)
{
    m_index = step;
    present();
}

void LessonPlayer::choose(std::size_t option)
{
    m_states[m_index].chosen = option;
}

void LessonPlayer::commit()
{
    m_states[m_index].answered = true;
    present();
}

bool LessonPlayer::notice(const core::Workload& workload, const core::Settings& settings)
{
    const core::LessonRun* awaited = awaitedFlip();
    if (awaited == nullptr)
        return false;
    if (awaited->scenario ? scenarioText(*awaited->scenario, awaited->settings) != workload.scenario
                          : awaited->workload != &workload || awaited->settings != settings)
        return false;
    m_states[m_index].flipped = true;
    present();
    return true;
}

void LessonPlayer::attempt(const std::shared_ptr<const core::Trace>& trace)
{
    const core::Chart* now = m_lesson && step().goal > 0 && isReady() ? runs().now : nullptr;
    if (now == nullptr || trace->run.value_or(core::RunInfo()).scenario.empty())
        return;
    m_judging.start([this, trace, lesson = m_lesson, index = m_index,
                     puzzle = now->trace](const core::Progress&) -> Job::Finish {
        return [=, this, judged = judgeAttempt(*trace, *puzzle, lesson->steps[index].goal)] {
            if (m_lesson != lesson)
                return;
            StepState& state = m_states[index];
            state.attempted = judged;
            state.solved |= judged.isSolved && !state.answered;
            state.answered |= judged.isSolved;
            emit changed();
        };
    });
}

void LessonPlayer::giveUp()
{
    m_states[m_index].answered = true;
    emit changed();
}

std::optional<bool> LessonPlayer::mark() const
{
    const StepState& state = m_states[m_index];
    if (!state.answered)
        return std::nullopt;
    return step().goal > 0 ? state.solved : state.chosen == step().answer;
}

bool LessonPlayer::isFlip() const
{
    return step().startsRun && !m_lesson->runs[step().run.value_or(0)].flipped.empty();
}

const core::LessonRun* LessonPlayer::awaitedFlip() const
{
    return m_lesson && isFlip() && !isAsking() && !m_states[m_index].flipped
               ? &m_lesson->runs[step().run.value_or(0)]
               : nullptr;
}

bool LessonPlayer::hidesResult() const
{
    return m_lesson && step().startsRun && !isFlip() &&
           (isAsking() ? !step().secret || !isReady() : !isReady());
}

bool LessonPlayer::isLocked() const
{
    return m_lesson && (hidesResult() || (isAsking() && step().startsRun));
}

Cover LessonPlayer::cover() const
{
    if (m_lesson && step().secret && isAsking())
        return Cover::Cause;
    return isLocked() ? Cover::Result : Cover::Nothing;
}

const core::LessonRun* LessonPlayer::runInForm() const
{
    const std::optional<std::size_t> run = step().run;
    return run ? &m_lesson->runs[*run - (isFlip() && !m_states[m_index].flipped ? 1 : 0)] : nullptr;
}

const ShownRun* LessonPlayer::runInChart() const
{
    if (runInForm() == nullptr || hidesResult())
        return nullptr;
    const ShownRun& run = m_runs[static_cast<std::size_t>(runInForm() - m_lesson->runs.data())];
    return run.chart ? &run : nullptr;
}

core::StepRuns LessonPlayer::runs() const
{
    const std::optional<std::size_t> run = step().run;
    return {run ? m_runs[*run].chart.get() : nullptr,
            run.value_or(0) > 0 ? m_runs[run.value_or(0) - 1].chart.get() : nullptr};
}

std::vector<std::size_t> LessonPlayer::missingRuns() const
{
    const core::LessonStep& current = step();
    std::vector<std::size_t> needed;
    if (!current.run)
        return needed;
    if (current.ruleSince && *current.ruleSince + 1 < *current.run)
        needed.push_back(*current.ruleSince);
    if (*current.run > 0)
        needed.push_back(*current.run - 1);
    const bool withheld =
        isFlip() ? !m_states[m_index].flipped : current.startsRun && isAsking() && !current.secret;
    if (!withheld)
        needed.push_back(*current.run);
    std::erase_if(needed, [&](std::size_t run) { return m_runs[run].chart != nullptr; });
    return needed;
}

bool LessonPlayer::isReady() const
{
    return missingRuns().empty();
}

void LessonPlayer::present()
{
    m_job.cancel();
    m_judging.cancel();
    m_states[m_index].attempted = {};
    if (const std::vector<std::size_t> missing = missingRuns(); !missing.empty()) {
        m_job.start([this, missing, lesson = m_lesson,
                     gpu = m_gpu()](const core::Progress& progress) -> Job::Finish {
            std::map<std::size_t, ShownRun> made;
            for (const std::size_t run : missing)
                made[run] = obtainRun(lesson->runs[run], gpu, m_recordings, progress);
            return [this, made] {
                for (const auto& [run, shown] : made)
                    m_runs[run] = shown;
                present();
            };
        });
    }
    emit changed();
    emit presented();
}

} // namespace ui
