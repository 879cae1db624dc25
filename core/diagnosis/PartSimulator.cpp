#include "core/diagnosis/PartSimulator.h"

#include "core/base/Parallel.h"
#include "core/diagnosis/Wording.h"
#include "core/engine/Simulator.h"

#include <utility>

namespace core {

PartSimulator::PartSimulator(const Trace& trace, const Lifted& lifted, const Part& part,
                             const Progress& progress)
    : m_trace(trace), m_lifted(lifted), m_part(part), m_progress(progress)
{
}

void PartSimulator::prepare()
{
    if (!std::exchange(m_isPrepared, true))
        m_loop = SteadyLoop::find(m_trace, m_lifted, m_part, m_progress);
}

Nanos PartSimulator::spanOf(const Program& program) const
{
    return rounded(simulateSpan(program, m_lifted.gpus, m_progress));
}

Nanos PartSimulator::changeInFull(const std::vector<const Edit*>& edits)
{
    if (!m_slice && m_part.operations != indicesOf(m_trace.operations))
        m_slice.emplace(m_trace, m_lifted.program, m_part);
    const Program& original = m_slice ? m_slice->program() : m_lifted.program;
    // The unedited Program needs no copy, so there is memory to simulate it meanwhile.
    std::future<Nanos> unedited;
    if (!m_fullSpan)
        unedited = std::async(policyFor(original.tasks.size()), [&] { return spanOf(original); });
    std::optional<Nanos> span;
    if (!edits.empty()) {
        std::vector<Edit> own;
        own.reserve(edits.size());
        for (const Edit* edit : edits)
            own.push_back(m_slice ? m_slice->renumbered(*edit) : *edit);
        applyEdits(own, m_edited = original);
        span = spanOf(m_edited);
    }
    if (unedited.valid())
        m_fullSpan = unedited.get();
    return span ? *span - m_fullSpan.value_or(0) : 0;
}

Nanos PartSimulator::plainSpan()
{
    prepare();
    if (!m_loop && !m_fullSpan)
        changeInFull({});
    return m_loop ? m_loop->plainSpan() : m_fullSpan.value_or(0);
}

PartSimulator::Result PartSimulator::spanWith(const std::vector<const Edit*>& edits)
{
    prepare();
    if (m_loop && !edits.empty()) {
        // Where the samples disagree by more, they say too little of the rest, unless even the most
        // that the edits could gain is too little for a finding.
        const Nanos mostError = m_part.span.length() / 50;
        if (const auto [change, error] = m_loop->changeBy(edits);
            error <= mostError || error - std::min<Nanos>(change, 0) <= 2 * mostError)
            return {plainSpan() + change, error};
    }
    const Nanos change = edits.empty() ? 0 : changeInFull(edits);
    return {plainSpan() + change};
}

} // namespace core
