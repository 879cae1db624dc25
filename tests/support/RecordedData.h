#pragma once
// What must be said of the programs in tests/gpu/programs/Data.cu. The labels are model-labelled,
// from their source.

#include "core/diagnosis/Diagnosis.h"

#include <gmock/gmock.h>

namespace test {

/// `recorded` gives the trace of a mode.
template <typename Recorded>
void expectOnlyTheRacesThatAreThere(const Recorded& recorded)
{
    for (const char* mode : {"apart", "scratch", "staging", "weights", "struct", "offsets",
                             "constant", "columns", "graph", "query", "pinning"}) {
        const core::Trace trace = recorded(mode);
        ASSERT_TRUE(trace.data) << mode;
        EXPECT_EQ(std::ranges::count(trace.data->operations, core::none), 0) << mode;
        EXPECT_EQ(trace.races.size() + trace.possibleRaces.size(), 0) << mode;
    }
    for (const char* mode : {"scratch-race", "columns-race"})
        EXPECT_EQ(diagnose(recorded(mode)).findings.at(0).cause, core::Cause::Race) << mode;
    const core::Trace suspected = recorded("kernel-race");
    EXPECT_TRUE(suspected.races.empty());
    EXPECT_THAT(diagnose(suspected).notes, testing::Contains(testing::HasSubstr("may be a race")));
}

template <typename Recorded>
void expectOnlyAdviceThatKeepsTheResult(const Recorded& recorded)
{
    using enum core::Safety;
    const auto findingOf = [&](const char* mode, core::Cause cause) {
        const std::vector<core::Finding> findings = diagnose(recorded(mode)).findings;
        const auto found = std::ranges::find(findings, cause, &core::Finding::cause);
        return found == findings.end() ? core::Finding() : *found;
    };
    for (const auto& [mode, safety, advice] : {std::tuple("apart", Likely, "Issue everything"),
                                               {"weights", Likely, "Issue everything"},
                                               {"scratch", NeedsChange, "First give each stream"},
                                               {"graph", Unknown, "First give each stream"},
                                               {"staging", NeedsChange, "First give the host two"},
                                               {"progress", Unknown, "Read the value only"},
                                               {"constant", Unknown, "Keep the order"}}) {
        const core::Finding finding = findingOf(mode, core::Cause::HostSync);
        EXPECT_EQ(finding.check.safety, safety) << mode;
        EXPECT_THAT(finding.advice, testing::StartsWith(advice)) << mode;
    }
    EXPECT_EQ(findingOf("feedback", core::Cause::HostSync).lost, 0);
    EXPECT_THAT(findingOf("feedback", core::Cause::Dependency).summary,
                testing::HasSubstr("seems to read pinned buffer 2"));
}

} // namespace test
