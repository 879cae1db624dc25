#include "core/diagnosis/Assessment.h"

#include "core/diagnosis/detectors/Table.h"
#include "core/engine/Simulator.h"
#include "core/trace/Names.h"

#include <fmt/format.h>

#include <cmath>

namespace core {
namespace {

constexpr double leastGainOfSetting = 0.03; ///< of the span

/// Sums of a damaged file's times must not overflow.
Nanos rounded(double time)
{
    return std::llround(std::min(time, 1e18));
}

/// Each simulation is a pass over the whole trace, so signs under 1% of the span get none. A fence
/// or a late launch, though, costs far more than its own time.
bool isWorthSimulating(const Suspect& suspect, Nanos span)
{
    return suspect.cause == Cause::DefaultStream || suspect.cause == Cause::LaunchBound ||
           suspect.evidence.total * 100 >= static_cast<double>(span);
}

} // namespace

Assessment::Assessment(const Schedule& schedule, const Lifted& lifted, const Progress& progress)
    : m_schedule(schedule), m_lifted(lifted), m_progress(progress)
{
    Subject subject(schedule, lifted);
    for (const auto& [detect, canHide] : detectors::all) {
        progress.throwIfCancelled();
        std::optional<Suspect> suspect = detect(subject);
        if (!suspect)
            continue;
        subject.claim(*suspect);
        if (!isWorthSimulating(*suspect, schedule.work.length()))
            continue;
        // Where two detectors name one cause, the later has seen more of it.
        std::erase_if(m_suspects, [&](const Suspect& one) { return one.cause == suspect->cause; });
        m_canHide = m_canHide.with(suspect->cause, canHide);
        m_suspects.push_back(std::move(*suspect));
    }
}

const Suspect* Assessment::suspectOf(Cause cause) const
{
    const auto found = std::ranges::find(m_suspects, cause, &Suspect::cause);
    return found == m_suspects.end() ? nullptr : &*found;
}

bool Assessment::canCure(Cause cause) const
{
    return !isLimit(cause) && suspectOf(cause) != nullptr;
}

const Program& Assessment::cured(Causes causes)
{
    std::vector<Edit> edits;
    for (const Suspect& suspect : m_suspects) {
        if (causes.has(suspect.cause))
            edits.insert(edits.end(), suspect.cure.begin(), suspect.cure.end());
    }
    m_cured = m_lifted.program;
    applyEdits(edits, m_cured);
    return m_cured;
}

Nanos Assessment::spanWith(Causes causes)
{
    const auto [known, isNew] = m_spans.try_emplace(causes);
    const auto spanOf = [&](const Program& program) {
        return rounded(simulate(program, m_lifted.gpus, Tracing::On, m_progress).span);
    };
    if (isNew)
        known->second = causes.empty() ? spanOf(m_lifted.program) : spanOf(cured(causes));
    return known->second;
}

/// A simulation is only ever compared with another, so that what both get wrong cancels.
Nanos Assessment::gainOf(Cause cause, Causes alreadyCured)
{
    return spanWith(alreadyCured) - spanWith(alreadyCured.with(cause));
}

Causes Assessment::fixesFor(Cause cause)
{
    Causes others = m_canHide.with(cause, false);
    if (!m_canHide.has(cause) || others.empty() || isLarge(gainOf(cause, {})) ||
        !isLarge(gainOf(cause, others)))
        return cause;
    for (const Cause other : others.list()) {
        if (const Causes fewer = others.with(other, false); isLarge(gainOf(cause, fewer)))
            others = fewer;
    }
    return others.with(cause);
}

/// A limit has no cure to simulate. Its cost is how long the critical path waited for it.
Nanos Assessment::costOf(const Suspect& suspect, Causes fixes, const Diagnosis& diagnosis)
{
    if (isLimit(suspect.cause))
        return suspect.cause == Cause::GpuSaturated ? diagnosis.path.behindKernels
                                                    : diagnosis.path.behindCopies;
    const Nanos missed = std::clamp<Nanos>(diagnosis.span - spanWith({}), 0, suspect.unmodelled);
    return spanWith({}) - spanWith(fixes) + missed;
}

void Assessment::addFindings(Diagnosis& diagnosis, const Remedies& remedies)
{
    std::map<Cause, Nanos> ownShares;
    for (const Suspect& suspect : m_suspects) {
        Finding finding = word(suspect);
        finding.fixes = fixesFor(suspect.cause);
        finding.lost = costOf(suspect, finding.fixes, diagnosis);
        const Causes others = finding.fixes.with(suspect.cause, false);
        ownShares[suspect.cause] = others.empty() ? finding.lost : gainOf(suspect.cause, others);
        if (!isLimit(suspect.cause))
            finding.caveats = caveats(finding.fixes);
        bool isWorthTelling = isLarge(finding.lost);
        if (const auto span = remedies && isWorthTelling ? remedies(finding.fixes) : std::nullopt) {
            // The cause is a large one, so a setting that cures part of it is still good advice.
            finding.lost = diagnosis.span - *span;
            isWorthTelling = diagnosis.shareOf(finding.lost) > leastGainOfSetting;
            finding.caveats = {
                "The gain is predicted for the workload's own setting that cures this."};
        }
        finding.lost = std::min(finding.lost, m_schedule.work.length());
        for (const Cause other : others.list())
            finding.caveats.push_back(
                fmt::format("Another cause hides this one, so the gain is for fixing that too: {}.",
                            causeNames[other]));

        if (isWorthTelling) {
            diagnosis.findings.push_back(std::move(finding));
        } else if (m_canHide.has(suspect.cause) && finding.lost > m_schedule.work.length() / 100) {
            diagnosis.notes.push_back(fmt::format("Too small to matter, at {}: {}.",
                                                  formatDuration(finding.lost), finding.title));
        }
    }
    // A hidden cause ranks by what it adds to the cure of those that hide it.
    std::ranges::sort(diagnosis.findings, {}, [&](const Finding& one) {
        return std::tuple(isLimit(one.cause),
                          one.fixes.count() > 1 ? -ownShares[one.cause] : -one.lost, one.cause);
    });
}

/// Whether large copies go both ways on a GPU where the trace does not show what that costs.
bool Assessment::leavesOutSharing() const
{
    std::vector<std::array<bool, 2>> used(m_lifted.gpus.size());
    return std::ranges::any_of(m_schedule.trace.operations, [&](const Operation& op) {
        const Index gpu = m_schedule.gpuOf[op.stream];
        if (op.bytes >= MiB &&
            (op.kind == OperationKind::Upload || op.kind == OperationKind::Download))
            used[gpu][op.kind == OperationKind::Upload ? 0 : 1] = true;
        return used[gpu][0] && used[gpu][1] && !m_lifted.links[gpu].sharing &&
               m_lifted.gpus[gpu].hardware.copyEngines > 1;
    });
}

std::vector<std::string> Assessment::caveats(Causes causes) const
{
    std::vector<std::string> all;
    for (const Suspect& suspect : m_suspects) {
        for (const std::string& caveat : suspect.caveats) {
            if (causes.has(suspect.cause) && std::ranges::count(all, caveat) == 0)
                all.push_back(caveat);
        }
    }
    if (!causes.with(Cause::LaunchBound, false).empty() && leavesOutSharing())
        all.emplace_back(
            "It leaves out that uploads and downloads slow each other when they overlap.");
    return all;
}

Finding Assessment::word(const Suspect& suspect) const
{
    const Trace& trace = m_schedule.trace;
    const auto& [title, summary, advice, code, inPyTorch] = suspect.wording;
    const Evidence& evidence = suspect.evidence;
    const Record named = suspect.named.value_or(evidence.worst);
    const std::string name = named.source == Source::Operation
                                 ? operationName(trace, trace.operations[named.index])
                                 : printable(trace.names[trace.calls[named.index].name], 80);
    Finding finding{
        .cause = suspect.cause,
        .title = title,
        .summary = fmt::format(
            fmt::runtime(summary), fmt::arg("calls", formatCount(evidence.count, "call")),
            fmt::arg("operations", formatCount(evidence.count, "operation")),
            fmt::arg("time", formatDuration(rounded(evidence.total))),
            fmt::arg("worst", formatDuration(evidence.worstTime)), fmt::arg("name", name)),
        .advice = advice,
        .code = code,
        .evidence = evidence.records,
        .example = evidence.worst};
    if (*inPyTorch != '\0' && std::ranges::any_of(trace.names, [](const std::string& one) {
            return one.find("at::native::") != std::string::npos;
        }))
        finding.advice += fmt::format(" In PyTorch, {}.", inPyTorch);
    return finding;
}

} // namespace core
