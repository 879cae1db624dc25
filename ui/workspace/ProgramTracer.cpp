#include "ui/workspace/ProgramTracer.h"

#include "ui/Text.h"

namespace ui {
namespace {

/// A program can print faster than a window can show.
constexpr qsizetype mostPendingBytes = 16'000;

} // namespace

ProgramTracer::ProgramTracer(const Services& services, Runs& runs)
    : m_services(services), m_runs(runs)
{
    connect(&m_job, &Job::failed, this,
            [this](core::Fault, const QString& message) { emit ended(message); });
}

ProgramTracer::~ProgramTracer()
{
    stop();
}

void ProgramTracer::start(const core::ProgramSpec& spec)
{
    m_stopping = {};
    const ProgramWatch watch{[this](const QByteArray& bytes) {
                                 const std::lock_guard lock(m_mutex);
                                 m_output = (m_output + bytes).right(mostPendingBytes);
                             },
                             m_stopping.get_token()};
    m_job.start([this, spec, watch](const core::Progress& progress) -> Job::Finish {
        const TracedProgram result = m_services.trace(spec, watch, progress);
        return [this, message = qt(result.message),
                chart = result.trace ? core::makeChart(result.trace, progress) : nullptr] {
            emit ended(chart ? message.trimmed() + " Its timeline is in the window." : message);
            if (chart)
                m_runs.add({RunKind::Program, chart});
        };
    });
}

QByteArray ProgramTracer::takeOutput()
{
    const std::lock_guard lock(m_mutex);
    return std::exchange(m_output, {});
}

} // namespace ui
