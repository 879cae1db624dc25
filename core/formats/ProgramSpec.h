#pragma once

#include <string>
#include <vector>

namespace core {

/// A user's program to trace.
struct ProgramSpec {
    std::vector<std::string> command{};     ///< the program, then its arguments
    std::string folder{};                   ///< empty for the current one
    std::vector<std::string> environment{}; ///< NAME=VALUE, on top of ours
};

} // namespace core
