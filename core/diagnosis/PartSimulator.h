#pragma once
// Simulates one part of a trace with and without edits, with no regard to its data.

#include "core/diagnosis/SteadyLoop.h"

namespace core {

/// It refers to its arguments.
class PartSimulator {
public:
    struct Result {
        Nanos span = 0;
        /// If the span is scaled up from a sample of a steady loop, the error that this may cause.
        std::optional<Nanos> error{};
    };

    PartSimulator(const Trace& trace, const Lifted& lifted, const Part& part,
                  const Progress& progress);

    Nanos plainSpan();
    /// The edits are of the whole Program, and must stay where they are while this lives.
    Result spanWith(const std::vector<const Edit*>& edits);

private:
    void prepare();
    Nanos spanOf(const Program& program) const;
    Nanos changeInFull(const std::vector<const Edit*>& edits);

    const Trace& m_trace;
    const Lifted& m_lifted;
    const Part& m_part;
    const Progress& m_progress;
    bool m_isPrepared = false;
    std::optional<SteadyLoop> m_loop;
    std::optional<Slice> m_slice;    ///< for a part that is not the whole
    std::optional<Nanos> m_fullSpan; ///< unedited
    Program m_edited; ///< kept between simulations, since fresh memory costs as much as copying
};

} // namespace core
