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
/// A larger result is compared exactly, since sketching is three times as slow as hashing.
constexpr std::uint64_t mostRoundedWords = 1 << 24;

/// It has no branch on the data, and takes no number that is no ordinary one into its arithmetic:
/// either would cost several times the rest.
template <typename Number, typename Word>
void sketch(std::span<const char> bytes, std::uint64_t place, Digest::Sketch& into)
{
    constexpr Word sign = Word{1} << (8 * sizeof(Word) - 1);
    // Integers read as numbers that are tiny, or as none.
    constexpr auto least = std::bit_cast<Word>(static_cast<Number>(1e-20));
    constexpr auto most = std::bit_cast<Word>(static_cast<Number>(1e20));
    Digest::Sketch own = into;
    std::uint64_t noise = place * oddFactor;
    const auto take = [&](Word word) {
        noise += oddFactor;
        const Word ifOrdinary = Word{0} - Word{(word & ~sign) - least < most - least};
        const auto flip = static_cast<Word>(noise * noise >> (64 - 8 * sizeof(Word))) & sign;
        const auto number = static_cast<double>(std::bit_cast<Number>((word ^ flip) & ifOrdinary));
        const Word other = word & ~ifOrdinary;
        own.sum += number;
        own.squares += number * number;
        own.others += (other ^ (other >> 17U)) * (noise | 1U);
    };
    Word word = 0;
    for (; bytes.size() >= sizeof word; bytes = bytes.subspan(sizeof word)) {
        std::memcpy(&word, bytes.data(), sizeof word);
        take(word);
    }
    if (word = 0; !bytes.empty()) {
        std::memcpy(&word, bytes.data(), bytes.size());
        take(word);
    }
    into = own;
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
