#pragma once
// A library that loads its code waits for all work on the GPU, and so would end any hold. So the
// piece before such a load is captured as a graph, which its stream gets once the load is over.

#include "kernels/shim/Calls.h"
#include "kernels/shim/Pieces.h"

namespace kernels {

/// It has one piece at most. Any thread may use it.
class Postponed {
public:
    /// As the piece's call is entered. If it is true, call `end` as that returns.
    bool begin(const CUpti_CallbackData& call, const ShimCall& kind);
    void end(const core::rerun::Work& work);
    /// Puts the piece into its stream, behind a gate.
    void send(Pieces& pieces);

private:
    std::mutex m_mutex;
    std::atomic<bool> m_isWaiting = false;
    CUcontext m_context = nullptr;
    std::uint32_t m_contextId = 0;
    CUstream m_stream = nullptr;
    CUstream m_capture = nullptr;
    CUgraphExec m_graph = nullptr;
    Piece m_piece;
};

} // namespace kernels
