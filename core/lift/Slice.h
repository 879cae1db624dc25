#pragma once
// The Program of one part of a trace. Simulating it costs what that part costs, however long the
// rest of the trace is.

#include "core/lift/Lift.h"
#include "core/trace/Part.h"

namespace core {

class Slice {
public:
    /// `whole` is as lifted. What the part waited for outside itself counts as done. It is for
    /// timing alone, and has no accesses. The steps that stand for no call are searched for the
    /// part's, so `inferred` saves time where it is known which of them can be.
    Slice(const Trace& trace, const Program& whole, const Part& part,
          std::optional<Indices> inferred = {});

    const Program& program() const { return m_program; }
    /// An edit of the whole Program, for this one. It leaves out what lies outside.
    Edit renumbered(Edit edit) const;

private:
    /// From the whole Program's indices; `none` for what is left out.
    struct Numbers {
        Indices recorded; ///< they come first, in their order
        Indices added;    ///< by lifting
        std::vector<Index> ofAdded = std::vector<Index>(added.size(), none);

        Index operator()(Index index) const
        {
            return recorded.has(index) ? index - recorded.first
                   : added.has(index)  ? ofAdded[index - added.first]
                                       : none;
        }
    };

    void number(const Program& whole);
    void addStep(Step step, const Program& whole);

    Numbers m_steps;
    Numbers m_tasks;
    Program m_program;
};

/// Passes each index of a step or a task in the edit through these, and drops those that give
/// `none`.
template <typename OfStep, typename OfTask>
void renumber(Edit& edit, const OfStep& ofStep, const OfTask& ofTask)
{
    const auto pass = []<typename Item>(std::vector<Item>& items, const auto& numberOf) {
        auto kept = items.begin();
        for (Item item : items) {
            Index* index = nullptr;
            if constexpr (std::is_same_v<Item, Index>)
                index = &item;
            else
                index = &item.index;
            if (*index = numberOf(*index); *index != none)
                *kept++ = item;
        }
        items.erase(kept, items.end());
    };
    std::visit(
        [&](auto& held) {
            if constexpr (requires { held.tasks; })
                pass(held.tasks, ofTask);
            if constexpr (requires { held.steps; })
                pass(held.steps, ofStep);
            if constexpr (requires { held.eventSteps; })
                pass(held.eventSteps, ofStep);
        },
        edit);
}

} // namespace core
