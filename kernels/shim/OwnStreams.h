#pragma once
// The streams and events that the shim makes for one thread in one context. They are never
// destroyed.

#include "core/rerun/Plan.h"

#include <cuda.h>

#include <array>
#include <bitset>

namespace kernels {

class OwnStreams {
public:
    /// Makes them in the current context.
    OwnStreams();

    /// A wait for either of these ends at once.
    CUstream idleStream() const { return m_idle; }
    CUevent unrecordedEvent() const { return m_unrecorded; }

    bool hasLanes() const { return m_fork != nullptr; }
    void makeLanes();
    /// Its work follows all that `origin` had when the first lane was taken since the last join.
    CUstream takeLane(core::Index lane, CUstream origin);
    /// Makes that origin wait for the lanes.
    void join();

private:
    struct Lane {
        CUstream stream = nullptr;
        CUevent done = nullptr;
    };

    CUstream m_idle;
    CUevent m_unrecorded;
    CUevent m_fork = nullptr;
    CUstream m_origin = nullptr;
    std::array<Lane, core::rerun::mostLanes> m_lanes{};
    std::bitset<core::rerun::mostLanes> m_taken;
};

} // namespace kernels
