#include "kernels/injection/ThreadNotes.h"

#include "core/rerun/Plan.h"
#include "kernels/injection/Journal.h"
#include "kernels/injection/Redirect.h"
#include "kernels/injection/StreamNotes.h"
#include "kernels/tracer/ThreadId.h"

#include <pthread.h>

#include <filesystem>
#include <set>

namespace kernels {
namespace {

using core::SyncKind;

struct Start {
    void* (*function)(void*) = nullptr;
    void* argument = nullptr;
    std::uint32_t creator = 0; ///< 0 for a thread that was there before the tracer
    core::Nanos asked = 0;
    std::uint64_t name = 0;
    core::Nanos began = 0;
};
thread_local Start ownStart;

/// 0 until threads are watched. A forked child has its parent's, and notes nothing.
std::atomic<pid_t> watchedProcess = 0;
pthread_key_t endKey;

/// By thread: the event of its end. The journal's lock guards it, and it is never destroyed.
std::map<pthread_t, std::int64_t>& endedThreads()
{
    static auto* const all = new std::map<pthread_t, std::int64_t>;
    return *all;
}

/// The ids of those that were there before the tracer, which rise as threads start.
std::set<std::uint64_t>& earlierThreads()
{
    static auto* const all = new std::set<std::uint64_t>;
    return *all;
}

/// Its correlation id lies far above those that CUPTI gives.
void addCall(core::TraceBuilder& builder, core::Thread thread, const char* name, core::Nanos start,
             core::Nanos end, SyncKind kind = SyncKind::Unknown, std::int64_t event = 0)
{
    static std::uint32_t correlation = 0xC000'0000;
    builder.add(
        core::HostCall{start, end, builder.name(name), builder.thread(thread), ++correlation});
    if (event != 0)
        builder.add(core::Sync{
            .kind = kind, .process = thread.process, .correlation = correlation, .event = event});
}

void noteEnd(void* /*key's value*/)
{
    const core::Nanos now = Journal::now();
    if (getpid() == watchedProcess)
        Journal::get()->write([&](core::TraceBuilder& builder, std::uint32_t process) {
            addCall(builder, {process, threadId()}, "Thread ends", now, now, SyncKind::ThreadSignal,
                    endedThreads()[pthread_self()] = newEvent());
        });
}

// pthread_exit and cancellation unwind through these two, so they hold nothing with a destructor.

void* runThread(void* given)
{
    ownStart = *static_cast<Start*>(given);
    delete static_cast<Start*>(given);
    ownStart.began = Journal::now();
    return ownStart.function(ownStart.argument);
}

int joinThread(pthread_t thread, void** result)
{
    const core::Nanos entered = Journal::now();
    const int error = pthread_join(thread, result);
    // The join must sort before the mark that follows it.
    const core::Nanos returned = std::max(Journal::now(), entered + 1);
    if (error == 0 && getpid() == watchedProcess)
        Journal::get()->write([&](core::TraceBuilder& builder, std::uint32_t process) {
            const auto ended = endedThreads().extract(thread);
            if (!ended)
                return;
            addCall(builder, {process, threadId()}, "pthread_join", entered, returned - 1);
            addCall(builder, {process, threadId()}, "Thread goes on", returned, returned,
                    SyncKind::ThreadWait, ended.mapped());
        });
    return error;
}

int createThread(pthread_t* thread, const pthread_attr_t* attributes, void* (*function)(void*),
                 void* argument)
{
    // The driver starts threads when it needs them, so each function has its own count. A library
    // moves only by whole pages.
    thread_local std::array<std::uint32_t, 251> counts{};
    const std::uint64_t kind = reinterpret_cast<std::uintptr_t>(function) % 4096;
    const std::uint64_t name = core::rerun::combined(
        core::rerun::combined(stableThreadName(), kind), ++counts[kind % counts.size()]);
    auto* const start =
        new (std::nothrow) Start{function, argument, threadId(), Journal::now(), name};
    const int error = start == nullptr ? pthread_create(thread, attributes, function, argument)
                                       : pthread_create(thread, attributes, runThread, start);
    if (error != 0)
        delete start;
    return error;
}

} // namespace

void watchThreads()
{
    if (pthread_key_create(&endKey, noteEnd) != 0)
        return;
    watchedProcess = getpid();
    std::error_code ignored;
    for (const auto& task : std::filesystem::directory_iterator("/proc/self/task", ignored))
        earlierThreads().insert(std::strtoul(task.path().filename().c_str(), nullptr, 10));
    redirect({{"pthread_create", &createThread}, {"pthread_join", &joinThread}});
}

std::uint64_t stableThreadName()
{
    static std::atomic<std::uint64_t> unknown = 1'000'000;
    if (ownStart.name == 0) {
        const auto own = earlierThreads().find(threadId());
        ownStart.name =
            own == earlierThreads().end()
                ? ++unknown
                : 1 + static_cast<std::uint64_t>(std::distance(earlierThreads().begin(), own));
    }
    return ownStart.name;
}

void noteCudaThread()
{
    if (getpid() != watchedProcess)
        return;
    pthread_setspecific(endKey, &endKey);
    if (ownStart.creator == 0)
        return;
    Journal::get()->write([](core::TraceBuilder& builder, std::uint32_t process) {
        const std::int64_t event = newEvent();
        addCall(builder, {process, ownStart.creator}, "pthread_create", ownStart.asked,
                ownStart.asked, SyncKind::ThreadSignal, event);
        addCall(builder, {process, threadId()}, "Thread starts", ownStart.began, ownStart.began,
                SyncKind::ThreadWait, event);
    });
}

} // namespace kernels
