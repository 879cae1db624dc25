#include "kernels/injection/Exits.h"

#include "kernels/injection/Redirect.h"

#include <alloca.h>
#include <unistd.h>

#include <cerrno>
#include <csignal>
#include <cstdarg>
#include <cstdlib>
#include <tuple>

namespace kernels {
namespace {

ExitWatch exitWatch{};

template <typename Exec>
int replacing(const Exec& exec)
{
    exitWatch.finish();
    const int result = exec();
    const int error = errno;
    exitWatch.resume();
    errno = error;
    return result;
}

using Words = char* const*;

int execVector(const char* path, Words arguments)
{
    return replacing([&] { return execv(path, arguments); });
}

int execSearching(const char* name, Words arguments)
{
    return replacing([&] { return execvp(name, arguments); });
}

int execWith(const char* path, Words arguments, Words environment)
{
    return replacing([&] { return execve(path, arguments, environment); });
}

int execSearchingWith(const char* name, Words arguments, Words environment)
{
    return replacing([&] { return execvpe(name, arguments, environment); });
}

/// execl and execlp. A child of vfork must not allocate, so the words go on the stack.
template <int (*exec)(const char*, Words)>
int execList(const char* path, char* first, ...)
{
    std::va_list words;
    va_start(words, first);
    std::size_t count = 1;
    for (const char* word = first; word != nullptr; word = va_arg(words, char*))
        ++count;
    va_end(words);
    auto** const arguments = static_cast<char**>(alloca(count * sizeof(char*)));
    va_start(words, first);
    for (std::size_t i = 0; i < count; ++i)
        arguments[i] = i == 0 ? first : va_arg(words, char*);
    va_end(words);
    return exec(path, arguments);
}

void dieOf(int number)
{
    struct sigaction current{};
    // A handler that the program set later may pass the signal on to the one that it replaced.
    if (sigaction(number, nullptr, &current) != 0 || current.sa_handler != dieOf)
        return;
    exitWatch.finish();
    std::ignore = std::signal(number, SIG_DFL);
    std::ignore = std::raise(number);
}

} // namespace

void exitAtOnce(int code)
{
    exitWatch.finish();
    _exit(code);
}

void watchExits(ExitWatch watch)
{
    exitWatch = watch;
    redirect({{"_exit", &exitAtOnce},
              {"_Exit", &exitAtOnce},
              {"execv", &execVector},
              {"execvp", &execSearching},
              {"execve", &execWith},
              {"execvpe", &execSearchingWith},
              {"execl", &execList<execVector>},
              {"execlp", &execList<execSearching>}});
    std::ignore = std::at_quick_exit(watch.finish);
    for (const int number : {SIGTERM, SIGINT}) {
        struct sigaction action{};
        if (sigaction(number, nullptr, &action) != 0 || action.sa_handler != SIG_DFL)
            continue;
        action.sa_handler = dieOf;
        action.sa_flags = SA_ONSTACK | SA_RESTART;
        sigaction(number, &action, nullptr);
    }
}

} // namespace kernels
