#include "core/scenario/Rewriter.h"

#include "core/scenario/Parser.h"
#include "core/source/Script.h"

namespace core::scenario {
namespace {

constexpr std::string_view erased = "\r"; ///< no line can hold this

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

} // namespace

const Statement* Found::innermost(Construct construct) const
{
    const auto found =
        std::ranges::find(blocks.rbegin(), blocks.rend(), construct, &Statement::construct);
    return found == blocks.rend() ? nullptr : *found;
}

Rewriter::Rewriter(std::string_view text) : m_scenario(parse(text)), m_lines(m_scenario.lines) {}

Found Rewriter::find(Index line) const
{
    Found found;
    if (!search(m_scenario.statements, line, found))
        refuse("No line of the text made that bar.");
    return found;
}

std::string Rewriter::textAt(Where where) const
{
    return m_scenario.lines[where.line].substr(where.from, where.to - where.from);
}

std::string Rewriter::indentOf(Index line) const
{
    return m_scenario.lines[line].substr(0, m_scenario.lines[line].find_first_not_of(" \t"));
}

std::string Rewriter::streamOf(Index line) const
{
    const Name& stream = find(line).statement->stream;
    return stream.base.empty() ? "host" : stream.index ? textAt(stream.where) : stream.base;
}

std::string Rewriter::freshName(const std::string& stem) const
{
    const std::string text = joinLines(m_lines);
    std::string name = stem;
    for (int number = 2; text.find(name) != std::string::npos; ++number)
        name = stem + std::to_string(number);
    return name;
}

void Rewriter::replace(Where where, const std::string& text)
{
    m_lines[where.line].replace(where.from, where.to - where.from, text);
}

void Rewriter::erase(Index line)
{
    m_lines[line] = erased;
}

std::vector<std::string> Rewriter::take(Index line)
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

void Rewriter::addBefore(Index line, const std::string& text)
{
    m_lines[line].insert(0, indentOf(line) + text + '\n');
}

void Rewriter::addAfter(Index line, const std::string& text)
{
    m_lines[line] += '\n' + indentOf(line) + text;
}

void Rewriter::addRecord(Index line, const std::string& event)
{
    addAfter(line, streamOf(line) + ": record " + event);
}

void Rewriter::addWait(Index line, const std::string& event, const std::vector<std::string>& guards)
{
    for (std::size_t depth = 0; depth < guards.size(); ++depth)
        addBefore(line, std::string(2 * depth, ' ') + "end");
    addBefore(line, std::string(2 * guards.size(), ' ') + streamOf(line) + ": wait " + event);
    for (std::size_t depth = guards.size(); depth-- > 0;)
        addBefore(line, std::string(2 * depth, ' ') + "if " + guards[depth]);
}

std::string Rewriter::finish() &&
{
    std::erase(m_lines, erased);
    return joinLines(m_lines);
}

std::string Rewriter::checked() &&
{
    std::string text = std::move(*this).finish();
    try {
        unroll(parse(text));
    } catch (const TextError& error) {
        refuse("The text stays as it is, since it would then be wrong: " + error.remark().text);
    }
    return text;
}

} // namespace core::scenario
