#pragma once
// Turns a copy of a thread's stack into its calls, by the tables in the program's files.

#include "app/SourceLines.h"
#include "core/records/StackCopy.h"

struct Dwfl;

namespace app {

/// For one process, which it never stops. That must still be running when its libraries are first
/// met.
class Unwinder {
public:
    explicit Unwinder(int pid);

    /// The innermost first, as far out as the copy and the tables go.
    std::vector<Frame> framesOf(const core::injection::StackCopy& copy);

private:
    void readMaps();
    void unwind();
    std::optional<std::uint64_t> findFramePointer() const;

    int m_pid;
    std::unique_ptr<Dwfl, void (*)(Dwfl*)> m_session;
    bool m_isAttached = false;
    std::int64_t m_mapsReadAt = 0;
    // Of the copy in hand.
    const core::injection::StackCopy* m_copy = nullptr;
    std::optional<std::uint64_t> m_framePointer;
    std::vector<std::uint64_t> m_addresses;
};

} // namespace app
