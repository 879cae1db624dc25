#pragma once

#include "core/formats/Protocol.h"

#include <string>
#include <vector>

namespace core {

/// The last two run the program several times.
enum class Purpose : std::uint8_t { Record, Check, Try };

/// A user's program to trace.
struct ProgramSpec {
    std::vector<std::string> command{};     ///< the program, then its arguments
    std::string folder{};                   ///< empty for the current one
    std::vector<std::string> environment{}; ///< NAME=VALUE, on top of ours
    bool withLines = false;                 ///< each call's place in the source
    bool onlyProfilerRange = false;         ///< from cudaProfilerStart to cudaProfilerStop
    bool withRates = true;                  ///< the link's, measured afterwards if need be
    Remote remote{};
    Purpose purpose = Purpose::Record;
    std::uint64_t mostOperations = 0;  ///< a check ends each run after so many; 0 for no limit
    std::vector<std::string> causes{}; ///< to try the cures of; with none, all that are found
    int rounds = 5;                    ///< how often a trial times each version
};

} // namespace core
