#pragma once
// The programs of tests/gpu/programs/Waits.cu, each with two lengths of its kernel `changed`.

#include "core/trace/Activity.h"
#include "core/whatif/WhatIf.h"

#include <gtest/gtest.h>

namespace test {

struct WaitingProgram {
    const char* mode;
    int before; ///< microseconds
    int after;
    bool isGuessed = false;
};

inline constexpr auto waitingPrograms =
    std::to_array<WaitingProgram>({{"poll", 12'000, 4000},
                                   {"graph", 1000, 12'000},
                                   {"joins", 1000, 12'000},
                                   {"flag", 1000, 12'000},
                                   {"functions", 6000, 1000},
                                   {"early", 6000, 1000},
                                   {"newest", 9000, 2000},
                                   {"promise", 9000, 2000, true}});

/// `recorded` gives the trace of a mode with a length.
template <typename Recorded>
void expectWhatIfsWithinATenth(const Recorded& recorded)
{
    for (const auto& [mode, before, after, isGuessed] : waitingPrograms) {
        SCOPED_TRACE(mode);
        const core::WhatIfBase base(std::make_shared<const core::Trace>(recorded(mode, before)));
        const core::Change change{core::ChangeKind::KernelTime,
                                  {core::Target::Kind::Name, "changed"},
                                  {},
                                  1.0 * after / before};
        const auto predicted = whatIf(base, {change}).trace;
        const double ratio = static_cast<double>(gpuSpan(*predicted).length()) /
                             static_cast<double>(gpuSpan(recorded(mode, after)).length());
        std::printf("%-10s predicted over measured: %.3f\n", mode, ratio);
        EXPECT_NEAR(ratio, 1, 0.1);
        EXPECT_EQ(predicted->whatIf.value_or(core::WhatIfInfo()).guessesWaits, isGuessed);
    }
}

} // namespace test
