#pragma once
// Reads the words, names and numbers of one line. It notes all that it was asked for in vain, so
// an error and the editor's completions list the same things.

#include "core/scenario/Parser.h"

#include <span>

namespace core::scenario {

enum class Role : std::uint8_t {
    Keyword,
    Number,
    Comment,
    Stream,
    Event,
    Graph,
    Thread,
    Variable,
    Buffer,
    Label, ///< the name of a kernel or a function
};

struct Token {
    Where where;
    Role role;
};

/// A keyword, a kind of name, or with the role Number anything else.
struct Expectation {
    std::string_view text;
    Role role;
};

std::span<const UnitOfMeasure> units();

/// Each call that reads skips blanks first, and takes nothing if it finds something else.
class Scanner {
public:
    Scanner(std::string_view line, Index number);

    /// Capitals do not matter.
    bool word(std::string_view keyword);
    bool sign(std::string_view text);
    /// The same, but an error will say that it could have come here.
    bool listedSign(std::string_view text, std::string_view description);
    /// Empty if there is none. Only a variable's name cannot have hyphens.
    std::string name(Role role, std::string_view description);
    std::optional<Formula> number(std::string_view description);
    bool end();
    bool isBlank() const { return skipBlanks(0) == m_line.size(); }

    /// Whether a name comes next that a formula follows, as in `blur 3ms`.
    bool labelFollows();
    /// Whether a name comes next that a colon or an index follows.
    bool targetFollows();

    /// Of what comes next.
    Index position();
    /// From there to the end of what was read last.
    Where since(Index from) const { return {m_number, from, std::max(from, m_taken)}; }

    /// Throws a TextError that lists what was expected here.
    [[noreturn]] void fail();
    [[noreturn]] void fail(Where where, std::string text) const;

    const std::vector<Token>& tokens() const { return m_tokens; }
    /// Empty unless the reading came to the end of the line.
    std::span<const Expectation> expectedAtEnd();

private:
    Index skipBlanks(Index from) const;
    Index endOfName(Index from, bool withHyphens) const;
    bool operandAt(Index from) const;
    const UnitOfMeasure* takeUnit();
    void take(Index to, std::optional<Role> role);

    std::string_view m_line; ///< without its comment
    Index m_number;
    Index m_taken = 0;
    std::vector<Token> m_tokens;
    std::vector<Expectation> m_expected;
};

} // namespace core::scenario
