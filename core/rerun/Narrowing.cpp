#include "core/rerun/Narrowing.h"

#include <algorithm>
#include <unordered_map>

namespace core::rerun {
namespace {

/// Of steps 1 to `count`, one that `changes` holds for while it does not for the one before. It is
/// taken to hold for the last, and not for 0.
std::size_t firstChange(std::size_t count, const std::function<bool(std::size_t)>& changes,
                        const std::function<bool(std::size_t)>& isSuspect)
{
    // A race mostly shows in its first turn. Past so many guesses, they are not worth their runs.
    constexpr int mostGuesses = 6;
    std::size_t same = 0;
    std::size_t changed = count;
    for (int guesses = 0; changed - same > 1; ++guesses) {
        std::size_t next = same + 1;
        while (guesses < mostGuesses && next <= changed && !isSuspect(next))
            ++next;
        next = guesses >= mostGuesses || next > changed ? (same + changed) / 2
                                                        : std::min(next, changed - 1);
        (changes(next) ? changed : same) = next;
    }
    return changed;
}

} // namespace

std::optional<Exchange>
narrowDown(const std::vector<Name>& usual, const std::vector<Name>& other,
           const std::function<bool(const std::vector<Name>&)>& changesResult,
           const std::function<bool(Name, Name)>& isSuspect)
{
    constexpr std::size_t mostPassed = 256;
    // What the other run did not come to stays last.
    std::unordered_map<Name, std::size_t> places;
    for (const auto* order : {&other, &usual}) {
        for (const Name name : *order)
            places.try_emplace(name, places.size());
    }
    const auto placeOf = [&](Name name) { return places.at(name); };
    std::vector<std::size_t> movers; // those that pass work which usually comes before them
    for (std::size_t i = 0, latest = 0; i < usual.size(); ++i) {
        if (placeOf(usual[i]) < latest)
            movers.push_back(i);
        latest = std::max(latest, placeOf(usual[i]));
    }
    if (movers.empty())
        return std::nullopt;

    const auto withOtherOrderBefore = [&](std::size_t end) {
        std::vector<Name> order = usual;
        std::ranges::sort(std::span(order).first(end), {}, placeOf);
        return order;
    };
    const auto passesSuspect = [&](std::size_t step) {
        const std::size_t own = movers[step - 1];
        return std::ranges::any_of(
            std::span(usual).first(own).last(std::min(own, mostPassed)), [&](Name earlier) {
                return placeOf(earlier) > placeOf(usual[own]) && isSuspect(earlier, usual[own]);
            });
    };
    const std::size_t mover =
        movers[firstChange(
                   movers.size(),
                   [&](std::size_t step) {
                       return changesResult(withOtherOrderBefore(movers[step - 1] + 1));
                   },
                   passesSuspect) -
               1];

    const std::vector<Name> start = withOtherOrderBefore(mover);
    const auto movedBy = [&](std::size_t steps) {
        std::vector<Name> order = start;
        const auto passed = std::span(order).subspan(mover - steps, steps + 1);
        std::ranges::rotate(passed, passed.end() - 1);
        return order;
    };
    const auto passed = static_cast<std::size_t>(
        std::ranges::count_if(std::span(start).first(mover),
                              [&](Name name) { return placeOf(name) > placeOf(start[mover]); }));
    const std::size_t steps = firstChange(
        passed, [&](std::size_t step) { return changesResult(movedBy(step)); },
        [&](std::size_t step) { return isSuspect(start[mover - step], start[mover]); });
    return Exchange{start[mover - steps], start[mover], movedBy(steps - 1), movedBy(steps)};
}

} // namespace core::rerun
