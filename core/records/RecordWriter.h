#pragma once
// The lines of an .sstrace file. The injected tracer is built from this too, so it uses nothing but
// the trace.

#include "core/trace/Trace.h"

#include <functional>

namespace core {

inline constexpr int traceMajorVersion = 1;
inline constexpr int traceMinorVersion = 2;

using Sink = std::function<void(std::string_view bytes)>;

std::string headerLine(const Trace& trace);
/// The first line of a file that processes append to while they run.
std::string appendedHeader(const std::string& title);
/// One line for each call of `sink`, with the times as they are.
void writeRecords(const Trace& trace, const Sink& sink);
std::string endLine();

} // namespace core
