#pragma once
// What a wait for an event is sure of. It is for the record that was made last. Where threads share
// an event, that can be any of several, and only what all of them mark is promised.

#include "core/engine/Clock.h"

namespace core {

class EventRecords {
public:
    explicit EventRecords(const Program& program);

    /// Call these for the steps in the order of a walk. `host` is the thread's clock in the call.
    void record(Index index, Stamp issued, const Clock& host, Ordering<Clocks>& ordering);
    /// Empty if no record is sure to come first. Then nothing waits.
    std::optional<Clock> awaitedBy(Index index, Stamp issued, const Clock& host) const;

    /// A wait can be for a record that the walk comes to only later. So a Program with shared
    /// events is walked until this, which is asked after each walk, is false.
    bool hasLearnt();
    bool isAnyShared() const { return m_isAnyShared; }

private:
    struct Marked {
        Stamp issued{};
        Clock host{};
        Clock work{};
        /// By series: what a record there would mark if it came after this one.
        std::vector<Clock> atLeast{};
    };
    /// The steps that record an event from one thread in one stream. Each marks all that the one
    /// before it did.
    struct Series {
        Index stream = none;
        std::vector<Index> steps{};
    };
    struct Event {
        std::map<std::pair<Index, Index>, Series> series{}; ///< by thread and stream
        Index last = none;                                  ///< the step that the walk passed last
        Index thread = none;                                ///< the first to use it
        bool isShared = false;
    };

    std::optional<Clock> ofShared(const Event& event, Stamp issued, const Clock& host) const;

    const Program& m_program;
    std::map<Index, Event> m_events;  ///< by handle
    std::map<Index, Marked> m_marked; ///< by step; only what something may wait for
    bool m_isAnyShared = false;
    bool m_hasLearnt = false;
    bool m_knowsAll = false; ///< a walk has passed every record
};

} // namespace core
