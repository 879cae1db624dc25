#pragma once

#include "core/trace/Trace.h"

#include <functional>

namespace core {

/// Gets a run's first checked repetition, while the others are still to come.
struct Preview {
    std::function<void(const std::shared_ptr<const Trace>&)> show{};

    /// It does not change what is asked for.
    bool operator==(const Preview& /*other*/) const { return true; }
};

} // namespace core
