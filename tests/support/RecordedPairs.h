#pragma once
// A folder of recordings whose expected.json pairs some of them: "cured" names the same program
// after its first problem's fix, and "edits" the same after each edit.

#include "core/diagnosis/Diagnosis.h"
#include "core/import/Open.h"
#include "core/trace/Activity.h"
#include "core/whatif/ChangeText.h"
#include "core/whatif/WhatIf.h"

#include <nlohmann/json.hpp>

#include <filesystem>
#include <fstream>

namespace test {

struct RecordedPair {
    std::string name;
    std::string edit;
    core::Nanos predicted = 0; ///< the whole span
    core::Nanos measured = 0;

    double ratio() const { return static_cast<double>(predicted) / static_cast<double>(measured); }
};

/// Empty if the folder has no expected.json.
inline std::vector<RecordedPair> recordedPairs(const std::filesystem::path& folder)
{
    std::vector<RecordedPair> pairs;
    std::ifstream file(folder / "expected.json");
    const nlohmann::json all = file ? nlohmann::json::parse(file) : nlohmann::json::object();
    for (const auto& [name, expected] : all.items()) {
        auto edits = expected.value("edits", std::map<std::string, std::string>());
        if (edits.empty() && !expected.contains("cured"))
            continue;
        const core::WhatIfBase base(
            std::make_shared<const core::Trace>(core::openTrace(folder / name)));
        if (expected.contains("cured")) {
            const core::Cause first = diagnose(*base.original()).findings.at(0).cause;
            edits[argumentsOf(fixOf(first)).front()] = expected["cured"];
        }
        for (const auto& [edit, after] : edits)
            pairs.push_back({name, edit,
                             gpuSpan(*whatIf(base, core::parseChanges({&edit, 1})).trace).length(),
                             gpuSpan(core::openTrace(folder / after)).length()});
    }
    return pairs;
}

} // namespace test
