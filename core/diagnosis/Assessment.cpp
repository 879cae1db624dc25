#include "core/diagnosis/Assessment.h"

#include "core/diagnosis/Detections.h"
#include "core/engine/RaceWords.h"

#include <fmt/format.h>

namespace core {
namespace {

/// Each simulation is a pass over the whole trace, so signs under 1% of the span get none.
bool isWorthSimulating(const Suspect& suspect, Nanos span)
{
    return descriptorOf(suspect.cause).isAmplified ||
           suspect.evidence.total * 100 >= static_cast<double>(span);
}

} // namespace

Assessment::Assessment(const Schedule& schedule, const Lifted& lifted, const Part& part,
                       Indices faultCalls, const Progress& progress)
    : m_subject(schedule, lifted, part),
      m_simulator(schedule.trace, lifted, m_subject.part, progress),
      m_safeCure(m_subject, progress)
{
    Detections detections(m_subject, progress);
    m_suspects = findFaults(schedule.trace, faultCalls);
    for (const Suspect& fault : m_suspects)
        m_curedByWaits = m_curedByWaits.with(fault.cause, fault.isCuredByWaits);
    for (const Cause cause : allCauses()) {
        const Descriptor& descriptor = descriptorOf(cause);
        std::optional<Suspect> suspect = detections.take(cause);
        if (!suspect)
            continue;
        m_subject.claim(*suspect);
        // A detector may name an earlier cause. It has then seen more than that one's own has.
        std::erase_if(m_suspects, [&](const Suspect& one) { return one.cause == suspect->cause; });
        m_canHide = m_canHide.with(
            suspect->cause, descriptor.canHide && isWorthSimulating(*suspect, part.span.length()));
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
    return m_curedByWaits.has(cause) ||
           (suspectOf(cause) != nullptr && !suspectOf(cause)->cure.empty());
}

std::vector<const Edit*> Assessment::editsOf(Causes causes) const
{
    std::vector<const Edit*> edits;
    for (const Suspect& suspect : m_suspects) {
        for (const Edit& edit : suspect.cure) {
            if (causes.has(suspect.cause))
                edits.push_back(&edit);
        }
    }
    return edits;
}

std::vector<Edit> Assessment::editsFromOutside(Causes causes) const
{
    std::vector<Edit> edits;
    for (const Suspect& suspect : m_suspects) {
        if (causes.has(suspect.cause))
            std::ranges::copy(suspect.cureFromOutside.empty() ? suspect.cure
                                                              : suspect.cureFromOutside,
                              std::back_inserter(edits));
    }
    return edits;
}

std::vector<Doubt> Assessment::doubtsOf(Causes causes) const
{
    std::vector<Doubt> doubts;
    for (const Cause cause : causes.list())
        doubts.push_back(suspectOf(cause)->doubt);
    return doubts;
}

Cured Assessment::cure(Causes causes, Program& program)
{
    std::vector<Edit> edits;
    for (const Edit* edit : editsOf(causes))
        edits.push_back(*edit);
    applyEdits(edits, program);
    return m_safeCure.secure(doubtsOf(causes), program);
}

const Assessment::Trial& Assessment::tryCuring(Causes causes)
{
    if (m_trials.contains(causes))
        return m_trials[causes];
    const auto [span, error] = m_simulator.spanWith(editsOf(causes));
    Trial trial{span, {}, error};
    // With no accesses, it leaves every question open.
    if (!causes.empty())
        trial.cured.check = checkDoubts(doubtsOf(causes), {}, {});
    const Program& whole = m_subject.lifted.program;
    const Nanos before = m_simulator.plainSpan();
    // A check of the data costs several simulations, so a recording's gets none for no gain.
    const bool isWorthChecking =
        whole.knowsAllWaits || !m_subject.trace.races.empty() ||
        (loosensOrder(doubtsOf(causes)) && before - trial.span > before / 100);
    if (!whole.accesses.empty() && isWorthChecking) {
        trial.cured = cure(causes, m_cured = whole);
        if (!trial.cured.harm.conflicts.empty() || !trial.cured.waits.empty())
            trial.span = before + m_safeCure.changeBy(m_cured);
    }
    return m_trials[causes] = std::move(trial);
}

/// A simulation is only ever compared with another, so that what both get wrong cancels.
Nanos Assessment::gainOf(Cause cause, Causes alreadyCured)
{
    const Nanos after = tryCuring(alreadyCured.with(cause)).span;
    return tryCuring(alreadyCured).span - after;
}

Causes Assessment::causesToCure(Cause cause)
{
    if (m_curedByWaits.has(cause))
        return cause;
    for (const Cause first : (canCure(cause) ? suspectOf(cause)->buildsOn : Causes()).list()) {
        if (canCure(first) && isLarge(gainOf(first, {})))
            return Causes(first).with(cause);
    }
    Causes others = m_canHide.with(cause, false);
    if (descriptorOf(cause).isRemainder && isLarge(gainOf(cause, {}))) {
        for (const Cause other : others.list())
            others = others.with(other, isLarge(gainOf(other, {})));
        return isLarge(gainOf(cause, {}) - gainOf(cause, others)) ? others.with(cause) : cause;
    }
    const Causes hiders = canCure(cause) ? suspectOf(cause)->hiddenBy : Causes();
    for (const Cause hider : hiders.list())
        others = others.with(hider, canCure(hider));
    if ((!m_canHide.has(cause) && hiders.empty()) || others.empty() || isLarge(gainOf(cause, {})) ||
        !isLarge(gainOf(cause, others)))
        return cause;
    for (const Cause other : others.list()) {
        if (const Causes fewer = others.with(other, false); isLarge(gainOf(cause, fewer)))
            others = fewer;
    }
    return others.with(cause);
}

namespace {

/// Whether the wait is for a few bytes that a recorded host reads as soon as it has them.
bool isForAValue(const Conflict& wait)
{
    return wait.second.hostWork != none && wait.secondAccess.isInferred &&
           !wait.secondAccess.writes;
}

std::ptrdiff_t syncsOf(const Suspect& suspect, const Subject& subject)
{
    return std::ranges::count_if(subject.part.calls.all(), [&](Index call) {
        const CallType type = subject.schedule.calls[call].type;
        return (type == CallType::Sync || type == CallType::DeviceSync) &&
               suspect.evidence.records.has({Source::HostCall, call});
    });
}

} // namespace

/// Sets the problem's gain and its span after the fix. False if the fix is not worth advising.
bool Assessment::estimate(const Suspect& suspect, const Diagnosis& diagnosis, Finding& finding)
{
    const Causes first = finding.fixes.with(suspect.cause, false);
    const Nanos gain = gainOf(suspect.cause, first);
    const Nanos before = tryCuring({}).span;
    const auto& [after, cured, error] = tryCuring(finding.fixes);
    const Nanos missed = std::clamp<Nanos>(diagnosis.span - before, 0, suspect.unmodelled);
    // A racy run is compared with what it takes once it is right.
    const Nanos right = diagnosis.span + costOfWaits();
    finding.lost = std::min(gain + missed, right);
    finding.spanAfter = std::max<Nanos>(0, right - (before - after) - missed);
    // What is gained by putting each sync back is only the noise in the calls' own times.
    const std::ptrdiff_t reads = std::ranges::count_if(cured.waits, isForAValue);
    if (reads > 0 && suspect.wording.idiom == Idiom::ReadLess &&
        reads >= syncsOf(suspect, m_subject))
        finding.lost = 0;
    if (!isLarge(finding.lost) || diagnosis.shareOf(finding.lost) < suspect.leastGain ||
        finding.spanAfter >= right)
        return false;
    finding.spanAfter += diagnosis.outside;
    finding.check = cured.check;
    finding.setUp = suspect.setUp;
    finding.canBeTried =
        !suspect.cureFromOutside.empty() || std::ranges::all_of(suspect.cure, needsNoSource);
    if (suspect.uncutAdvice != nullptr && m_subject.trace.data &&
        cured.check.safety != Safety::Unknown && finding.advice == suspect.wording.advice)
        finding.advice = suspect.uncutAdvice;
    if (suspect.wording.idiom == Idiom::ReadLess &&
        std::ranges::any_of(cured.waits, [](const Conflict& wait) {
            return isForAValue(wait) && !wait.secondAccess.isReport;
        })) {
        finding.advice = "The host seems to hand the value back, so keep the wait for it, and drop "
                         "only the others.";
        finding.code.clear();
    }
    if (!cured.harm.conflicts.empty()) {
        finding.advice = cured.advice + ' ' + finding.advice;
        finding.code = joinedTexts(cured.code, "\n", finding.code);
    }
    for (const Edit* edit : editsOf(finding.fixes)) {
        if (const auto* reorder = std::get_if<edit::Reorder>(edit))
            finding.issueOrder = reorder->order;
    }
    finding.caveats = caveats(finding.fixes);
    // However well the samples agree, they can miss 1% of the span.
    if (error)
        finding.caveats.push_back(fmt::format(
            "It is scaled up from a sample of this steady loop, which may add an error of {}.",
            formatDuration(
                std::max(*error + tryCuring(first).error.value_or(0), diagnosis.span / 100))));
    for (const Cause other : first.list())
        finding.caveats.push_back(fmt::format(
            fmt::runtime(
                descriptorOf(suspect.cause).isRemainder
                    ? "The gain is what is left once the fix for {} has hidden some of this work."
                    : "Another cause hides this one. The gain comes only with the fix for {}."),
            causeLabel(other)));
    return true;
}

/// How much longer the part takes with the waits that remove its races.
Nanos Assessment::costOfWaits()
{
    if (!m_costOfWaits)
        m_costOfWaits =
            tryCuring({}).cured.waits.empty() ? 0 : tryCuring({}).span - m_simulator.plainSpan();
    return *m_costOfWaits;
}

Finding Assessment::faultOf(const Suspect& suspect, const Diagnosis& diagnosis)
{
    Finding finding = word(suspect, m_subject.trace);
    finding.spanAfter = diagnosis.span + diagnosis.outside;
    if (!suspect.isCuredByWaits || tryCuring({}).cured.waits.empty())
        return finding;
    const Cured& cured = tryCuring({}).cured;
    const Nanos cost = costOfWaits();
    finding.fixes = suspect.cause;
    finding.code = cured.code.empty() ? finding.code : cured.code;
    finding.spanAfter += cost;
    finding.cost = fmt::format("The cure is {}. ", countWaits(cured.waits)) +
                   (cost <= 0 ? "It is predicted to cost no time."
                              : fmt::format("It is predicted to cost {}, from {} to {}.",
                                            formatDuration(cost), formatDuration(diagnosis.span),
                                            formatDuration(diagnosis.span + cost)));
    return finding;
}

/// For a problem that is not worth advising. Of all whose plain cure would have gained much, and
/// harmed the data, the one that would have gained most becomes a limit.
void Assessment::addHarm(const Suspect& suspect, Diagnosis& diagnosis)
{
    const auto& [safeSpan, cured, error] = tryCuring(suspect.cause);
    if (cured.harm.conflicts.empty())
        return;
    const Nanos plainSpan = m_simulator.spanWith(editsOf(suspect.cause)).span;
    const Nanos lost = std::min(safeSpan, tryCuring({}).span) - costOfWaits() - plainSpan;
    for (const Cause cause : allCauses()) {
        const auto detect = descriptorOf(cause).detectHarm;
        const auto known = std::ranges::find(diagnosis.findings, cause, &Finding::cause);
        if (detect == nullptr || !isLarge(lost) ||
            (known != diagnosis.findings.end() && known->lost >= lost))
            continue;
        if (const std::optional<Suspect> limit = detect(m_subject, suspect, cured.harm)) {
            Finding& finding =
                known != diagnosis.findings.end() ? *known : diagnosis.findings.emplace_back();
            finding = word(*limit, m_subject.trace);
            finding.lost = lost;
        }
    }
}

void Assessment::addFindings(Diagnosis& diagnosis)
{
    for (const Suspect& suspect : m_suspects) {
        if (causeKind(suspect.cause) == CauseKind::Fault) {
            diagnosis.findings.push_back(faultOf(suspect, diagnosis));
            continue;
        }
        if (!isWorthSimulating(suspect, diagnosis.span))
            continue;
        Finding finding = word(suspect, m_subject.trace);
        if (suspect.isNote) {
            diagnosis.notes.push_back(finding.summary);
        } else if (suspect.pathWait != nullptr) {
            // A limit has no cure to simulate. Its cost is how long the critical path waited for
            // it.
            finding.lost = diagnosis.path.*suspect.pathWait;
            if (isLarge(finding.lost))
                diagnosis.findings.push_back(std::move(finding));
        } else if (finding.fixes = causesToCure(suspect.cause);
                   estimate(suspect, diagnosis, finding)) {
            diagnosis.findings.push_back(std::move(finding));
        } else {
            addHarm(suspect, diagnosis);
            if (m_canHide.has(suspect.cause) && finding.lost > diagnosis.span / 100 &&
                !isLarge(finding.lost))
                diagnosis.notes.push_back(fmt::format("Too small to matter, at {}: {}.",
                                                      formatDuration(finding.lost), finding.title));
        }
    }
    rank(diagnosis.findings);
}

/// By kind, and then by gain.
void Assessment::rank(std::vector<Finding>& findings) const
{
    std::map<Cause, std::pair<bool, Nanos>> weights; // whether it is only possible, and its gain
    for (const Finding& finding : findings) {
        const Suspect* suspect = suspectOf(finding.cause);
        Nanos weight = finding.lost;
        for (const Finding& other : findings) {
            if (suspect != nullptr && suspect->yieldsTo &&
                suspect->yieldsTo(descriptorOf(other.cause), m_canHide.has(other.cause)))
                weight = std::min(weight, other.lost - 1);
        }
        weights[finding.cause] = {suspect != nullptr && suspect->isPossibility, -weight};
    }
    std::ranges::sort(findings, {}, [&](const Finding& one) {
        return std::tuple(causeKind(one.cause), weights[one.cause], one.cause);
    });
}

/// A GPU with large copies both ways, where the trace does not show what their overlap costs.
Index Assessment::gpuOfUnseenSharing() const
{
    const Lifted& lifted = m_subject.lifted;
    std::vector<std::array<bool, 2>> used(lifted.gpus.size());
    for (const Operation& op : m_subject.part.operations.of(m_subject.trace.operations)) {
        const Index gpu = m_subject.schedule.gpuOf[op.stream];
        if (op.bytes >= MiB && crossesLink(op))
            used[gpu][directionOf(op)] = true;
        if (used[gpu][0] && used[gpu][1] && lifted.links[gpu].sharing > Provenance::Trace &&
            lifted.gpus[gpu].hardware.copyEngines > 1)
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
    if (!m_curedByWaits.empty() && !causes.with(m_curedByWaits, false).empty())
        all.emplace_back("Both times include the waits that remove the race.");
    const bool overlaps = std::ranges::any_of(
        causes.list(), [](Cause cause) { return descriptorOf(cause).overlapsCopies; });
    if (overlaps && !m_gpuOfUnseenSharing)
        m_gpuOfUnseenSharing = gpuOfUnseenSharing();
    const Index gpu = overlaps ? m_gpuOfUnseenSharing.value_or(none) : none;
    if (gpu != none)
        all.push_back(
            describeSharing(m_subject.lifted.links[gpu], m_subject.lifted.gpus[gpu].link));
    return all;
}

} // namespace core
