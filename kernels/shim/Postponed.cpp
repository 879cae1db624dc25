#include "kernels/shim/Postponed.h"

#include "kernels/shim/Driver.h"

namespace kernels {

bool Postponed::begin(const CUpti_CallbackData& call, const ShimCall& kind)
{
    const std::lock_guard lock(m_mutex);
    CUstream stream = streamOf(call, kind);
    // Another thread may have to send it, and cannot name this thread's own stream.
    if (m_capture != nullptr || kind.isBlocking || kind.replacedIn != nullptr ||
        addressOf(stream) == core::rerun::threadsStream ||
        !callDriver("cuStreamCreate", &m_capture, unsigned{CU_STREAM_NON_BLOCKING}) ||
        !callDriver("cuStreamBeginCapture_v2", m_capture, CU_STREAM_CAPTURE_MODE_RELAXED))
        return false;
    m_context = call.context;
    m_contextId = call.contextUid;
    m_stream = stream;
    return setStream(call, kind, m_capture);
}

void Postponed::end(const core::rerun::Work& work)
{
    const std::lock_guard lock(m_mutex);
    CUgraph graph = nullptr;
    callDriver("cuStreamEndCapture", m_capture, &graph);
    if (!callDriver("cuGraphInstantiateWithFlags", &m_graph, graph, 0ULL))
        std::abort(); // a run that lacks the work must not be compared
    callDriver("cuGraphDestroy", graph);
    callDriver("cuStreamDestroy_v2", m_capture);
    m_piece = {work};
    m_isWaiting = true;
}

void Postponed::send(Pieces& pieces)
{
    if (!m_isWaiting)
        return;
    const std::lock_guard lock(m_mutex);
    if (!m_isWaiting)
        return;
    const InContext own(m_context);
    const bool isGated = pieces.enter(m_piece, m_stream, m_contextId);
    callDriver("cuGraphLaunch", m_graph, m_stream);
    isGated ? pieces.leave(m_piece, m_stream) : pieces.log(m_piece.work);
    m_capture = nullptr;
    m_isWaiting = false;
}

} // namespace kernels
