#include "ui/workspace/files/Recovery.h"

#include "ui/Saving.h"
#include "ui/Text.h"
#include "ui/workspace/runs/Charts.h"

#include <QScopeGuard>

#include <thread>

namespace ui {
namespace {

/// One death may be chance. After two, the copy itself is taken for the cause, or it would end
/// every start.
constexpr int mostDeaths = 2;

bool isSmallEnough(const core::Trace& trace)
{
    return trace.operations.size() + trace.calls.size() <= Recovery::mostRecords;
}

} // namespace

Recovery::Recovery(const Services& services, Runs& runs, Messages& messages)
    : m_services(services), m_runs(runs), m_messages(messages)
{
    connect(&runs, &Runs::added, this, &Recovery::follow);
    connect(&runs, &Runs::edited, this, &Recovery::follow);
    connect(&runs, &Runs::removed, this, &Recovery::forget);
    connect(&m_reading, &Job::failed, this, [this](core::Fault, const QString& message) {
        m_messages.add(Channel::FileError, message + " The unsaved runs stay for the next start.");
        emit recovered();
    });
}

bool Recovery::recover()
{
    const std::vector<RecoveryFolder::Orphan> orphans = m_folder.adopt();
    if (orphans.empty())
        return false;
    m_reading.start([this, orphans](const core::Progress& progress) -> Job::Finish {
        std::vector<Reading> readings;
        for (const RecoveryFolder::Orphan& orphan : orphans) {
            const auto ofAll = [&](double fraction, const std::string&) {
                progress.report((static_cast<double>(readings.size()) + fraction) /
                                    static_cast<double>(orphans.size()),
                                "Recovering unsaved runs");
            };
            ofAll(0, {});
            readings.push_back(read(orphan, {ofAll, progress.stop}));
        }
        return [this, readings] { take(readings); };
    });
    return true;
}

Recovery::Reading Recovery::read(const RecoveryFolder::Orphan& orphan,
                                 const core::Progress& progress) const
{
    QString path = m_folder.pathOf(orphan.number, orphan.deaths);
    const auto giveUp = [&](const QString& reason) -> Reading {
        return {orphan, nullptr, RecoveryFolder::setAside(path) + ". " + reason};
    };
    if (orphan.deaths >= mostDeaths)
        return giveUp("Streamscope ended twice while reading it.");

    // A death leaves the higher count in the name. A cancel undoes it, and success clears it.
    const QString inUse = m_folder.pathOf(orphan.number, orphan.deaths + 1);
    try {
        QFile::rename(path, inUse);
        const auto release = qScopeGuard([&] { QFile::rename(inUse, path); });
        Reading reading{orphan, chartOfFile(m_services, inUse, progress)};
        path = m_folder.pathOf(orphan.number);
        return reading;
    } catch (const std::bad_alloc&) {
        return giveUp(core::outOfMemory);
    } catch (const std::exception& error) {
        progress.throwIfCancelled();
        return giveUp(qt(error.what()).replace(inUse, "it"));
    }
}

void Recovery::take(const std::vector<Reading>& readings)
{
    QStringList problems;
    for (const auto& [orphan, chart, problem] : readings) {
        if (!chart) {
            problems << problem;
            continue;
        }
        m_adopting = orphan.number;
        m_runs.append({orphan.afterCrash ? RunKind::Recovered : RunKind::Kept, chart});
    }
    emit recovered();
    m_messages.set(Channel::Outcome, QString("Recovered %1 of %2 unsaved runs.")
                                         .arg(std::ssize(readings) - problems.size())
                                         .arg(readings.size()));
    if (problems.isEmpty())
        return;
    const QString lead = problems.size() == 1
                             ? QString("An unsaved run was not recovered. Its copy")
                             : QString("%1 unsaved runs were not recovered. The first one's copy")
                                   .arg(problems.size());
    m_messages.add(Channel::FileError, lead + " is kept as " + problems.first());
}

void Recovery::follow(RunId id)
{
    const Run& run = *m_runs.find(id);
    if (const std::optional<int> number = std::exchange(m_adopting, std::nullopt)) {
        m_copies[id] = {.number = *number, .annotations = run.annotations(), .isWritten = true};
        return;
    }
    const auto copy = m_copies.find(id);
    if (!run.isUnsaved())
        forget(id);
    else if (copy == m_copies.end() ? isSmallEnough(*run.chart->trace)
                                    : copy->second.annotations != run.annotations() &&
                                          copy->second.writesUnderWay == 0)
        write(run);
}

void Recovery::write(const Run& run)
{
    if (!m_copies.contains(run.id)) {
        forgetOldest();
        m_copies[run.id].number = m_folder.newNumber();
    }
    Copy& copy = m_copies[run.id];
    const bool isEdited = copy.isWritten && copy.annotations.changes != run.changes;
    copy.annotations = run.annotations();
    ++copy.writesUnderWay;
    m_copying.add(
        "Keeping a copy of " + run.name,
        [this, run, isEdited, number = copy.number](const core::Progress& progress) -> Job::Finish {
            // Writing at every step of a slider would take a core from its simulation.
            if (isEdited)
                std::this_thread::sleep_for(std::chrono::milliseconds(300));
            saveTrace(*run.chart->trace, run.annotations(), m_folder.pathOf(number), progress);
            return [this, id = run.id, number] { endWrite(id, number, true); };
        },
        [this, id = run.id, number = copy.number](core::Fault, const QString&) {
            endWrite(id, number, false);
        });
}

void Recovery::endWrite(RunId id, int number, bool succeeded)
{
    const auto copy = m_copies.find(id);
    if (copy == m_copies.end() || copy->second.number != number)
        return;
    --copy->second.writesUnderWay;
    copy->second.isWritten = succeeded;
    // A slider changes the edits faster than they can be written, so only the latest follow.
    follow(id);
}

bool Recovery::hasCopy(RunId id) const
{
    const auto copy = m_copies.find(id);
    return copy != m_copies.end() && copy->second.writesUnderWay == 0 && copy->second.isWritten;
}

void Recovery::forgetOldest()
{
    if (m_copies.size() < mostCopies)
        return;
    const auto oldest = std::ranges::find_if(m_copies, [&](const auto& entry) {
        const Run& run = *m_runs.find(entry.first);
        return !run.isPrecious() && run.savesUnderWay == 0;
    });
    if (oldest != m_copies.end())
        forget(oldest->first);
}

void Recovery::forget(RunId id)
{
    if (const auto copy = m_copies.extract(id))
        removeFile(copy.mapped().number);
}

void Recovery::removeFile(int number)
{
    m_removing.push_back(number);
    // In the queue, so that it comes after any write of the same file.
    m_copying.add(
        "Removing a copy",
        [this, number](const core::Progress&) -> Job::Finish {
            QFile::remove(m_folder.pathOf(number));
            return [this, number] { std::erase(m_removing, number); };
        },
        [](core::Fault, const QString&) {});
}

void Recovery::close(Unsaved unsaved)
{
    m_reading.cancel();
    m_folder.markClosed();
    if (unsaved == Unsaved::Keep)
        return;
    m_copying.cancelAll();
    for (const int number : std::exchange(m_removing, {}))
        removeFile(number);
    while (!m_copies.empty())
        forget(m_copies.begin()->first);
}

} // namespace ui
