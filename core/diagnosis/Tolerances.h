#pragma once

#include "core/base/Units.h"

namespace core {

/// Up to this long passes between one operation's end and the start of one that waited for it.
inline constexpr Nanos handOver = 25'000;
/// How far the GPU's clock and the host's may disagree.
inline constexpr Nanos clockError = 3'000;

/// Less than 5% of the span is not worth a finding.
constexpr bool matters(Nanos time, Nanos span)
{
    return time > 0 && time >= span / 20;
}

} // namespace core
