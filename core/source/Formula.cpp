#include "core/source/Formula.h"

#include <algorithm>
#include <cmath>
#include <fmt/format.h>

namespace core {
namespace {

/// Whole numbers up to here are exact in a double, and in the exported program's integers.
constexpr double largestValue = 1e15;

const char* kindOf(Quantity quantity)
{
    return quantity.isPlain()  ? "a plain number"
           : quantity.isSize() ? "a size"
           : quantity.isTime() ? "a time"
                               : "a mix of units";
}

// An exported program has these two as well, in CudaHelpers.h.

/// The difference, or 0 if that is only rounding, as between 1 / 49 * 49 and 1.
double compare(double a, double b)
{
    return std::abs(a - b) <= std::clamp(1e-13 * std::abs(a), 1e-9, 0.1) ? 0 : a - b;
}

double modulo(double a, double b)
{
    return compare(a, b * std::round(a / b)) == 0 ? 0 : std::fmod(a, b);
}

double sumOrComparison(std::string_view sign, double a, double b)
{
    if (sign == "+" || sign == "-")
        return sign == "+" ? a + b : a - b;
    if (sign == "%")
        return modulo(a, b);
    const double excess = compare(a, b);
    const bool holds = sign == "!="  ? excess != 0
                       : excess == 0 ? sign.ends_with('=')
                                     : sign.starts_with(excess < 0 ? '<' : '>');
    return holds ? 1 : 0;
}

Quantity combine(const Formula& formula, Quantity a, Quantity b, const HostCode& code)
{
    const std::string_view sign = formula.text;
    if ((sign == "/" || sign == "%") && b.value == 0)
        code.fail(formula.operands[1].where, "this divides by zero.");
    if (sign == "*")
        return {a.value * b.value, a.bytes + b.bytes, a.time + b.time};
    if (sign == "/" && formula.isInteger)
        return {std::trunc(a.value / b.value)};
    if (sign == "/")
        return {a.value / b.value, a.bytes - b.bytes, a.time - b.time};
    if (a.bytes != b.bytes || a.time != b.time)
        code.fail(formula.operands[1].where,
                  fmt::format("expected {}, as before the '{}', and found {}.", kindOf(a), sign,
                              kindOf(b)));
    return {sumOrComparison(sign, a.value, b.value), a.bytes, a.time};
}

} // namespace

Formula::Formula(Formula left, std::string_view sign, Formula right)
    : kind(Kind::Operation), isInteger(left.isInteger && right.isInteger), text(sign)
{
    operands.push_back(std::move(left));
    operands.push_back(std::move(right));
}

Quantity evaluate(const Formula& formula, std::span<const Quantity> values, const HostCode& code)
{
    if (formula.kind == Formula::Kind::Variable)
        return values[formula.line];
    Quantity result = formula.unit != nullptr ? formula.unit->one : Quantity{1};
    if (formula.kind == Formula::Kind::Number)
        result.value = result.isPlain() ? result.value * formula.number
                                        : snapped(result.value * formula.number);
    else
        result = combine(formula, evaluate(formula.operands[0], values, code),
                         evaluate(formula.operands[1], values, code), code);
    // A size times a time is large on its way to being divided.
    const int power = std::abs(result.bytes) + std::abs(result.time);
    if (power > 4 ||
        std::abs(result.value) > (power > 1 ? std::pow(largestValue, power) : largestValue))
        code.fail(formula.where, "this value is too large.");
    return result;
}

std::int64_t wholeOf(double value)
{
    const double nearest = std::round(value);
    return std::llround(compare(value, nearest) == 0 ? nearest : std::floor(value));
}

double snapped(double value)
{
    return std::abs(value - std::round(value)) < 1e-4 ? std::round(value) : value;
}

Formula operator+(const Formula& a, const Formula& b)
{
    return {a, "+", b};
}

Formula operator-(const Formula& a, const Formula& b)
{
    return {a, "-", b};
}

Formula operator*(const Formula& a, const Formula& b)
{
    return {a, "*", b};
}

Formula operator/(const Formula& a, const Formula& b)
{
    return {a, "/", b};
}

Formula operator%(const Formula& a, const Formula& b)
{
    return {a, "%", b};
}

} // namespace core
