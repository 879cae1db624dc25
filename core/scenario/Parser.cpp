// Puts the lines together in blocks, and finds each variable's declaration.

#include "core/scenario/Parser.h"

#include "core/base/Units.h"
#include "core/scenario/LineParser.h"

#include <algorithm>
#include <fmt/format.h>
#include <map>

namespace core::scenario {
namespace {

constexpr std::size_t mostParams = 32;

bool opensBlock(Construct construct)
{
    return construct == Construct::For || construct == Construct::If ||
           construct == Construct::Graph || construct == Construct::Thread;
}

class BlockParser {
public:
    explicit BlockParser(HostCode& scenario) : m_scenario(scenario) {}

    void read()
    {
        if (const std::optional<Statement> stray = readBlock(m_scenario.statements))
            m_scenario.fail(stray->where,
                            stray->construct == Construct::End
                                ? "this 'end' closes no 'for', 'if', 'graph' or 'thread'."
                                : "this 'else' follows no 'if'.");
    }

private:
    /// Returns the `end` or `else` at which it stopped.
    std::optional<Statement> readBlock(std::vector<Statement>& block)
    {
        const std::size_t outer = m_declared.size();
        std::optional<Statement> statement = next();
        for (; statement && statement->construct != Construct::End &&
               statement->construct != Construct::Else;
             statement = next()) {
            checkPlace(*statement);
            resolve(*statement);
            if (opensBlock(statement->construct))
                readBody(*statement);
            else if (statement->construct == Construct::Param ||
                     statement->construct == Construct::Let)
                declare(*statement);
            block.push_back(std::move(*statement));
        }
        forgetSince(outer);
        return statement;
    }

    std::optional<Statement> next()
    {
        while (m_next < m_scenario.lines.size()) {
            Scanner scanner(m_scenario.lines[m_next], m_next);
            ++m_next;
            if (!scanner.isBlank())
                return parseStatement(scanner);
        }
        return std::nullopt;
    }

    void readBody(Statement& opening)
    {
        if (m_open.size() == mostNesting)
            m_scenario.fail(opening.where,
                            fmt::format("blocks may nest {} deep at most.", mostNesting));
        const std::size_t outer = m_declared.size();
        m_open.push_back(opening.construct);
        if (opening.construct == Construct::For)
            declare(opening);
        std::optional<Statement> closing = readBlock(opening.body);
        if (closing && closing->construct == Construct::Else && opening.construct == Construct::If)
            closing = readBlock(opening.otherwise);
        if (!closing)
            m_scenario.fail(opening.where,
                            "expected an 'end' for this block, and the text ends first.");
        else if (closing->construct != Construct::End)
            m_scenario.fail(closing->where, "expected 'end', and found 'else'.");
        m_open.pop_back();
        forgetSince(outer);
    }

    void checkPlace(const Statement& statement)
    {
        const Construct construct = statement.construct;
        const Verb verb = statement.verb;
        const auto isIn = [this](Construct block) { return std::ranges::count(m_open, block) > 0; };
        const auto refuseIf = [&](bool isWrong, const std::string& text) {
            if (isWrong)
                m_scenario.fail(statement.where, text);
        };
        refuseIf(construct == Construct::Param && !m_open.empty(),
                 "a 'param' must stand outside all blocks. Use 'let' here.");
        refuseIf(construct == Construct::Param && ++m_params > mostParams,
                 fmt::format("a scenario may have {} params at most. Use 'let' for the others.",
                             mostParams));
        refuseIf((construct == Construct::Thread || construct == Construct::Graph ||
                  verb == Verb::Join) &&
                     isIn(Construct::Thread),
                 "only the main thread can start or join a thread, or make a graph.");
        const bool fitsGraph = construct == Construct::Let || construct == Construct::For ||
                               construct == Construct::If || givesWork(verb) ||
                               verb == Verb::Record || verb == Verb::Wait;
        refuseIf(
            isIn(Construct::Graph) && (!fitsGraph || statement.isBlocking || statement.isPageable),
            "a graph can hold only kernels, pinned copies, memsets, functions, records and waits.");
    }

    void declare(const Statement& statement)
    {
        const Name& name = statement.name;
        if (!m_variables.emplace(name.base, statement.where.line).second)
            m_scenario.fail(name.where,
                            fmt::format("'{}' has a value already. Choose another name.",
                                        printable(name.base, 40)));
        m_declared.push_back(name.base);
    }

    void forgetSince(std::size_t count)
    {
        for (; m_declared.size() > count; m_declared.pop_back())
            m_variables.erase(m_declared.back());
    }

    /// `user` is the statement whose amount this is, if any.
    void resolve(Formula& formula, const Statement* user = nullptr)
    {
        for (Formula& operand : formula.operands)
            resolve(operand, user);
        if (formula.kind != Formula::Kind::Variable)
            return;
        const auto found = m_variables.find(formula.text);
        if (found == m_variables.end()) {
            const bool isTimed = user != nullptr && user->construct == Construct::Call &&
                                 (user->verb == Verb::Kernel || user->verb == Verb::Function ||
                                  user->verb == Verb::Work);
            m_scenario.fail(formula.where,
                            fmt::format("'{0}' has no value. Expected a line such as 'param {0} = "
                                        "4' above this one{1}.",
                                        printable(formula.text, 40),
                                        isTimed ? ", or a time after the name" : ""));
        }
        if (user != nullptr && user->construct == Construct::Param)
            m_scenario.fail(formula.where,
                            "a param is a slider, so it cannot follow from another. Use 'let'.");
        formula.line = found->second;
    }

    void resolve(Name& name)
    {
        if (name.index)
            resolve(*name.index);
    }

    void resolve(Statement& statement)
    {
        resolve(statement.stream);
        resolve(statement.name);
        resolve(statement.amount, &statement);
        if (statement.share)
            resolve(*statement.share);
        for (BufferUse& use : statement.uses)
            resolve(use.buffer);
    }

    HostCode& m_scenario;
    Index m_next = 0; ///< line
    std::size_t m_params = 0;
    std::vector<Construct> m_open;
    std::map<std::string, Index> m_variables; ///< the lines that declare them
    std::vector<std::string> m_declared;      ///< the keys of `m_variables`, in order
};

} // namespace

HostCode parse(std::string_view text)
{
    if (text.size() > mostTextBytes)
        throw TextError(
            {{},
             0,
             fmt::format("a scenario may have {} of text at most. Use a loop for what repeats.",
                         formatBytes(mostTextBytes))});
    HostCode scenario{.isText = true, .lines = splitLines(text)};
    scenario.lineCount = indicesOf(scenario.lines).size();
    if (scenario.lines.size() > mostLines)
        scenario.fail({mostLines},
                      fmt::format("a scenario may have {} at most. Use a loop for what repeats.",
                                  formatCount(mostLines, "line")));
    for (const Index line : indicesOf(scenario.lines).all()) {
        if (scenario.lines[line].size() > mostLineBytes)
            scenario.fail({line, mostLineBytes, mostLineBytes},
                          fmt::format("a line may have {} at most. Split it.",
                                      formatCount(mostLineBytes, "byte")));
    }
    BlockParser(scenario).read();
    return scenario;
}

} // namespace core::scenario
