#pragma once

#include "core/source/CudaSource.h"
#include "core/workload/Workload.h"

namespace core {

/// The CUDA of a workload whose settings are resolved. It is quick, since it checks no limit.
std::vector<std::string> listingOf(const Workload& workload, const Settings& settings);

/// A file that nvcc compiles, with its kernels and its main. Empty unless the trace has its code.
std::string wholeProgram(const Trace& trace);

/// Gives a trace of the script its CUDA, and each of its host calls the line that made it.
void attachCode(const HostCode& code, const Script& script, Trace& trace);

/// For each line of `after`, whether it is new since `before`. Indentation does not count.
std::vector<bool> changedLines(const std::vector<std::string>& before,
                               const std::vector<std::string>& after);

} // namespace core
