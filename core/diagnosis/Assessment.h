#pragma once
// Runs the detectors on a trace, and asks the engine what each one's cure would gain.

#include "core/diagnosis/Descriptor.h"
#include "core/diagnosis/Diagnosis.h"
#include "core/diagnosis/PartSimulator.h"
#include "core/diagnosis/SafeCure.h"
#include "core/diagnosis/Wording.h"

namespace core {

/// It refers to its arguments.
class Assessment {
public:
    /// The part must have operations. Faults are looked for among `faultCalls`.
    Assessment(const Schedule& schedule, const Lifted& lifted, const Part& part, Indices faultCalls,
               const Progress& progress);

    const Subject& subject() const { return m_subject; }

    /// Adds the findings in their order, and notes on what was too small to matter. The diagnosis
    /// must have its span and its critical path.
    void addFindings(Diagnosis& diagnosis);

    /// Whether the trace shows any sign of the cause, and there is a cure.
    bool canCure(Cause cause) const;
    /// The causes that must be cured with this one for its gain to show, and itself.
    Causes causesToCure(Cause cause);
    /// Edits a copy of the whole lifted Program. It also gets the waits that its data then needs,
    /// so it has no race. Where no wait can keep the result, it is left as it is.
    Cured cure(Causes causes, Program& program);
    /// The plain cures, for a program whose source cannot be changed.
    std::vector<Edit> editsFromOutside(Causes causes) const;
    /// What the cures of these causes leave out, each once.
    std::vector<std::string> caveats(Causes causes) const;
    /// The words for a cause that it can cure, with no estimate.
    Finding describe(Cause cause) const { return word(*suspectOf(cause), m_subject.trace); }

private:
    struct Trial {
        Nanos span = 0;
        Cured cured{};
        std::optional<Nanos> error{}; ///< of sampling
    };

    const Suspect* suspectOf(Cause cause) const;
    bool isLarge(Nanos time) const { return matters(time, m_subject.part.span.length()); }
    std::vector<const Edit*> editsOf(Causes causes) const;
    std::vector<Doubt> doubtsOf(Causes causes) const;
    const Trial& tryCuring(Causes causes);
    Nanos gainOf(Cause cause, Causes alreadyCured);
    bool estimate(const Suspect& suspect, const Diagnosis& diagnosis, Finding& finding);
    Nanos costOfWaits();
    Finding faultOf(const Suspect& suspect, const Diagnosis& diagnosis);
    void addHarm(const Suspect& suspect, Diagnosis& diagnosis);
    Index gpuOfUnseenSharing() const;
    void rank(std::vector<Finding>& findings) const;

    Subject m_subject;
    PartSimulator m_simulator;
    SafeCure m_safeCure;
    std::vector<Suspect> m_suspects; ///< one for each cause at most
    Causes m_canHide;                ///< among the suspects
    Causes m_curedByWaits;           ///< likewise; every cure includes those
    Program m_cured; ///< kept between checks, since fresh memory costs as much as copying
    std::map<Causes, Trial> m_trials;
    std::optional<Nanos> m_costOfWaits;
    mutable std::optional<Index> m_gpuOfUnseenSharing;
};

} // namespace core
