#include "kernels/shim/Traps.h"

#include "kernels/injection/Redirect.h"
#include "kernels/shim/Guard.h"

#include <dlfcn.h>
#include <sys/uio.h>
#include <ucontext.h>

#include <array>
#include <cerrno>
#include <csignal>
#include <mutex>
#include <span>
#include <utility>

namespace kernels::guard {

#ifdef __x86_64__
namespace {

constexpr greg_t trapFlag = 0x100;
constexpr greg_t writeFlag = 2;

FaultHandlers faultHandlers{};
/// What the program has set for SIGSEGV, and for SIGTRAP.
std::array<struct sigaction, 2> programsActions{};
/// One instruction can touch several pages.
thread_local std::array<std::uint64_t, 16> steppedOver{};
thread_local std::size_t steppedCount = 0;
thread_local std::uint64_t lastRetried = 0;

struct sigaction& programsActionOf(int number)
{
    return programsActions[number == SIGSEGV ? 0 : 1];
}

void passOn(int number, siginfo_t* info, void* context)
{
    const struct sigaction action = programsActionOf(number);
    if (action.sa_handler == SIG_DFL || action.sa_handler == SIG_IGN) {
        sigaction(number, &action, nullptr);
        std::ignore = raise(number);
        return;
    }
    if ((static_cast<unsigned>(action.sa_flags) & SA_RESETHAND) != 0)
        programsActionOf(number) = {};
    if ((action.sa_flags & SA_SIGINFO) != 0)
        action.sa_sigaction(number, info, context);
    else
        action.sa_handler(number);
}

void onSignal(int number, siginfo_t* info, void* context)
{
    const int error = errno;
    auto& registers = static_cast<ucontext_t*>(context)->uc_mcontext.gregs;
    const auto address = reinterpret_cast<std::uintptr_t>(info->si_addr);
    if (number == SIGTRAP && steppedCount > 0) {
        registers[REG_EFL] &= ~trapFlag;
        while (steppedCount > 0)
            faultHandlers.afterStep(steppedOver[--steppedCount]);
    } else if (number == SIGTRAP || info->si_code != SEGV_ACCERR) {
        passOn(number, info, context);
    } else if (const Fault fault =
                   faultHandlers.onFault(address, (registers[REG_ERR] & writeFlag) != 0);
               fault == Fault::NeedsStep) {
        registers[REG_EFL] |= trapFlag;
        steppedCount = std::min(steppedCount + 1, steppedOver.size());
        steppedOver[steppedCount - 1] = address;
        lastRetried = 0;
    } else if (fault == Fault::Foreign && std::exchange(lastRetried, address) == address) {
        // The first time, another thread may just have lifted the guard.
        lastRetried = 0;
        passOn(number, info, context);
    }
    errno = error;
}

int setAction(int number, const struct sigaction* action, struct sigaction* old)
{
    if (number != SIGSEGV && number != SIGTRAP)
        return sigaction(number, action, old);
    const struct sigaction before = programsActionOf(number);
    if (action != nullptr)
        programsActionOf(number) = *action;
    if (old != nullptr)
        *old = before;
    return 0;
}

sighandler_t setHandler(int number, sighandler_t handler)
{
    if (number != SIGSEGV && number != SIGTRAP)
        return signal(number, handler);
    struct sigaction action{};
    action.sa_handler = handler;
    return std::exchange(programsActionOf(number), action).sa_handler;
}

/// A function of the C library that hands the kernel a buffer. Its arguments count from 0.
struct Transfer {
    const char* name;
    bool fills;
    std::size_t buffer;
    std::size_t size;
    std::size_t count = 0; ///< of items of that size; 0 if there is just one
    bool isVector = false;
};

constexpr auto transfers = std::to_array<Transfer>({{"read", true, 1, 2},
                                                    {"__read_chk", true, 1, 2},
                                                    {"pread", true, 1, 2},
                                                    {"pread64", true, 1, 2},
                                                    {"recv", true, 1, 2},
                                                    {"recvfrom", true, 1, 2},
                                                    {"getrandom", true, 0, 1},
                                                    {"fread", true, 0, 1, 2},
                                                    {"__fread_chk", true, 0, 2, 3},
                                                    {"readv", true, 1, 2, 0, true},
                                                    {"preadv", true, 1, 2, 0, true},
                                                    {"write", false, 1, 2},
                                                    {"pwrite", false, 1, 2},
                                                    {"pwrite64", false, 1, 2},
                                                    {"send", false, 1, 2},
                                                    {"sendto", false, 1, 2},
                                                    {"fwrite", false, 0, 1, 2},
                                                    {"writev", false, 1, 2, 0, true},
                                                    {"pwritev", false, 1, 2, 0, true}});

using Word = std::uint64_t;
using SixWords = Word(Word, Word, Word, Word, Word, Word);
std::array<SixWords*, transfers.size()> realTransfers{};

/// All their arguments travel in registers, so one signature does for each.
template <std::size_t index>
Word transfer(Word a, Word b, Word c, Word d, Word e, Word f)
{
    constexpr Transfer own = transfers[index];
    const std::array words{a, b, c, d, e, f};
    const Word start = words[own.buffer];
    if constexpr (own.isVector) {
        // NOLINTNEXTLINE(performance-no-int-to-ptr)
        const auto* const parts = reinterpret_cast<const iovec*>(start);
        for (const iovec& part : std::span(parts, words[own.size] & 0x7FFU)) {
            const auto base = reinterpret_cast<std::uintptr_t>(part.iov_base);
            touch({base, base + part.iov_len}, own.fills);
        }
    } else {
        touch({start, start + words[own.size] * (own.count == 0 ? 1 : words[own.count])},
              own.fills);
    }
    return realTransfers[index](a, b, c, d, e, f);
}

template <std::size_t... index>
void redirectCalls(std::index_sequence<index...> /*all*/)
{
    realTransfers = {reinterpret_cast<SixWords*>(dlsym(RTLD_DEFAULT, transfers[index].name))...};
    redirect({{"sigaction", &setAction},
              {"signal", &setHandler},
              {transfers[index].name, &transfer<index>}...});
}

} // namespace

bool catchFaults(FaultHandlers handlers)
{
    static std::once_flag once;
    std::call_once(once, [&] {
        faultHandlers = handlers;
        struct sigaction action{};
        action.sa_sigaction = onSignal;
        action.sa_flags = SA_SIGINFO | SA_RESTART | SA_NODEFER;
        for (const int number : {SIGSEGV, SIGTRAP})
            sigaction(number, &action, &programsActionOf(number));
        redirectCalls(std::make_index_sequence<transfers.size()>());
    });
    return true;
}
#else
bool catchFaults(FaultHandlers /*handlers*/)
{
    return false;
}
#endif

} // namespace kernels::guard
