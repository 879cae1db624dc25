#include "kernels/shim/StreamGates.h"

#include "kernels/shim/Driver.h"

#include <sys/mman.h>

namespace kernels {
namespace {

constexpr std::size_t flagBytes = std::size_t{StreamGates::places} * 4 * sizeof(std::uint32_t);
constexpr std::size_t allBytes = flagBytes + StreamGates::stagingPlaces * StreamGates::stagingBytes;

} // namespace

// The memory is ours and only registered, so it outlasts any context.
StreamGates::StreamGates()
    : m_memory(static_cast<char*>(
          mmap(nullptr, allBytes, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0)))
{
}

bool StreamGates::prepare(std::uint32_t context)
{
    const std::lock_guard lock(m_mutex);
    if (m_contexts.contains(context) &&
        sideOf(reinterpret_cast<std::uintptr_t>(m_memory)) == Side::Pinned)
        return true;
    void* const memory = m_memory;
    callDriver("cuMemHostRegister_v2", memory, allBytes,
               unsigned{CU_MEMHOSTREGISTER_PORTABLE | CU_MEMHOSTREGISTER_DEVICEMAP});
    CUdeviceptr onGpu = 0;
    if (!callDriver("cuMemHostGetDevicePointer_v2", &onGpu, memory, 0U))
        return false;
    m_onGpu = onGpu;
    m_contexts.insert(context);
    return true;
}

std::atomic<std::uint32_t>& StreamGates::flagOf(core::Index piece, Flag flag) const
{
    return reinterpret_cast<std::atomic<std::uint32_t>*>(m_memory)[piece % places * Flags + flag];
}

/// Writes a flag, and with a count of 2 then waits for the next one.
bool StreamGates::add(CUstream stream, core::Index piece, Flag written, unsigned count)
{
    const CUdeviceptr address =
        m_onGpu + (piece % places * Flags + written) * sizeof(std::uint32_t);
    std::array<CUstreamBatchMemOpParams, 2> steps{};
    steps[0].writeValue.operation = CU_STREAM_MEM_OP_WRITE_VALUE_32;
    steps[0].writeValue.address = address;
    steps[0].writeValue.value = piece + 1;
    steps[1].waitValue.operation = CU_STREAM_MEM_OP_WAIT_VALUE_32;
    steps[1].waitValue.address = address + sizeof(std::uint32_t);
    steps[1].waitValue.value = piece + 1;
    steps[1].waitValue.flags = CU_STREAM_WAIT_VALUE_GEQ;
    return callDriver("cuStreamBatchMemOp_v2", stream, count, steps.data(), 0U);
}

bool StreamGates::addGate(CUstream stream, core::Index piece)
{
    return add(stream, piece, Reached, 2);
}

bool StreamGates::addEnd(CUstream stream, core::Index piece, bool staysShut)
{
    return add(stream, piece, Ended, staysShut ? 2 : 1);
}

char* StreamGates::staging(core::Index place) const
{
    return m_memory + flagBytes + place * stagingBytes;
}

} // namespace kernels
