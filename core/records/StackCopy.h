#pragma once
// What the tracer sends to `record` for one sample of a thread with no Python. Unwinding a stack
// takes locks and trusts tables that can be wrong, so it is done outside the program.

#include <array>
#include <cstdint>

namespace core::injection {

/// It holds the path of the socket that takes them.
inline constexpr const char* stacksVariable = "STREAMSCOPE_STACKS_SOCKET";

struct StackCopy {
    enum class Kind : std::uint32_t {
        Running, ///< it has all registers
        Blocked, ///< in a system call; it has only the stack pointer and the instruction pointer
        Unmoved, ///< since the thread's last copy; it has nothing
    };
    // DWARF's numbers for the registers of x86-64.
    static constexpr std::size_t framePointer = 6;
    static constexpr std::size_t stackPointer = 7;
    static constexpr std::size_t instructionPointer = 16;

    Kind kind = Kind::Running;
    std::int32_t pid = 0;
    std::uint32_t process = 0; ///< its number in the trace
    std::uint32_t thread = 0;
    std::int64_t time = 0;
    std::int64_t weight = 0; ///< the nanoseconds that it stands for
    std::array<std::uint64_t, 17> registers{};
    std::uint64_t bytes = 0; ///< of the stack; only these are sent
    std::array<std::uint64_t, 2048> stack{};
};

} // namespace core::injection
