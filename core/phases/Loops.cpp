#include "core/phases/Loops.h"

#include <unordered_map>

namespace core {
namespace {

template <typename Number>
Number medianOf(std::vector<Number> values)
{
    const auto middle = values.begin() + std::ssize(values) / 2;
    std::ranges::nth_element(values, middle);
    return *middle;
}

/// How strictly stretches must agree to be turns of one loop.
struct Likeness {
    Signature Stretch::* key;
    std::size_t fewestPlaces;
    bool crossesTimers;
};

/// Each stretch that recurs marks turns: from one of its places to the next.
template <typename Piece>
class LoopFinder {
public:
    LoopFinder(const std::vector<Piece>& pieces, Likeness likeness)
        : m_pieces(pieces), m_likeness(likeness), m_opened(pieces.size() + 1)
    {
        m_sums.reserve(pieces.size() + 1);
        for (const Stretch& piece : pieces) {
            const Boundary& boundary = piece.boundary;
            const bool isBarrier = boundary.isNamed || boundary.isContext ||
                                   (boundary.hasTimer && !likeness.crossesTimers);
            const Sum& sum = m_sums.back();
            m_sums.push_back({sum.content + piece.*likeness.key, sum.busy + piece.busy,
                              sum.pause + boundary.pause, sum.barriers + (isBarrier ? 1 : 0),
                              sum.timers + (boundary.hasTimer ? 1 : 0)});
        }
    }

    std::vector<Block> join() &&
    {
        std::unordered_map<Signature, std::vector<Index>> places;
        for (const Index index : indicesOf(m_pieces).all())
            places[m_sums[index + 1].content - m_sums[index].content].push_back(index);
        for (const auto& [key, at] : places) {
            if (key != 0 && at.size() >= m_likeness.fewestPlaces)
                bridge(at);
        }
        std::vector<Block> blocks;
        int open = 0;
        for (const Index index : indicesOf(m_pieces).all()) {
            open += m_opened[index];
            if (open == 0 && !m_pieces[index].boundary.isInStep) {
                blocks.push_back(Block{m_pieces[index]});
                continue;
            }
            blocks.back().absorb(Block{m_pieces[index]});
            blocks.back().isLoop = true;
        }
        return blocks;
    }

private:
    /// Of all pieces before one.
    struct Sum {
        Signature content = 0;
        double busy = 0;
        Nanos pause = 0;
        int barriers = 0;
        int timers = 0;
    };

    void bridge(const std::vector<Index>& at)
    {
        const std::size_t turns = at.size() - 1;
        const auto contentOf = [&](std::size_t turn) {
            return m_sums[at[turn + 1]].content - m_sums[at[turn]].content;
        };
        std::vector<Nanos> periods(turns);
        std::vector<double> loads(turns);
        std::unordered_map<Signature, Index> alike;
        for (std::size_t turn = 0; turn < turns; ++turn) {
            periods[turn] = m_pieces[at[turn + 1]].span.start - m_pieces[at[turn]].span.start;
            loads[turn] = m_sums[at[turn + 1]].busy - m_sums[at[turn]].busy;
            ++alike[contentOf(turn)];
        }
        const auto period = static_cast<double>(medianOf(std::move(periods)));
        const double usualLoad = medianOf(loads);
        // A stall is a slow step, unless it is about as long as the loop itself.
        const double longestPause = period * std::max(4.0, static_cast<double>(turns) / 2);
        // A loop may time every turn. A timer that is read only now and then ends one.
        const int timers = m_sums[at.back() + 1].timers - m_sums[at.front() + 1].timers;
        const bool timesEachTurn = 2 * static_cast<std::size_t>(timers) > turns;
        std::vector<bool> recurs(turns);
        for (std::size_t turn = 0; turn < turns; ++turn)
            recurs[turn] =
                (turn > 0 && contentOf(turn) == contentOf(turn - 1)) || alike[contentOf(turn)] > 1;
        const auto isUsual = [&](std::size_t turn) { return turn < turns && recurs[turn]; };
        for (std::size_t turn = 0; turn < turns; ++turn) {
            const Sum& from = m_sums[at[turn] + 1];
            const Sum& to = m_sums[at[turn + 1] + 1];
            // One turn may do a little more, such as save a checkpoint.
            const bool fits = isUsual(turn) || (isUsual(turn - 1) && isUsual(turn + 1) &&
                                                loads[turn] <= 3 * usualLoad);
            if (!fits || to.barriers > from.barriers ||
                (to.timers > from.timers && !timesEachTurn) ||
                static_cast<double>(to.pause - from.pause) > longestPause)
                continue;
            ++m_opened[at[turn] + 1];
            --m_opened[at[turn + 1] + (startsOtherWork(at[turn], at[turn + 1]) ? 0 : 1)];
        }
    }

    /// An upload like the loop's own may be the start of what comes after the loop.
    bool startsOtherWork(Index before, Index upload) const
    {
        return m_pieces[upload].onlyPrepares() && before + 1 < upload &&
               upload + 1 < m_pieces.size() &&
               m_pieces[upload + 1].kernels != m_pieces[before + 1].kernels;
    }

    const std::vector<Piece>& m_pieces;
    Likeness m_likeness;
    std::vector<Sum> m_sums{Sum()};
    /// By piece: how many more turns hold the boundary before it than held the boundary before
    /// that.
    std::vector<int> m_opened;
};

/// A loop stands in an outer one for what it does, however many turns it has.
void signLoops(std::vector<Block>& blocks, const std::vector<Stretch>& stretches)
{
    auto next = stretches.begin();
    std::vector<Signature> distinct;
    for (Block& block : blocks) {
        distinct.clear();
        block.signature = block.kernels = 0;
        for (; next != stretches.end() && next->operations.first < block.operations.last; ++next) {
            constexpr std::size_t mostTold = 32;
            if (distinct.size() == mostTold || std::ranges::count(distinct, next->signature) > 0)
                continue;
            distinct.push_back(next->signature);
            block.signature += next->signature;
            block.kernels = std::max(block.kernels, next->kernels);
        }
    }
}

} // namespace

void Block::absorb(const Block& next)
{
    once += next.once + next.boundary.once;
    longestPause =
        std::max({longestPause, next.longestPause, next.boundary.pause - next.boundary.once});
    timers += next.timers + (next.boundary.hasTimer ? 1 : 0);
    operations.last = next.operations.last;
    span.end = std::max(span.end, next.span.end);
    signature = next.busy > busy ? next.signature : signature;
    kernels = std::max(kernels, next.kernels);
    busy += next.busy;
    downloads |= next.downloads;
    isDepthFirst |= next.isDepthFirst;
    usesGraphs |= next.usesGraphs;
    usesPageable |= next.usesPageable;
}

std::vector<Block> joinLoops(const std::vector<Stretch>& stretches)
{
    constexpr Likeness strict{&Stretch::signature, 3, true};
    // Threads that race each other never give the same stretch twice.
    constexpr Likeness loose{&Stretch::kernels, 8, false};
    std::vector<Block> blocks = LoopFinder(stretches, strict).join();
    for (const Likeness& likeness : {strict, strict, loose}) {
        if (blocks.size() == 1)
            break;
        signLoops(blocks, stretches);
        blocks = LoopFinder(blocks, likeness).join();
    }
    return blocks;
}

} // namespace core
