#include "core/trace/Reruns.h"

#include "core/trace/Trace.h"

#include <fmt/ranges.h>

namespace core {

std::string describeReruns(const Trace& trace)
{
    const Reruns& reruns = *trace.reruns;
    // A trial's other runs are of its cures.
    const std::string runs =
        reruns.cures ? "the original's runs" : formatCount(reruns.count, "run");
    std::vector<std::string> sentences{
        reruns.cures && reruns.tried.empty() && reruns.unchecked.empty()
            ? "No cure could be applied, so the program ran only once."
        : !trace.races.empty() ? fmt::format("The check found a race, in {}.", runs)
        : reruns.couldCheck ? fmt::format("The check found no race in {}. That is no proof: other "
                                          "orders and other input were not tried.",
                                          runs)
                            : "The check cannot tell whether there is a race."};
    for (const auto* list : {&reruns.unchecked, &reruns.tried})
        sentences.insert(sentences.end(), list->begin(), list->end());
    if (!reruns.endedUndisturbed)
        sentences.emplace_back("The last run was not a whole and undisturbed one, so run the "
                               "program again before you use any file that it wrote.");
    return fmt::format("{}", fmt::join(sentences, " "));
}

std::string describeOutcome(const Tried& tried)
{
    const std::string before = formatDuration(tried.before.median);
    const std::string predicted = formatDuration(tried.predicted.value_or(0));
    if (!tried.isApplied)
        return tried.predicted ? fmt::format("not tried; {} -> {} predicted", before, predicted)
                               : "not tried";
    if (tried.isSame == false)
        return "result changed";
    const char* result =
        tried.isSame ? "same result" : "cannot tell whether the result is the same";
    if (!tried.after)
        return fmt::format("not timed, {}", result);
    return fmt::format("{} -> {} measured ({} predicted), {}{}", before,
                       formatDuration(tried.after->median), predicted,
                       tried.isFaster()                         ? ""
                       : tried.after->least > tried.before.most ? "slower, "
                                                                : "no gain beyond the spread, ",
                       result);
}

std::string explainOutcome(const Tried& tried)
{
    std::string text = tried.isApplied ? tried.reason : tried.refusal;
    if (!tried.after)
        return text;
    text += fmt::format(" The runs took {} to {} before, and {} to {} after.",
                        formatDuration(tried.before.least), formatDuration(tried.before.most),
                        formatDuration(tried.after->least), formatDuration(tried.after->most));
    if (tried.setUp > tried.after->median / 100)
        text += fmt::format(" That leaves out {} of pinning and allocating, which the fix must do "
                            "once, before the work.",
                            formatDuration(tried.setUp));
    if (tried.isFaster() && !tried.advice.empty())
        text +=
            ' ' + tried.advice +
            (tried.lines.empty() ? "" : fmt::format(" Change {}.", fmt::join(tried.lines, ", ")));
    return text;
}

} // namespace core
