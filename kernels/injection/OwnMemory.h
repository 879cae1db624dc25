#pragma once

#include <sys/uio.h>
#include <unistd.h>

#include <cstdint>

namespace kernels {

/// Copies this process's memory through the kernel, so that a bad address is no crash. It returns
/// how many bytes there were. A signal handler may call it.
inline std::size_t copySafely(std::uintptr_t from, void* to, std::size_t bytes)
{
    const iovec target{to, bytes};
    const iovec source{reinterpret_cast<void*>(from), bytes}; // NOLINT(performance-no-int-to-ptr)
    const ssize_t copied = process_vm_readv(getpid(), &target, 1, &source, 1, 0);
    return copied < 0 ? 0 : static_cast<std::size_t>(copied);
}

} // namespace kernels
