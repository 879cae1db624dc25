#pragma once
// A long part that keeps one pace need not be simulated in full. It is cut into blocks of equally
// many operations, and a few of those stand for all. Each is simulated after the block before it,
// and that one's time alone is taken off, so that filling and draining the GPU do not count.

#include "core/lift/Slice.h"

namespace core {

/// It refers to its arguments.
class SteadyLoop {
public:
    /// Empty if the part is short or unsteady, or if its samples do not replay as they ran.
    static std::optional<SteadyLoop> find(const Trace& trace, const Lifted& lifted,
                                          const Part& part, const Progress& progress);

    struct Estimate {
        Nanos change = 0;
        Nanos error = 0; ///< twice the standard error
    };

    Nanos plainSpan() const;
    /// The edits are of the whole Program, and must stay where they are while this lives.
    Estimate changeBy(const std::vector<const Edit*>& edits);

private:
    struct Block {
        Indices operations{};
        Nanos time = 0;     ///< from the end of the block before to its own
        Indices inferred{}; ///< from the first to the last step that submits one with no call
    };
    struct Window {
        Part part;
        Indices inferred;
    };
    struct Sample {
        Window before;
        Window both;
        double measured = 0;
        double plain = 0;
    };

    SteadyLoop(const Trace& trace, const Lifted& lifted, Nanos span, const Progress& progress);

    static std::vector<Block> cut(const Trace& trace, const Part& part, Index length);
    static bool isSteady(std::vector<Block> blocks, Nanos span);
    void sample(std::vector<Block> blocks);
    std::vector<double> timesWith(const std::vector<const Edit*>& edits) const;
    double total(double Sample::* time) const;

    const Trace* m_trace;
    const Lifted* m_lifted;
    const Progress* m_progress;
    double m_span;
    std::vector<Sample> m_samples;
    // Whether any sample may have them.
    std::vector<bool> m_hasStep;
    std::vector<bool> m_hasTask;
    std::map<const Edit*, Edit> m_narrowed; ///< to those
};

} // namespace core
