#pragma once
// The speed of a GPU's link to pinned memory, and how much the two directions slow each other. A
// what-if needs both, and a trace shows them only if the program happened to make such copies.

#include "core/lift/Schedule.h"
#include "core/program/Edit.h"

namespace core {

/// Where a figure is from, the best source first.
enum class Provenance : std::uint8_t { Chosen, Trace, Calibration, Profile, Typical };

struct LinkKnowledge {
    Provenance rates = Provenance::Trace;
    Provenance sharing = Provenance::Trace;
    /// Of rates from the last two sources: "Tesla T4 (estimate)", "PCIe 4".
    std::string source{};
    bool carriesMuch = false; ///< whether the trace has large copies at all
    double fastest = 0;       ///< of those copies, in bytes per nanosecond

    bool isGuessed() const { return std::max(rates, sharing) >= Provenance::Profile; }
};

/// Fills in the profile's link from the best source for each figure.
LinkKnowledge readLink(const Schedule& schedule, Index gpu, Profile& profile);

enum class Guess { Slowest, Fastest };
/// Moves the figures that were guessed to one end of what hosts with such a link have shown.
void guessLink(const LinkKnowledge& known, Guess guess, Link& link);

edit::PinnedRates pinnedRates(const Link& link);
/// Each gives the figure and its source.
std::string describeRates(const LinkKnowledge& known, const Link& link);
std::string describeSharing(const LinkKnowledge& known, const Link& link);

} // namespace core
