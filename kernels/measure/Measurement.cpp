#include "kernels/measure/Measurement.h"

#include "core/trace/Activity.h"
#include "core/trace/TraceBuilder.h"
#include "kernels/tracer/Tracer.h"

#include <algorithm>

namespace kernels {
namespace {

core::Nanos middleOf(std::vector<core::Nanos> times)
{
    std::ranges::sort(times);
    return times.at(times.size() / 2);
}

} // namespace

void Measurement::prepare()
{
    m_executor.reset();
    m_executor = std::make_unique<Executor>(m_variant.script, m_pool);
}

core::Results Measurement::runChecked()
{
    m_pool.poison(m_variant.script.memory);
    warmUp();
    return m_pool.results(m_variant.script.memory);
}

core::Nanos Measurement::warmUp()
{
    m_executor->rewind();
    return m_stopwatch.time([&] { m_executor->run(); });
}

void Measurement::repeatUntraced()
{
    m_untraced.push_back(warmUp());
}

void Measurement::repeatTraced()
{
    for (std::uint32_t number = 0; m_traced.empty() && number < m_executor->streams().size();
         ++number)
        m_numbers[Tracer::streamId(m_executor->streams()[number].get())] = number + 1;
    m_executor->rewind();
    Repetition& repetition = m_traced.emplace_back();
    repetition.time = m_stopwatch.time([&] {
        repetition.calls.start = Tracer::now();
        m_executor->run();
        repetition.calls.end = Tracer::now();
    });
    repetition.hostWork = m_executor->hostWork(Tracer::now());
}

core::Trace Measurement::median(const core::Trace& whole) const
{
    core::RunInfo run = m_variant.info;
    const auto part = [&](const Repetition& repetition) {
        return excerpt(whole, repetition.calls.start, repetition.calls.end, m_numbers);
    };
    for (const Repetition& repetition : m_traced)
        run.spans.push_back(gpuSpan(part(repetition)).length());
    const auto middle = std::ranges::find(run.spans, middleOf(run.spans)) - run.spans.begin();
    const Repetition& shown = m_traced[static_cast<std::size_t>(middle)];
    run.traced = shown.time;
    run.untraced = m_untraced.empty() ? 0 : middleOf(m_untraced);
    core::Trace trace = part(shown);
    trace.run = std::move(run);
    labelMeasured(trace, m_variant, shown.hostWork);
    return trace;
}

} // namespace kernels
