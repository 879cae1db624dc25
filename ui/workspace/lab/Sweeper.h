#pragma once

#include "core/sweep/Sweep.h"
#include "ui/workspace/lab/Predictor.h"

namespace ui {

/// Sweeps the experiment over one or two parameters, point by point, and ends with the advice.
/// It has a job of its own, so runs and files can be used meanwhile.
class Sweeper : public QObject {
    Q_OBJECT

public:
    /// An axis as the user typed it.
    struct Axis {
        std::string key;
        std::string values; ///< "1, 2, 4"
    };

    Sweeper(const Experiment& experiment, Lab& lab, const Predictor& predictor);

    /// `origin` is Measured or Predicted. A GPU with no profile is calibrated first.
    void start(const std::vector<Axis>& axes, core::Origin origin);
    /// Keeps the finished points, and advises on those.
    void cancel();

    /// The points so far; null before the first.
    const std::shared_ptr<const core::Sweep>& sweep() const { return m_sweep; }
    /// The one that `sweep` used.
    const SharedProfile& profile() const { return m_profile; }
    const Job& job() const { return m_job; }

signals:
    void started();
    void sweepChanged();
    void failed(const QString& message);

private:
    void advise();

    const Experiment& m_experiment;
    Lab& m_lab;
    const Predictor& m_predictor;
    std::shared_ptr<const core::Sweep> m_sweep;
    SharedProfile m_profile;
    bool m_owesAdvice = false;
    Job m_job;
};

} // namespace ui
