#pragma once
// All that the rest of the code knows of a cause. Each cause's file in `causes/` gives one.

#include "core/diagnosis/Detector.h"
#include "core/engine/Races.h"

namespace core {

/// What a cause does to kernels that are too small to fill the GPU.
enum class Holdup : std::uint8_t {
    None,
    OneStream, ///< it puts them in one stream
    Delay,     ///< it makes them late
};

struct Descriptor {
    const char* name = "";  ///< in reports and commands
    const char* label = ""; ///< for the middle of a sentence
    CauseKind kind = CauseKind::Problem;

    // A cause has one of these three. Each gives nothing if there is no sign of the cause, and must
    // be linear in the trace.
    std::optional<Suspect> (*detect)(const Subject& subject) = nullptr;
    /// For a fault, which needs no GPU work: it looks among these calls.
    std::optional<Suspect> (*detectFault)(const Trace& trace, Indices calls) = nullptr;
    /// For a limit that shows when another cause's cure would harm the data, and so gains nothing.
    std::optional<Suspect> (*detectHarm)(const Subject& subject, const Suspect& cured,
                                         const Harm& harm) = nullptr;

    /// Causes that hold back the same work can hide each other: no sync costs anything while a
    /// pageable copy holds the host anyway. Such a cause is also tried with the others cured.
    bool canHide = false;
    /// Its gain is only what is left once the causes that can hide it are cured.
    bool isRemainder = false;
    /// It can cost far more than its evidence lasts, so even faint signs are simulated.
    bool isAmplified = false;
    bool overlapsCopies = true; ///< its cure may make large copies run at once
    /// The best plan may use its cure. It has cuts of its own, and changes no kernel or host code.
    bool isPlanned = true;
    Holdup holdup = Holdup::None;
    /// What a what-if says if it is asked for a cure that the cause never has.
    const char* lacksCure = "";
};

const Descriptor& descriptorOf(Cause cause);

/// The suspects of all faults.
std::vector<Suspect> findFaults(const Trace& trace, Indices calls);

namespace causes {
#define STREAMSCOPE_DECLARATION(name) Descriptor describe##name();
STREAMSCOPE_CAUSES(STREAMSCOPE_DECLARATION)
#undef STREAMSCOPE_DECLARATION
} // namespace causes

} // namespace core
