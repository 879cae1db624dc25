#pragma once
// The records that the tracer makes itself and CUPTI does not: ranges, events, buffers and places.
// Any thread may write, and a forked child starts with none of its parent's.

#include "core/trace/TraceBuilder.h"
#include "kernels/injection/SharedFiles.h"

#include <atomic>
#include <mutex>

namespace kernels {

class Journal {
public:
    /// Null outside a recording. It is never destroyed.
    static Journal* get();

    const SharedFiles& files() const { return m_files; }
    /// This process's number in the trace.
    std::uint32_t process();
    /// The time on CUPTI's clock, read without starting CUPTI.
    static core::Nanos now();

    /// Calls `use` with the builder and the process's number, one thread at a time. It never
    /// throws, since its callers run inside the program's calls.
    template <typename Use>
    void write(const Use& use) noexcept
    try {
        const std::lock_guard lock(m_mutex);
        use(m_builder, numberOfProcess());
        if (!m_isCollected)
            writeAtOnce();
    } catch (const std::exception&) {
        m_hasLost = true;
    }

    /// From now on the records wait for `take`. Until then each is written at once: a process with
    /// no CUDA may fork or leave at any time, so it gets no thread of ours.
    void startCollecting();
    core::Trace take();

private:
    explicit Journal(SharedFiles files) : m_files(std::move(files)) {}

    std::uint32_t numberOfProcess();
    void writeAtOnce();

    SharedFiles m_files;
    std::mutex m_mutex;
    core::TraceBuilder m_builder;
    std::uint32_t m_process = 0; ///< 0 until it is needed
    std::size_t m_usesTaken = 0; ///< by the last `take`, which only one thread calls
    bool m_isCollected = false;
    std::atomic<bool> m_hasLost = false;
};

/// Throws an Error if the file cannot take them.
void appendRecords(const core::Trace& batch, const SharedFiles& files);

} // namespace kernels
