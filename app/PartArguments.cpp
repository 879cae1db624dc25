#include "app/PartArguments.h"

#include <fmt/format.h>

namespace app {
namespace {

core::Nanos instant(const std::string& text, core::Nanos unset, core::Nanos end)
{
    const auto time = text.empty()    ? unset
                      : text == "end" ? end
                      : text == "0"   ? 0
                                      : core::parseDuration(text);
    if (!time || (*time < 0 && !text.empty()))
        core::refuse(fmt::format("'{}' is not a time. Write it like 250us, 1.5ms or 2s.",
                                 core::printable(text, 40)));
    return *time;
}

} // namespace

core::Index chosenPhase(const core::Phases& phases, const Arguments& arguments)
{
    return arguments.phase ? phaseNumbered(phases, *arguments.phase) : core::none;
}

core::Span chosenTime(const Arguments& arguments, core::Span unset, core::Nanos end)
{
    const core::Span span{instant(arguments.from, unset.start, end),
                          instant(arguments.to, unset.end, end)};
    if (span.length() <= 0 || span.start >= end)
        core::refuse(fmt::format("--from must come before --to, and before the trace ends at {}.",
                                 core::formatDuration(end)));
    return span;
}

std::optional<core::Focus> chosenFocus(const core::Trace& trace, const core::Phases& phases,
                                       const Arguments& arguments)
{
    if (arguments.phase)
        return phaseFocus(phases, chosenPhase(phases, arguments));
    if (arguments.range)
        return rangeFocus(trace, *arguments.range);
    if (arguments.from.empty() && arguments.to.empty())
        return std::nullopt;
    const core::Nanos end =
        std::max(gpuSpan(trace).end, trace.calls.empty() ? 0 : trace.calls.back().end) + 1;
    const core::Span window = chosenTime(arguments, {0, end}, end);
    return windowFocus(trace, window,
                       fmt::format("{} to {}", core::formatDuration(window.start),
                                   core::formatDuration(window.end)));
}

} // namespace app
