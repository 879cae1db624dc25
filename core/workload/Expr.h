#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <string>

namespace core {

/// Integer arithmetic over a Plan's variables, which can be both evaluated and printed as C++.
class Expr {
public:
    Expr(std::int64_t literal = 0); // implicit, so that `chunk + 1` reads as it prints
    static Expr variable(std::string name, std::size_t slot);

    std::int64_t evaluate(std::span<const std::int64_t> values) const;
    const std::string& text() const;
    /// The text, in brackets unless it is a single name or number.
    std::string operandText() const;

    friend Expr operator+(const Expr& a, const Expr& b) { return {a, '+', b}; }
    friend Expr operator-(const Expr& a, const Expr& b) { return {a, '-', b}; }
    friend Expr operator*(const Expr& a, const Expr& b) { return {a, '*', b}; }
    friend Expr operator/(const Expr& a, const Expr& b) { return {a, '/', b}; }
    friend Expr operator%(const Expr& a, const Expr& b) { return {a, '%', b}; }

private:
    struct Node;
    Expr(const Expr& left, char operation, const Expr& right);
    explicit Expr(Node node);

    std::shared_ptr<const Node> m_node;
};

} // namespace core
