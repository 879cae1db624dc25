#pragma once
// Names, formulas and calls in C++. A scenario's names may be anything, and built code's stay.

#include "core/source/HostCode.h"

#include <map>
#include <set>

namespace core {

class CudaNames {
public:
    explicit CudaNames(const HostCode& code) : m_isText(code.isText), m_isWhole(code.lineCount) {}

    /// The same text gives the same identifier, and no other text does.
    std::string identifier(const std::string& prefix, const std::string& text,
                           bool isIndexed = false);
    /// "stream_A", "stream_s[i % 2]".
    std::string element(const std::string& prefix, const Name& name);
    /// An expression of type std::string.
    std::string text(const Name& name);

    /// The declaration of a `param`, a `let` or a counter, up to its name.
    std::string declare(const Statement& statement);
    std::string expression(const Formula& formula);
    /// In brackets if it ranks lower. Sums have the rank 1, products 2, and all else 3.
    std::string operand(const Formula& formula, int leastRank);
    /// Rounded down, unless it is whole already.
    std::string wholeExpression(const Formula& formula);

    /// A statement that calls the runtime. Empty arguments are left out.
    std::string call(std::string_view api, std::vector<std::string> arguments) const;

    /// Constants for the units that the expressions have used.
    std::vector<std::string> unitDefinitions() const;
    bool usesRounding() const { return m_usesRounding; }

private:
    bool isWhole(const Formula& formula) const;

    bool m_isText;
    std::map<std::string, std::string> m_identifiers;
    std::set<std::string> m_taken;
    std::vector<bool> m_isWhole; ///< by the line that declares the variable
    std::set<const UnitOfMeasure*> m_units;
    bool m_usesRounding = false;
};

} // namespace core
