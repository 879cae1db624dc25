#include "core/scenario/Quantities.h"

#include "core/base/Units.h"
#include "core/scenario/Scanner.h"

#include <fmt/format.h>

namespace core::scenario {
namespace {

bool suits(const UnitOfMeasure& unit, Quantity quantity)
{
    return !unit.one.isPlain() && unit.one.bytes == quantity.bytes &&
           unit.one.time == quantity.time;
}

} // namespace

std::string exactText(Quantity quantity)
{
    std::string best;
    for (const UnitOfMeasure& unit : units()) {
        const double number = quantity.value / unit.one.value;
        if (!suits(unit, quantity) ||
            (!best.empty() && (number < 1 || snapped(number * unit.one.value) != quantity.value)))
            continue;
        if (const std::string text = fmt::format("{}{}", number, unit.name);
            best.empty() || text.size() <= best.size())
            best = text;
    }
    return best.empty() ? fmt::format("{}", quantity.value) : best;
}

std::string roundedText(Quantity quantity, int digits)
{
    if (std::string exact = exactText(quantity);
        quantity.isSize() && exact.ends_with("iB") && std::ssize(exact) <= digits + 3)
        return exact;
    const std::string text = fmt::format("{:.{}e}", quantity.value, digits - 1);
    readReal(text, quantity.value);
    return exactText(quantity);
}

} // namespace core::scenario
