#pragma once
// The buffers that CUPTI writes its records into. It calls in from the program's threads and from
// its own, so the callbacks only move buffers between lists.

#include <cupti.h>

#include <cstdint>
#include <functional>
#include <span>

namespace kernels {

void CUPTIAPI lendBuffer(std::uint8_t** buffer, std::size_t* size, std::size_t* mostRecords);
void CUPTIAPI takeBuffer(CUcontext context, std::uint32_t stream, std::uint8_t* buffer,
                         std::size_t size, std::size_t validBytes);

/// CUPTI holds a buffer back while any record in it is unfinished. From this call on, buffers are
/// only as large as the program fills in a moment, so that little is ever held back.
void sizeBuffersByDemand();

/// Takes the page faults of a first burst of records on the calling thread, not on the program's.
void reserveBuffers();

/// Passes the records of up to `mostBytes` of filled buffers to `use`, then frees those for reuse.
/// True if more are waiting.
bool drainBuffers(std::size_t mostBytes,
                  const std::function<void(std::span<const CUpti_Activity* const>)>& use);

} // namespace kernels
