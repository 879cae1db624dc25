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

/// For a file that processes append to while they run: its first line, a batch of records with
/// the times as they are, and its last line.
std::string appendedHeader(const std::string& title);
void writeRecords(const Trace& trace, const Sink& sink);
std::string endLine();

} // namespace core
