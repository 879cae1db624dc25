#include "app/SignalForwarding.h"

#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <atomic>
#include <cerrno>
#include <cstring>

namespace app {
namespace {

std::array<std::atomic<bool>, NSIG> arrived{};

/// Answers each signal's number with whether that is pending. It ends when the socket closes.
[[noreturn]] void beWitness(int socket)
{
    // Slurm and systemd signal a job's processes one after another.
    constexpr timespec patience{.tv_sec = 0, .tv_nsec = 50'000'000};
    // `pkill streamscope` does not reach the program, so it must not reach the witness.
    prctl(PR_SET_NAME, "signal-witness");
    std::memset(program_invocation_name, ' ', std::strlen(program_invocation_name));
    for (char number = 0; read(socket, &number, 1) == 1;) {
        sigset_t wanted;
        sigemptyset(&wanted);
        sigaddset(&wanted, number);
        const bool isPending = sigtimedwait(&wanted, nullptr, &patience) > 0;
        send(socket, &isPending, 1, MSG_NOSIGNAL);
    }
    _exit(0);
}

} // namespace

SignalForwarding::SignalForwarding()
{
    sigset_t all;
    sigset_t usual;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &usual);
    std::array ends{-1, -1};
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) == 0)
        m_witness = fork();
    close(ends[m_witness == 0 ? 0 : 1]);
    if (m_witness == 0)
        beWitness(ends[1]);
    m_socket = ends[0];

    struct sigaction action{};
    action.sa_flags = SA_RESTART;
    action.sa_handler = [](int number) { arrived[static_cast<std::size_t>(number)] = true; };
    for (std::size_t i = 0; i < numbers.size(); ++i)
        sigaction(numbers[i], &action, &m_usual[i]);
    pthread_sigmask(SIG_SETMASK, &usual, nullptr);
}

SignalForwarding::~SignalForwarding()
{
    restore();
    close(m_socket);
    if (m_witness > 0 && kill(m_witness, SIGKILL) == 0)
        waitpid(m_witness, nullptr, 0);
}

void SignalForwarding::restore() const
{
    for (std::size_t i = 0; i < numbers.size(); ++i)
        sigaction(numbers[i], &m_usual[i], nullptr);
}

bool SignalForwarding::hasReachedWitness(int number) const
{
    const auto question = static_cast<char>(number);
    char answer = 0;
    // The group may have been stopped, and only we woken.
    return m_witness > 0 && kill(m_witness, SIGCONT) == 0 &&
           send(m_socket, &question, 1, MSG_NOSIGNAL) == 1 && read(m_socket, &answer, 1) == 1 &&
           answer != 0;
}

void SignalForwarding::forwardTo(pid_t program) const
{
    for (const int number : numbers) {
        if (arrived[static_cast<std::size_t>(number)].exchange(false) &&
            (!hasReachedWitness(number) || getpgid(program) != getpgrp()))
            kill(program, number);
    }
}

} // namespace app
