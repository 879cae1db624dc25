#pragma once

#include "core/trace/Trace.h"

namespace web {

/// Opens a trace of any format that the program opens. Only the site's engine links it. Throws an
/// Error that leaves naming the file to the caller.
core::Trace readAnyFile(const std::string& path);

} // namespace web
