#pragma once

#include "kernels/tracer/ThreadId.h"
#include <atomic>
#include <cstdint>
#include <exception>
#include <functional>
#include <thread>
#include <unistd.h>
#include <utility>

namespace kernels {

/// A thread that does the same work in each repetition. It sleeps between them, and spins from
/// `arm` until `start`, since waking would take longer than many a call.
class HostThread {
public:
    explicit HostThread(std::function<void()> work)
        : m_work(std::move(work)), m_thread([this] { serve(); })
    {
        m_id.wait(0);
    }

    HostThread(const HostThread&) = delete;
    HostThread& operator=(const HostThread&) = delete;

    ~HostThread()
    {
        waitWhile(State::Started);
        set(State::Ending);
        m_thread.join();
    }

    /// As the system and the tracer know it.
    std::uint32_t id() const { return m_id; }

    void arm() { set(State::Armed); }
    void start() { set(State::Started); }

    /// Throws what the work threw.
    void join()
    {
        waitWhile(State::Started);
        if (m_failure)
            std::rethrow_exception(std::exchange(m_failure, nullptr));
    }

private:
    enum class State { Asleep, Armed, Started, Ending };

    void set(State state)
    {
        m_state = state;
        m_state.notify_one();
    }

    void waitWhile(State state) const
    {
        while (m_state == state)
            std::this_thread::yield();
    }

    void serve()
    {
        m_id = threadId();
        m_id.notify_one();
        while (m_state != State::Ending) {
            m_state.wait(State::Asleep);
            waitWhile(State::Armed);
            if (m_state != State::Started)
                continue;
            try {
                m_work();
            } catch (...) {
                m_failure = std::current_exception();
            }
            m_state = State::Asleep;
        }
    }

    std::function<void()> m_work;
    std::atomic<State> m_state = State::Asleep;
    std::atomic<std::uint32_t> m_id = 0;
    std::exception_ptr m_failure;
    std::thread m_thread; ///< last, since it uses the others at once
};

} // namespace kernels
