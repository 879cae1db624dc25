#pragma once
// A trace's DataFlow as lines of an .sstrace file. They name bars and calls by their places in the
// file's lists.

#include "core/input/Fields.h"
#include "core/records/RecordWriter.h"

namespace core {

void writeFlow(const Trace& trace, const Sink& sink);

/// Gathers a flow as its lines arrive.
class FlowReader {
public:
    /// False if the record is no part of a flow.
    bool add(std::string_view type, const Fields& fields);
    /// A flow that does not fit the trace, as in a file that was cut short, is left out whole. A
    /// part of one would vouch for edits that are not safe.
    void finish(Trace& trace) &&;

private:
    DataFlow m_flow;
    std::vector<Thread> m_threads; ///< by entry of its thread work
    std::optional<std::int64_t> m_entries;
};

} // namespace core
