#pragma once
// Finds the user's own line in a stack of calls, from the debug information of its files.

#include "core/trace/Trace.h"

#include <span>

namespace app {

struct Frame {
    std::string file;      ///< a program or a library
    std::uint64_t address; ///< as that file has it

    auto operator<=>(const Frame&) const = default;
};

class SourceLines {
public:
    SourceLines();
    ~SourceLines();
    SourceLines(const SourceLines&) = delete;
    SourceLines& operator=(const SourceLines&) = delete;

    /// The first frame, from the innermost, that is not CUDA's, a library's or the compiler's.
    /// Empty if none of those has debug information.
    std::optional<core::Place> placeOf(std::span<const Frame> stack);
    /// For a sample: "solve at cg.cu:41". With no debug information, the name of the first function
    /// that is the user's by its symbol; else empty.
    std::string nameOf(std::span<const Frame> stack);

private:
    class DebugFile;
    DebugFile& debugFile(const std::string& path);

    std::map<std::string, std::unique_ptr<DebugFile>> m_files;
};

} // namespace app
