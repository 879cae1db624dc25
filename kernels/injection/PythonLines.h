#pragma once

#include <cstdint>
#include <string_view>

namespace kernels {

/// By a code object's table of lines in CPython 3.`minor`: how many lines below the function's
/// first the instruction at this byte is. Any bytes are safe to give as the table.
int linesBelowFirst(std::string_view table, int minor, std::int64_t instruction);

} // namespace kernels
