#pragma once
// Stands for data in a comparison between two runs. It is never saved.

#include <array>
#include <cstdint>
#include <span>

namespace core::rerun {

struct Digest {
    /// The data read as numbers of one type.
    struct Sketch {
        double sum = 0; ///< with signs that look random, so that an exchange of two changes it
        double squares = 0;
        std::uint64_t others = 0; ///< a hash of the words that are no ordinary numbers
    };

    std::uint64_t hash = 0;
    std::uint64_t words = 0;
    std::array<Sketch, 2> sketches{}; ///< as floats, and as doubles

    void add(std::span<const char> bytes);
};

enum class Closeness : std::uint8_t {
    Rounding,
    LongSum, ///< what very many additions into one float can differ by, in another order
};

bool isSameData(const Digest& one, const Digest& other, Closeness closeness = Closeness::Rounding);

} // namespace core::rerun
