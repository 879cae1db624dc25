#include "core/source/CudaNames.h"

#include <algorithm>
#include <cmath>
#include <fmt/ranges.h>

namespace core {
namespace {

/// C++'s keywords, the lower-case macros of its headers, and the exported program's own names.
constexpr std::string_view reservedWords =
    " alignas alignof and and_eq asm assert auto bitand bitor bool break case catch char class "
    "compl concept "
    "const const_cast consteval constexpr constinit continue decltype default delete do double "
    "dynamic_cast "
    "else enum errno explicit export extern false float for friend goto if inline int linux long "
    "mutable "
    "namespace new noexcept not not_eq nullptr operator or or_eq private protected public register "
    "reinterpret_cast requires return short signed sizeof static static_assert static_cast stderr "
    "stdin "
    "stdout struct switch template this thread_local throw true try typedef typeid typename typeof "
    "union "
    "unix unsigned using virtual void volatile while xor xor_eq size_t "
    "ns us ms sec kB percent bytes std kernel kernels launch work runFunction whole capture began "
    "allocations gpuIn gpuOut pinnedIn pinnedOut pageableIn pageableOut uploadSpeed downloadSpeed "
    "copySpeed memsetSpeed makeStream makeEvent prepare allocate release hostThreads checkCuda "
    "setenv malloc compare modulo ";

std::string_view unitName(const UnitOfMeasure& unit)
{
    return unit.name == "%"   ? "percent"
           : unit.name == "s" ? "sec"
           : unit.name == "B" ? "bytes"
                              : unit.name;
}

bool isLowerCase(char c)
{
    return c >= 'a' && c <= 'z';
}

/// As C++ ranks it. Anything that needs no brackets has the highest.
int rankOf(const Formula& formula)
{
    if (formula.kind != Formula::Kind::Operation)
        return formula.unit != nullptr ? 2 : 3;
    return formula.text.find_first_of("*/%") == 0  ? 2
           : formula.text.find_first_of("+-") == 0 ? 1
                                                   : 0;
}

} // namespace

std::string CudaNames::identifier(const std::string& prefix, const std::string& text,
                                  bool isIndexed)
{
    if (!m_isText)
        return text;
    std::string& made = m_identifiers[fmt::format("{} {} {}", prefix, text, isIndexed)];
    if (!made.empty())
        return made;
    made = prefix;
    for (const char c : text)
        made += isLowerCase(c) || (c >= 'A' && c <= 'Z') || (c >= '0' && c <= '9') ? c : '_';
    // Macros begin with a capital or an underscore, and CUDA's functions with its name.
    if (!isLowerCase(made[0]) || made.starts_with("cuda") ||
        reservedWords.find(' ' + made + ' ') != std::string_view::npos)
        made.insert(0, "my_");
    for (const std::string plain = made; !m_taken.insert(made).second;)
        made = fmt::format("{}_{}", plain, m_taken.size() + made.size());
    return made;
}

std::string CudaNames::element(const std::string& prefix, const Name& name)
{
    const std::string base = identifier(prefix, name.base, name.index.has_value());
    return name.index ? fmt::format("{}[{}]", base, wholeExpression(*name.index)) : base;
}

std::string CudaNames::text(const Name& name)
{
    const std::string base = identifier("in_", name.base, name.index.has_value());
    return name.index ? fmt::format(R"("{} " + std::to_string({}))", base.substr(3),
                                    wholeExpression(*name.index))
                      : fmt::format(R"("{}")", base.substr(3));
}

std::string CudaNames::declare(const Statement& statement)
{
    const bool whole = m_isWhole[statement.where.line] =
        statement.construct == Construct::For || isWhole(statement.amount);
    return (statement.amount.isInteger ? "size_t "
            : whole                    ? "long long "
                                       : "double ") +
           identifier("", statement.name.base);
}

bool CudaNames::isWhole(const Formula& formula) const
{
    if (formula.isInteger)
        return true;
    if (formula.kind == Formula::Kind::Variable)
        return m_isWhole[formula.line];
    // A product of two larger literals could overflow an int.
    if (formula.kind == Formula::Kind::Number)
        return formula.unit == nullptr && formula.number == std::floor(formula.number) &&
               formula.number <= 32'767;
    return formula.text != "/" && isWhole(formula.operands[0]) && isWhole(formula.operands[1]) &&
           (formula.text != "*" || formula.operands[0].kind != Formula::Kind::Operation);
}

std::string CudaNames::operand(const Formula& formula, int leastRank)
{
    const std::string inner = expression(formula);
    return rankOf(formula) < leastRank ? '(' + inner + ')' : inner;
}

std::string CudaNames::expression(const Formula& formula)
{
    if (formula.kind == Formula::Kind::Variable)
        return identifier("", formula.text);
    if (formula.kind == Formula::Kind::Number) {
        const std::string digits = fmt::format("{}", formula.number);
        if (formula.unit == nullptr)
            return isWhole(formula) || digits.find_first_of(".e") != std::string::npos
                       ? digits
                       : digits + ".0";
        m_units.insert(formula.unit);
        return fmt::format("{} * {}", digits, unitName(*formula.unit));
    }
    const Formula& left = formula.operands[0];
    const Formula& right = formula.operands[1];
    if (!isWhole(formula) && (formula.text == "%" || rankOf(formula) == 0)) {
        m_usesRounding = true;
        const std::string both = expression(left) + ", " + expression(right);
        return formula.text == "%" ? fmt::format("modulo({})", both)
                                   : fmt::format("compare({}) {} 0", both, formula.text);
    }
    // Whole numbers must not divide as C++ would, nor grow past an int.
    const bool widens = isWhole(left) && isWhole(right) && !isWhole(formula);
    const std::string first =
        widens ? fmt::format("double({})", expression(left)) : operand(left, rankOf(formula));
    return fmt::format("{} {} {}", first, formula.text, operand(right, rankOf(formula) + 1));
}

std::string CudaNames::wholeExpression(const Formula& formula)
{
    m_usesRounding |= !isWhole(formula);
    return isWhole(formula) ? expression(formula) : fmt::format("whole({})", expression(formula));
}

std::string CudaNames::call(std::string_view api, std::vector<std::string> arguments) const
{
    std::erase(arguments, "");
    const std::string made = fmt::format("{}({})", api, fmt::join(arguments, ", "));
    return m_isText ? "CUDA_CHECK(" + made + ");" : made + ';';
}

std::vector<std::string> CudaNames::unitDefinitions() const
{
    std::set<std::string> lines;
    for (const UnitOfMeasure* unit : m_units)
        lines.insert(fmt::format("constexpr double {} = {};", unitName(*unit), unit->one.value));
    return {lines.begin(), lines.end()};
}

} // namespace core
