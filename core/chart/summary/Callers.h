#pragma once
// Ties each host call, and so each kernel, to the framework's operators that it was made in.

#include "core/trace/Trace.h"

namespace core {

class Callers {
public:
    Callers() = default;
    /// Linear in the calls and operators.
    explicit Callers(const Trace& trace);

    /// The innermost operator, or `none`. The call may be `none`.
    Index of(Index call) const { return call < m_ofCall.size() ? m_ofCall[call] : none; }
    /// The operator that this one was called by, or `none`.
    Index above(Index frameworkCall) const { return m_above[frameworkCall]; }
    /// "aten::conv2d › aten::cudnn_convolution": the outermost and the innermost. Empty if none.
    std::string describe(const Trace& trace, Index call) const;

private:
    std::vector<Index> m_ofCall;
    std::vector<Index> m_above;
};

} // namespace core
