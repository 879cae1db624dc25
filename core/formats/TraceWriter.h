#pragma once

#include "core/trace/Trace.h"

#include <functional>

namespace core {

inline constexpr int traceMajorVersion = 1;
inline constexpr int traceMinorVersion = 0;

using Sink = std::function<void(std::string_view bytes)>;

/// Writes the trace and its baseline as .sstrace text, one line for each call of `sink`.
void writeTrace(const Trace& trace, const Sink& sink);
/// The same, with these markers in place of the trace's own.
void writeTrace(const Trace& trace, const std::vector<Marker>& markers, const Sink& sink);

} // namespace core
