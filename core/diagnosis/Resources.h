#pragma once

#include "core/trace/Trace.h"

namespace core {

/// With one copy engine, `Uploads` stands for both directions.
enum class Engine { Compute, Uploads, Downloads, Other };
inline constexpr Index enginesPerGpu = 4;

/// The hardware that operations compete for: each engine of each GPU has an index.
class Resources {
public:
    explicit Resources(const Trace& trace);

    Index count() const { return static_cast<Index>(m_devices.size()) * enginesPerGpu; }
    Index of(const Operation& op) const;
    static Engine engine(Index resource) { return static_cast<Engine>(resource % enginesPerGpu); }
    const Device& device(Index resource) const { return m_devices[resource / enginesPerGpu]; }

    /// The part of an operation's time for which it needs its resource to itself. It is under 1
    /// for a grid with fewer blocks than SMs, and for operations that were seen to run together.
    double demand(Index op) const { return m_demands[op]; }
    /// The share of the GPU's room for blocks that a kernel asks for; 0 if that is unknown.
    double room(const Operation& kernel) const;

private:
    const Trace& m_trace;
    std::vector<Device> m_devices;
    std::vector<Index> m_deviceOf; ///< by stream
    std::vector<float> m_demands;
};

} // namespace core
