#include "core/workload/Expr.h"

#include <vector>

namespace core {
namespace {

constexpr char literalNode = '0';
constexpr char variableNode = 'x';

int precedence(char operation)
{
    if (operation == '+' || operation == '-')
        return 1;
    return operation == literalNode || operation == variableNode ? 3 : 2;
}

std::string bracketedIf(bool needed, const std::string& text)
{
    return needed ? '(' + text + ')' : text;
}

} // namespace

struct Expr::Node {
    char operation = literalNode;
    std::int64_t value = 0; ///< the literal, or the variable's slot
    std::string text;
    std::vector<Expr> operands{};
};

Expr::Expr(Node node) : m_node(std::make_shared<const Node>(std::move(node))) {}

Expr::Expr(std::int64_t literal) : Expr(Node{literalNode, literal, std::to_string(literal)}) {}

Expr::Expr(const Expr& left, char operation, const Expr& right)
    : Expr(Node{
          operation,
          0,
          bracketedIf(precedence(left.m_node->operation) < precedence(operation), left.text()) +
              ' ' + operation + ' ' +
              bracketedIf(precedence(right.m_node->operation) <= precedence(operation),
                          right.text()),
          {left, right}})
{
}

Expr Expr::variable(std::string name, std::size_t slot)
{
    return Expr(Node{variableNode, static_cast<std::int64_t>(slot), std::move(name)});
}

std::int64_t Expr::evaluate(std::span<const std::int64_t> values) const
{
    if (m_node->operation == literalNode)
        return m_node->value;
    if (m_node->operation == variableNode)
        return values[static_cast<std::size_t>(m_node->value)];
    const std::int64_t left = m_node->operands[0].evaluate(values);
    const std::int64_t right = m_node->operands[1].evaluate(values);
    switch (m_node->operation) {
    case '+': return left + right;
    case '-': return left - right;
    case '*': return left * right;
    case '/': return left / right;
    default: return left % right;
    }
}

const std::string& Expr::text() const
{
    return m_node->text;
}

std::string Expr::operandText() const
{
    return bracketedIf(!m_node->operands.empty(), text());
}

} // namespace core
