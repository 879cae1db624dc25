#pragma once
// CUPTI's numbers and names. The tracer gets them live; nvprof and Nsight Systems store them.

#include "core/trace/Trace.h"

namespace core {

/// Nsight Systems adds 11 to 13 for unified memory.
OperationKind cuptiCopyKind(std::int64_t kind);
MemoryKind cuptiMemoryKind(std::int64_t kind);
SyncKind cuptiSyncKind(std::int64_t type);
StreamKind cuptiStreamKind(std::int64_t flag);
const char* cuptiOverheadName(std::int64_t kind);

/// "cudaMemcpyAsync" for cudaMemcpyAsync_ptsz_v7000.
std::string_view plainCallName(std::string_view name);
/// A name that is not mangled comes back as it is.
std::string demangled(const std::string& name);

} // namespace core
