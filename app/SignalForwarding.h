#pragma once

#include <sys/types.h>

#include <array>
#include <csignal>

namespace app {

/// While it lives, the signals that would end us are kept for the recorded program, which must get
/// each just once. The program shares our process group, so it has those that were sent to all of
/// that. No field of a signal tells the two kinds apart, so an idle child in the group does: what
/// has reached that witness has reached the program.
class SignalForwarding {
public:
    SignalForwarding();
    ~SignalForwarding();
    SignalForwarding(const SignalForwarding&) = delete;
    SignalForwarding& operator=(const SignalForwarding&) = delete;

    /// Brings back the old actions. A child calls it, so that it ignores what we were to ignore.
    void restore() const;
    /// Passes on those that have come since the last call, if they came to us alone.
    void forwardTo(pid_t program) const;

    static constexpr std::array numbers{SIGINT,  SIGTERM, SIGHUP, SIGQUIT,
                                        SIGUSR1, SIGUSR2, SIGALRM};

private:
    bool hasReachedWitness(int number) const;

    std::array<struct sigaction, numbers.size()> m_usual{};
    pid_t m_witness = -1;
    int m_socket = -1;
};

} // namespace app
