#pragma once

// What the commands print. Scripts rely on the JSON fields: add to them, and never change one.

#include "core/chart/Summary.h"
#include "core/diagnosis/Diagnosis.h"
#include "core/whatif/Worth.h"

namespace core {

std::string reportText(const Trace& trace, const std::vector<Activity>& activities,
                       const Summary& summary, const Diagnosis& diagnosis,
                       const std::vector<Worth>& ranking = {});
std::string reportJson(const Trace& trace, const std::vector<Activity>& activities,
                       const Summary& summary, const Diagnosis& diagnosis, const Comparison& with,
                       const std::vector<Worth>& ranking = {});

/// One of a GPU's figures.
struct Measure {
    const char* key;
    const char* label;
    std::int64_t value;

    std::string text() const
    {
        return std::string_view(key).ends_with("_ns") ? formatDuration(value) : formatCount(value);
    }
};
std::vector<Measure> measures(const Activity& activity);

std::string workloadsText();
std::string workloadsJson();

} // namespace core
