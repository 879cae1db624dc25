#pragma once

#include <functional>
#include <vector>

namespace core {

/// Gives each observation's error, as the logarithm of predicted over measured. Several threads
/// may call it at once.
using Errors = std::function<std::vector<double>(const std::vector<double>& values)>;

/// Finds positive values that make the errors small, by damped Gauss-Newton steps on their
/// logarithms. Errors past a few percent count less and less, so that one disturbed measurement
/// does no harm. `pull` draws each value towards `typical`, where one that no observation depends
/// on stays: being off by a factor of e weighs as much as an error of `pull`.
std::vector<double> fitValues(const std::vector<double>& typical, double pull, int steps,
                              const Errors& errorsOf);

} // namespace core
