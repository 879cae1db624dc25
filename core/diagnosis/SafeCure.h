#pragma once
// Makes a cure keep the program's result: by the waits that its data then needs, or in a form that
// needs fewer of them.

#include "core/diagnosis/Detector.h"
#include "core/diagnosis/SafeForms.h"

namespace core {

/// What came of curing some causes.
struct Cured {
    SafetyCheck check{};
    std::string code{}; ///< of what it adds to the plain cures
    Harm harm{};        ///< that the plain cures would do
    std::vector<Conflict> waits{};
    std::string advice{}; ///< to stand before the plain cures'
};

/// It refers to its arguments.
class SafeCure {
public:
    SafeCure(const Subject& subject, const Progress& progress)
        : m_subject(subject), m_progress(progress)
    {
    }

    /// `program` is the whole lifted Program with the plain cures, whose `doubts` these are. It is
    /// left with no race. Where no wait can keep the result, it loses the cures again.
    Cured secure(std::vector<Doubt> doubts, Program& program);
    /// How much longer an edit of the whole Program takes than that does.
    Nanos changeBy(const Program& whole);

private:
    const DataOrder& dataOrder();
    SafeForm reform(const Program& plain, Program& program, Cured& cured);

    const Subject& m_subject;
    const Progress& m_progress;
    std::optional<DataOrder> m_dataOrder; ///< made for the first cure
    std::optional<Nanos> m_wholeSpan;     ///< of the unedited Program
};

/// With `between` only if both have text.
std::string joinedTexts(const std::string& first, const char* between, const std::string& second);

} // namespace core
