#pragma once

#include "core/diagnosis/Diagnosis.h"
#include "core/records/Json.h"
#include "core/trace/Reruns.h"

namespace core {

/// It starts with an empty line.
std::string curesText(const std::vector<Tried>& cures);
std::string findingText(const Finding& finding, const Diagnosis& diagnosis);
std::string findingsText(const Diagnosis& diagnosis);
/// The fields that a diagnosis adds to the JSON report. `course` gives the path and the floor.
Json findingsJson(const Diagnosis& diagnosis, const Diagnosis& course);

} // namespace core
