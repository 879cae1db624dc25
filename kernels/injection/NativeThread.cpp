#include "kernels/injection/NativeThread.h"

#include "kernels/injection/Journal.h"
#include "kernels/injection/OwnMemory.h"
#include "kernels/tracer/ThreadId.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <pthread.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <ucontext.h>

#include <cerrno>
#include <utility>

namespace kernels {
namespace {

using core::injection::StackCopy;

/// Few programs use it, and one that resets its handlers ignores it.
constexpr int sampleSignal = SIGURG;

/// Its path is empty if `record` takes no stacks.
const sockaddr_un& recorderAddress()
{
    static const sockaddr_un address = [] {
        sockaddr_un made{.sun_family = AF_UNIX, .sun_path = {}};
#ifdef __x86_64__
        if (const char* path = std::getenv(core::injection::stacksVariable))
            std::string_view(path).copy(made.sun_path, sizeof made.sun_path - 1);
#endif
        return made;
    }();
    return address;
}

void copyStack(StackCopy& copy)
{
    copy.time = Journal::now();
    copy.bytes =
        copySafely(copy.registers[StackCopy::stackPointer], copy.stack.data(), sizeof copy.stack);
}

/// "running", or the call's number and arguments, and then the stack pointer and the instruction
/// pointer. Empty where the system does not say.
std::string systemCallOf(std::uint32_t thread)
{
    std::array<char, 256> text{};
    const int file =
        open(fmt::format("/proc/self/task/{}/syscall", thread).c_str(), O_RDONLY | O_CLOEXEC);
    if (file >= 0) {
        std::ignore = read(file, text.data(), text.size() - 1);
        close(file);
    }
    return text.data();
}

} // namespace

core::Nanos timeOn(clockid_t clock)
{
    timespec time{};
    clock_gettime(clock, &time);
    return time.tv_sec * 1'000'000'000 + time.tv_nsec;
}

void NativeThread::onSignal(int /*number*/, siginfo_t* info, [[maybe_unused]] void* context)
{
    // A handler that the program set later may pass its own signals on to this one.
    if (!ownsSignal() || info->si_code != SI_TIMER)
        return;
    auto& self = *static_cast<NativeThread*>(info->si_value.sival_ptr);
    const int error = errno;
#ifdef __x86_64__
    constexpr std::array dwarfOrder{REG_RAX, REG_RDX, REG_RCX, REG_RBX, REG_RSI, REG_RDI,
                                    REG_RBP, REG_RSP, REG_R8,  REG_R9,  REG_R10, REG_R11,
                                    REG_R12, REG_R13, REG_R14, REG_R15, REG_RIP};
    std::ranges::transform(dwarfOrder, self.m_running.registers.begin(), [&](int place) {
        return static_cast<std::uint64_t>(
            static_cast<ucontext_t*>(context)->uc_mcontext.gregs[place]);
    });
#endif
    copyStack(self.m_running);
    const core::Nanos used = timeOn(CLOCK_THREAD_CPUTIME_ID);
    self.m_running.weight = used - std::exchange(self.m_sampledAt, used);
    self.m_timerState = Timer::Fired;
    errno = error;
}

bool NativeThread::ownsSignal()
{
    struct sigaction current{};
    return sigaction(sampleSignal, nullptr, &current) == 0 && current.sa_sigaction == onSignal;
}

void NativeThread::attach()
{
    if (recorderAddress().sun_path[0] == 0 || pthread_getcpuclockid(pthread_self(), &m_clock) != 0)
        return;
    m_thread = threadId();
    m_sampledAt = timeOn(m_clock);
    m_blockedAt = -1;
    m_timerState = Timer::Idle;
    struct sigaction action{};
    if (sigaction(sampleSignal, nullptr, &action) == 0 && action.sa_handler == SIG_DFL) {
        action.sa_sigaction = onSignal;
        action.sa_flags = SA_SIGINFO | SA_ONSTACK | SA_RESTART;
        sigaction(sampleSignal, &action, nullptr);
    }
    // A thread that blocks the signal may be waiting for it.
    sigset_t blocked;
    pthread_sigmask(SIG_BLOCK, nullptr, &blocked);
    sigevent event{};
    event.sigev_notify = SIGEV_THREAD_ID;
    event.sigev_signo = sampleSignal;
    event.sigev_value.sival_ptr = this;
    event._sigev_un._tid = static_cast<pid_t>(m_thread);
    if (timer_t timer{};
        sigismember(&blocked, sampleSignal) == 0 && timer_create(m_clock, &event, &timer) == 0)
        m_timer = timer;
}

void NativeThread::detach()
{
    if (const std::optional<timer_t> timer = std::exchange(m_timer, std::nullopt))
        timer_delete(*timer);
    m_thread = 0;
}

/// It never waits: a sample that `record` has no room for is dropped.
bool NativeThread::send(StackCopy& copy) const
{
    copy.pid = getpid();
    copy.process = Journal::get()->process();
    copy.thread = m_thread;
    const int channel = socket(AF_UNIX, SOCK_DGRAM | SOCK_CLOEXEC, 0);
    if (channel < 0)
        return false;
    const ssize_t sent =
        sendto(channel, &copy, offsetof(StackCopy, stack) + copy.bytes, MSG_DONTWAIT | MSG_NOSIGNAL,
               reinterpret_cast<const sockaddr*>(&recorderAddress()), sizeof(sockaddr_un));
    close(channel);
    return sent > 0;
}

void NativeThread::sampleIfBlocked(core::Nanos period)
{
    static StackCopy copy;
    const core::Nanos used = timeOn(m_clock);
    copy.weight = period;
    if (used == m_blockedAt) {
        copy.kind = StackCopy::Kind::Unmoved;
        copy.time = Journal::now();
        copy.bytes = 0;
        send(copy);
        return;
    }
    const std::string call = systemCallOf(m_thread);
    const std::size_t last = call.rfind(' ');
    if (last == call.npos)
        return;
    copy.kind = StackCopy::Kind::Blocked;
    copy.registers[StackCopy::stackPointer] =
        std::strtoull(&call[call.rfind(' ', last - 1) + 1], nullptr, 16);
    copy.registers[StackCopy::instructionPointer] = std::strtoull(&call[last], nullptr, 16);
    copyStack(copy);
    // It must have stood still while it was copied.
    m_blockedAt = timeOn(m_clock) == used && send(copy) ? used : -1;
}

void NativeThread::sample(core::Nanos period)
{
    if (m_thread == 0)
        return;
    if (m_timerState == Timer::Fired) {
        send(m_running);
        m_blockedAt = -1;
        m_timerState = Timer::Idle;
    }
    sampleIfBlocked(period);
    if (m_timer && m_timerState == Timer::Idle && ownsSignal()) {
        m_timerState = Timer::Armed;
        // It fires at the first tick of the system's clock after this much time on the CPU.
        const itimerspec soon{.it_interval = {}, .it_value = {0, 100'000}};
        timer_settime(*m_timer, 0, &soon, nullptr);
    }
}

} // namespace kernels
