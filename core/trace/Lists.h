#pragma once

#include "core/trace/Index.h"

namespace core {

/// Short lists that are each known by one index, so that a Task stays small. A list never changes,
/// so copies of a task can share it. The list `none` is empty.
template <typename Item>
class Lists {
public:
    /// Valid until the next `add`.
    std::span<const Item> operator[](Index list) const
    {
        return list == none ? std::span<const Item>()
                            : Indices{m_starts[list], m_starts[list + 1]}.of(m_items);
    }
    std::vector<Item> copyOf(Index list) const
    {
        return {(*this)[list].begin(), (*this)[list].end()};
    }

    Index add(const std::vector<Item>& items)
    {
        if (items.empty())
            return none;
        m_items.insert(m_items.end(), items.begin(), items.end());
        m_starts.push_back(static_cast<Index>(m_items.size()));
        return static_cast<Index>(m_starts.size() - 2);
    }

    bool empty() const { return m_items.empty(); }
    bool operator==(const Lists&) const = default;

private:
    std::vector<Item> m_items;
    std::vector<Index> m_starts{0};
};

} // namespace core
