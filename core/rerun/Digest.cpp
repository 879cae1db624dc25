#include "core/rerun/Digest.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstring>
#include <functional>
#include <string_view>

namespace core::rerun {
namespace {

constexpr std::uint64_t oddFactor = 0x9E3779B97F4A7C15;
/// A larger result is compared exactly, since sketching is five times as slow as hashing.
constexpr std::uint64_t mostRoundedWords = 1 << 24;

template <typename Number, typename Word>
void sketch(std::span<const char> bytes, std::uint64_t place, Digest::Sketch& into)
{
    for (; !bytes.empty(); bytes = bytes.subspan(std::min(bytes.size(), sizeof(Word)))) {
        Word word = 0;
        std::memcpy(&word, bytes.data(), std::min(bytes.size(), sizeof word));
        const auto number = static_cast<double>(std::bit_cast<Number>(word));
        const std::uint64_t noise = ++place * oddFactor;
        // Integers read as numbers that are tiny, or as none.
        if (std::abs(number) > 1e-20 && std::abs(number) < 1e20) {
            into.sum += (noise * noise >> 63U) != 0 ? number : -number;
            into.squares += number * number;
        } else {
            into.others += (word ^ (word >> 17U)) * (noise | 1U);
        }
    }
}

} // namespace

void Digest::add(std::span<const char> bytes)
{
    hash = hash * oddFactor + std::hash<std::string_view>()({bytes.data(), bytes.size()});
    if (words + bytes.size() / 4 <= mostRoundedWords) {
        sketch<float, std::uint32_t>(bytes, words, sketches[0]);
        sketch<double, std::uint64_t>(bytes, words, sketches[1]);
    }
    words += (bytes.size() + 3) / 4;
}

bool isSameData(const Digest& one, const Digest& other, Closeness closeness)
{
    // For floats, and for doubles.
    const std::array roundings =
        closeness == Closeness::Rounding ? std::array{1e-5, 1e-13} : std::array{1e-2, 1e-10};
    const auto isClose = [&](std::size_t type) {
        const Digest::Sketch& a = one.sketches.at(type);
        const Digest::Sketch& b = other.sketches.at(type);
        return a.others == b.others && a.squares > 0 &&
               std::abs(a.sum - b.sum) <= roundings.at(type) * std::sqrt(a.squares) &&
               std::abs(a.squares - b.squares) <= 2 * roundings[0] * a.squares;
    };
    return one.words == other.words && (one.hash == other.hash || (one.words <= mostRoundedWords &&
                                                                   (isClose(0) || isClose(1))));
}

} // namespace core::rerun
