#include "ui/workspace/runs/ProgramTracer.h"

#include "core/trace/Reruns.h"
#include "core/whatif/WhatIf.h"
#include "ui/Text.h"

#include <QDir>
#include <fmt/format.h>

namespace ui {
namespace {

/// A program can print faster than a window can show.
constexpr qsizetype mostPendingBytes = 16'000;

std::string gainWithShare(core::Nanos before, core::Nanos after)
{
    const double share = static_cast<double>(std::abs(before - after)) /
                         static_cast<double>(std::max<core::Nanos>(before, 1));
    return fmt::format("{} {} ({})", after <= before ? "gain" : "loss",
                       core::formatDuration(std::abs(before - after)), core::formatPercent(share));
}

/// Of the main phase. Empty if the last run has no edit that applies.
QString compareWithWhatIf(const Run& last, const core::Chart& now, const core::Progress& progress)
{
    if (last.changes.empty() || last.chart->phase == core::none || now.phase == core::none)
        return {};
    const core::WhatIf edited =
        whatIf(core::WhatIfBase(last.chart->trace, progress), last.changes, progress);
    if (!edited.differs)
        return {};
    const core::Nanos before = last.chart->focus.part.span.length();
    const core::Nanos predicted =
        mainFocus(*edited.trace, findPhases(*edited.trace)).part.span.length();
    return qt(fmt::format("Predicted {}; measured {}.", gainWithShare(before, predicted),
                          gainWithShare(before, now.focus.part.span.length())));
}

QStringList foldersOf(const core::ProgramSpec& spec)
{
    const QDir folder(qt(spec.folder));
    QStringList folders;
    // The program may be an interpreter, and the user's own file one of its arguments.
    for (const std::string& word : spec.command) {
        if (const QFileInfo file(folder, qt(word)); file.isFile())
            folders.prepend(file.absolutePath());
    }
    return folders << folder.absolutePath();
}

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

void ProgramTracer::startAgain()
{
    if (m_lastSpec && canStartAgain())
        record(*m_lastSpec, m_lastRun ? m_runs.find(*m_lastRun) : nullptr);
}

void ProgramTracer::record(const core::ProgramSpec& spec, const Run* last)
{
    m_lastSpec = spec;
    if (last == nullptr)
        m_lastRun.reset();
    m_stopping = {};
    const ProgramWatch watch{[this](const QByteArray& bytes) {
                                 const std::lock_guard lock(m_mutex);
                                 m_output = (m_output + bytes).right(mostPendingBytes);
                             },
                             m_stopping.get_token()};
    m_job.start([this, spec, watch, before = last != nullptr ? std::optional(*last) : std::nullopt](
                    const core::Progress& progress) -> Job::Finish {
        const TracedProgram result = m_services.trace(spec, watch, progress);
        const QString message = qt(result.message);
        if (!result.trace)
            return [this, message] { emit ended(message); };
        Run run{.kind = RunKind::Program,
                .chart = core::makeChart(result.trace, progress, {}, {},
                                         {.mostJudgedAtOnce = core::judgedInABlink}),
                .folders = foldersOf(spec)};
        if (before)
            run.remark = compareWithWhatIf(*before, *run.chart, progress);
        return [this, message, run, before] {
            emit ended(message.trimmed() + " Its timeline is in the window.");
            m_lastRun = m_runs.add(run);
            if (before)
                m_runs.setBaseline(before->id);
            showTimelines();
        };
    });
    emit started();
}

void ProgramTracer::showTimelines()
{
    const std::shared_ptr<const core::Reruns> reruns = m_runs.current()->chart->trace->reruns;
    if (!reruns || reruns->timelines.empty() || m_job.isBusy())
        return;
    m_job.start([this, reruns](const core::Progress& progress) -> Job::Finish {
        std::vector<Run> parts;
        for (const std::shared_ptr<const core::Trace>& trace : reruns->timelines)
            parts.push_back(
                {.kind = RunKind::OfTrial,
                 .chart = core::makeChart(trace, progress, {}, {}, {.narrow = core::wholeFocus}),
                 .givenName = qt(trace->title)});
        return [this, parts] {
            for (const Run& run : std::vector(m_runs.all())) {
                m_runs.setOnAxis(run.id, false);
                if (run.kind == RunKind::OfTrial && run.markers.empty() && run.changes.empty())
                    m_runs.remove(run.id);
            }
            for (const Run& part : parts)
                m_runs.setOnAxis(m_runs.append(part), true);
        };
    });
}

QByteArray ProgramTracer::takeOutput()
{
    const std::lock_guard lock(m_mutex);
    return std::exchange(m_output, {});
}

} // namespace ui
