#pragma once
// Copies the registers and the top of the stack of a thread with no Python, and sends them to
// `record`. A signal would end a sleep early, so a blocked thread is read from outside, and only
// its own use of the CPU makes a timer signal it. It does nothing but on x86-64.

#include "core/base/Units.h"
#include "core/records/StackCopy.h"

#include <atomic>
#include <csignal>
#include <ctime>
#include <optional>

namespace kernels {

core::Nanos timeOn(clockid_t clock);

class NativeThread {
public:
    /// On the thread itself. The others are for the sampling thread.
    void attach();
    /// `period` is the time since the last call.
    void sample(core::Nanos period);
    void detach();

private:
    enum class Timer { Idle, Armed, Fired };

    static void onSignal(int number, siginfo_t* info, void* context);
    static bool ownsSignal();
    bool send(core::injection::StackCopy& copy) const;
    void sampleIfBlocked(core::Nanos period);

    std::uint32_t m_thread = 0; ///< 0 if it is not attached
    clockid_t m_clock{};
    std::optional<timer_t> m_timer;
    std::atomic<Timer> m_timerState = Timer::Idle;
    // The thread's time on the CPU: at its last sample as it ran, and as it was last seen to block.
    core::Nanos m_sampledAt = 0;
    core::Nanos m_blockedAt = -1;
    core::injection::StackCopy m_running; ///< the signal's handler fills it in
};

} // namespace kernels
