// Recordings of whole programs, against an expected.json that is model-labelled from each program's
// source and from the times that it printed.

#include "core/diagnosis/Diagnosis.h"
#include "core/import/Open.h"
#include "core/whatif/ChangeText.h"
#include "core/whatif/WhatIf.h"

#include <gmock/gmock.h>
#include <nlohmann/json.hpp>

#include <fstream>

namespace {

using Words = std::vector<std::string>;

Words problemsOf(const core::Diagnosis& diagnosis, const std::string& tolerated)
{
    Words causes;
    for (const core::Finding& finding : diagnosis.findings) {
        if (!isLimit(finding.cause) && core::causeName(finding.cause) != tolerated)
            causes.emplace_back(core::causeName(finding.cause));
    }
    return causes;
}

void expectMainFindings(const core::Diagnosis& diagnosis, const nlohmann::json& expected)
{
    const Words problems = problemsOf(diagnosis, expected.value("tolerated", ""));
    if (const Words first = expected.value("main_problem", Words()); !first.empty()) {
        EXPECT_THAT(first, testing::Contains(problems.at(0)));
    } else if (expected.contains("main_problem")) {
        EXPECT_THAT(problems, testing::IsEmpty());
    }
    std::string text;
    for (const core::Finding& finding : diagnosis.findings)
        text += std::string(core::causeName(finding.cause)) + ' ' + finding.summary + '\n';
    for (const char* key : {"among", "mentions"})
        EXPECT_THAT(text, testing::HasSubstr(expected.value(key, "")));
}

void expectAsLabelled(const core::Trace& trace, const nlohmann::json& expected)
{
    const core::Phases phases = findPhases(trace);
    const core::Progress progress;
    const core::Diagnoser diagnoser(trace, phases, progress);
    expectMainFindings(diagnoser.diagnose(mainFocus(trace, phases)), expected);
    std::vector<double> spans;
    for (const core::Index phase : core::indicesOf(phases.all).all()) {
        spans.push_back(static_cast<double>(phases.all[phase].part.span.length()) / 1e6);
        EXPECT_THAT(
            problemsOf(diagnoser.diagnose(phaseFocus(phases, phase)), ""),
            testing::Each(testing::Not(testing::AnyOfArray(expected.value("never", Words())))));
    }
    for (const double time : expected.value("phases_ms", std::vector<double>()))
        EXPECT_THAT(spans, testing::Contains(testing::DoubleNear(time, time / 10)));
}

class WholePrograms : public testing::TestWithParam<std::string> {};

TEST_P(WholePrograms, GetTheirPhasesAndCauses)
{
    std::ifstream list(GetParam() + "/expected.json");
    if (!list)
        GTEST_SKIP() << "no recordings at " << GetParam();
    const auto all = nlohmann::json::parse(list);
    for (const auto& [name, expected] : all.items()) {
        SCOPED_TRACE(name);
        if (std::ranges::any_of(std::array{"main_problem", "never", "among", "phases_ms"},
                                [&](const char* key) { return expected.contains(key); }))
            expectAsLabelled(core::openTrace(GetParam() + '/' + name), expected);
    }
}

INSTANTIATE_TEST_SUITE_P(Folders, WholePrograms,
                         testing::Values(TEST_DATA "/programs", REAL_TRACES "/programs",
                                         REAL_TRACES "/faults"));

TEST(StepsOfAWhatIf, AreTheOriginalsThoughItsWorkIsSplitOrItsWaitsGo)
{
    for (const auto& [file, edit] : {std::pair("/programs/graphs.sstrace.gz", "fix=host-sync"),
                                     {"/programs/torch-embeddings.sstrace.gz", "chunks=4"}}) {
        SCOPED_TRACE(file);
        const auto trace =
            std::make_shared<const core::Trace>(core::openTrace(std::string(TEST_DATA) + file));
        const core::Phases before = findPhases(*trace);
        const core::Phase after =
            findPhases(*whatIf(core::WhatIfBase(trace), core::parseChanges(Words{edit})).trace)
                .all.at(before.main);
        EXPECT_EQ(after.steps.count, before.all[before.main].steps.count);
        const auto span = static_cast<double>(after.part.span.length());
        EXPECT_NEAR(static_cast<double>(after.steps.median * after.steps.count), span, span / 4);
    }
}

} // namespace
