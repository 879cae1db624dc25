#include "core/import/Common.h"

#include <charconv>

namespace core {

TraceBuilder startImport(std::string title)
{
    TraceBuilder builder;
    builder.trace().origin = Origin::Imported;
    builder.trace().title = std::move(title);
    return builder;
}

MemoryKind memoryKindNamed(std::string_view word)
{
    using enum MemoryKind;
    for (const auto& [start, kind] : {std::pair("Pageable", Pageable),
                                      {"Pinned", Pinned},
                                      {"Device", Device},
                                      {"Array", Array},
                                      {"Managed", Managed}}) {
        if (word.starts_with(start))
            return kind;
    }
    return Unknown;
}

OperationKind copyKindNamed(std::string_view name)
{
    const auto has = [&](std::string_view words) {
        return name.find(words) != std::string_view::npos;
    };
    if (has("HtoD") || has("HtoA") || has("Host-to-Device") || has("Host-to-Array"))
        return OperationKind::Upload;
    if (has("DtoH") || has("AtoH") || has("Device-to-Host") || has("Array-to-Host"))
        return OperationKind::Download;
    return OperationKind::OtherCopy;
}

std::optional<Decimal> parseDecimal(std::string_view text, int power)
{
    constexpr std::int64_t largest = std::int64_t{1} << 61;
    const bool negative = text.starts_with('-');
    text.remove_prefix(negative || text.starts_with('+') ? 1 : 0);
    if (const std::size_t e = text.find_first_of("eE"); e != std::string_view::npos) {
        const std::string_view digits =
            text.substr(e + (text.substr(e + 1).starts_with('+') ? 2 : 1));
        std::int8_t exponent = 0;
        const auto [rest, error] =
            std::from_chars(digits.data(), digits.data() + digits.size(), exponent);
        if (error != std::errc() || rest != digits.data() + digits.size())
            return std::nullopt;
        power += exponent;
        text = text.substr(0, e);
    }
    const std::size_t point = std::min(text.find('.'), text.size());
    if (text.empty() || text == "." || text.size() > 60)
        return std::nullopt;

    // `place` counts the digits left before the units of the result.
    Decimal number;
    int place = static_cast<int>(point) + power;
    for (std::size_t i = 0; i < text.size(); ++i) {
        const int digit = text[i] - '0';
        if (i == point)
            continue;
        if (digit < 0 || digit > 9 || (place > 0 && number.value > largest / 10))
            return std::nullopt;
        if (place > 0)
            number.value = number.value * 10 + digit;
        else if (place == 0 && digit >= 5)
            ++number.value;
        --place;
    }
    for (; place > 0; --place) {
        if (std::max(number.value, number.step) > largest / 10)
            return std::nullopt;
        number.value *= 10;
        number.step *= 10;
    }
    number.value *= negative ? -1 : 1;
    return number;
}

LaunchShape shapeIn(const Database::Row& row, int first)
{
    const auto at = [&](int offset) { return low32(row[first + offset]); };
    return {{at(0), at(1), at(2)}, {at(3), at(4), at(5)}, at(6), at(7) + at(8)};
}

} // namespace core
