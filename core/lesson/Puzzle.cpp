#include "core/lesson/Puzzle.h"

#include "core/engine/Profile.h"
#include "core/scenario/Parser.h"
#include "core/source/Script.h"
#include "core/trace/Activity.h"
#include "core/workload/Prediction.h"

#include <fmt/ranges.h>
#include <set>

namespace core {
namespace {

constexpr std::string_view handInOpening = "# Handed in for the puzzle ";

/// What a scenario does, whatever its streams, its order and the number of its pieces.
struct Duties {
    std::map<std::string, double>
        amounts{};                 ///< bytes or nanoseconds, by "kernel blur, which reads in"
    std::set<std::string> unfed{}; ///< buffers that are read before anything has written them
};

Duties dutiesOf(const Trace& trace)
{
    constexpr std::array verbs{"upload", "download", "copy", "memset", "kernel", "function"};
    const Script script = unroll(scenario::parse(trace.run.value_or(RunInfo()).scenario));
    const auto baseOf = [&](Index buffer) {
        return script.buffers[buffer].substr(0, script.buffers[buffer].find('['));
    };
    Duties duties;
    std::set<Index> written;
    const auto add = [&](const Call& call) {
        if (!givesWork(call.verb) && call.verb != Verb::Work)
            return;
        std::string what = call.verb == Verb::Work
                               ? "host's work"
                               : verbs.at(static_cast<std::size_t>(call.verb) -
                                          static_cast<std::size_t>(Verb::Upload));
        if (call.verb == Verb::Kernel)
            what += fmt::format(
                "{} at {}", script.labels[call.name] == what ? "" : ' ' + script.labels[call.name],
                formatPercent(call.share));
        std::set<std::string> uses;
        for (const Access& use : call.uses) {
            uses.insert((use.writes ? "writes " : "reads ") + baseOf(use.buffer));
            if (use.writes)
                written.insert(use.buffer);
            else if (!written.contains(use.buffer))
                duties.unfed.insert(baseOf(use.buffer));
        }
        duties.amounts[uses.empty() ? what
                                    : fmt::format("{} that {}", what, fmt::join(uses, " and "))] +=
            call.time > 0 ? call.time : static_cast<double>(call.bytes);
    };
    for (const Call& call : script.calls) {
        if (call.verb == Verb::Launch)
            std::ranges::for_each(script.graphs[call.name].nodes, add);
        add(call);
    }
    return duties;
}

} // namespace

Attempted judgeAttempt(const Trace& attempt, const Trace& puzzle, Nanos goal)
{
    if (attempt.models.empty() || puzzle.models.empty() ||
        *attempt.models.begin()->second != *puzzle.models.begin()->second)
        return {false, "This is another GPU than the puzzle's. Start over to get that one back."};
    Duties done = dutiesOf(attempt);
    const Duties asked = dutiesOf(puzzle);
    for (const auto& [what, amount] : asked.amounts) {
        // Sizes are rounded to bytes when they are divided.
        if (done.amounts[what] < amount * (1 - 1e-6))
            return {false, fmt::format("Some work is missing: all of the {} must stay.", what)};
    }
    for (const std::string& buffer : done.unfed) {
        if (!asked.unfed.contains(buffer))
            return {false,
                    fmt::format("Something reads '{}' before anything has written it.", buffer)};
    }
    if (!attempt.races.empty())
        return {false, "There is a race: " + attempt.races.front().text};
    const Nanos time = gpuSpan(attempt).length();
    return time <= goal
               ? Attempted{true, fmt::format("Solved: {}, with no race.", formatDuration(time))}
               : Attempted{false, fmt::format("It takes {}. The goal is {}.", formatDuration(time),
                                              formatDuration(goal))};
}

std::string toHandIn(const std::string& text, const Lesson& lesson, std::size_t step)
{
    return fmt::format("{}{}/{}\n{}", handInOpening, lesson.id, step + 1, text);
}

std::optional<HandedIn> markHandIn(const Workload& scenario, std::string id,
                                   std::span<const std::shared_ptr<const Lesson>> lessons)
{
    if (id.empty() && scenario.scenario.starts_with(handInOpening))
        id = splitLines(scenario.scenario).front().substr(handInOpening.size());
    if (id.empty())
        return std::nullopt;
    for (const std::shared_ptr<const Lesson>& lesson : lessons) {
        for (std::size_t number = 1; const LessonStep& step : lesson->steps) {
            const bool isNamed =
                id == fmt::format("{}/{}", lesson->id, number++) || id == lesson->id;
            if (!isNamed || step.goal == 0)
                continue;
            const LessonRun& run = lesson->runs.at(step.run.value_or(0));
            Trace trace = predict(scenario, scenario.defaults(), run.profile());
            Attempted attempted =
                judgeAttempt(trace, predict(*run.workload, run.settings, run.profile()), step.goal);
            attempted.verdict.insert(0, lesson->title + ". ");
            return HandedIn{std::move(trace), std::move(attempted)};
        }
    }
    refuse(fmt::format("There is no puzzle '{}'. If it is your own, name its folder of lessons.",
                       printable(id, 60)));
}

} // namespace core
