#include "ui/workspace/files/Documents.h"

#include "core/import/Open.h"
#include "core/workload/Workload.h"
#include "ui/Saving.h"
#include "ui/ScenarioFiles.h"
#include "ui/Text.h"
#include "ui/workspace/runs/Charts.h"

#include <QFileInfo>
#include <QTemporaryDir>

namespace ui {
namespace {

QString nameOf(const QString& path)
{
    return QFileInfo(path).fileName();
}

} // namespace

Documents::Documents(const Services& services, QString recordings, Job& task, Runs& runs,
                     Messages& messages, Preferences& preferences, ScenarioDocument& scenario)
    : m_services(services),
      m_recordings(std::move(recordings)),
      m_task(task),
      m_runs(runs),
      m_messages(messages),
      m_preferences(preferences),
      m_scenario(scenario)
{
}

void Documents::load(const QString& path, const Run& run, const std::function<void(Run)>& take)
{
    m_task.start([=, this](const core::Progress& progress) -> Job::Finish {
        Run loaded = run;
        loaded.source = loaded.path = path;
        loaded.folders = {QFileInfo(path).absolutePath()};
        loaded.chart = chartOfFile(m_services, path, progress);
        return [take, loaded] { take(loaded); };
    });
}

void Documents::open(const QStringList& paths)
{
    if (paths.isEmpty())
        return;
    const QString& path = paths.first();
    if (isFigureFile(path) || isWorkbookFile(path)) {
        isFigureFile(path) ? emit figureAsked(path) : emit workbookAsked(path);
        return;
    }
    if (isScenarioFile(path)) {
        m_task.start([this, paths](const core::Progress&) -> Job::Finish {
            return [this, paths, text = readScenario(paths.first())] {
                m_preferences.noteRecent(paths.first());
                m_scenario.load(text, nameOf(paths.first()), paths.first());
                open(paths.mid(1));
            };
        });
        return;
    }
    load(path, {.kind = RunKind::File, .name = nameOf(path)}, [this, paths](Run run) {
        m_preferences.noteRecent(paths.first());
        m_runs.add(std::move(run));
        open(paths.mid(1));
    });
}

void Documents::openText(const QString& text)
{
    m_task.start([this, text](const core::Progress& progress) -> Job::Finish {
        const QTemporaryDir scratch;
        const QString path = scratch.filePath("pasted");
        saveBytes(text.toUtf8(), path, progress);
        try {
            return [this, chart = chartOfFile(m_services, path, progress)] {
                m_runs.add({.kind = RunKind::Pasted, .chart = chart});
            };
        } catch (const core::Error& error) {
            throw core::Error(error.fault(),
                              qt(error.what()).replace(path, "the pasted text").toStdString());
        }
    });
}

QStringList Documents::openedFiles() const
{
    QStringList files;
    for (const Run& run : m_runs.all()) {
        files << run.source;
    }
    return files;
}

void Documents::openBaseline(const QString& path)
{
    load(path, {.kind = RunKind::File, .name = nameOf(path)},
         [this](Run run) { m_runs.setBaseline(m_runs.append(std::move(run))); });
}

void Documents::openRecording(const core::Workload& workload, const core::Example& example)
{
    m_task.cancel();
    if (const Run* open = m_runs.find(example))
        m_runs.select(open->id);
    else
        load(m_recordings + '/' + qt(workload.recordingName(example)),
             {.kind = RunKind::Recording, .recording = &example},
             [this](Run run) { m_runs.add(std::move(run)); });
}

void Documents::save(const Run& run, const QString& path)
{
    produce(
        "Saving " + nameOf(path),
        [this, run, path, inputs = openedFiles()](const core::Progress& progress) -> Job::Finish {
            // Its own .sstrace loses nothing by being saved again, as another tool's file would.
            if (followLinks(run.source) != followLinks(path) || run.kind != RunKind::File ||
                !core::isOwnTrace(QFile::encodeName(path).toStdString()))
                refuseToReplace(path, inputs + QStringList(run.source));
            saveTrace(*run.chart->trace, run.annotations(), path, progress);
            return [this, run, path] {
                m_runs.setPath(run.id, path);
                m_preferences.noteRecent(path);
                reportSaved(path);
            };
        });
}

void Documents::openAsScenario(const std::shared_ptr<const core::Trace>& trace,
                               const core::Focus& focus, const QString& title)
{
    m_task.start([=, this](const core::Progress& progress) -> Job::Finish {
        return [this, title, text = scenarioOf(*trace, focus, progress)] {
            m_scenario.load(text, title);
        };
    });
}

void Documents::saveScenario(const QString& path)
{
    produce("Saving " + nameOf(path),
            [this, path, text = m_scenario.text(), inputs = openedFiles(),
             title = m_scenario.title()](const core::Progress& progress) -> Job::Finish {
                refuseToReplace(path, inputs);
                saveBytes(QByteArray::fromStdString(text), path, progress);
                return [=, this] {
                    // Another scenario may have taken its place meanwhile.
                    if (m_scenario.title() == title)
                        m_scenario.markSaved(text, path);
                    m_preferences.noteRecent(path);
                    reportSaved(path);
                };
            });
}

void Documents::write(const QString& path, Write writer)
{
    produce("Saving " + nameOf(path),
            [this, path, writer = std::move(writer), inputs = openedFiles() << m_scenario.path()](
                const core::Progress& progress) -> Job::Finish {
                refuseToReplace(path, inputs);
                writer(progress);
                return [this, path] { reportSaved(path); };
            });
}

void Documents::produce(const QString& title, Job::Work work)
{
    m_writes.add(title, std::move(work), std::bind_front(&Documents::reportFailure, this));
}

void Documents::reportSaved(const QString& path)
{
    m_messages.set(Channel::Outcome, "Saved " + nameOf(path));
}

void Documents::reportFailure(core::Fault fault, const QString& message)
{
    if (fault == core::Fault::Cancelled) {
        m_messages.set(Channel::Outcome, "Cancelled. Nothing was written.");
        return;
    }
    m_messages.clear(Channel::Outcome);
    m_messages.add(Channel::FileError, message);
    emit writeFailed();
}

} // namespace ui
