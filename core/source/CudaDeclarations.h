#pragma once
// The lines of CUDA that make a script's buffers, streams, events and graphs.

#include "core/source/CudaNames.h"
#include "core/source/Script.h"

namespace core {

std::vector<std::string> declarationsOf(const HostCode& code, const Script& script,
                                        CudaNames& names);

} // namespace core
