#include "ui/window/Documents.h"

#include "core/workload/Workload.h"
#include "ui/Saving.h"
#include "ui/Services.h"
#include "ui/Widgets.h"
#include "ui/export/Export.h"
#include "ui/export/ExportDialog.h"
#include "ui/timeline/TimelineView.h"
#include "ui/workspace/Preferences.h"

#include <QClipboard>
#include <QFileDialog>
#include <QGuiApplication>

namespace ui {
namespace {

constexpr const char* traceFilter = "Streamscope traces (*.sstrace *.sstrace.gz)";

QString nameOf(const QString& path)
{
    return QFileInfo(path).fileName();
}

} // namespace

Documents::Documents(QWidget& window, const Services& services, Job& job, RunList& runs,
                     TimelineView& timeline, Preferences& preferences)
    : m_window(window),
      m_services(services),
      m_job(job),
      m_runs(runs),
      m_timeline(timeline),
      m_preferences(preferences)
{
    connect(&runs, &RunList::edited, this, [this](const RunList::Entry& entry) {
        if (entry.number > 0)
            m_recovery.keep(entry.number, entry.chart->trace, entry.markers);
    });
    connect(&runs, &RunList::removed, this,
            [this](const RunList::Entry& entry) { m_recovery.forget(entry.number); });
}

std::shared_ptr<const core::Chart> Documents::read(const QString& path,
                                                   const core::Progress& progress) const
{
    return core::makeChart(std::make_shared<const core::Trace>(
                               m_services.open(QFile::encodeName(path).toStdString(), progress)),
                           progress);
}

void Documents::load(const QString& path, const QString& source,
                     const std::function<void(RunList::Entry)>& take)
{
    m_job.start([=, this](const core::Progress& progress) -> Job::Finish {
        return [=, chart = read(path, progress)] { take({chart, source}); };
    });
}

bool Documents::recover()
{
    const QStringList paths = m_recovery.adopt();
    if (paths.isEmpty())
        return false;
    m_job.start([this, paths](const core::Progress& progress) -> Job::Finish {
        std::vector<std::shared_ptr<const core::Chart>> charts;
        for (const QString& path : paths) {
            try {
                charts.push_back(read(path, progress));
            } catch (const core::Error&) {
                progress.throwIfCancelled(); // else one bad copy must not cost the others
            }
        }
        return [this, charts, found = paths.size()] {
            for (const auto& chart : charts)
                m_runs.addNumbered({chart, chart->trace->origin == core::Origin::Predicted
                                               ? "Recovered after a crash: Prediction %1"
                                               : "Recovered after a crash: Run %1"});
            emit finished(
                QString("Recovered %1 of %2 unsaved runs.").arg(charts.size()).arg(found));
        };
    });
    return true;
}

void Documents::open(const QStringList& paths)
{
    if (paths.isEmpty())
        return;
    load(paths.first(), nameOf(paths.first()), [this, paths](RunList::Entry entry) {
        m_preferences.noteRecent(paths.first());
        m_runs.add(std::move(entry));
        open(paths.mid(1));
    });
}

void Documents::openRecording(const QString& path, const QString& source)
{
    load(path, source, [this](RunList::Entry entry) { m_runs.add(std::move(entry)); });
}

QString Documents::askForTrace(const QString& title)
{
    const QString folder = m_preferences.recentFiles.isEmpty()
                               ? ""
                               : QFileInfo(m_preferences.recentFiles.first()).path();
    return QFileDialog::getOpenFileName(&m_window, title, folder,
                                        "Traces (*.sstrace *.gz *.sqlite *.nsys-rep *.qdrep *.nvvp "
                                        "*.nvprof *.prof *.json *.csv);;All files (*)");
}

void Documents::askToOpen()
{
    if (const QString path = askForTrace("Open a trace"); !path.isEmpty())
        open({path});
}

void Documents::askForBaseline()
{
    if (const QString path = askForTrace("Open a trace as the baseline"); !path.isEmpty())
        load(path, nameOf(path),
             [this](RunList::Entry entry) { m_runs.addBaseline(std::move(entry)); });
}

QString Documents::askForName(const QString& title, const QString& filter)
{
    const auto& run = m_timeline.chart()->trace->run;
    const bool known = run && core::findWorkload(run->workload) != nullptr;
    const bool predicted = m_timeline.chart()->trace->origin == core::Origin::Predicted;
    return askToSave(&m_window, title, {filter},
                     (known ? qt(run->workload) : "timeline") + (predicted ? "-predicted" : ""));
}

void Documents::save()
{
    const std::shared_ptr<RunList::Entry> entry = m_runs.current();
    const QString path = askForName("Save the trace", traceFilter);
    if (path.isEmpty())
        return;
    m_job.start([this, path, entry,
                 markers = entry->markers](const core::Progress& progress) -> Job::Finish {
        saveTrace(*entry->chart->trace, markers, path, progress);
        return [this, path, entry, markers] {
            entry->markersUnsaved = entry->markers != markers;
            m_preferences.noteRecent(path);
            emit finished("Saved " + nameOf(path));
        };
    });
}

void Documents::write(const PictureOptions& options, const QString& path)
{
    if (path.isEmpty())
        return;
    m_job.start([this, options, path,
                 chart = m_timeline.chart()](const core::Progress& progress) -> Job::Finish {
        exportChart(*chart, options, path, progress);
        return [this, path] { emit finished("Saved " + nameOf(path)); };
    });
}

void Documents::copy(const PictureOptions& options)
{
    m_job.start([this, options, chart = m_timeline.chart()](const core::Progress&) -> Job::Finish {
        return [this, image = Picture(*chart, options).image()] {
            QGuiApplication::clipboard()->setImage(image);
            emit finished("Copied the picture.");
        };
    });
}

void Documents::exportPicture()
{
    ExportDialog dialog(m_timeline, &m_window);
    const int result = dialog.exec();
    const QString suffix = dialog.suffix();
    if (result == ExportDialog::Copy)
        copy(dialog.options());
    else if (result == ExportDialog::Save)
        write(dialog.options(),
              askForName("Save the picture", suffix.toUpper() + " (*." + suffix + ')'));
}

void Documents::copyPicture()
{
    copy({.range = m_timeline.range(),
          .look = m_timeline.look(),
          .theme = theme(),
          .markers = m_timeline.markers()});
}

void Documents::exportData(const QString& suffix)
{
    write({.range = m_timeline.chart()->work, .markers = m_timeline.markers()},
          askForName("Export", suffix.toUpper() + " (*." + suffix + ')'));
}

} // namespace ui
