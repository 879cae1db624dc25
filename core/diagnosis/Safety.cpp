#include "core/diagnosis/Safety.h"

#include "core/engine/Races.h"

#include <fmt/ranges.h>

namespace core {

Doubt doubtOfGraphs(std::span<const Index> steps, const Program& program)
{
    Doubt doubt;
    for (const Index index : steps) {
        const Step& step = program.steps[index];
        if (step.task == none)
            continue;
        const Task& task = program.tasks[step.task];
        if (std::ranges::any_of(program.accesses[task.accesses], &Access::hasNewNumbers))
            return {
                "A graph keeps its kernels' arguments, and some change here. Are they the same in "
                "each turn, or can you put them in GPU memory?",
                false};
        doubt = step.action == Action::AsyncCopy ? issuesSooner : doubt;
    }
    // A number inside a struct is not seen to change, as a library's scalars are not.
    const auto fetchesValue = [&](const Step& step) {
        return step.task != none && program.tasks[step.task].kind == TaskKind::Download &&
               program.tasks[step.task].bytes <= 64 * KiB && step.awaits != Await::Nothing;
    };
    if (!program.knowsAllWaits && !steps.empty() &&
        std::ranges::count_if(Indices{steps.front(), steps.back()}.of(program.steps),
                              fetchesValue) > 1)
        return {"The host reads values back between these launches, and a graph keeps its kernels' "
                "arguments. Does none of those values go into an argument?",
                false};
    return doubt;
}

bool loosensOrder(std::span<const Doubt> doubts)
{
    return std::ranges::any_of(doubts, [](const Doubt& doubt) { return *doubt.question != 0; });
}

SafetyCheck checkDoubts(std::span<const Doubt> doubts, const Program& original,
                        const Program& edited, const std::function<bool(Index task)>& counts)
{
    if (!loosensOrder(doubts))
        return {Safety::Safe, "It loosens no order."};
    const bool isKnown =
        knowsAccesses(edited, counts) && (edited.knowsAllWaits || !mayHarm(original, edited));
    std::vector<std::string_view> open;
    for (const auto& [question, accessesAnswer] : doubts) {
        if (*question != 0 && !(isKnown && accessesAnswer) &&
            std::ranges::count(open, question) == 0)
            open.emplace_back(question);
    }
    if (!open.empty())
        return {Safety::Unknown, fmt::format("{}", fmt::join(open, " "))};
    if (edited.knowsAllWaits)
        return {Safety::Safe, "All its buffers are known, and this makes no race."};
    return {Safety::Likely, "The recorded copies and the kernels' pointers show no conflict."};
}

std::string describeSafety(const SafetyCheck& check)
{
    if (check.reason.empty())
        return {};
    switch (check.safety) {
    case Safety::Safe: return "It keeps the result. " + check.reason;
    case Safety::Likely: return "It is likely to keep the result. " + check.reason;
    case Safety::NeedsChange: return "It needs a change to keep the result. " + check.reason;
    case Safety::Unknown:
        return "The trace cannot tell whether it keeps the result. " + check.reason +
               " The gain holds only if so.";
    case Safety::Breaks: return "It breaks the result. " + check.reason;
    }
    return {};
}

} // namespace core
