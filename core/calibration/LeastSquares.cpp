#include "core/calibration/LeastSquares.h"

#include <algorithm>
#include <cmath>
#include <future>

namespace core {
namespace {

using Vector = std::vector<double>;

constexpr double usualError = 0.04;
constexpr double nudge = 0.03;
constexpr std::size_t worthThreads = 50; ///< observations

/// Each row ends with its right-hand side. The matrix is positive definite, so needs no pivoting.
Vector solveLinear(std::vector<Vector> rows)
{
    const std::size_t count = rows.size();
    for (std::size_t pivot = 0; pivot < count; ++pivot) {
        for (std::size_t row = 0; row < count; ++row) {
            const double factor = row == pivot ? 0 : rows[row][pivot] / rows[pivot][pivot];
            for (std::size_t column = pivot; column <= count; ++column)
                rows[row][column] -= factor * rows[pivot][column];
        }
    }
    Vector solution(count);
    for (std::size_t row = 0; row < count; ++row)
        solution[row] = rows[row][count] / rows[row][row];
    return solution;
}

struct Fit {
    Vector logs; ///< of each value over its typical one
    Vector errors;
    double loss = 0;
};

} // namespace

Vector fitValues(const Vector& typical, double pull, int steps, const Errors& errorsOf)
{
    const std::size_t count = typical.size();
    const auto valuesOf = [&](const Vector& logs) {
        Vector values(count);
        std::ranges::transform(typical, logs, values.begin(),
                               [](double usual, double log) { return usual * std::exp(log); });
        return values;
    };
    const auto attempt = [&](const Vector& logs) {
        Fit made{logs, errorsOf(valuesOf(logs))};
        for (const double error : made.errors)
            made.loss += 2 * usualError * (std::hypot(error, usualError) - usualError);
        for (const double log : logs)
            made.loss += pull * pull * log * log;
        return made;
    };

    Fit best = attempt(Vector(count));
    double damping = 1e-3;
    for (int step = 0; step < steps; ++step) {
        const auto slopeOf = [&](std::size_t i) {
            Vector logs = best.logs;
            logs[i] += nudge;
            Vector slope = attempt(logs).errors;
            std::ranges::transform(
                slope, best.errors, slope.begin(),
                [](double after, double before) { return (after - before) / nudge; });
            return slope;
        };
        const auto policy =
            best.errors.size() < worthThreads ? std::launch::deferred : std::launch::async;
        std::vector<std::future<Vector>> pending(count);
        for (std::size_t i = 0; i < count; ++i)
            pending[i] = std::async(policy, slopeOf, i);
        std::vector<Vector> slopes(count);
        std::ranges::transform(pending, slopes.begin(), &std::future<Vector>::get);
        std::vector rows(count, Vector(count + 1));
        for (std::size_t i = 0; i < count; ++i) {
            for (std::size_t k = 0; k < best.errors.size(); ++k) {
                const double weighted =
                    slopes[i][k] * usualError / std::hypot(best.errors[k], usualError);
                for (std::size_t j = 0; j < count; ++j)
                    rows[i][j] += weighted * slopes[j][k];
                rows[i][count] -= weighted * best.errors[k];
            }
            rows[i][i] += pull * pull;
            rows[i][count] -= pull * pull * best.logs[i];
        }
        for (int tries = 0; tries < 6; ++tries, damping *= 5) {
            std::vector<Vector> damped = rows;
            for (std::size_t i = 0; i < count; ++i)
                damped[i][i] += damping;
            Vector logs = solveLinear(std::move(damped));
            std::ranges::transform(logs, best.logs, logs.begin(), [](double move, double from) {
                return from + std::clamp(move, -1.0, 1.0);
            });
            if (Fit next = attempt(logs); next.loss < best.loss) {
                best = std::move(next);
                damping /= 3;
                break;
            }
        }
    }
    return valuesOf(best.logs);
}

} // namespace core
