#include "core/calibration/LeastSquares.h"

#include <Eigen/Cholesky>

#include <future>

namespace core {
namespace {

using Eigen::MatrixXd;
using Eigen::VectorXd;

constexpr double usualError = 0.04;
constexpr double nudge = 0.03;
constexpr Eigen::Index worthThreads = 50; ///< observations

struct Fit {
    VectorXd logs; ///< of each value over its typical one
    VectorXd errors;
    VectorXd weights; ///< near 1 for a usual error, and less for an outlier
    double loss = 0;
};

VectorXd asVector(const std::vector<double>& values)
{
    return VectorXd::Map(values.data(), std::ssize(values));
}

} // namespace

std::vector<double> fitValues(const std::vector<double>& typical, double pull, int steps,
                              const Errors& errorsOf)
{
    const Eigen::Index count = std::ssize(typical);
    const auto valuesOf = [&](const VectorXd& logs) {
        const VectorXd values = asVector(typical).array() * logs.array().exp();
        return std::vector<double>(values.begin(), values.end());
    };
    // The loss is the pseudo-Huber one: quadratic in small errors, and linear in large ones.
    const auto attempt = [&](const VectorXd& logs) {
        const VectorXd errors = asVector(errorsOf(valuesOf(logs)));
        const Eigen::ArrayXd sizes = (errors.array().square() + usualError * usualError).sqrt();
        return Fit{logs, errors, usualError / sizes,
                   2 * usualError * (sizes - usualError).sum() + pull * pull * logs.squaredNorm()};
    };

    Fit best = attempt(VectorXd::Zero(count));
    double damping = 1e-3;
    for (int step = 0; step < steps; ++step) {
        MatrixXd slopes(best.errors.size(), count);
        const auto policy =
            slopes.rows() < worthThreads ? std::launch::deferred : std::launch::async;
        std::vector<std::future<void>> pending(typical.size());
        for (Eigen::Index i = 0; std::future<void> & column : pending) {
            column = std::async(policy, [&, value = i++] {
                const Fit nudged = attempt(best.logs + nudge * VectorXd::Unit(count, value));
                slopes.col(value) = (nudged.errors - best.errors) / nudge;
            });
        }
        for (std::future<void>& column : pending)
            column.get();

        const MatrixXd weighted = slopes.transpose() * best.weights.asDiagonal();
        const VectorXd gradient = weighted.lazyProduct(best.errors) + pull * pull * best.logs;
        for (int tries = 0; tries < 6; ++tries, damping *= 5) {
            MatrixXd normal = weighted.lazyProduct(slopes);
            normal.diagonal().array() += pull * pull + damping;
            const VectorXd move = normal.ldlt().solve(gradient);
            if (Fit next = attempt(best.logs - move.cwiseMax(-1).cwiseMin(1));
                next.loss < best.loss) {
                best = std::move(next);
                damping /= 3;
                break;
            }
        }
    }
    return valuesOf(best.logs);
}

} // namespace core
