#include "core/scenario/Rewrite.h"

#include "core/scenario/Parser.h"
#include "core/scenario/Quantities.h"
#include "core/source/Script.h"

#include <algorithm>
#include <fmt/format.h>

namespace core::scenario {
namespace {

/// A statement with the blocks round it, outermost first.
struct Found {
    const Statement* statement = nullptr;
    std::vector<const Statement*> blocks{};

    const Statement* innermost(Construct construct) const
    {
        const auto found =
            std::ranges::find(blocks.rbegin(), blocks.rend(), construct, &Statement::construct);
        return found == blocks.rend() ? nullptr : *found;
    }
};

bool search(const std::vector<Statement>& block, Index line, Found& found)
{
    for (const Statement& statement : block) {
        found.statement = &statement;
        if (statement.where.line == line)
            return true;
        found.blocks.push_back(&statement);
        if (search(statement.body, line, found) || search(statement.otherwise, line, found))
            return true;
        found.blocks.pop_back();
    }
    return false;
}

class Rewriter {
public:
    explicit Rewriter(std::string_view text) : m_scenario(parse(text)), m_lines(m_scenario.lines) {}

    const HostCode& scenario() const { return m_scenario; }

    Found find(Index line) const
    {
        Found found;
        if (!search(m_scenario.statements, line, found))
            refuse("No line of the text made that bar.");
        return found;
    }

    std::string textAt(Where where) const
    {
        return m_scenario.lines[where.line].substr(where.from, where.to - where.from);
    }

    std::string indentOf(Index line) const
    {
        return m_scenario.lines[line].substr(0, m_scenario.lines[line].find_first_not_of(" \t"));
    }

    void replace(Where where, const std::string& text)
    {
        m_lines[where.line].replace(where.from, where.to - where.from, text);
    }
    void erase(Index line) { m_lines[line] = erased; }

    /// Lines that are added stay in the entry of their neighbour, so that all numbers hold.
    void addBefore(Index line, const std::string& text)
    {
        m_lines[line].insert(0, indentOf(line) + text + '\n');
    }
    void addAfter(Index line, const std::string& text)
    {
        m_lines[line] += '\n' + indentOf(line) + text;
    }

    /// Takes the line out, with the comments just above it, and returns them without their indents.
    /// Comments that open the text are about all of it, and stay.
    std::vector<std::string> take(Index line)
    {
        const auto isComment = [this](Index above) {
            return m_scenario.lines[above].substr(indentOf(above).size()).starts_with('#');
        };
        Index first = line;
        while (first > 0 && isComment(first - 1))
            --first;
        std::vector<std::string> taken;
        for (Index each = first == 0 ? line : first; each <= line; ++each) {
            taken.push_back(m_lines[each].substr(indentOf(each).size()));
            erase(each);
        }
        return taken;
    }

    /// A name with this stem that the text does not hold.
    std::string freshName(const std::string& stem) const
    {
        const std::string text = joinLines(m_scenario.lines);
        std::string name = stem;
        for (int number = 2; text.find(name) != std::string::npos; ++number)
            name = stem + std::to_string(number);
        return name;
    }

    std::string finish() &&
    {
        std::erase(m_lines, erased);
        return joinLines(m_lines);
    }

    std::string checked() &&
    {
        std::string text = std::move(*this).finish();
        try {
            unroll(parse(text));
        } catch (const TextError& error) {
            refuse("The text stays as it is, since it would then be wrong: " + error.remark().text);
        }
        return text;
    }

private:
    static constexpr std::string_view erased = "\r"; ///< no line can hold this

