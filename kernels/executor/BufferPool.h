#pragma once

#include "core/workload/Experiment.h"

#include <list>

namespace kernels {

/// Owns the buffers of scripts. Those that the next run needs too are kept, with their inputs:
/// pinning and filling them would take longer than the run itself.
class BufferPool {
public:
    /// What a run may use, counting what the pool would give back.
    core::FreeMemory available() const;
    /// Frees every buffer that is not among `wanted`.
    void keepOnly(const std::vector<core::Buffer>& wanted);
    /// Allocates the buffer and fills it, if this is its first use.
    std::byte* address(const core::Buffer& buffer);

    /// Sets every byte of all but the inputs to 0xFF, which as a float is not a number, or to 0.
    void poison(const std::vector<core::Buffer>& buffers);
    /// The results are valid until the next call.
    core::Results results(const std::vector<core::Buffer>& buffers);

private:
    using Memory = std::unique_ptr<void, void (*)(void*)>;
    struct Entry {
        core::Buffer buffer;
        Memory memory;
    };
    static Memory allocate(const core::Buffer& buffer);

    std::vector<Entry> m_entries;
    std::list<std::vector<std::byte>> m_fetched; ///< copies of results that stay on the GPU
};

} // namespace kernels
