#include "kernels/injection/Journal.h"

#include "core/records/Injection.h"
#include "core/records/RecordWriter.h"

#include <cupti_version.h>
#include <pthread.h>
#include <unistd.h>

#include <ctime>
#include <utility>

namespace kernels {
namespace {

/// Launches would otherwise pay for the list's growth, and for the first touch of its pages.
core::TraceBuilder withRoom(std::size_t lastCount)
{
    constexpr std::size_t fewest = 16'384;
    constexpr std::size_t most = 1 << 20;
    core::TraceBuilder builder;
    builder.trace().uses.reserve(most);
    builder.trace().uses.resize(std::clamp(lastCount + lastCount / 2, fewest, most));
    builder.trace().uses.clear();
    return builder;
}

} // namespace

Journal* Journal::get()
{
    static Journal* const journal = []() -> Journal* {
        const char* trace = std::getenv(core::injection::traceVariable);
        const char* status = std::getenv(core::injection::statusVariable);
        // Once `record` has ended, its files are gone.
        if (trace == nullptr || status == nullptr || access(status, W_OK) != 0)
            return nullptr;
        pthread_atfork([] { get()->m_mutex.lock(); }, [] { get()->m_mutex.unlock(); },
                       [] {
                           Journal& copy = *get();
                           copy.m_builder = core::TraceBuilder();
                           copy.m_process = 0;
                           copy.m_isCollected = false;
                           copy.m_mutex.unlock();
                       });
        return new Journal({trace, status});
    }();
    return journal;
}

std::uint32_t Journal::process()
{
    const std::lock_guard lock(m_mutex);
    return numberOfProcess();
}

std::uint32_t Journal::numberOfProcess()
{
    if (m_process == 0)
        m_process = m_files.numberOfProcess();
    return m_process;
}

core::Nanos Journal::now()
{
    // Since CUDA 13, CUPTI uses another clock under WSL.
    static const clockid_t clock = CUPTI_API_VERSION >= 130000 && access("/dev/dxg", F_OK) == 0
                                       ? CLOCK_MONOTONIC_RAW
                                       : CLOCK_REALTIME;
    timespec time{};
    clock_gettime(clock, &time);
    return time.tv_sec * 1'000'000'000 + time.tv_nsec;
}

void Journal::startCollecting()
{
    const std::lock_guard lock(m_mutex);
    m_builder = withRoom(0);
    m_isCollected = true;
}

core::Trace Journal::take()
{
    core::TraceBuilder next = withRoom(m_usesTaken);
    const std::lock_guard lock(m_mutex);
    m_builder.trace().loss.cutShort = m_hasLost.exchange(false);
    m_usesTaken = m_builder.trace().uses.size();
    return std::move(std::exchange(m_builder, std::move(next)).trace());
}

void Journal::writeAtOnce()
try {
    const core::Trace batch = std::move(std::exchange(m_builder, core::TraceBuilder()).trace());
    // Before CUDA starts, cudaProfilerStart cannot have been called.
    if (std::getenv(core::injection::rangeVariable) == nullptr)
        appendRecords(batch, m_files);
} catch (const std::exception& error) {
    if (!m_hasLost.exchange(true))
        m_files.note(core::injection::failed, error.what());
}

void appendRecords(const core::Trace& batch, const SharedFiles& files)
{
    std::string text;
    writeRecords(batch, [&](std::string_view line) { text += line; });
    if (!text.empty())
        files.appendRecords(text);
}

} // namespace kernels
