#pragma once
// Reads where a thread is in CPython 3.9 to 3.14. PyTorch calls CUDA without Python's lock, and
// taking it could deadlock, so this reads the frames' memory and runs none of Python's code.

#include "core/trace/Trace.h"

#include <unordered_map>

namespace kernels {

struct PythonPlace {
    /// The innermost line of the user's own, or else the innermost of all.
    core::Place place{};
    bool isUsers = false;
    bool isInLoader = false; ///< a DataLoader of PyTorch is among the frames that were read
};

/// It remembers each function that it has seen. One thread at a time may use it.
class PythonStack {
public:
    using Address = std::uintptr_t;

    /// Whether the process holds a Python that can be read.
    static bool isAvailable();
    /// The calling thread's state; 0 if it has none.
    static Address ownThread();

    /// Of the calling thread, up to the user's line.
    std::optional<PythonPlace> readOwn(Address thread);
    /// Of a thread that goes on running, or has ended.
    std::optional<PythonPlace> readOther(Address thread);

private:
    struct Function {
        std::array<Address, 3> identity{}; ///< its file, its name and its table of lines
        core::Place first{};
        std::string lines{};
        bool isUsers = false;
    };

    template <typename Value>
    Value read(Address address) const;
    bool copy(Address from, void* to, std::size_t bytes) const;
    std::string bytesAt(Address address, std::uint64_t count) const;
    std::string textOf(Address string) const;
    const Function* functionOf(Address code);
    std::optional<PythonPlace> walk(Address thread, bool stopsAtUsers);

    std::unordered_map<Address, Function> m_functions;
    bool m_standsStill = false; ///< so its memory can be read directly
};

} // namespace kernels
