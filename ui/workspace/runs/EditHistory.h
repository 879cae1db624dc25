#pragma once

#include "core/trace/Change.h"

#include <optional>
#include <utility>

namespace ui {

/// The earlier and later states of one run's list of edits.
class EditHistory {
public:
    using List = std::vector<core::Change>;

    /// Call it before the list changes from `now`. Changes in a row to the one entry `dragged`, as
    /// a slider makes them, are one step.
    void leave(const List& now, std::optional<std::size_t> dragged)
    {
        if (!dragged || dragged != m_dragged)
            m_earlier.push_back(now);
        m_dragged = dragged;
        m_later.clear();
    }

    bool canUndo() const { return !m_earlier.empty(); }
    bool canRedo() const { return !m_later.empty(); }
    List undo(const List& now) { return step(now, m_earlier, m_later); }
    List redo(const List& now) { return step(now, m_later, m_earlier); }

private:
    List step(const List& now, std::vector<List>& from, std::vector<List>& to)
    {
        m_dragged.reset();
        if (from.empty())
            return now;
        to.push_back(now);
        List next = std::move(from.back());
        from.pop_back();
        return next;
    }

    std::vector<List> m_earlier;
    std::vector<List> m_later;
    std::optional<std::size_t> m_dragged;
};

} // namespace ui
