#pragma once

#include "core/trace/Trace.h"

namespace core {

/// "scale" for "void ns::scale<float>(float*)".
std::string shortKernelName(std::string_view name);

/// For the middle of a sentence: "kernel scale", "an upload".
std::string operationName(const Trace& trace, const Operation& op);

} // namespace core
