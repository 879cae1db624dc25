#include "core/whatif/Turns.h"

namespace core {
namespace {

using Hash = std::uint64_t;
using Sequence = std::vector<Hash>;

constexpr Hash multiplier = 0x9E3779B97F4A7C15;

Hash likenessOf(const Step& step, const Program& program)
{
    Hash hash = step.name + Hash{1};
    if (step.task != none) {
        const Task& task = program.tasks[step.task];
        hash = (hash * multiplier + task.name) * multiplier + static_cast<Hash>(task.kind);
    }
    return (hash ^ (hash >> 29U)) * multiplier;
}

/// How many calls the loop with this period has, that holds the calls at `at` and `at + period`.
/// It is 0 for less than two whole turns.
std::size_t coverage(const Sequence& calls, std::size_t at, std::size_t period)
{
    std::size_t from = at;
    std::size_t to = at;
    while (from > 0 && calls[from - 1] == calls[from - 1 + period])
        --from;
    while (to + period < calls.size() && calls[to] == calls[to + period])
        ++to;
    return to - from >= period ? to - from + period : 0;
}

struct Repetition {
    std::size_t period = 0; ///< 0 for none
    std::size_t turn = 0;   ///< where the earlier of two neighbouring like calls is
    std::size_t calls = 0;
};

/// The period is the distance to one of the nearest calls that are like this one.
Repetition loopAround(const Sequence& calls, std::size_t at)
{
    constexpr int mostTried = 256;
    Repetition best;
    const auto consider = [&](std::size_t first, std::size_t period) {
        // A multiple of the period finds the same loop again, and at the same cost.
        if (best.period != 0 && period % best.period == 0 && period <= best.calls / 2)
            return;
        if (const std::size_t covered = coverage(calls, first, period); covered > best.calls)
            best = {period, first, covered};
    };
    int tried = 0;
    for (std::size_t period = 1; period <= calls.size() / 2 && tried < mostTried; ++period) {
        const bool recurs = at + period < calls.size() && calls[at + period] == calls[at];
        const bool occurred = period <= at && calls[at - period] == calls[at];
        if (recurs)
            consider(at, period);
        if (occurred)
            consider(at - period, period);
        tried += recurs || occurred ? 1 : 0;
    }
    return best;
}

} // namespace

std::vector<Index> sameInEveryTurn(const Program& program, Index step)
{
    // Queries and other chatter come in varying numbers, so they are no part of the pattern.
    std::vector<Index> steps;
    Sequence calls;
    const Step& own = program.steps[step];
    for (Index index = 0; const Step& other : program.steps) {
        const bool isChatter = other.task == none && other.action == Action::Other;
        if (other.thread == own.thread && (!isChatter || other.name == own.name)) {
            steps.push_back(index);
            calls.push_back(likenessOf(other, program));
        }
        ++index;
    }
    const auto at = static_cast<std::size_t>(std::ranges::find(steps, step) - steps.begin());
    const Repetition loop = loopAround(calls, at);
    if (loop.period == 0)
        return {step};

    // A turn with a stray call in it must not end the loop. So a call counts if one whole turn
    // starts or ends with it, wherever it is.
    Sequence sums{0};
    for (const Hash call : calls)
        sums.push_back(sums.back() * multiplier + call);
    Hash power = 1;
    for (std::size_t i = 0; i < loop.period; ++i)
        power *= multiplier;
    const auto turnFrom = [&](std::size_t first) {
        return sums[first + loop.period] - sums[first] * power;
    };
    std::vector<Index> alike;
    for (std::size_t i = 0; i < calls.size(); ++i) {
        if ((i + loop.period <= calls.size() && turnFrom(i) == turnFrom(loop.turn)) ||
            (i + 1 >= loop.period && turnFrom(i + 1 - loop.period) == turnFrom(loop.turn + 1)))
            alike.push_back(steps[i]);
    }
    return alike;
}

} // namespace core
