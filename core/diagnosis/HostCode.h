#pragma once
// What a trace says of the code that the host ran in some of its pauses.

#include "core/trace/SpanSet.h"
#include "core/trace/Trace.h"

namespace core {

struct NamedCode {
    std::string name{}; ///< a range's or an operator's, or "solve at cg.cu:41"; empty if unknown
    Nanos time = 0;
};

/// By thread.
using Pauses = std::map<Index, SpanSet>;

/// The functions in which samples found the threads in these pauses while `busy` has no work, the
/// longest first. One that too few samples saw, or that has under a tenth of that time, is left
/// out.
std::vector<NamedCode> sampledIn(const Pauses& pauses, const SpanSet& busy, const Trace& trace);
/// The narrowest range or operator that holds half of their time, or else the one that holds most.
/// It has no name if none holds a fifth.
NamedCode rangeOver(const Pauses& pauses, const Trace& trace);
/// Whether the name is of code that a DataLoader of PyTorch ran.
bool isDataLoaders(std::string_view name);

} // namespace core
