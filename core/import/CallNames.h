#pragma once

#include <cstdint>
#include <string>

namespace core {

/// nvprof stores a call as a number, and the program must open its files without CUPTI at hand.
std::string nameOfCallback(bool driver, std::int64_t id);

} // namespace core
