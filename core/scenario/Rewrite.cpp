#include "core/scenario/Rewrite.h"

#include "core/scenario/Quantities.h"
#include "core/scenario/Rewriter.h"
#include "core/source/Script.h"

#include <algorithm>
#include <fmt/format.h>

namespace core::scenario {
namespace {

const Call* callOf(const Script& script, Written bar)
{
    const auto isIt = [&](const Call& call) { return call.written() == bar; };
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
    const Call* own = callOf(script, bar);
    if (own == nullptr || own->stream == none)
        refuse(own == nullptr ? "That bar is part of a graph. Change the graph's lines in the text."
                              : "The host's work is in no stream. Move its line in the text.");
    if (drop.stream != script.streams[own->stream].name)
        rewriter.replace(moved.stream.where, drop.stream.empty() ? newStreamName(script, rewriter)
                                                                 : streamText(script, drop.stream));

    // It stays where it is in the text if the host issues it between the two already.
    const Call* after = callOf(script, drop.after);
    const Call* before = callOf(script, drop.before);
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
    const Call* recorded = callOf(script, from);
    const Call* waiting = callOf(script, to);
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
    std::vector<std::string> guards;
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
            guards = {fmt::format("{} >= {}", waitLoop->name.base, -ahead)};
    }
    rewriter.addRecord(from.line, event);
    rewriter.addWait(to.line, awaited, guards);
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
