#include "core/diagnosis/SteadyLoop.h"

#include "core/base/Parallel.h"
#include "core/diagnosis/Wording.h"
#include "core/engine/Simulator.h"

#include <numeric>
#include <utility>

namespace core {
namespace {

constexpr Index sampleCount = 12;
/// The host can be about a thousand launches ahead of the GPU, so a cause reaches no further.
constexpr Index shortestBlock = 2048;
/// A sample costs three blocks, and all must cost at most a third of a simulation in full.
constexpr Index fewestBlocks = 3 * 3 * sampleCount;

/// Calls after the last submission cannot delay the work, and are many if the host is far ahead.
Part submittedPart(const Trace& trace, Indices operations)
{
    Part part = partOf(trace, operations);
    Index last = 0;
    for (const Operation& op : operations.of(trace.operations))
        last = std::max(last, op.call == none ? part.calls.last : op.call + 1);
    part.calls.last = last;
    return part;
}

Indices hull(Indices one, Indices other)
{
    return one.empty() ? other
           : other.empty()
               ? one
               : Indices{std::min(one.first, other.first), std::max(one.last, other.last)};
}

} // namespace

SteadyLoop::SteadyLoop(const Trace& trace, const Lifted& lifted, Nanos span,
                       const Progress& progress)
    : m_trace(&trace), m_lifted(&lifted), m_progress(&progress), m_span(static_cast<double>(span))
{
}

/// The last few operations are in no block.
std::vector<SteadyLoop::Block> SteadyLoop::cut(const Trace& trace, const Part& part, Index length)
{
    // They are sorted by start, so the one that ends last is among the last few.
    constexpr Index searched = 64;
    std::vector<Block> blocks;
    Nanos before = part.span.start;
    for (Index last = part.operations.first + length; last <= part.operations.last;
         last += length) {
        Nanos end = before;
        for (const Operation& op : Indices{last - searched, last}.of(trace.operations))
            end = std::max(end, op.end);
        blocks.push_back({{last - length, last}, end - std::exchange(before, end)});
    }
    return blocks;
}

/// The samples may miss any one block, so the odd ones must be off by under 1% of the span in all.
bool SteadyLoop::isSteady(std::vector<Block> blocks, Nanos span)
{
    const auto middle = blocks.begin() + std::ssize(blocks) / 2;
    std::ranges::nth_element(blocks, middle, {}, &Block::time);
    Nanos odd = span;
    for (const Block& block : blocks) {
        const Nanos off = std::abs(block.time - middle->time);
        odd += (off > middle->time / 4 ? off : 0) - block.time;
    }
    return middle->time > 0 && odd < span / 100 + middle->time;
}

std::optional<SteadyLoop> SteadyLoop::find(const Trace& trace, const Lifted& lifted,
                                           const Part& part, const Progress& progress)
{
    // A longer block evens out longer steps, and rarer pauses.
    for (Index length = shortestBlock; length <= part.operations.size() / fewestBlocks;
         length *= 2) {
        std::vector<Block> blocks = cut(trace, part, length);
        if (!isSteady(blocks, part.span.length()))
            continue;
        SteadyLoop loop(trace, lifted, part.span.length(), progress);
        loop.sample(std::move(blocks));
        // A block that ran on a backlog from long before it takes another time by itself.
        double off = 0;
        for (const Sample& one : loop.m_samples)
            off += std::abs(one.plain - one.measured);
        if (off <= loop.total(&Sample::measured) / 20)
            return loop;
    }
    return std::nullopt;
}

void SteadyLoop::sample(std::vector<Block> blocks)
{
    const Trace& trace = *m_trace;
    const Program& whole = m_lifted->program;
    const Indices all{blocks.front().operations.first, blocks.back().operations.last};
    for (auto step = static_cast<Index>(trace.calls.size()); step < whole.steps.size(); ++step) {
        if (const Index task = whole.steps[step].task; all.has(task)) {
            // A sync may have been inferred just before it.
            Indices& inferred = blocks[(task - all.first) / blocks[0].operations.size()].inferred;
            inferred = hull(inferred, {step > trace.calls.size() ? step - 1 : step, step + 1});
        }
    }
    m_hasStep.resize(whole.steps.size());
    m_hasTask.resize(trace.operations.size());
    m_hasTask.resize(whole.tasks.size(), true);
    // They are spread evenly from the fastest block to the slowest. Even spaces in time could fall
    // in step with the loop.
    std::vector<Index> order(blocks.size() - 1);
    std::iota(order.begin(), order.end(), 1);
    std::ranges::sort(order, {}, [&](Index block) { return std::pair(blocks[block].time, block); });
    for (Index i = 0; i < sampleCount; ++i) {
        const Index chosen = order[(2 * i + 1) * order.size() / (std::size_t{2} * sampleCount)];
        const Block& before = blocks[chosen - 1];
        const Part both = submittedPart(trace, hull(before.operations, blocks[chosen].operations));
        const Indices inferred = hull(before.inferred, blocks[chosen].inferred);
        m_samples.push_back({{submittedPart(trace, before.operations), before.inferred},
                             {both, inferred},
                             static_cast<double>(blocks[chosen].time)});
        for (const auto& [has, indices] : {std::pair(&m_hasStep, both.calls),
                                           {&m_hasStep, inferred},
                                           {&m_hasTask, both.operations}})
            std::fill(has->begin() + indices.first, has->begin() + indices.last, true);
    }
    const std::vector<double> plain = timesWith({});
    for (Index i = 0; i < sampleCount; ++i)
        m_samples[i].plain = plain[i];
}

std::vector<double> SteadyLoop::timesWith(const std::vector<const Edit*>& edits) const
{
    std::vector<double> times(sampleCount);
    const auto simulateFrom = [&](Index first) {
        Program edited;
        const auto spanOf = [&](const Window& window) {
            const Slice slice(*m_trace, m_lifted->program, window.part, window.inferred);
            std::vector<Edit> own;
            own.reserve(edits.size());
            for (const Edit* edit : edits)
                own.push_back(slice.renumbered(m_narrowed.at(edit)));
            applyEdits(own, edited = slice.program());
            return simulateSpan(edited, m_lifted->gpus, *m_progress);
        };
        for (Index i = first; i < sampleCount; i += 2)
            times[i] = spanOf(m_samples[i].both) - spanOf(m_samples[i].before);
    };
    sideBySide(m_hasTask.size(), [&] { simulateFrom(0); }, [&] { simulateFrom(1); });
    return times;
}

double SteadyLoop::total(double Sample::* time) const
{
    double sum = 0;
    for (const Sample& one : m_samples)
        sum += one.*time;
    return sum;
}

Nanos SteadyLoop::plainSpan() const
{
    return rounded(m_span * total(&Sample::plain) / total(&Sample::measured));
}

SteadyLoop::Estimate SteadyLoop::changeBy(const std::vector<const Edit*>& edits)
{
    for (const Edit* edit : edits) {
        if (const auto [narrowed, isNew] = m_narrowed.try_emplace(edit, *edit); isNew)
            renumber(
                narrowed->second, [this](Index step) { return m_hasStep[step] ? step : none; },
                [this](Index task) { return m_hasTask[task] ? task : none; });
    }
    const std::vector<double> times = timesWith(edits);
    const double measured = total(&Sample::measured);
    const double share =
        (std::reduce(times.begin(), times.end()) - total(&Sample::plain)) / measured;
    double squares = 0;
    for (Index i = 0; i < sampleCount; ++i)
        squares += std::pow(times[i] - m_samples[i].plain - share * m_samples[i].measured, 2);
    const double error = std::sqrt(squares * sampleCount / (sampleCount - 1)) / measured;
    return {rounded(m_span * share), rounded(m_span * 2 * error)};
}

} // namespace core
