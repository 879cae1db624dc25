#pragma once
// Gates in a stream, made of the driver's writes of and waits for values in mapped memory. The host
// reads and opens them with no call of CUDA, so that no lock of the driver's can keep one shut.

#include "core/trace/Index.h"

#include <cuda.h>

#include <atomic>
#include <mutex>
#include <set>

namespace kernels {

/// Any thread may use it. It is never destroyed.
class StreamGates {
public:
    /// Pieces whose numbers differ by this share their place.
    static constexpr core::Index places = 4096;
    static constexpr std::size_t stagingBytes = 1 << 20;
    static constexpr core::Index stagingPlaces = 16;

    StreamGates();

    /// Makes the gates known to the current context. False if that fails.
    bool prepare(std::uint32_t context);
    /// Before the piece's call, and after it. False if the driver refuses.
    bool addGate(CUstream stream, core::Index piece);
    bool addEnd(CUstream stream, core::Index piece, bool staysShut);

    bool isReached(core::Index piece) const { return isSet(piece, Reached); }
    bool hasEnded(core::Index piece) const { return isSet(piece, Ended); }
    void open(core::Index piece) { set(piece, Open); }
    /// For a piece that has no end in its stream.
    void end(core::Index piece) { set(piece, Reached), set(piece, Ended); }
    /// Lets the stream go on behind an end that stays shut.
    void resume(core::Index piece) { set(piece, Resumed); }
    /// Pinned memory for an upload.
    char* staging(core::Index place) const;

private:
    enum Flag : std::uint8_t { Reached, Open, Ended, Resumed, Flags };

    std::atomic<std::uint32_t>& flagOf(core::Index piece, Flag flag) const;
    bool isSet(core::Index piece, Flag flag) const { return flagOf(piece, flag) == piece + 1; }
    void set(core::Index piece, Flag flag) { flagOf(piece, flag) = piece + 1; }
    bool add(CUstream stream, core::Index piece, Flag written, unsigned count);

    char* m_memory;
    std::atomic<CUdeviceptr> m_onGpu = 0;
    std::mutex m_mutex;
    std::set<std::uint32_t> m_contexts;
};

} // namespace kernels
