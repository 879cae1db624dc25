#pragma once
// Whether a machine is fit for a class, going by two tiny runs on it.

#include "core/base/Error.h"
#include "core/trace/Trace.h"

#include <variant>

namespace core {

struct Check {
    std::string name;
    bool passed = false;
    std::string detail;
};

using Attempt = std::variant<std::shared_ptr<const Trace>, Error>;

/// `plain` is any built-in run, and `fft` one that needs cuFFT.
std::vector<Check> readinessChecks(const Device& device, const Attempt& plain, const Attempt& fft);

} // namespace core
