#pragma once
// A scenario as the CUDA of a blackboard. Each line stays one line, so a key's numbers hold for
// both.

#include <optional>
#include <string>

namespace core {

/// Empty if a line has no such form, as those of threads and graphs have not.
std::optional<std::string> asBlackboardCuda(const std::string& scenario);

} // namespace core
