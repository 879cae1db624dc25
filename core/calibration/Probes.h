#pragma once

#include "core/workload/Workload.h"

namespace core {

struct Probe {
    const Workload* workload;
    Settings settings;        ///< with nothing left automatic
    bool inOneStream = false; ///< whatever its settings say, so that each kernel runs alone
    std::string pair{};       ///< what it puts in two streams, if the next has the same in one
};

/// Short runs of the built-in workloads that between them bring out every value of a profile.
std::vector<Probe> calibrationProbes(const Device& device);

} // namespace core
