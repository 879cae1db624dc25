#pragma once
// The one place where bytes become text. What comes out is valid UTF-8, with U+FFFD for each byte
// that was no part of a character.

#include <memory>
#include <string>

namespace core {

/// For a file that comes in pieces of any size.
class Decoder {
public:
    /// A byte-order mark in the first piece chooses UTF-16 or UTF-32, and is dropped.
    void decode(std::string& piece);

private:
    std::unique_ptr<void, int (*)(void*)> m_converter{nullptr, nullptr};
    std::size_t m_unitBytes = 1;
    std::string m_rest; ///< the start of a character that the next piece ends
};

std::string decoded(std::string_view bytes);

} // namespace core
