#include "core/program/Rewriter.h"

#include "core/program/StepEdits.h"

#include <cmath>
#include <numeric>

namespace core::edit {

Rewriter::Rewriter(Program& program, double multiprocessors)
    : m_program(program),
      m_multiprocessors(multiprocessors),
      m_newIndex(program.steps.size(), none),
      m_lastRepeat(program.tasks.size())
{
    std::iota(m_lastRepeat.begin(), m_lastRepeat.end(), 0);
    m_steps.reserve(program.steps.size() + program.steps.size() / 8);
}

Step Rewriter::enter(Index old)
{
    m_newIndex[old] = static_cast<Index>(m_steps.size());
    Step step = m_program.steps[old];
    if (step.follows != none)
        step.follows = m_newIndex[step.follows];
    if (step.waitsFor != none)
        step.waitsFor = (step.awaits == Await::Task ? m_lastRepeat : m_newIndex)[step.waitsFor];
    for (Index task = step.task; task != none; task = m_program.tasks[task].next) {
        changeEdges(m_program.tasks[task], m_program, [this](std::vector<Edge>& edges) {
            for (Edge& edge : edges)
                edge.task = m_lastRepeat[edge.task];
        });
    }
    return step;
}

Index Rewriter::add(const Step& step, Index like)
{
    if (const std::vector<Index>& origins = m_program.origins.calls; !origins.empty())
        m_origins.push_back(like == none ? none : origins[like]);
    m_steps.push_back(step);
    return static_cast<Index>(m_steps.size() - 1);
}

Index Rewriter::repeatTask(Index task)
{
    if (std::vector<Index>& origins = m_program.origins.operations; !origins.empty())
        origins.push_back(origins[task]);
    m_program.tasks.push_back(m_program.tasks[task]);
    m_program.tasks.back().edges = none;
    return m_lastRepeat[task] = static_cast<Index>(m_program.tasks.size() - 1);
}

void Rewriter::finish()
{
    m_program.steps = std::move(m_steps);
    m_program.origins.calls = std::move(m_origins);
}

std::vector<Access> Rewriter::partOf(Index accesses, double from, double to) const
{
    std::vector<Access> parts = m_program.accesses.copyOf(accesses);
    for (Access& part : parts) {
        const auto length = static_cast<double>(part.to - part.from);
        part.to = part.from + std::llround(length * to);
        part.from += std::llround(length * from);
        // Nothing says which piece uses the place that a pointer points at.
        if (part.isInferred && (from > 0 || to < 1))
            part.to = part.from;
        part.isExact &= part.isPiecewise || (from == 0 && to == 1);
    }
    return parts;
}

void Rewriter::resize(Task& task, double factor, std::int64_t chunkBytes)
{
    // A thread with more data than this loops over it, so the grid is most likely a fixed one.
    constexpr double mostBytesPerThread = 64;
    constexpr double mostBytes = 1e18;
    task.bytes = std::llround(std::min(static_cast<double>(task.bytes) * factor, mostBytes));
    const LaunchShape shape = task.grid == none ? LaunchShape() : m_program.grids[task.grid].shape;
    if (task.grid == none || factor == 1 ||
        static_cast<double>(chunkBytes) > mostBytesPerThread * shape.blocks() * shape.threads()) {
        task.time = scaledTime(task.time, factor);
        return;
    }
    const auto [known, isNew] =
        m_resizedGrids.try_emplace({task.grid, factor}, m_program.grids.size());
    task.grid = known->second;
    if (isNew) {
        Grid& resized = m_program.grids.emplace_back(shape);
        std::uint32_t& blocks = *std::ranges::max_element(resized.shape.grid);
        blocks = static_cast<std::uint32_t>(std::clamp<double>(blocks * factor, 1, INT32_MAX));
    }
    // Once SMs stand empty, fewer blocks take no less time.
    const double load = m_multiprocessors > 0 ? busySms(shape) / m_multiprocessors : 0;
    task.time = scaledTime(task.time,
                           load > 0 ? std::max(1.0, load * factor) / std::max(1.0, load) : factor);
}

} // namespace core::edit
