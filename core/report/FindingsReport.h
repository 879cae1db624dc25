#pragma once

#include "core/diagnosis/Diagnosis.h"
#include "core/records/Json.h"

namespace core {

std::string findingsText(const Diagnosis& diagnosis);
/// The fields that a diagnosis adds to the JSON report. `course` gives the path and the floor.
Json findingsJson(const Diagnosis& diagnosis, const Diagnosis& course);

} // namespace core
