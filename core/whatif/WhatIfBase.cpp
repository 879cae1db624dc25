#include "core/whatif/WhatIfBase.h"

#include "core/engine/SimulatedTrace.h"
#include "core/trace/TraceBuilder.h"

#include <cmath>
#include <numeric>

namespace core {
namespace {

std::shared_ptr<const Trace> withWork(std::shared_ptr<const Trace> trace)
{
    if (trace->operations.empty())
        refuse("The trace holds no kernels, copies or memsets, so there is nothing to simulate. "
               "Record with CUDA tracing on while the program uses the GPU.");
    return trace;
}

/// The first `own` stand for themselves, and the rest for nothing.
std::vector<Index> firstOf(std::size_t own, std::size_t all)
{
    std::vector<Index> origins(own);
    std::iota(origins.begin(), origins.end(), 0);
    origins.resize(all, none);
    return origins;
}

} // namespace

WhatIfBase::WhatIfBase(std::shared_ptr<const Trace> original, const Progress& progress)
    : m_original(withWork(std::move(original))),
      m_phases(findPhases(*m_original)),
      m_schedule(*m_original, progress),
      m_lifted(lift(m_schedule, progress))
{
    Program& program = m_lifted.program;
    program.origins = {firstOf(m_original->calls.size(), program.steps.size()),
                       firstOf(m_original->operations.size(), program.tasks.size())};
    for (std::size_t i = 0; Profile & gpu : m_lifted.gpus) {
        if (m_lifted.links[i++].rates >= Provenance::Profile)
            gpu.assumed.emplace_back("link");
        gpu.hardware.queues = program.queues.value_or(gpu.hardware.queues);
        // The speed of its SMs is needed to scale its kernels to another GPU.
        const auto reference = m_original->references.find(gpu.device.index);
        if (gpu.device.rates.gpuSteps > 0 || reference == m_original->references.end())
            continue;
        const Profile& known = *reference->second.profile;
        gpu.device.rates.threadSteps = known.device.rates.threadSteps;
        gpu.device.rates.gpuSteps = known.device.rates.gpuSteps * gpu.knownMultiprocessors() /
                                    static_cast<double>(known.hardware.multiprocessors);
    }
}

Part WhatIfBase::partIn(const Scope& scope) const
{
    if (scope.isWhole())
        return wholeOf(*m_original);
    return scope.operations.last > m_original->operations.size()
               ? Part()
               : partOf(*m_original, scope.operations);
}

Nanos WhatIfBase::outside(const Scope& scope) const
{
    return gpuSpan(*m_original).length() - partIn(scope).span.length();
}

Nanos WhatIfBase::spanOf(const Edited& edited, const std::vector<Change>& changes,
                         const Progress& progress) const
{
    constexpr std::size_t remembered = 256;
    std::unique_lock lock(m_mutex);
    const auto known =
        std::ranges::find_if(m_spans, [&](const auto& entry) { return entry.first == changes; });
    if (known != m_spans.end()) {
        std::rotate(known, known + 1, m_spans.end());
        return m_spans.back().second;
    }
    lock.unlock();
    const Nanos span = simulatedSpan(edited, progress);
    lock.lock();
    if (m_spans.size() == remembered)
        m_spans.erase(m_spans.begin());
    return m_spans.emplace_back(changes, span).second;
}

Nanos WhatIfBase::replayOf(Indices operations, const Progress& progress) const
{
    const std::lock_guard lock(m_mutex);
    if (m_replay.empty()) {
        const Timeline timeline = simulate(m_lifted.program, m_lifted.gpus, Tracing::On, progress);
        const auto whole = [](double time) { return std::llround(std::min(time, 1e18)); };
        for (const auto [start, end] : indicesOf(m_original->operations).of(timeline.tasks))
            m_replay.push_back({whole(start), whole(end)});
    }
    const auto spans = operations.of(m_replay);
    return std::ranges::max(spans, {}, &Span::end).end -
           std::ranges::min(spans, {}, &Span::start).start;
}

std::optional<Nanos> WhatIfBase::shiftBy(Reguess reguess, const Progress& progress) const
{
    std::unique_lock lock(m_mutex);
    if (const auto known = m_shifts.find(reguess); known != m_shifts.end())
        return known->second;
    lock.unlock();
    std::optional<Nanos> shift;
    if (Edited other{m_lifted}; reguess(m_schedule, other.model.program))
        shift =
            simulatedSpan(other, progress) - replayOf(indicesOf(m_original->operations), progress);
    lock.lock();
    return m_shifts[reguess] = shift;
}

Nanos simulatedSpan(const Edited& edited, const Progress& progress)
{
    // Sums of a damaged file's times must not overflow.
    return std::llround(
        std::min(simulateSpan(edited.model.program, edited.model.gpus, progress), 1e18));
}

Rendering render(const Edited& edited, const Progress& progress)
{
    const auto& [program, gpus, links] = edited.model;
    const Timeline timeline = simulate(program, gpus, Tracing::On, progress);
    const auto isTooLate = [](const Interval& one) {
        return one.start != never && one.end > static_cast<double>(longestTrace);
    };
    if (std::ranges::any_of(timeline.tasks, isTooLate) ||
        std::ranges::any_of(timeline.steps, isTooLate))
        refuse("With these edits the trace would last over the limit of 100 days. Use smaller "
               "factors.");
    Bars bars(program);
    Rendering rendering{traceOf(program, timeline, gpus, &bars), {}};
    rendering.origins.operations.resize(rendering.trace.operations.size());
    for (const Index task : indicesOf(program.tasks).all()) {
        if (const auto [source, index] = bars.tasks[task];
            source == Source::Operation && index != none)
            rendering.origins.operations[index] = program.origins.operations[task];
    }
    for (const HostCall& call : rendering.trace.calls)
        rendering.origins.calls.push_back(program.origins.calls[call.correlation - 1]);
    return rendering;
}

} // namespace core
