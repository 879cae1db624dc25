#include "core/scenario/Scanner.h"

#include "core/base/Units.h"

#include <algorithm>
#include <array>
#include <charconv>
#include <fmt/format.h>

namespace core::scenario {
namespace {

constexpr std::array<UnitOfMeasure, 15> knownUnits{{{"ns", {1, 0, 1}},
                                                    {"us", {1e3, 0, 1}},
                                                    {"ms", {1e6, 0, 1}},
                                                    {"s", {1e9, 0, 1}},
                                                    {"B", {1, 1}},
                                                    {"kB", {1e3, 1}},
                                                    {"MB", {1e6, 1}},
                                                    {"GB", {1e9, 1}},
                                                    {"TB", {1e12, 1}},
                                                    {"KiB", {KiB, 1}},
                                                    {"MiB", {MiB, 1}},
                                                    {"GiB", {GiB, 1}},
                                                    {"TiB", {1024 * GiB, 1}},
                                                    {"%", {0.01}},
                                                    {"bytes", {1, 1}}}};

/// Word processors and web pages put the last three between a number and its unit.
constexpr std::array<std::string_view, 5> blanks{" ", "\t", "\u00A0", "\u2009", "\u202F"};
/// They too are what a word processor makes of an operator.
constexpr std::array<std::string_view, 4> wideSigns{"×", "÷", "−", "–"};
/// These end a formula, so they cannot be variables.
constexpr std::array<std::string_view, 6> optionWords{"share",    "pageable", "pinned",
                                                      "blocking", "reads",    "writes"};

bool isDigit(char c)
{
    return c >= '0' && c <= '9';
}

char lower(char c)
{
    return c >= 'A' && c <= 'Z' ? static_cast<char>(c - 'A' + 'a') : c;
}

bool sameWord(std::string_view a, std::string_view b)
{
    return std::ranges::equal(a, b, {}, lower, lower);
}

bool isOption(std::string_view word)
{
    return std::ranges::any_of(optionWords, [=](auto option) { return sameWord(word, option); });
}

Index lengthOfAny(std::string_view text, std::span<const std::string_view> openings)
{
    const auto found =
        std::ranges::find_if(openings, [=](auto one) { return text.starts_with(one); });
    return found == openings.end() ? 0 : static_cast<Index>(found->size());
}

bool isLetterAt(std::string_view text)
{
    if (text.empty())
        return false;
    if (static_cast<unsigned char>(text[0]) >= 0x80)
        return lengthOfAny(text, blanks) + lengthOfAny(text, wideSigns) == 0;
    return text[0] == '_' || (lower(text[0]) >= 'a' && lower(text[0]) <= 'z');
}

std::string alternatives(const std::vector<Expectation>& expected)
{
    std::vector<std::string> texts;
    for (const auto& [text, role] : expected) {
        const std::string shown =
            role == Role::Keyword ? fmt::format("'{}'", text) : std::string(text);
        if (std::ranges::count(texts, shown) == 0)
            texts.push_back(shown);
    }
    std::string list;
    for (const std::string& text : texts)
        list.append(list.empty() ? "" : &text == &texts.back() ? " or " : ", ").append(text);
    return list;
}

} // namespace

std::span<const UnitOfMeasure> units()
{
    return knownUnits;
}

Scanner::Scanner(std::string_view line, Index number)
    : m_line(line.substr(0, line.find('#'))), m_number(number)
{
    if (m_line.size() < line.size())
        m_tokens.push_back(
            {{number, static_cast<Index>(m_line.size()), static_cast<Index>(line.size())},
             Role::Comment});
}

Index Scanner::skipBlanks(Index from) const
{
    while (const Index length = lengthOfAny(m_line.substr(from), blanks))
        from += length;
    return from;
}

Index Scanner::position()
{
    return skipBlanks(m_taken);
}

Index Scanner::endOfName(Index from, bool withHyphens) const
{
    const auto goesOnAt = [this](Index at) {
        return at < m_line.size() && (isDigit(m_line[at]) || isLetterAt(m_line.substr(at)));
    };
    if (!isLetterAt(m_line.substr(from)))
        return from;
    while (goesOnAt(from) || (withHyphens && goesOnAt(from + 1) && m_line[from] == '-'))
        ++from;
    return from;
}

void Scanner::take(Index to, std::optional<Role> role)
{
    if (role)
        m_tokens.push_back({{m_number, position(), to}, *role});
    m_taken = to;
    m_expected.clear();
}

bool Scanner::word(std::string_view keyword)
{
    const Index from = position();
    const Index to = endOfName(from, true);
    const bool found = sameWord(m_line.substr(from, to - from), keyword);
    if (found)
        take(to, Role::Keyword);
    else
        m_expected.push_back({keyword, Role::Keyword});
    return found;
}

bool Scanner::sign(std::string_view text)
{
    const bool found = m_line.substr(position()).starts_with(text);
    if (found)
        take(position() + static_cast<Index>(text.size()), std::nullopt);
    return found;
}

bool Scanner::listedSign(std::string_view text, std::string_view description)
{
    m_expected.push_back({description, Role::Number});
    return sign(text);
}

std::string Scanner::name(Role role, std::string_view description)
{
    const Index from = position();
    const Index to = endOfName(from, role != Role::Variable);
    const std::string_view text = m_line.substr(from, to - from);
    if (text.empty() || ((role == Role::Variable || role == Role::Buffer) && isOption(text))) {
        m_expected.push_back({description, role});
        return {};
    }
    take(to, role);
    return std::string(text);
}

bool Scanner::operandAt(Index from) const
{
    from = skipBlanks(from);
    const std::string_view word = m_line.substr(from, endOfName(from, false) - from);
    return from < m_line.size() && (isDigit(m_line[from]) || m_line[from] == '(' ||
                                    m_line[from] == '.' || (!word.empty() && !isOption(word)));
}

const UnitOfMeasure* Scanner::takeUnit()
{
    const Index from = position();
    // Between two operands, the sign is a remainder.
    const bool isPercent = m_line.substr(from).starts_with('%') && !operandAt(from + 1);
    const Index to = isPercent ? from + 1 : endOfName(from, false);
    std::string_view text = m_line.substr(from, to - from);
    // The micro sign and the Greek letter look alike.
    text = text == "\u00B5s" || text == "\u03BCs" ? "us" : text;
    const auto found = std::ranges::find_if(
        knownUnits, [=](const UnitOfMeasure& known) { return sameWord(known.name, text); });
    if (found == knownUnits.end()) {
        if (from == m_taken && !text.empty())
            fail({m_number, from, to},
                 fmt::format("expected a unit, such as ms, us, MB or MiB, and found '{}'.",
                             printable(text, 40)));
        return nullptr;
    }
    m_tokens.back().where.to = m_taken = to;
    return &*found;
}

std::optional<Formula> Scanner::number(std::string_view description)
{
    const Index from = position();
    const std::string_view rest = m_line.substr(from);
    Formula formula;
    const auto [after, error] = readReal(rest, formula.number);
    if (rest.empty() || (!isDigit(rest[0]) && rest[0] != '.') ||
        error == std::errc::invalid_argument) {
        m_expected.push_back({description, Role::Number});
        return std::nullopt;
    }
    take(from + static_cast<Index>(after - rest.data()), Role::Number);
    if (error != std::errc())
        fail(since(from), "this number is out of range.");
    if (const std::string_view next = m_line.substr(m_taken);
        next.size() > 1 && next[0] == ',' && isDigit(next[1]))
        fail({m_number, m_taken, m_taken + 1},
             "expected a number with no comma, as in 1.5 or 1500.");
    formula.unit = takeUnit();
    formula.where = since(from);
    return formula;
}

bool Scanner::end()
{
    m_expected.push_back({"the end of the line", Role::Number});
    return position() == m_line.size();
}

bool Scanner::labelFollows()
{
    const Index to = endOfName(position(), true);
    return to > position() && operandAt(to);
}

bool Scanner::targetFollows()
{
    const Index to = endOfName(position(), true);
    const std::string_view rest = m_line.substr(skipBlanks(to));
    return to > position() && (rest.starts_with(':') || rest.starts_with('['));
}

void Scanner::fail()
{
    const Index from = position();
    const std::string_view rest = m_line.substr(from);
    const std::string_view found = rest.substr(0, rest.find_first_of(" \t"));
    fail({m_number, from, from + static_cast<Index>(found.size())},
         fmt::format("expected {}{}.", alternatives(m_expected),
                     found.empty() ? "" : fmt::format(", and found '{}'", printable(found, 40))));
}

void Scanner::fail(Where where, std::string text) const
{
    throw TextError({where, columnOf(m_line, where.from), std::move(text)});
}

std::span<const Expectation> Scanner::expectedAtEnd()
{
    return position() == m_line.size() ? m_expected : std::span<const Expectation>();
}

} // namespace core::scenario
