#include "kernels/shim/OwnStreams.h"

#include "kernels/shim/Driver.h"

namespace kernels {
namespace {

CUstream makeOwnStream()
{
    CUstream stream = nullptr;
    callDriver("cuStreamCreate", &stream, unsigned{CU_STREAM_NON_BLOCKING});
    return stream;
}

CUevent makeOwnEvent()
{
    CUevent event = nullptr;
    callDriver("cuEventCreate", &event, unsigned{CU_EVENT_DISABLE_TIMING});
    return event;
}

} // namespace

OwnStreams::OwnStreams() : m_idle(makeOwnStream()), m_unrecorded(makeOwnEvent()) {}

void OwnStreams::makeLanes()
{
    m_fork = makeOwnEvent();
    for (Lane& lane : m_lanes)
        lane = {makeOwnStream(), makeOwnEvent()};
}

CUstream OwnStreams::takeLane(core::Index lane, CUstream origin)
{
    if (origin != m_origin)
        join();
    m_origin = origin;
    if (m_taken.none())
        callDriver("cuEventRecord", m_fork, origin);
    if (!m_taken[lane])
        callDriver("cuStreamWaitEvent", m_lanes.at(lane).stream, m_fork, 0U);
    m_taken[lane] = true;
    return m_lanes.at(lane).stream;
}

void OwnStreams::join()
{
    for (std::size_t lane = 0; m_taken.any(); m_taken[lane++] = false) {
        if (!m_taken[lane])
            continue;
        callDriver("cuEventRecord", m_lanes.at(lane).done, m_lanes.at(lane).stream);
        callDriver("cuStreamWaitEvent", m_origin, m_lanes.at(lane).done, 0U);
    }
}

} // namespace kernels
