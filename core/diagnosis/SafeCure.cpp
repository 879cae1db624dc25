#include "core/diagnosis/SafeCure.h"

#include "core/diagnosis/Wording.h"
#include "core/engine/RaceWords.h"
#include "core/engine/Simulator.h"

#include <fmt/format.h>

namespace core {

std::string joinedTexts(const std::string& first, const char* between, const std::string& second)
{
    return first + (first.empty() || second.empty() ? "" : between) + second;
}

const DataOrder& SafeCure::dataOrder()
{
    return m_dataOrder ? *m_dataOrder : m_dataOrder.emplace(m_subject.lifted.program);
}

Nanos SafeCure::changeBy(const Program& whole)
{
    const auto spanOf = [this](const Program& program) {
        return rounded(simulateSpan(program, m_subject.lifted.gpus, m_progress));
    };
    if (!m_wholeSpan)
        m_wholeSpan = spanOf(m_subject.lifted.program);
    return spanOf(whole) - *m_wholeSpan;
}

/// Replaces `program`, which is the plain cure with waits, by a form that is clearly faster. One
/// that rests on a question is only for where the others gain nothing.
SafeForm SafeCure::reform(const Program& plain, Program& program, Cured& cured)
{
    const auto isLarge = [this](Nanos time) { return matters(time, m_subject.part.span.length()); };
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

Cured SafeCure::secure(std::vector<Doubt> doubts, Program& program)
{
    const Program& original = m_subject.lifted.program;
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
    cured.code = joinedTexts(form.code, "\n", codeOfWaits(cured.waits, program));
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
                                           joinedTexts(form.words, ", and ", adds));
    cured.check = cured.check.safety != Safety::Unknown
                      ? SafetyCheck{Safety::NeedsChange, reason}
                      : SafetyCheck{Safety::Unknown, reason + ' ' + cured.check.reason};
    return cured;
}

} // namespace core
