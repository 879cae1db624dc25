#pragma once
// A scenario is a workload whose parameters are its params. So it is predicted, run, swept and
// compared by the same code as the built-in ones.

#include "core/scenario/Parser.h"
#include "core/workload/Workload.h"

namespace core {

/// `title` is the name of its file. Throws a TextError.
Workload scenarioWorkload(std::string text, std::string title);

/// Its text, with these values for its params.
std::string scenarioText(const Workload& workload, const Settings& settings);

} // namespace core
