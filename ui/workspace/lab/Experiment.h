#pragma once

#include "core/workload/Workload.h"

#include <QObject>

namespace ui {

/// The workload and the settings that the next run or prediction will have. Each workload keeps
/// its own settings while another is chosen.
class Experiment : public QObject {
    Q_OBJECT

public:
    Experiment();

    const core::Workload& workload() const { return *m_workload; }
    /// For work that may outlast it: a scenario is another workload after each keystroke.
    const std::shared_ptr<const core::Workload>& shared() const { return m_workload; }
    /// Has a value for every parameter. Each is valid, but they may conflict.
    const core::Settings& settings() const { return m_settings.at(m_workload->id); }

    void choose(const core::Workload& workload);
    /// The parameter must allow the value.
    void set(const std::string& key, core::Value value);
    /// Takes the settings of a run. A value that this release does not know gets its default.
    void restore(const core::Workload& workload, const core::Settings& settings);

signals:
    /// The workload, or all of its settings, were replaced.
    void replaced();
    /// By `choose` and `set`, which are the user's own changes. `restore` starts no run.
    void edited();

private:
    void take(const core::Workload& workload);

    std::shared_ptr<const core::Workload> m_workload;
    std::map<std::string, core::Settings> m_settings; ///< by id
};

} // namespace ui
