#include "kernels/shim/Pinner.h"

#include "kernels/shim/Driver.h"
#include "kernels/shim/Releases.h"

namespace kernels {

Pinner::Pinner(Pieces& pieces, PinnedMemory& pinned, void (*beforeRelease)(guard::Range))
    : m_pieces(pieces), m_pinned(pinned), m_beforeRelease(beforeRelease)
{
}

bool Pinner::hasAnyOf(guard::Range bytes)
{
    const std::lock_guard lock(m_mutex);
    const auto next = m_buffers.upper_bound(bytes.start);
    return next != m_buffers.end() && next->second.start < bytes.end;
}

bool Pinner::hasAllOf(guard::Range bytes)
{
    const std::lock_guard lock(m_mutex);
    const auto next = m_buffers.lower_bound(bytes.end);
    return next != m_buffers.end() && next->second.start <= bytes.start;
}

bool Pinner::pin(guard::Range bytes, CUcontext context)
{
    watchReleases(m_beforeRelease);
    const auto [start, end] = unpin(bytes);
    if (!callDriver("cuMemHostRegister_v2", pointerAt<void*>(start), std::size_t{end - start},
                    unsigned{CU_MEMHOSTREGISTER_PORTABLE}))
        return false;
    m_pinned.add(start, end - start, false);
    const std::lock_guard lock(m_mutex);
    m_buffers[end] = {start, context};
    return true;
}

guard::Range Pinner::unpin(guard::Range bytes)
{
    std::vector<Buffer> gone;
    {
        const std::lock_guard lock(m_mutex);
        for (auto next = m_buffers.upper_bound(bytes.start);
             next != m_buffers.end() && next->second.start < bytes.end;
             next = m_buffers.erase(next)) {
            gone.push_back(next->second);
            bytes = {std::min(bytes.start, next->second.start), std::max(bytes.end, next->first)};
        }
    }
    for (const auto& [start, context] : gone) {
        m_hasUnpinned = true;
        m_pieces.drain();
        m_pinned.remove(start);
        const InContext own(context);
        callDriver("cuCtxSynchronize");
        callDriver("cuMemHostUnregister", pointerAt<void*>(start));
    }
    return bytes;
}

void Pinner::forgetAll()
{
    const std::lock_guard lock(m_mutex);
    m_buffers.clear();
}

} // namespace kernels
