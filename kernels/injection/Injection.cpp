// libstreamscope-tracer.so: the driver loads it into a program through CUDA_INJECTION64_PATH.
// It must not disturb that program: no output, no signals, no exceptions, no static destructors.

#include "core/formats/Injection.h"

#include "core/formats/RecordWriter.h"
#include "kernels/SharedLibrary.h"
#include "kernels/injection/SharedFiles.h"
#include "kernels/tracer/Buffers.h"
#include "kernels/tracer/Tracer.h"

#include <unistd.h>

#include <atomic>
#include <condition_variable>
#include <csignal>
#include <mutex>
#include <thread>
#include <utility>

extern "C" int cuptiNvtxInitialize2(void* getExportTable);

namespace kernels {
namespace {

namespace status = core::injection;

/// What a crash can lose.
constexpr auto flushPeriod = std::chrono::milliseconds(200);
constexpr const char* takenOver = "The program uses CUPTI itself, as PyTorch's profiler does, and "
                                  "CUPTI serves one user at a time. Turn that profiling off, or "
                                  "open the trace that it writes.";

class Recorder {
public:
    explicit Recorder(SharedFiles files) : m_files(std::move(files))
    {
        m_files.note(status::started);
        guarded([&] {
            m_tracer = std::make_unique<Tracer>(
                Tracer::Subject::Program, [this](const std::string& identity, std::uint32_t index) {
                    return m_files.indexOfGpu(identity, index);
                });
            sigset_t all;
            sigset_t usual;
            sigfillset(&all);
            pthread_sigmask(SIG_SETMASK, &all, &usual);
            m_thread = std::thread([this] { flushUntilStopped(); });
            pthread_sigmask(SIG_SETMASK, &usual, nullptr);
        });
    }

    bool works() const { return !m_failed; }

    void noteCuda()
    {
        m_usedCuda = true;
        m_files.note(status::usedCuda);
    }

    void noteNvtx() { guarded(Tracer::traceRanges); }

    void finish()
    {
        // A forked child has no flushing thread, and a flush would hang there.
        if (getpid() != m_process || !m_thread.joinable())
            return;
        {
            const std::lock_guard lock(m_mutex);
            m_stopping = true;
        }
        m_wake.notify_all();
        m_thread.join();
        guarded([&] {
            probe();
            flush(true);
            checkProbe();
            m_files.note(status::ended);
        });
    }

private:
    template <typename Work>
    void guarded(const Work& work)
    {
        try {
            if (!m_failed)
                work();
        } catch (const core::Error& error) {
            fail(error.fault() == core::Fault::ProfilerBusy ? takenOver : error.what());
        } catch (const std::exception& error) {
            fail(error.what());
        }
    }

    void fail(const char* sentence)
    {
        m_failed = true;
        m_files.note(status::failed, sentence);
    }

    /// A program that registers buffers of its own takes ours away without notice. The only sign is
    /// that a call made now never comes back as a record.
    void probe()
    {
        int version = 0;
        m_probed =
            m_usedCuda && SharedLibrary("libcuda.so.1").find<int(int*)>(probeCall)(&version) == 0;
    }

    void checkProbe() const
    {
        if (m_probed)
            throw core::Error(core::Fault::ProfilerBusy, takenOver);
    }

    void flush(bool last)
    {
        m_tracer->take(last, [&](core::Trace& batch) {
            if (std::erase_if(batch.calls, [&](const core::HostCall& call) {
                    return batch.names[call.name] == probeCall;
                }) > 0)
                m_probed = false;
            m_text.clear();
            writeRecords(batch, [&](std::string_view line) { m_text += line; });
            if (!m_text.empty())
                m_files.appendRecords(m_text);
        });
    }

    void flushUntilStopped()
    {
        reserveBuffers();
        std::unique_lock lock(m_mutex);
        while (!m_wake.wait_for(lock, flushPeriod, [this] { return m_stopping; })) {
            lock.unlock();
            if (m_failed)
                m_tracer->discard();
            guarded([&] { flush(false); });
            lock.lock();
        }
    }

    static constexpr const char* probeCall = "cuDriverGetVersion";

    SharedFiles m_files;
    pid_t m_process = getpid();
    std::unique_ptr<Tracer> m_tracer;
    std::string m_text;
    std::atomic<bool> m_failed = false;
    std::atomic<bool> m_usedCuda = false;
    bool m_probed = false;
    std::mutex m_mutex;
    std::condition_variable m_wake;
    bool m_stopping = false;
    std::thread m_thread;
};

std::atomic<Recorder*> recorder = nullptr;

/// Null outside a recording, and for a call that starting the tracer itself brings about.
Recorder* start()
{
    static std::recursive_mutex mutex;
    static bool tried = false;
    const std::lock_guard lock(mutex);
    const char* trace = std::getenv(status::traceVariable);
    const char* state = std::getenv(status::statusVariable);
    // Once `record` has ended, its files are gone.
    if (!std::exchange(tried, true) && trace != nullptr && state != nullptr &&
        access(state, W_OK) == 0)
        recorder = new Recorder({trace, state});
    return recorder;
}

/// Handlers run last in, first out, so the one registered as CUDA starts precedes its tear-down.
void finishAtExit()
{
    std::atexit([] { recorder.load()->finish(); });
}

} // namespace
} // namespace kernels

extern "C" __attribute__((visibility("default"))) int InitializeInjection()
{
    if (kernels::Recorder* recorder = kernels::start()) {
        recorder->noteCuda();
        kernels::finishAtExit();
    }
    return 1;
}

/// A program's first range may come before its first CUDA call, so NVTX starts the tracer too.
extern "C" __attribute__((visibility("default"))) int InitializeInjectionNvtx2(void* getExportTable)
{
    kernels::Recorder* recorder = kernels::start();
    if (recorder == nullptr || !recorder->works())
        return 0;
    recorder->noteNvtx();
    kernels::finishAtExit();
    return cuptiNvtxInitialize2(getExportTable) == CUPTI_SUCCESS ? 1 : 0;
}
