#pragma once
// The simulator's graph of who waits for whom. A milestone is the end of a task, or the moment when
// two other milestones have both been reached. Tasks and host threads wait for milestones.

#include "core/engine/Ordering.h"

namespace core {

class Milestones {
public:
    /// The first ones are the tasks' ends, by task. With `none` there is nothing to wait for.
    struct Point {
        Index index = none;
    };
    enum class Kind : std::uint8_t { Task, Thread, Milestone };
    struct Waiter {
        Kind kind;
        Index index;
    };

    explicit Milestones(std::size_t tasks) : m_nodes(tasks) {}

    bool isReached(Point point) const
    {
        return point.index == none || m_nodes[point.index].missing == 0;
    }

    /// For a point that is reached, the task whose end did that; `none` if there was none.
    Index lastTask(Point point) const
    {
        return point.index == none ? none : m_nodes[point.index].lastTask;
    }

    Point join(Point own, Point other, Tie /*why*/)
    {
        if (isReached(own) && isReached(other))
            return turnOf(other) > turnOf(own) ? other : own;
        if (isReached(own) || isReached(other) || own.index == other.index)
            return isReached(own) ? other : own;
        const auto both = static_cast<Index>(m_nodes.size());
        m_nodes.push_back({.missing = 2});
        notify(own, {Kind::Milestone, both});
        notify(other, {Kind::Milestone, both});
        return {both};
    }

    /// The point must not be reached yet.
    void notify(Point point, Waiter waiter)
    {
        if (m_spareLink == none) {
            m_spareLink = static_cast<Index>(m_links.size());
            m_links.push_back({waiter, none});
        }
        const Index link = std::exchange(m_spareLink, m_links[m_spareLink].next);
        m_links[link] = {waiter, std::exchange(m_nodes[point.index].firstLink, link)};
    }

    /// Marks the task as ended, and passes `release` each task or thread that this lets go.
    template <typename Release>
    void reach(Index task, const Release& release)
    {
        ++m_turns;
        for (Index reached = task; reached != none;) {
            Index link = std::exchange(m_nodes[reached], {none, task, m_turns, 0}).firstLink;
            while (link != none) {
                const auto [waiter, next] = m_links[link];
                m_links[link].next = std::exchange(m_spareLink, link);
                link = next;
                if (waiter.kind != Kind::Milestone)
                    release(waiter);
                else if (--m_nodes[waiter.index].missing == 0)
                    m_reached.push_back(waiter.index);
            }
            reached = m_reached.empty() ? none : m_reached.back();
            if (reached != none)
                m_reached.pop_back();
        }
    }

private:
    struct Node {
        Index firstLink = none;
        Index lastTask = none;
        Index turn = 0; ///< counts the tasks in the order in which they end, from 1
        Index missing = 1;
    };
    struct Link {
        Waiter waiter;
        Index next;
    };

    Index turnOf(Point point) const { return point.index == none ? 0 : m_nodes[point.index].turn; }

    std::vector<Node> m_nodes;
    std::vector<Link> m_links;
    std::vector<Index> m_reached; ///< a stack, since chains of milestones can be very long
    Index m_spareLink = none;     ///< the first of a list of those that can be used again
    Index m_turns = 0;
};

} // namespace core
