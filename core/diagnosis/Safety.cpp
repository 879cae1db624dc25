#include "core/diagnosis/Safety.h"

#include "core/engine/Races.h"

#include <fmt/ranges.h>

namespace core {

SafetyCheck checkDoubts(std::span<const Doubt> doubts, const Program& edited)
{
    const bool isExact = hasExactAccesses(edited);
    bool loosens = false;
    std::vector<std::string_view> open;
    for (const auto& [question, accessesAnswer] : doubts) {
        const bool isAsked = *question != 0;
        loosens |= isAsked;
        if (isAsked && !(isExact && accessesAnswer) && std::ranges::count(open, question) == 0)
            open.emplace_back(question);
    }
    if (!open.empty())
        return {Safety::Unknown, fmt::format("{}", fmt::join(open, " "))};
    return {Safety::Safe, loosens ? "All its buffers are known, and this makes no race."
                                  : "It loosens no order."};
}

std::string describeSafety(const SafetyCheck& check)
{
    if (check.reason.empty())
        return {};
    switch (check.safety) {
    case Safety::Safe: return "It keeps the result. " + check.reason;
    case Safety::NeedsChange: return "It needs a change to keep the result. " + check.reason;
    case Safety::Unknown:
        return "The trace cannot tell whether it keeps the result. " + check.reason +
               " The gain holds only if so.";
    case Safety::Breaks: return "It breaks the result. " + check.reason;
    }
    return {};
}

} // namespace core
