#pragma once
// Vector clocks. Work is divided into chains, each of which is sure to run in order. A Clock holds,
// for every chain, how much of it is sure to have ended.

#include "core/engine/Ordering.h"

#include <memory>

namespace core {

/// A place in a chain. It counts from 1.
struct Stamp {
    Index chain = none;
    Index count = 0;
};

/// A copy costs a pointer, and every other operation is linear in the chains.
class Clock {
public:
    bool has(Stamp stamp) const { return at(stamp.chain) >= stamp.count; }

    Clock with(Stamp stamp) const
    {
        std::vector<Index> counts = m_counts ? *m_counts : std::vector<Index>();
        counts.resize(std::max<std::size_t>(counts.size(), stamp.chain + 1));
        counts[stamp.chain] = stamp.count;
        return Clock(std::move(counts));
    }

    /// What either is sure of.
    friend Clock operator|(const Clock& a, const Clock& b)
    {
        if (a.covers(b) || b.covers(a))
            return a.covers(b) ? a : b;
        std::vector<Index> counts(std::max(a.size(), b.size()));
        for (Index chain = 0; chain < counts.size(); ++chain)
            counts[chain] = std::max(a.at(chain), b.at(chain));
        return Clock(std::move(counts));
    }
    /// What both are sure of.
    friend Clock operator&(const Clock& a, const Clock& b)
    {
        std::vector<Index> counts(std::min(a.size(), b.size()));
        for (Index chain = 0; chain < counts.size(); ++chain)
            counts[chain] = std::min(a.at(chain), b.at(chain));
        return Clock(std::move(counts));
    }

    bool covers(const Clock& other) const
    {
        for (Index chain = 0; m_counts != other.m_counts && chain < other.size(); ++chain) {
            if (at(chain) < other.at(chain))
                return false;
        }
        return true;
    }

    Clock() = default;

private:
    explicit Clock(std::vector<Index> counts)
        : m_counts(std::make_shared<const std::vector<Index>>(std::move(counts)))
    {
    }

    std::size_t size() const { return m_counts ? m_counts->size() : 0; }
    Index at(Index chain) const { return chain < size() ? (*m_counts)[chain] : 0; }

    std::shared_ptr<const std::vector<Index>> m_counts;
};

/// The points of an Ordering.
struct Clocks {
    using Point = Clock;

    static Clock join(const Clock& own, const Clock& other, Tie /*why*/) { return own | other; }
};

} // namespace core
