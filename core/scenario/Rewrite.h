#pragma once
// The editor's gestures, as changes of the text. Each keeps the comments and all other lines as
// they are. One that is applied to a line in a loop changes all its turns. They throw an Error that
// says why, if the gesture makes no sense or the new text would not be a scenario.

#include "core/trace/Trace.h"

namespace core::scenario {

/// Where a bar is dropped: in a stream, between two of that stream's bars.
struct Drop {
    std::string stream{}; ///< its name, as `Script` gives it; empty for a new stream
    Written after{};      ///< the bar on its left, if there is one
    Written before{};     ///< and on its right
};

std::string withBarMoved(std::string_view text, Written bar, const Drop& drop);
std::string withBarStretched(std::string_view text, Written bar, double factor);
/// Records an event after the first bar, and makes the second wait for it.
std::string withWaitAdded(std::string_view text, Written from, Written to);
std::string withLineRemoved(std::string_view text, Index line);
/// Adds the joins, records and waits of `removeRaces`. A wait is made only in the turns that need
/// it.
std::string withRacesRemoved(std::string_view text);

/// `values` has the new text of some params' values, by name.
std::string withParams(std::string_view text, const std::map<std::string, std::string>& values);

} // namespace core::scenario
