#include "kernels/recorder/Recorder.h"

#include "core/records/Injection.h"
#include "kernels/injection/CallSites.h"
#include "kernels/injection/Sampler.h"
#include "kernels/recorder/CallWatcher.h"
#include "kernels/runtime/SharedLibrary.h"
#include "kernels/shim/Shim.h"
#include "kernels/tracer/Buffers.h"
#include "kernels/tracer/LoadedCupti.h"

#include <csignal>
#include <thread>
#include <utility>

namespace kernels {
namespace {

namespace status = core::injection;

/// What a crash can lose, in nanoseconds.
constexpr long flushPeriod = 200'000'000;
constexpr const char* takenOver = "The program uses CUPTI itself, as PyTorch's profiler does, and "
                                  "CUPTI serves one user at a time. Turn that profiling off, or "
                                  "open the trace that it writes.";
/// A program that registers buffers of its own takes ours away without notice. The only sign is
/// that this call, made at the end, never comes back as a record.
constexpr const char* probeCall = "cuDriverGetVersion";

void noteRank(Journal& journal)
{
    for (const char* name : status::rankVariables) {
        const char* value = std::getenv(name);
        if (const auto rank = core::parseCount(value != nullptr ? value : "")) {
            journal.write([&](core::TraceBuilder& builder, std::uint32_t process) {
                builder.trace().ranks[process] = static_cast<std::uint32_t>(*rank);
            });
            return;
        }
    }
}

/// CUPTI traces only the calls that its own major version of CUDA has. A program that has loaded
/// that version's runtime makes no others.
bool mayMissCalls(int driverVersion)
{
    // CUPTI's versions count from 1 up to CUDA 12, and from 130000 since.
    const std::uint32_t major = std::max(12U, loadedCuptiVersion() / 10'000);
    return std::cmp_greater(driverVersion / 1000, major) &&
           dlopen(("libcudart.so." + std::to_string(major)).c_str(), RTLD_LAZY | RTLD_NOLOAD) ==
               nullptr;
}

} // namespace

template <typename Work>
void Recorder::guarded(const Work& work)
try {
    if (!m_failed)
        work();
} catch (const core::Error& error) {
    fail(error.fault() == core::Fault::ProfilerBusy ? takenOver : error.what());
} catch (const std::exception& error) {
    fail(error.what());
}

Recorder::Recorder(Journal& journal) : m_journal(journal)
{
    sem_init(&m_wake, 0, 0);
    journal.files().note(status::started);
    guarded([&] {
        if (std::getenv(status::rangeVariable) != nullptr)
            m_ranges = std::make_unique<ProfiledRanges>();
        subscribeToCalls();
        m_tracer = std::make_unique<Tracer>(DecoderMemory{
            journal.process(), [&journal](const std::string& identity, std::uint32_t index) {
                return journal.files().indexOfGpu(identity, index);
            }});
        journal.startCollecting();
        noteRank(journal);
        sigset_t all;
        sigset_t usual;
        sigfillset(&all);
        pthread_sigmask(SIG_SETMASK, &all, &usual);
        watchCalls(std::getenv(status::linesVariable) != nullptr, startShim(), m_ranges.get());
        std::thread([this] { flushForEver(); }).detach();
        std::thread(sampleForEver).detach();
        pthread_sigmask(SIG_SETMASK, &usual, nullptr);
        m_state = State::Running;
    });
}

void Recorder::finish(std::chrono::seconds patience)
{
    if (!isInItsProcess())
        return;
    if (State running = State::Running; m_state.compare_exchange_strong(running, State::Finishing))
        sem_post(&m_wake);
    const auto deadline = std::chrono::steady_clock::now() + patience;
    while (m_state == State::Finishing && std::chrono::steady_clock::now() < deadline)
        std::this_thread::sleep_for(std::chrono::microseconds(200));
}

void Recorder::resume()
{
    if (!isInItsProcess() || m_failed)
        return;
    m_journal.files().note(status::started);
    m_state = State::Running;
}

void Recorder::fail(const char* sentence)
{
    m_failed = true;
    m_journal.files().note(status::failed, sentence);
}

void Recorder::noteLargeCopies(const core::Trace& batch)
{
    for (const core::Device& device : batch.devices)
        m_uncopied[static_cast<std::uint32_t>(device.index)] = device;
    for (const core::Operation& op : batch.operations) {
        if (op.bytes < core::MiB || op.kind > core::OperationKind::Download)
            continue;
        if (const auto gpu = m_uncopied.extract(batch.streams[op.stream].key.device))
            m_journal.files().note(status::copied, gpu.mapped().identity + ' ' + gpu.mapped().name);
    }
}

void Recorder::write(core::Trace& batch)
{
    if (std::erase_if(batch.calls, [&](const core::HostCall& call) {
            return batch.names[call.name] == probeCall;
        }) > 0)
        m_awaitsProbe = false;
    if (m_ranges)
        m_ranges->keepOnlyWithin(batch);
    noteLargeCopies(batch);
    appendRecords(batch, m_journal.files());
}

void Recorder::flush(bool last)
{
    int version = 0;
    auto* const probe = last ? SharedLibrary("libcuda.so.1").find<int(int*)>(probeCall) : nullptr;
    m_awaitsProbe = probe != nullptr && probe(&version) == 0;
    m_tracer->take(last, [this](core::Trace& batch) { write(batch); });
    if (last && mayMissCalls(version))
        m_journal.write([version](core::TraceBuilder& builder, auto) {
            builder.warn("The driver is for CUDA " + std::to_string(version / 1000) +
                         ", and the tracer's CUPTI is older. A call that "
                         "is new in that version shows as the host's own work, and its wait is "
                         "lost. Use a newer build of Streamscope.");
        });
    core::Trace notes = m_journal.take();
    for (core::Stream& stream : notes.streams)
        stream.key.device = m_tracer->gpuOf(stream.key.device);
    write(notes);
    flushStacks();
    if (m_awaitsProbe)
        throw core::Error(core::Fault::ProfilerBusy, takenOver);
    if (last)
        m_journal.files().note(status::ended);
}

void Recorder::flushForEver()
{
    reserveBuffers();
    while (true) {
        timespec next{};
        clock_gettime(CLOCK_REALTIME, &next);
        next = {next.tv_sec + (next.tv_nsec + flushPeriod) / 1'000'000'000,
                (next.tv_nsec + flushPeriod) % 1'000'000'000};
        sem_timedwait(&m_wake, &next);
        const State state = m_state;
        if (state == State::Finished)
            continue;
        if (m_failed) {
            m_tracer->discard();
            m_journal.take();
        }
        guarded([&] { flush(state == State::Finishing); });
        if (state == State::Finishing)
            m_state = State::Finished;
    }
}

} // namespace kernels
