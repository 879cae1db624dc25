#pragma once
// PyTorch long put names between quotes as they were, with any quotes that they held.

#include <optional>
#include <string>
#include <string_view>

namespace core {

/// `text` follows the opening quote of a field's value. Gives the length of that value if it has
/// bare quotes, and nothing if it is valid JSON or its end cannot be told.
std::optional<std::size_t> lengthOfRawString(std::string_view text);

/// As JSON has it between quotes. Control characters become spaces.
std::string escapedString(std::string_view raw);

} // namespace core
