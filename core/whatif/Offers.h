#pragma once
// The changes that make sense for a part of a trace, for a menu. It needs no WhatIfBase, so it is
// quick.

#include "core/trace/Trace.h"

namespace core {

struct OfferedChange {
    std::string label; ///< "Twice as fast"
    Change change;
};

/// One way to read a click: this kernel, all of its name, its stream.
struct OfferGroup {
    std::string label;
    std::vector<OfferedChange> offers{};
};

/// For an operation or a host call of `shown`, which is the original or a what-if of it. `origin`
/// is its index in the original, or `none`. Other records get nothing.
std::vector<OfferGroup> offersFor(const Trace& shown, Record record, Index origin);
/// For all that have the record's name.
OfferGroup offersForName(const Trace& shown, Record record);
/// For the function that a sample names.
OfferGroup offersForFunction(std::string_view sampleName);
OfferGroup offersForStream(const Trace& shown, Index stream);

} // namespace core
