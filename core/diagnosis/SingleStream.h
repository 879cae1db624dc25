#pragma once

#include "core/diagnosis/Evidence.h"

namespace core {

/// Copies and kernels that take turns because they all sit in one stream.
struct SingleStream {
    Evidence evidence;
    Nanos gain = 0;           ///< if the work ran as a pipeline
    std::int64_t chunks = 0;  ///< that the gain assumes
    bool byOversight = false; ///< it is the default stream, and the program's own streams are idle
    bool blocks = false;      ///< its copies also hold the host
};

/// Looks at the GPU that finished last. A replay cannot cut an operation in pieces, so the gain is
/// that of an ideal pipeline: all but one chunk of the shorter stages hide behind the longest.
std::optional<SingleStream> findSingleStream(const Schedule& schedule);

} // namespace core
