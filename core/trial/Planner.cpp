#include "core/trial/Planner.h"

#include "core/trial/Timing.h"

#include <fmt/format.h>

namespace core::rerun {

Planner::Planner(Trace trace, const Log& log)
    : m_base(std::make_shared<const Trace>(std::move(trace))),
      m_focus(mainFocus(*m_base.original(), m_base.phases())),
      m_assessment(m_base.schedule(), m_base.lifted(), m_focus.part,
                   indicesOf(m_base.original()->calls), m_progress),
      m_calls(*m_base.original(), log)
{
}

Diagnosis Planner::diagnose() const
{
    return Diagnoser(trace(), m_base.phases(), m_progress).diagnose(m_focus);
}

Altering Planner::alter(Causes causes) const
{
    const auto processOf = [this](const Operation& op) {
        return trace().streams[op.stream].key.process;
    };
    if (std::ranges::count(trace().operations, processOf(trace().operations.front()), processOf) <
        std::ssize(trace().operations))
        return {"Several processes use the GPU, and only one can be timed."};
    return alteringOf(m_assessment.editsFromOutside(causes), m_base, part(), m_calls);
}

Forecast Planner::predict(const Altering& altering) const
{
    Edited edited{m_base.lifted()};
    applyEdits(altering.edits, edited.model.program);
    const auto [simulated, origins] = render(edited, m_progress);
    const Indices own = standingFor(part().operations, origins.operations);
    // What the model gets wrong in both simulations cancels.
    const Nanos error = m_base.replayOf(part().operations, m_progress) - part().span.length();
    return {std::max<Nanos>(1, partOf(simulated, own).span.length() - error),
            excerptOf(simulated, own), doubtAbout(edited.model.program)};
}

/// Two updates can give the same in either order, and lose one another only when they meet.
std::string Planner::doubtAbout(const Program& edited) const
{
    const Program& original = m_base.lifted().program;
    if (original.accesses.empty())
        return {};
    const auto isKernel = [this](User user) {
        return user.task < trace().operations.size() &&
               trace().operations[user.task].kind == OperationKind::Kernel;
    };
    for (const Conflict& conflict : DataOrder(original).harmIn(edited).conflicts) {
        if (isKernel(conflict.first) && isKernel(conflict.second) && conflict.firstAccess.writes &&
            conflict.secondAccess.writes)
            return fmt::format("No run gave other data, but two kernels that can both write {} may "
                               "now run at once. Do they only read it, or use atomics?",
                               printable(original.buffers[conflict.firstAccess.buffer], 80));
    }
    return {};
}

} // namespace core::rerun
