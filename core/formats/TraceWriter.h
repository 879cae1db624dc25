#pragma once

#include "core/records/RecordWriter.h"

namespace core {

/// Writes the trace and its baseline as .sstrace text, one line for each call of `sink`.
void writeTrace(const Trace& trace, const Sink& sink);
/// The same, with these markers and edits in place of the trace's own.
void writeTrace(const Trace& trace, const Annotations& annotations, const Sink& sink);

} // namespace core
