#pragma once

#include "ui/Services.h"
#include "ui/workspace/jobs/Job.h"
#include "ui/workspace/runs/Runs.h"

namespace ui {

/// Runs a user's program under the tracer, and adds its trace to the runs. It has a job of its
/// own, so only `stop` and its destruction end the program.
class ProgramTracer : public QObject {
    Q_OBJECT

public:
    ProgramTracer(const Services& services, Runs& runs);
    ~ProgramTracer() override;

    void start(const core::ProgramSpec& spec) { record(spec, nullptr); }
    /// Runs the last program again, and compares it with its last run and with that run's edits.
    void startAgain();
    bool canStartAgain() const { return m_lastSpec && !m_job.isBusy(); }
    /// Lays those of the current run's trial on one axis, as runs of their own.
    void showTimelines();
    /// Ends the program. What it recorded still arrives.
    void stop() { m_stopping.request_stop(); }
    /// What the program printed since the last call, or the end of that if it is long.
    QByteArray takeOutput();
    const Job& job() const { return m_job; }

signals:
    void started();
    /// How the program ended, and what became of its trace.
    void ended(const QString& message);

private:
    void record(const core::ProgramSpec& spec, const Run* last);

    const Services& m_services;
    Runs& m_runs;
    std::optional<core::ProgramSpec> m_lastSpec;
    std::optional<RunId> m_lastRun;
    std::mutex m_mutex;
    QByteArray m_output; ///< under the mutex
    std::stop_source m_stopping;
    Job m_job;
};

} // namespace ui
