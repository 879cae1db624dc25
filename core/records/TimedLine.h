#pragma once

#include "core/trace/SpanSet.h"

#include <optional>
#include <string>

namespace core {

/// A line of an .sstrace in the form that the writer gives to calls and operations:
/// `{"type":"TYPE","start":START,"end":END,"correlation":ID`, and then the rest.
struct TimedLine {
    std::string_view type;
    Span span{};
    std::uint32_t correlation = 0;
    std::string_view rest{}; ///< from its comma on

    /// Nothing for a line of any other form, or with a number that the reader would refuse.
    static std::optional<TimedLine> of(std::string_view line);
    void appendTo(std::string& text) const;
};

} // namespace core
