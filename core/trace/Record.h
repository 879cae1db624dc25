#pragma once
// One bar of a chart or one line of a table, whichever list of the trace it is from.

#include "core/trace/Index.h"

namespace core {

enum class Source { Operation, HostCall, Range, Operator, Overhead, Baseline, Prediction, Sampled };

struct Record {
    Source source = Source::Operation;
    Index index = none;

    bool operator==(const Record&) const = default;
};

} // namespace core
