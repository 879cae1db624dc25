#include "ui/workspace/workbook/Workbook.h"

#include "ui/Saving.h"
#include "ui/Text.h"
#include "ui/workspace/workbook/OldCopies.h"

#include <QDateTime>
#include <QDir>
#include <QJsonDocument>
#include <QRandomGenerator>
#include <QStandardPaths>

namespace ui {
namespace {

QDir untitledFolder()
{
    const QDir folder(QStandardPaths::writableLocation(QStandardPaths::GenericDataLocation) +
                      "/streamscope/workbooks");
    folder.mkpath(".");
    return folder;
}

std::shared_ptr<BookStore> newStore()
{
    return std::make_shared<BookStore>(untitledFolder().filePath(
        QDateTime::currentDateTime().toString("yyyyMMdd-hhmmss-") +
        QString::number(QRandomGenerator::global()->generate(), 36) + ".ssbook"));
}

} // namespace

Workbook::Workbook(const Services& services, Messages& messages, Preferences& preferences,
                   std::function<Book()> snapshot)
    : m_services(services),
      m_messages(messages),
      m_preferences(preferences),
      m_snapshot(std::move(snapshot)),
      m_store(newStore())
{
    // Writing at every step of a slider would take a core from its simulation.
    m_delay.setSingleShot(true);
    m_delay.setInterval(400);
    connect(&m_delay, &QTimer::timeout, this,
            [this] { m_writing.isBusy() || m_isResuming ? touch() : flush(); });
    connect(&m_reading, &Job::failed, this, [this](core::Fault, const QString& message) {
        m_messages.add(Channel::FileError, message);
    });
    // If the last one is not read after all, the window goes on in a new one.
    connect(&m_reading, &Job::busyChanged, this, [this](bool isBusy) {
        m_isResuming &= isBusy;
        touch();
    });
}

QString Workbook::name() const
{
    const QFileInfo file(path());
    return file.dir() == untitledFolder() ? "" : file.completeBaseName();
}

bool Workbook::isAt(const QString& other) const
{
    // Qt takes any two missing files for one.
    return followLinks(other) == path() ||
           (QFile::exists(other) && QFileInfo(other) == QFileInfo(path()));
}

QFileInfoList Workbook::untitled()
{
    return untitledFolder().entryInfoList({"*.ssbook"}, QDir::Files, QDir::Time);
}

Workbook::Opened Workbook::read(const QString& path, const core::Progress& progress) const
{
    Opened read{std::make_shared<BookStore>(path)};
    if (!read.store->lock())
        core::refuse("Another window has " + core::printable(path.toStdString(), 400) +
                     " open. Close it there first.");
    read.book = read.store->read(m_services, read.problems, progress);
    if (!read.problems.isEmpty() || !read.store->isWritable()) {
        read.problems << "This is a copy with no name, and " + path + " stays as it is" +
                             (read.problems.isEmpty() ? ", since it cannot be written to." : ".");
        read.store.reset();
    }
    return read;
}

bool Workbook::resume()
{
    const QString last = m_preferences.workbook;
    const bool isFree = QFile::exists(last) && BookStore(last).lock();
    const QStringList copies = findOldCopies();
    if (!isFree && copies.isEmpty())
        return false;
    // If reading it ends the process, the next start does without it.
    m_preferences.rememberWorkbook({});
    m_reading.start([=, this](const core::Progress& progress) -> Job::Finish {
        Opened found;
        try {
            found = isFree ? read(last, progress) : Opened();
        } catch (const core::Error& error) {
            progress.throwIfCancelled();
            found.problems << qt(error.what());
        }
        addOldCopies(copies, found.book, m_services, found.problems, progress);
        return [this, found, copies] {
            m_oldCopies = copies;
            take(found, true);
        };
    });
    m_isResuming = true;
    m_resumed = last;
    return true;
}

void Workbook::open(const QString& path)
{
    if (isAt(path))
        return;
    m_isResuming = false;
    m_reading.start([this, path](const core::Progress& progress) -> Job::Finish {
        return [this, path, other = read(path, progress)] {
            take(other, false);
            if (!name().isEmpty())
                m_preferences.noteRecent(path);
        };
    });
}

void Workbook::startNew(const std::function<Book(const core::Progress&)>& first)
{
    m_isResuming = false;
    m_reading.start([this, first](const core::Progress& progress) -> Job::Finish {
        return [this, book = first(progress)] { take({.book = book}, false); };
    });
}

void Workbook::take(const Opened& other, bool keepsWork)
{
    // What is on no disk must not be dropped.
    keepsWork |= m_hasFailed;
    if (!keepsWork) {
        flush();
        m_figures.clear();
    }
    m_store = other.store ? other.store : newStore();
    m_figures.insert(m_figures.begin(), other.book.figures.begin(), other.book.figures.end());
    m_views = other.book.views;
    emit opened(other.book, keepsWork);
    emit renamed();
    if (!other.problems.isEmpty())
        m_messages.add(
            Channel::FileError,
            other.problems.first(std::min<qsizetype>(other.problems.size() - 1, 2)).join(' ') +
                ' ' + other.problems.last());
    if (other.store)
        m_preferences.rememberWorkbook(path());
    touch();
    removeIdleOnes();
}

void Workbook::removeIdleOnes()
{
    m_writing.add(
        {},
        [own = path()](const core::Progress&) -> Job::Finish {
            for (const QFileInfo& file : untitled()) {
                if (BookStore other(file.filePath());
                    other.path() != own && other.lock() &&
                    QJsonDocument::fromJson(
                        BookFile(other.path(), BookFile::Mode::Open).state())["has_work"] == false)
                    QFile::remove(other.path());
            }
            return [] {};
        },
        [](core::Fault, const QString&) {});
}

Book Workbook::state() const
{
    Book book = m_snapshot();
    book.figures = m_figures;
    book.views = m_views;
    return book;
}

void Workbook::touch()
{
    if (!m_delay.isActive())
        m_delay.start();
}

void Workbook::flush()
{
    m_delay.stop();
    if (m_isResuming && !hasWork())
        m_preferences.rememberWorkbook(m_resumed);
    else
        write(m_store);
}

void Workbook::saveAs(const QString& path)
{
    write(isAt(path) ? m_store : std::make_shared<BookStore>(path));
}

void Workbook::write(const std::shared_ptr<BookStore>& store)
{
    const Book book = state();
    const bool isAnother = store != m_store;
    if (book.runs.empty() && !book.hasWork() && !isAnother)
        return;
    m_writing.add(
        "Saving the workbook",
        [=, this, copies = m_oldCopies](const core::Progress& progress) -> Job::Finish {
            store->write(book, progress);
            for (const QString& copy : copies)
                QFile::remove(copy);
            return [=, this] {
                if (isAnother) {
                    if (name().isEmpty())
                        QFile::remove(path());
                    m_store = store;
                    m_preferences.noteRecent(path());
                    m_messages.set(Channel::Outcome,
                                   "Saved. The workbook saves itself from now on.");
                    emit renamed();
                    touch();
                }
                if (store != m_store)
                    return;
                m_hasFailed = false;
                if (!copies.isEmpty())
                    m_oldCopies.clear();
                if (m_preferences.workbook != path())
                    m_preferences.rememberWorkbook(path());
            };
        },
        [this, isAnother](core::Fault, const QString& message) {
            if (isAnother || !std::exchange(m_hasFailed, true))
                m_messages.add(Channel::FileError, message);
        });
}

void Workbook::keepFigure(Figure figure, std::size_t index)
{
    (index < m_figures.size() ? m_figures[index] : m_figures.emplace_back()) = std::move(figure);
    touch();
}

void Workbook::removeFigure(std::size_t index)
{
    if (index < m_figures.size())
        m_figures.erase(m_figures.begin() + static_cast<std::ptrdiff_t>(index));
    touch();
}

void Workbook::setView(const QString& key, const QJsonValue& value)
{
    if (m_views[key] == value)
        return;
    m_views[key] = value;
    touch();
}

} // namespace ui
