#pragma once
// Conflicts and their cures in words. Each conflict must be one of this Program's.

#include "core/engine/Races.h"

namespace core {

/// "'x'", or for a recording "GPU buffer 3 (32 MB, from solver.cu:40)".
std::string bufferName(const Access& access, const Program& program);

/// "the kernel (Stream B) reads 'x', and nothing makes it wait for the upload (Stream A), which
/// writes it."
std::string describeRace(const Conflict& race, const Program& program);
/// "the kernel (Stream B) reads 'x' after the upload (Stream A) writes it."
std::string describeNeed(const Conflict& conflict, const Program& program);

/// Of what `removeRaces` returns: "6 waits for events and 1 join".
std::string countWaits(std::span<const Conflict> cured);
/// The first few that differ, in CUDA C++.
std::string codeOfWaits(std::span<const Conflict> cured, const Program& program);

} // namespace core
