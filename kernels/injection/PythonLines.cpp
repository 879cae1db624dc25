#include "kernels/injection/PythonLines.h"

namespace kernels {
namespace {

/// Up to 3.10, each entry is a length of code and a step in lines. In 3.9 the step comes after that
/// code, and in 3.10 before it.
int byPairs(std::string_view table, bool stepsFirst, std::int64_t instruction)
{
    constexpr int noLine = -128;
    int lines = 0;
    for (; table.size() >= 2; table.remove_prefix(2)) {
        const int step = static_cast<std::uint8_t>(table[1] + 128) - 128;
        instruction -= static_cast<std::uint8_t>(table[0]);
        if (stepsFirst ? step != noLine : instruction >= 0)
            lines += step;
        if (instruction < 0)
            break;
    }
    return lines;
}

/// Six bits in each byte, and the sign in the lowest.
int signedNumber(std::string_view bytes)
{
    std::uint32_t number = 0;
    for (std::uint32_t i = 0; i < bytes.size() && i < 4; ++i) {
        const auto byte = static_cast<std::uint8_t>(bytes[i]);
        number |= (byte & 63U) << (6 * i);
        if ((byte & 64U) == 0)
            break;
    }
    return static_cast<int>(number / 2) * (number % 2 == 0 ? 1 : -1);
}

/// Since 3.11, an entry starts at each byte with the top bit. That holds its form and its length.
int byLocations(std::string_view table, std::int64_t instruction)
{
    int lines = 0;
    for (std::size_t at = 0; at < table.size() && instruction >= 0; ++at) {
        const auto byte = static_cast<std::uint8_t>(table[at]);
        if (byte < 128)
            continue;
        const int form = byte / 8 % 16;
        const int step = form == 13 || form == 14   ? signedNumber(table.substr(at + 1))
                         : form == 11 || form == 12 ? form - 10
                                                    : 0;
        lines =
            static_cast<int>(static_cast<std::uint32_t>(lines) + static_cast<std::uint32_t>(step));
        instruction -= std::int64_t{2} * (byte % 8 + 1);
    }
    return lines;
}

} // namespace

int linesBelowFirst(std::string_view table, int minor, std::int64_t instruction)
{
    return minor <= 10 ? byPairs(table, minor == 10, instruction) : byLocations(table, instruction);
}

} // namespace kernels
