#include "core/diagnosis/Assessment.h"

#include "core/base/Parallel.h"
#include "core/engine/RaceWords.h"
#include "core/engine/Simulator.h"

#include <fmt/format.h>

namespace core {
namespace {

/// Each simulation is a pass over the whole trace, so signs under 1% of the span get none.
bool isWorthSimulating(const Suspect& suspect, Nanos span)
{
    return descriptorOf(suspect.cause).isAmplified ||
           suspect.evidence.total * 100 >= static_cast<double>(span);
}

std::string joined(const std::string& first, const char* between, const std::string& second)
{
    return first + (first.empty() || second.empty() ? "" : between) + second;
}

} // namespace

Assessment::Assessment(const Schedule& schedule, const Lifted& lifted, const Part& part,
                       Indices faultCalls, const Progress& progress)
    : m_subject(schedule, lifted, part),
      m_progress(progress),
      m_suspects(findFaults(schedule.trace, faultCalls))
{
    for (const Suspect& fault : m_suspects)
        m_curedByWaits = m_curedByWaits.with(fault.cause, fault.isCuredByWaits);
    for (const Cause cause : allCauses()) {
        progress.throwIfCancelled();
        const Descriptor& descriptor = descriptorOf(cause);
        std::optional<Suspect> suspect =
            descriptor.detect != nullptr ? descriptor.detect(m_subject) : std::nullopt;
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

std::vector<Edit> Assessment::editsOf(Causes causes) const
{
    std::vector<Edit> edits;
    for (const Suspect& suspect : m_suspects) {
        if (causes.has(suspect.cause))
            edits.insert(edits.end(), suspect.cure.begin(), suspect.cure.end());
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

const DataOrder& Assessment::dataOrder()
{
    return m_dataOrder ? *m_dataOrder : m_dataOrder.emplace(m_subject.lifted.program);
}

Nanos Assessment::spanOf(const Program& program) const
{
    return rounded(simulateSpan(program, m_subject.lifted.gpus, m_progress));
}

/// How much longer an edit of the whole Program takes than that does.
Nanos Assessment::changeBy(const Program& whole)
{
    if (!m_wholeSpan)
        m_wholeSpan = spanOf(m_subject.lifted.program);
    return spanOf(whole) - *m_wholeSpan;
}

/// Replaces `program`, which is the plain cure with waits, by a form that is clearly faster. One
/// that rests on a question is only for where the others gain nothing.
SafeForm Assessment::reform(const Program& plain, Program& program, Cured& cured)
{
    SafeForm chosen;
    Nanos best = changeBy(program);
    for (const Reform apply : {duplicateBuffers, readSeldom}) {
        Program other = plain;
        const std::optional<SafeForm> form = apply(cured.harm, other);
        if (!form || (loosensOrder({&form->doubt, 1}) && isLarge(-best)) ||
            dataOrder().harmIn(other).isReversal)
            continue;
        std::vector<Conflict> waits = dataOrder().removeRaces(other);
        if (const Nanos change = changeBy(other); isLarge(std::min<Nanos>(best, 0) - change)) {
            best = change;
            program = std::move(other);
            cured.waits = std::move(waits);
            chosen = *form;
        }
    }
    return chosen;
}

Cured Assessment::cure(Causes causes, Program& program)
{
    const Program& original = m_subject.lifted.program;
    std::vector<Doubt> doubts = doubtsOf(causes);
    applyEdits(editsOf(causes), program);
    Cured cured;
    if (!original.knowsAllWaits && !loosensOrder(doubts) && m_subject.trace.races.empty())
        return {checkDoubts(doubts, original, program)};
    cured.harm = dataOrder().harmIn(program);
    const bool isHarmed = !cured.harm.conflicts.empty();
    if (cured.harm.isReversal)
        program = original;
    // A script names its buffers, so it is for its text to have more of them.
    const bool canReform = isHarmed && !cured.harm.isReversal && !original.knowsAllWaits;
    const Program plain = canReform ? program : Program();
    if (dataOrder().hasRaces() || isHarmed)
        cured.waits = dataOrder().removeRaces(program);
    const SafeForm form = canReform ? reform(plain, program, cured) : SafeForm();
    doubts.push_back(form.doubt);
    cured.code = joined(form.code, "\n", codeOfWaits(cured.waits, program));
    if (dialectOf(m_subject.trace) != Dialect::Cuda)
        cured.code.clear();
    cured.check = checkDoubts(doubts, original, program, [this](Index task) {
        return m_subject.part.operations.has(task) || task >= m_subject.trace.operations.size();
    });
    if (!isHarmed)
        return cured;
    cured.advice = form.advice;
    // The question that remains is the form's, since the plain fix's has been answered with no.
    if (loosensOrder({&form.doubt, 1}))
        cured.check.reason = form.doubt.question;
    const std::string adds =
        cured.waits.empty() && *form.words != 0 ? "" : "adds " + countWaits(cured.waits);
    const std::string reason = fmt::format("The plain fix makes a race, since {} So this {}.",
                                           describeNeed(cured.harm.conflicts.front(), original),
                                           joined(form.words, ", and ", adds));
    cured.check = cured.check.safety != Safety::Unknown
                      ? SafetyCheck{Safety::NeedsChange, reason}
                      : SafetyCheck{Safety::Unknown, reason + ' ' + cured.check.reason};
    return cured;
}

/// Simulates the part alone, with no regard to its data.
Assessment::Trial Assessment::tryPlainly(Causes causes)
{
    const Program& whole = m_subject.lifted.program;
    if (!m_slice && m_subject.part.operations != indicesOf(m_subject.trace.operations))
        m_slice.emplace(m_subject.trace, whole, m_subject.part);
    const Program& original = m_slice ? m_slice->program() : whole;
    // The unedited Program needs no copy, so there is memory to simulate it meanwhile.
    std::future<Nanos> unedited;
    if (!m_plainSpan)
        unedited = std::async(policyFor(original.tasks.size()), [&] { return spanOf(original); });
    Trial trial;
    if (!causes.empty()) {
        std::vector<Edit> edits = editsOf(causes);
        for (Edit& edit : edits)
            edit = m_slice ? m_slice->renumbered(std::move(edit)) : std::move(edit);
        applyEdits(edits, m_cured = original);
        // With no accesses, it leaves every question open.
        trial = {spanOf(m_cured), {checkDoubts(doubtsOf(causes), {}, {})}};
    }
    if (unedited.valid())
        m_plainSpan = unedited.get();
    trial.span = causes.empty() ? m_plainSpan.value_or(0) : trial.span;
    return trial;
}

const Assessment::Trial& Assessment::tryCuring(Causes causes)
{
    if (m_trials.contains(causes))
        return m_trials[causes];
    Trial trial = tryPlainly(causes);
    const Program& whole = m_subject.lifted.program;
    const Nanos before = m_plainSpan.value_or(0);
    // A check of the data costs several simulations, so a recording's gets none for no gain.
    const bool isWorthChecking =
        whole.knowsAllWaits || !m_subject.trace.races.empty() ||
        (loosensOrder(doubtsOf(causes)) && before - trial.span > before / 100);
    if (!whole.accesses.empty() && isWorthChecking) {
        trial.cured = cure(causes, m_cured = whole);
        if (!trial.cured.harm.conflicts.empty() || !trial.cured.waits.empty())
            trial.span = before + changeBy(m_cured);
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

/// Sets the problem's gain and its span after the fix. False if the fix is not worth advising.
bool Assessment::estimate(const Suspect& suspect, const Diagnosis& diagnosis, Finding& finding)
{
    const Causes first = finding.fixes.with(suspect.cause, false);
    const Nanos gain = gainOf(suspect.cause, first);
    const Nanos before = tryCuring({}).span;
    const auto& [after, cured] = tryCuring(finding.fixes);
    const Nanos missed = std::clamp<Nanos>(diagnosis.span - before, 0, suspect.unmodelled);
    // A racy run is compared with what it takes once it is right.
    const Nanos right = diagnosis.span + costOfWaits();
    finding.lost = std::min(gain + missed, right);
    finding.spanAfter = std::max<Nanos>(0, right - (before - after) - missed);
    if (!isLarge(finding.lost) || diagnosis.shareOf(finding.lost) < suspect.leastGain ||
        finding.spanAfter >= right)
        return false;
    finding.spanAfter += diagnosis.outside;
    finding.check = cured.check;
    finding.setUp = suspect.setUp;
    if (suspect.uncutAdvice != nullptr && m_subject.trace.data &&
        cured.check.safety != Safety::Unknown && finding.advice == suspect.wording.advice)
        finding.advice = suspect.uncutAdvice;
    if (!cured.harm.conflicts.empty()) {
        finding.advice = cured.advice + ' ' + finding.advice;
        finding.code = joined(cured.code, "\n", finding.code);
    }
    for (const Edit& edit : editsOf(finding.fixes)) {
        if (const auto* reorder = std::get_if<edit::Reorder>(&edit))
            finding.issueOrder = reorder->order;
    }
    finding.caveats = caveats(finding.fixes);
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
            tryCuring({}).cured.waits.empty() ? 0 : tryCuring({}).span - m_plainSpan.value_or(0);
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
    finding.code = cured.code;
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
    const auto& [safeSpan, cured] = tryCuring(suspect.cause);
    if (cured.harm.conflicts.empty())
        return;
    const Nanos plainSpan = tryPlainly(suspect.cause).span;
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
    const Index gpu = overlaps ? gpuOfUnseenSharing() : none;
    if (gpu != none)
        all.push_back(
            describeSharing(m_subject.lifted.links[gpu], m_subject.lifted.gpus[gpu].link));
    return all;
}

} // namespace core
