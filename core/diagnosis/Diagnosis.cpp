#include "core/diagnosis/Diagnosis.h"

#include "core/base/Parallel.h"
#include "core/diagnosis/Assessment.h"
#include "core/diagnosis/Conclusion.h"

#include <fmt/format.h>

namespace core {

std::int64_t Diagnosis::problemCount() const
{
    return std::ranges::count_if(findings, [](const Finding& one) { return !isLimit(one.cause); });
}

std::string Diagnosis::timeAndShare(Nanos time) const
{
    return fmt::format("{} ({})", formatDuration(time), formatPercent(shareOf(time)));
}

std::string Diagnosis::describeCost(const Finding& finding) const
{
    const std::string time = timeAndShare(finding.lost);
    if (isLimit(finding.cause))
        return fmt::format("The critical path waited {} for it.", time);
    if (!finding.cost.empty())
        return finding.cost;
    const Nanos after = finding.spanAfter - outside;
    return fmt::format("Estimated gain {}, from {} to {}.", time,
                       formatDuration(after + finding.lost), formatDuration(after)) +
           (finding.setUp <= finding.lost / 20
                ? ""
                : fmt::format(" Setting it up costs the host about {} once{}.",
                              formatDuration(finding.setUp),
                              finding.setUp < finding.lost
                                  ? ""
                                  : ", so it pays only if this work is repeated"));
}

Diagnoser::Diagnoser(const Trace& trace, const Phases& phases, const Progress& progress)
    : m_trace(trace), m_phases(phases), m_progress(progress), m_span(gpuSpan(trace).length())
{
    if (trace.operations.empty())
        return;
    auto draft = std::async(policyFor(trace.operations.size()), draftProgram, std::cref(trace));
    m_model.emplace(Model{Schedule(trace, progress), {}});
    m_model->lifted = lift(m_model->schedule, draft.get(), progress);
    // A cure is checked on the whole Program, where only the origins keep it to its part.
    if (Program& program = m_model->lifted.program; !program.accesses.empty()) {
        std::ranges::copy(indicesOf(trace.operations).all(),
                          std::back_inserter(program.origins.operations));
        program.origins.operations.resize(program.tasks.size(), none);
    }
}

Diagnosis Diagnoser::diagnose(const Focus& focus) const
{
    const Part& part = focus.part;
    const PhaseKind kind = focus.phase == none ? PhaseKind::Work : m_phases.all[focus.phase].kind;
    const bool isWhole = part.operations == indicesOf(m_trace.operations);
    const bool hasWork = m_model && !part.operations.empty();
    Diagnosis diagnosis;
    if (hasWork) {
        diagnosis.span = part.span.length();
        diagnosis.outside = m_span - diagnosis.span;
    }
    auto path = std::async(policyFor(part.operations.size()), [&] {
        return hasWork ? findCriticalPath(m_model->schedule, part) : CriticalPath();
    });
    if (kind != PhaseKind::Work) {
        diagnosis.path = path.get();
        diagnosis.verdict =
            kind == PhaseKind::SetUp ? "Set-up is not judged." : "Warm-up is not judged.";
        return diagnosis;
    }
    const bool isMain = isWhole || (focus.phase != none && focus.phase == m_phases.main);
    const Indices faultCalls = isMain ? indicesOf(m_trace.calls) : part.calls;
    if (!hasWork) {
        for (const Suspect& fault : findFaults(m_trace, faultCalls))
            diagnosis.findings.emplace_back(word(fault, m_trace)).spanAfter = m_span;
        diagnosis.verdict = isWhole ? "The trace holds no GPU work to explain."
                                    : "No GPU work starts here, so there is none to explain.";
        return diagnosis;
    }
    Assessment assessment(m_model->schedule, m_model->lifted, part, faultCalls, m_progress);
    diagnosis.path = path.get();
    assessment.addFindings(diagnosis);
    conclude(assessment.subject(), diagnosis);
    return diagnosis;
}

Diagnosis Diagnoser::survey() const
{
    Diagnosis diagnosis;
    if (!m_model)
        return diagnosis;
    const Part judged = partOf(m_trace, m_phases.judged());
    diagnosis.span = m_span;
    diagnosis.path = findCriticalPath(m_model->schedule, judged);
    diagnosis.path.parts[static_cast<std::size_t>(PathPart::StartUp)] =
        m_span - judged.span.length();
    findFloor({m_model->schedule, m_model->lifted, judged}, diagnosis);
    return diagnosis;
}

std::vector<std::pair<Index, Nanos>> Diagnoser::slowedCopies() const
{
    std::vector<std::pair<Index, Nanos>> slowed;
    for (Index index = 0; m_model && index < m_trace.operations.size(); ++index) {
        const Operation& op = m_trace.operations[index];
        const double alone = m_model->lifted.program.tasks[index].time;
        if (crossesLink(op) && alone < 0.98 * static_cast<double>(op.end - op.start))
            slowed.emplace_back(index, std::llround(alone));
    }
    return slowed;
}

std::shared_ptr<const DataMap> Diagnoser::data() const
{
    if (m_trace.data || !m_model || m_model->lifted.program.accesses.empty())
        return m_trace.data;
    const Program& program = m_model->lifted.program;
    DataMap data{program.buffers, program.accesses};
    for (const Task& task : indicesOf(m_trace.operations).of(program.tasks))
        data.operations.push_back(task.accesses);
    return std::make_shared<const DataMap>(std::move(data));
}

std::vector<Wait> Diagnoser::takeWaits() &&
{
    return m_model ? std::move(m_model->schedule.waits) : std::vector<Wait>();
}

Diagnosis diagnose(const Trace& trace, const Progress& progress)
{
    const Phases phases = findPhases(trace);
    Diagnoser diagnoser(trace, phases, progress);
    Diagnosis diagnosis = diagnoser.diagnose(mainFocus(trace, phases));
    diagnosis.waits = std::move(diagnoser).takeWaits();
    return diagnosis;
}

} // namespace core
