#pragma once

#include "kernels/injection/Journal.h"
#include "kernels/injection/ProfiledRanges.h"
#include "kernels/tracer/Tracer.h"

#include <semaphore.h>
#include <unistd.h>

#include <chrono>

namespace kernels {

/// Traces a process from the start of CUDA on, and writes its records from a thread of its own. A
/// fault ends the recording with a sentence in the status file, and never the program.
class Recorder {
public:
    explicit Recorder(Journal& journal);

    /// False in a forked child, which has no thread of ours, and where a flush would hang.
    bool isInItsProcess() const { return getpid() == m_process; }
    /// Waits for so long until all is written, and CUPTI is left alone. It takes no lock and
    /// allocates nothing, so a signal handler may call it.
    void finish(std::chrono::seconds patience);
    /// Goes on after `finish`, if the process did not end after all.
    void resume();

private:
    enum class State { Running, Finishing, Finished };

    template <typename Work>
    void guarded(const Work& work);
    void fail(const char* sentence);
    void flush(bool last);
    void write(core::Trace& batch);
    void noteLargeCopies(const core::Trace& batch);
    void flushForEver();

    Journal& m_journal;
    pid_t m_process = getpid();
    std::unique_ptr<Tracer> m_tracer;
    std::unique_ptr<ProfiledRanges> m_ranges;         ///< null if all is kept
    std::map<std::uint32_t, core::Device> m_uncopied; ///< the GPUs that have had no large copy yet
    std::atomic<bool> m_failed = false;
    bool m_awaitsProbe = false;
    std::atomic<State> m_state = State::Finished;
    sem_t m_wake{};
};

} // namespace kernels
