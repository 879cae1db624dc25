#pragma once
// Pins a program's pageable buffers behind its back, and unpins each before the program could
// notice.

#include "kernels/shim/Pieces.h"
#include "kernels/shim/PinnedMemory.h"

namespace kernels {

/// Any thread may use it. It refers to its arguments.
class Pinner {
public:
    /// `beforeRelease` is told of memory that the program gives up, and must unpin it.
    Pinner(Pieces& pieces, PinnedMemory& pinned, void (*beforeRelease)(guard::Range));

    bool hasAnyOf(guard::Range bytes);
    bool hasAllOf(guard::Range bytes);
    /// With all that it has pinned of these bytes before. False if the driver refuses.
    bool pin(guard::Range bytes, CUcontext context);
    /// Each buffer that has any of the bytes, once the GPU's work has ended. Returns those bytes
    /// with the buffers'.
    guard::Range unpin(guard::Range bytes);
    /// Whether it has unpinned any. A buffer that is pinned after that is one of a series.
    bool hasUnpinned() const { return m_hasUnpinned; }
    /// The driver has dropped them, or is about to.
    void forgetAll();

private:
    struct Buffer {
        std::uint64_t start = 0;
        CUcontext context = nullptr;
    };

    Pieces& m_pieces;
    PinnedMemory& m_pinned;
    void (*m_beforeRelease)(guard::Range);
    std::mutex m_mutex; ///< never held in a call of the driver, which frees memory under its locks
    std::map<std::uint64_t, Buffer> m_buffers; ///< by end
    std::atomic<bool> m_hasUnpinned = false;
};

} // namespace kernels
