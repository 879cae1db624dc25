#pragma once
// A sweep for the terminal, scripts and spreadsheets. Add to the fields, and never change one.

#include "core/sweep/Sweep.h"

namespace core {

std::string sweepText(const Sweep& sweep);
std::string sweepJson(const Sweep& sweep);
std::string sweepCsv(const Sweep& sweep);

} // namespace core
