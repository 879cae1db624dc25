#pragma once

#include "core/formats/Protocol.h"

#include <string>
#include <vector>

namespace core {

/// A user's program to trace.
struct ProgramSpec {
    std::vector<std::string> command{};     ///< the program, then its arguments
    std::string folder{};                   ///< empty for the current one
    std::vector<std::string> environment{}; ///< NAME=VALUE, on top of ours
    bool withLines = false;                 ///< each call's place in the source
    bool onlyProfilerRange = false;         ///< from cudaProfilerStart to cudaProfilerStop
    bool withRates = true;                  ///< the link's, measured afterwards if need be
    Remote remote{};
    bool isChecked = false;           ///< for races, by running it again
    std::uint64_t mostOperations = 0; ///< a check ends each run after so many; 0 for no limit
};

} // namespace core