    HostCode m_scenario;
    std::vector<std::string> m_lines;
};

const Call* orderOf(const Script& script, Written bar)
{
    const auto isIt = [&](const Call& order) { return order.written() == bar; };
    const auto found = std::ranges::find_if(script.calls, isIt);
    return bar.line == none || found == script.calls.end() ? nullptr : &*found;
}

std::string newStreamName(const Script& script, const Rewriter& rewriter)
{
    for (char letter = 'A'; letter <= 'Z'; ++letter) {
        if (std::ranges::count(script.streams, std::string(1, letter), &NamedStream::name) == 0)
            return {letter};
    }
    return rewriter.freshName("extra");
}

/// As the text has to write it.
std::string streamText(const Script& script, const std::string& name)
{
    const auto found = std::ranges::find(script.streams, name, &NamedStream::name);
    if (found == script.streams.end())
        refuse("That row is a branch of a graph. Change the graph's lines in the text.");
    return found->isPerThread ? std::string(perThreadStreamName) : name;
}

} // namespace

std::string withBarMoved(std::string_view text, Written bar, const Drop& drop)
{
    Rewriter rewriter(text);
    const Script script = unroll(rewriter.scenario());
    const Statement& moved = *rewriter.find(bar.line).statement;
    const Call* own = orderOf(script, bar);
    if (own == nullptr || own->stream == none)
        refuse(own == nullptr ? "That bar is part of a graph. Change the graph's lines in the text."
                              : "The host's work is in no stream. Move its line in the text.");
    if (drop.stream != script.streams[own->stream].name)
        rewriter.replace(moved.stream.where, drop.stream.empty() ? newStreamName(script, rewriter)
                                                                 : streamText(script, drop.stream));

    // It stays where it is in the text if the host issues it between the two already.
    const Call* after = orderOf(script, drop.after);
    const Call* before = orderOf(script, drop.before);
    if (after != nullptr && after > own && drop.after.line != bar.line) {
        for (const std::string& line : rewriter.take(bar.line))
            rewriter.addAfter(drop.after.line, line);
    } else if (before != nullptr && before < own && drop.before.line != bar.line) {
        std::vector<std::string> taken = rewriter.take(bar.line);
        std::ranges::reverse(taken);
        for (const std::string& line : taken)
            rewriter.addBefore(drop.before.line, line);
    }
    return std::move(rewriter).checked();
}

std::string withBarStretched(std::string_view text, Written bar, double factor)
{
    Rewriter rewriter(text);
    const Formula& amount = rewriter.find(bar.line).statement->amount;
    const auto isNumber = [](const Formula& formula) {
        return formula.kind == Formula::Kind::Number;
    };
    const bool isProduct =
        amount.kind == Formula::Kind::Operation && (amount.text == "*" || amount.text == "/");
    const Formula* number =
        isNumber(amount) ? &amount
        : isProduct && isNumber(amount.operands[0]) && amount.operands[0].number > 0
            ? amount.operands.data()
        : amount.text == "*" && isNumber(amount.operands[1]) ? &amount.operands[1]
                                                             : nullptr;
    if (number != nullptr) {
        Quantity value = evaluate(*number, {}, rewriter.scenario());
        value.value *= factor;
        rewriter.replace(number->where, roundedText(value, 2));
    } else {
        const bool needsBrackets = amount.kind == Formula::Kind::Operation && !isProduct;
        rewriter.replace(amount.where,
                         fmt::format("{}{}{} * {}", needsBrackets ? "(" : "",
                                     rewriter.textAt(amount.where), needsBrackets ? ")" : "",
                                     roundedText({factor}, 2)));
    }
    return std::move(rewriter).checked();
}

std::string withWaitAdded(std::string_view text, Written from, Written to)
{
    Rewriter rewriter(text);
    const Script script = unroll(rewriter.scenario());
    const Found first = rewriter.find(from.line);
    const Found second = rewriter.find(to.line);
    const Call* recorded = orderOf(script, from);
    const Call* waiting = orderOf(script, to);
    if (first.innermost(Construct::Graph) != second.innermost(Construct::Graph))
        refuse("An event cannot lead into a graph or out of one. Wait before its launch, or record "
               "after it.");
    if (first.statement->stream.base.empty())
        refuse("Only a stream can record an event. What the host issues after its work waits for "
               "it anyway.");
    if (recorded != nullptr ? recorded >= waiting
                            : std::pair(from.turn, from.line) >= std::pair(to.turn, to.line))
        refuse("The host issues that bar first, and CUDA waits only for an event that is recorded "
               "already. Move it later, and then add the wait.");

    std::string event = rewriter.freshName("done");
    std::string awaited = event;
    std::string guard;
    const Statement* recordLoop = first.innermost(Construct::For);
    const Statement* waitLoop = second.innermost(Construct::For);
    const std::int64_t ahead = std::int64_t{from.turn} - to.turn;
    if (recordLoop != nullptr && (recordLoop != waitLoop || ahead != 0)) {
        event += fmt::format("[{}]", recordLoop->name.base);
        awaited += waitLoop == nullptr ? fmt::format("[{}]", from.turn)
                   : ahead == 0        ? fmt::format("[{}]", waitLoop->name.base)
                                       : fmt::format("[{}{:+}]", waitLoop->name.base, ahead);
        // The first turns have nothing to wait for.
        if (waitLoop != nullptr && ahead < 0)
            guard = fmt::format("if {} >= {}", waitLoop->name.base, -ahead);
    }
    const Name& waiter = second.statement->stream;
    const std::string wait = fmt::format(
        "{}: wait {}", waiter.base.empty() ? "host" : rewriter.textAt(waiter.where), awaited);
    rewriter.addAfter(
        from.line,
        fmt::format("{}: record {}",
                    first.statement->isBlocking && first.statement->stream.base == defaultStreamName
                        ? std::string(defaultStreamName)
                        : rewriter.textAt(first.statement->stream.where),
                    event));
    const std::string indent = rewriter.indentOf(to.line);
    rewriter.addBefore(
        to.line, guard.empty() ? wait : fmt::format("{1}\n{0}  {2}\n{0}end", indent, guard, wait));
    return std::move(rewriter).checked();
}

std::string withLineRemoved(std::string_view text, Index line)
{
    Rewriter rewriter(text);
    const Where where = rewriter.find(line).statement->where;
    const std::size_t comment = rewriter.scenario().lines[line].find('#');
    if (comment == std::string::npos)
        rewriter.erase(line);
    else
        rewriter.replace({line, where.from, static_cast<Index>(comment)}, "");
    return std::move(rewriter).checked();
}

std::string withParams(std::string_view text, const std::map<std::string, std::string>& values)
{
    Rewriter rewriter(text);
    for (const Statement& statement : rewriter.scenario().statements) {
        if (const auto value = values.find(statement.name.base);
            statement.construct == Construct::Param && value != values.end())
            rewriter.replace(statement.amount.where, value->second);
    }
    return std::move(rewriter).finish();
}

} // namespace core::scenario
