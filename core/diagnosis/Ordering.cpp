#include "core/diagnosis/Ordering.h"

namespace core {

Ordering::Ordering(const StreamRules& rules, bool eventsFence)
    : m_rules(rules),
      m_eventsFence(eventsFence),
      m_streams(rules.kinds.size()),
      m_contexts(rules.kinds.size()),
      m_events(rules.eventCount)
{
}

bool Ordering::pass(Index call)
{
    bool known = false;
    const auto& uses = m_rules.eventUses;
    for (; m_nextUse < uses.size() && uses[m_nextUse].call <= call; ++m_nextUse) {
        const EventUse& use = uses[m_nextUse];
        if (use.event != none) {
            std::optional<Ending>& event = m_events[use.event];
            if (use.records)
                event = before(use.stream).ending;
            else if (event && event->time > m_streams[use.stream].ending.time)
                m_streams[use.stream] = {*event, Hold::Event};
            known = event.has_value();
        }
        Fence& fence = m_contexts[m_rules.contexts[use.stream]];
        if (m_eventsFence && m_rules.kinds[use.stream] == StreamKind::Default)
            fence.onDefault = before(use.stream).ending;
        else if (m_eventsFence && use.isFence && fence.onBlocking.time > fence.onDefault.time)
            fence.onDefault = fence.onBlocking;
    }
    return known;
}

Ordering::Dependency Ordering::before(Index stream) const
{
    const StreamKind kind = m_rules.kinds[stream];
    if (kind == StreamKind::Migrations)
        return {};
    const Fence& fence = m_contexts[m_rules.contexts[stream]];
    const Ending& across = kind == StreamKind::Default ? fence.onBlocking : fence.onDefault;
    if (kind != StreamKind::NonBlocking && across.time > m_streams[stream].ending.time)
        return {across, Hold::DefaultStream};
    return m_streams[stream];
}

void Ordering::add(Index stream, Ending ending)
{
    m_streams[stream] = {ending, Hold::Stream};
    Fence& fence = m_contexts[m_rules.contexts[stream]];
    if (m_rules.kinds[stream] == StreamKind::Default)
        fence.onDefault = ending;
    else if (m_rules.kinds[stream] == StreamKind::Blocking && ending.time > fence.onBlocking.time)
        fence.onBlocking = ending;
}

} // namespace core
