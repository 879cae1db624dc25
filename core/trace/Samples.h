#pragma once
// Reads a trace's samples of the host's code.

#include "core/trace/Trace.h"

namespace core {

/// Of a sample's name: "solve" of "solve at cg.cu:41".
std::string_view sampledFunction(std::string_view name);
/// The same with its file: "solve at cg.cu". Two files can each have a function of one name.
std::string_view sampledFunctionAndFile(std::string_view name);

/// By the trace's names: whether it is a sample's in this function, given with or without its file.
/// Empty if no sample is.
std::vector<bool> namesInFunction(const Trace& trace, std::string_view function);
/// By call: the share of its thread's pause before it that went to samples of these names. A pause
/// with few samples has the share of all like it: between the same calls, and about as long.
std::vector<double> sharesOfPauses(const Trace& trace, const std::vector<bool>& names);

/// By start: each unbroken run of a thread's samples in one function, within the time of the
/// trace's calls. It has the name of the line that was seen most.
std::vector<HostCall> sampledRuns(const Trace& trace);

} // namespace core
