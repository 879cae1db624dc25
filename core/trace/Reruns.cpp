#include "core/trace/Reruns.h"

#include "core/trace/Trace.h"

#include <fmt/ranges.h>

namespace core {

std::string describeReruns(const Trace& trace)
{
    const Reruns& reruns = *trace.reruns;
    const std::string runs = formatCount(reruns.count, "run");
    std::vector<std::string> sentences{
        !trace.races.empty() ? fmt::format("The check found a race, in {}.", runs)
        : reruns.couldCheck  ? fmt::format("The check found no race in {}. That is no proof: other "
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

} // namespace core
