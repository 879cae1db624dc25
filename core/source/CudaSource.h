#pragma once
// Host code as CUDA C++, with its loops, names and comments. A scenario becomes a whole program
// that checks each call. Built code becomes the body of a function, as short as a textbook would
// have it.

#include "core/source/Script.h"

namespace core {

inline constexpr const char* timingComment = "// Timed from here";

struct CudaSource {
    std::vector<std::string> lines;
    std::vector<Index> lineOf; ///< by the statement's line; `none` for one that makes no code
};

CudaSource cudaSource(const HostCode& code, const Script& script);

} // namespace core
