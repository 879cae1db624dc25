#include "core/phases/Focus.h"

#include "core/base/Error.h"
#include "core/phases/Landmarks.h"

#include <fmt/ranges.h>

#include <set>

namespace core {
namespace {

[[noreturn]] void refuseRange(const Trace& trace, std::string_view name)
{
    constexpr std::size_t mostListed = 20;
    std::set<std::string> known;
    for (const HostCall& range : trace.ranges) {
        if (known.size() == mostListed)
            break;
        known.insert(printable(trace.names[range.name], 40));
    }
    refuse(known.empty() ? "The trace has no named ranges. Add NVTX ranges to the program, or "
                           "choose by --phase or by --from and --to."
                         : fmt::format("The trace has no range '{}'. It has: {}.",
                                       printable(name, 40), fmt::join(known, ", ")));
}

} // namespace

Focus wholeFocus(const Trace& trace)
{
    return {.part = wholeOf(trace)};
}

Focus phaseFocus(const Phases& phases, Index index)
{
    const Phase& phase = phases.all[index];
    return {phases.areSeveral() || index != phases.main ? phase.name : "", phase.part, index};
}

Index phaseNumbered(const Phases& phases, int number)
{
    if (number >= 1 && number <= std::ssize(phases.all))
        return static_cast<Index>(number - 1);
    std::vector<std::string> known;
    known.reserve(phases.all.size());
    for (const Phase& phase : phases.all)
        known.push_back(fmt::format("{} ({})", known.size() + 1, phase.name));
    refuse(known.empty()
               ? "The trace holds no GPU work, so it has no phases. Choose none: leave out --phase."
               : fmt::format("The trace has no phase {}. It has: {}.", number,
                             fmt::join(known, ", ")));
}

Focus mainFocus(const Trace& trace, const Phases& phases)
{
    return phases.main == none ? wholeFocus(trace) : phaseFocus(phases, phases.main);
}

Focus windowFocus(const Trace& trace, Span window, std::string name)
{
    Part part = partOf(trace, startingIn(trace.operations, window));
    if (part.operations.empty())
        part.calls = startingIn(trace.calls, window);
    return {std::move(name), part, none, window};
}

Focus rangeFocus(const Trace& trace, const HostCall& range)
{
    Part part = partOf(trace, Submitted(trace).within({range.start, range.end}));
    if (part.operations.empty())
        part = {{}, startingIn(trace.calls, {range.start, range.end}), {range.start, range.end}};
    return {printable(trace.names[range.name], 40), part};
}

Focus rangeFocus(const Trace& trace, std::string_view name)
{
    std::vector<HostCall> named;
    for (const auto* list : {&trace.ranges, &trace.operators}) {
        if (named.empty())
            std::ranges::copy_if(*list, std::back_inserter(named), [&](const HostCall& range) {
                return trace.names[range.name] == name;
            });
    }
    if (named.empty())
        refuseRange(trace, name);
    HostCall all = named.front();
    all.end = std::ranges::max(named, {}, &HostCall::end).end;
    const Submitted submitted(trace);
    std::size_t held = 0;
    for (const HostCall& range : named)
        held += submitted.within({range.start, range.end}).size();
    if (held * 5 >= std::size_t{submitted.within({all.start, all.end}).size()} * 4)
        return rangeFocus(trace, all);
    const auto middle = named.begin() + std::ssize(named) / 2;
    std::ranges::nth_element(named, middle, {},
                             [](const HostCall& range) { return range.end - range.start; });
    Focus typical = rangeFocus(trace, *middle);
    typical.name += fmt::format(", a typical one of {}", formatCount(std::ssize(named)));
    return typical;
}

std::vector<Activity> analyse(const Trace& trace, const Focus& focus)
{
    return focus.window ? analyse(trace, *focus.window) : analyse(trace, focus.part.operations);
}

Scope scopeOf(const Focus& focus)
{
    return focus.name.empty() ? Scope() : Scope{focus.part.operations, focus.name};
}

} // namespace core
