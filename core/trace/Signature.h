#pragma once
// What a kernel's C++ name says of its arguments.

#include <cstdint>
#include <string_view>
#include <vector>

namespace core {

enum class ArgumentKind : std::uint8_t {
    Other, ///< a struct, or a number that cannot be an index
    Integer,
    PlainPointer,
    ConstPointer,
    Indirect, ///< a pointer to pointers, so the kernel's data is in no argument
};

/// Of "void scale<float>(float const*, float*, int)". Empty for a name with no list, as in C.
std::vector<ArgumentKind> argumentsOf(std::string_view kernelName);

} // namespace core
