#pragma once
// Where streams record events and wait for them. A trace has only the calls, so the instants on the
// GPU follow from the ordering rules and the operations' ends.

#include "core/trace/Trace.h"

namespace core {

struct EventMark {
    Nanos time = 0;    ///< when the event is complete, or when the wait ends
    Nanos reached = 0; ///< when the stream came to it
    Index stream = 0;
    Index call = 0;
    bool isWait = false;
    /// For a wait: where and when its event was recorded. The stream is `none` if it was not.
    Index fromStream = none;
    Nanos fromTime = 0;
    std::int64_t event = 0;
};

/// By time. A record that nothing waits for is left out, unless a scenario names it. Linear.
std::vector<EventMark> eventMarks(const Trace& trace);

/// Empty unless a scenario gives it one.
std::string eventName(const Trace& trace, const EventMark& mark);

} // namespace core
