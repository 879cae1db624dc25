#include "core/diagnosis/Assessment.h"

#include "core/base/Parallel.h"
#include "core/diagnosis/DetectorTable.h"
#include "core/engine/Simulator.h"
#include "core/trace/Names.h"

#include <fmt/format.h>

#include <cmath>

namespace core {
namespace {

/// Of the span. A smaller difference between two runs is lost in their noise.
constexpr double leastGainOfSetting = 0.03;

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
    for (const auto& [detect, hiding] : detectors::all) {
        progress.throwIfCancelled();
        std::optional<Suspect> suspect = detect(subject);
        if (!suspect)
            continue;
        subject.claim(*suspect);
        // `singleStream` names the default stream if all the work is there. It has then seen more
        // than `defaultStream` has.
        std::erase_if(m_suspects, [&](const Suspect& one) { return one.cause == suspect->cause; });
        m_canHide =
            m_canHide.with(suspect->cause, hiding == detectors::Hiding::Possible &&
                                               isWorthSimulating(*suspect, schedule.work.length()));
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
    const auto spanOf = [this](const Program& program) {
        return rounded(simulateSpan(program, m_lifted.gpus, m_progress));
    };
    if (m_spans.contains(causes))
        return m_spans[causes];
    if (causes.empty())
        return m_spans[causes] = spanOf(m_lifted.program);
    // The unedited Program needs no copy, so there is memory to simulate it meanwhile.
    std::future<Nanos> unedited;
    if (!m_spans.contains({}))
        unedited = std::async(policyFor(m_lifted.program.tasks.size()), spanOf,
                              std::cref(m_lifted.program));
    const Nanos span = m_spans[causes] = spanOf(cured(causes));
    if (unedited.valid())
        m_spans[{}] = unedited.get();
    return span;
}

/// A simulation is only ever compared with another, so that what both get wrong cancels.
Nanos Assessment::gainOf(Cause cause, Causes alreadyCured)
{
    const Nanos after = spanWith(alreadyCured.with(cause));
    return spanWith(alreadyCured) - after;
}

Causes Assessment::causesToCure(Cause cause)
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

/// Sets the problem's gain and its span after the fix. False if the fix is not worth advising.
bool Assessment::estimate(const Suspect& suspect, const Diagnosis& diagnosis,
                          const Remedies& remedies, Finding& finding)
{
    const Causes first = finding.fixes.with(suspect.cause, false);
    const Nanos gain = gainOf(suspect.cause, first);
    const Nanos missed = std::clamp<Nanos>(diagnosis.span - spanWith({}), 0, suspect.unmodelled);
    finding.lost = std::min(gain + missed, m_schedule.work.length());
    finding.spanAfter =
        std::max<Nanos>(0, diagnosis.span - (spanWith({}) - spanWith(finding.fixes)) - missed);
    finding.caveats = caveats(finding.fixes);
    if (!isLarge(finding.lost) || finding.spanAfter >= diagnosis.span)
        return false;
    const std::optional<Nanos> after = remedies ? remedies(finding.fixes) : std::nullopt;
    if (!after)
        return true;
    finding.spanAfter = *after;
    finding.lost =
        (first.empty() ? diagnosis.span : remedies(first).value_or(diagnosis.span)) - *after;
    finding.caveats = {"The gain is predicted for the workload's own setting that cures this."};
    // The cause is a large one, so a setting that cures part of it is still good advice.
    return diagnosis.shareOf(std::min(finding.lost, diagnosis.span - *after)) > leastGainOfSetting;
}

void Assessment::addFindings(Diagnosis& diagnosis, const Remedies& remedies)
{
    for (const Suspect& suspect : m_suspects) {
        if (!isWorthSimulating(suspect, m_schedule.work.length()))
            continue;
        Finding finding = word(suspect);
        finding.fixes = causesToCure(suspect.cause);
        // A limit has no cure to simulate. Its cost is how long the critical path waited for it.
        if (suspect.pathWait != nullptr)
            finding.lost = diagnosis.path.*suspect.pathWait;
        if (isLimit(suspect.cause) ? isLarge(finding.lost)
                                   : estimate(suspect, diagnosis, remedies, finding)) {
            for (const Cause other : finding.fixes.with(suspect.cause, false).list())
                finding.caveats.push_back(fmt::format(
                    "Another cause hides this one. The gain comes only once {} is fixed too.",
                    causeNames[other]));
            diagnosis.findings.push_back(std::move(finding));
        } else if (m_canHide.has(suspect.cause) && finding.lost > m_schedule.work.length() / 100 &&
                   !isLarge(finding.lost)) {
            diagnosis.notes.push_back(fmt::format("Too small to matter, at {}: {}.",
                                                  formatDuration(finding.lost), finding.title));
        }
    }
    std::ranges::sort(diagnosis.findings, {}, [](const Finding& one) {
        return std::tuple(isLimit(one.cause), -one.lost, one.cause);
    });
}

/// A GPU with large copies both ways, where the trace does not show what their overlap costs.
Index Assessment::gpuOfUnseenSharing() const
{
    std::vector<std::array<bool, 2>> used(m_lifted.gpus.size());
    for (const Operation& op : m_schedule.trace.operations) {
        const Index gpu = m_schedule.gpuOf[op.stream];
        if (op.bytes >= MiB && crossesLink(op))
            used[gpu][directionOf(op)] = true;
        if (used[gpu][0] && used[gpu][1] && m_lifted.links[gpu].sharing > Provenance::Trace &&
            m_lifted.gpus[gpu].hardware.copyEngines > 1)
            return gpu;
    }
    return none;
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
    // Fewer calls do not make large copies overlap, as the other cures may.
    const Index gpu = causes.with(Cause::LaunchBound, false).empty() ? none : gpuOfUnseenSharing();
    if (gpu != none)
        all.push_back(describeSharing(m_lifted.links[gpu], m_lifted.gpus[gpu].link));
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
