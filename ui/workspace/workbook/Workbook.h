#pragma once

#include "ui/workspace/files/Preferences.h"
#include "ui/workspace/jobs/JobQueue.h"
#include "ui/workspace/jobs/Messages.h"
#include "ui/workspace/workbook/BookStore.h"

#include <QFileInfo>
#include <QTimer>

namespace ui {

/// Keeps the window's state in a file as it changes, and reads such files. Until the user names
/// one, it lies among the user's data. A workbook that cannot be read whole is never written to.
class Workbook : public QObject {
    Q_OBJECT

public:
    /// `snapshot` gives the state, without the figures and the views.
    Workbook(const Services& services, Messages& messages, Preferences& preferences,
             std::function<Book()> snapshot);

    /// Empty while it has no name.
    QString name() const;
    const QString& path() const { return m_store->path(); }
    /// Those with no name, the newest first.
    static QFileInfoList untitled();

    /// Starts to read the last one, and any copies from release 1. False if there is nothing.
    bool resume();
    /// Each leaves this one as it is on disk.
    void open(const QString& path);
    void startNew(const std::function<Book(const core::Progress&)>& first);
    /// Goes on in that file.
    void saveAs(const QString& path);

    /// The state has changed, and is written soon.
    void touch();
    /// Starts to write it now.
    void flush();
    /// No change waits to be written.
    bool isWritten() const { return !m_delay.isActive() && !m_writing.isBusy(); }
    bool hasWork() const { return state().hasWork(); }
    /// Whether the last write failed.
    bool hasFailed() const { return m_hasFailed; }

    const std::vector<Figure>& figures() const { return m_figures; }
    /// In place of the one at `index`, if there is one.
    void keepFigure(Figure figure, std::size_t index);
    void removeFigure(std::size_t index);
    QJsonValue view(const QString& key) const { return m_views[key]; }
    void setView(const QString& key, const QJsonValue& value);

    Job& reading() { return m_reading; }
    const JobQueue& writing() const { return m_writing; }
    bool isBusy() const { return m_reading.isBusy() || m_writing.isBusy(); }

signals:
    /// The window is to take this state. With `keepsWork`, what it has made meanwhile stays too.
    void opened(const ui::Book& book, bool keepsWork);
    void renamed();

private:
    struct Opened {
        std::shared_ptr<BookStore> store{}; ///< null to go on in a new one
        Book book{};
        QStringList problems{};
    };

    bool isAt(const QString& other) const;
    Opened read(const QString& path, const core::Progress& progress) const;
    void take(const Opened& other, bool keepsWork);
    Book state() const;
    void write(const std::shared_ptr<BookStore>& store);
    void removeIdleOnes();

    const Services& m_services;
    Messages& m_messages;
    Preferences& m_preferences;
    std::function<Book()> m_snapshot;
    std::shared_ptr<BookStore> m_store;
    std::vector<Figure> m_figures;
    QJsonObject m_views;
    QStringList m_oldCopies; ///< to be removed once a write has their contents
    QString m_resumed;       ///< the last one, while that is being read
    bool m_isResuming = false;
    bool m_hasFailed = false;
    QTimer m_delay;
    // Last, so that their threads end first.
    JobQueue m_writing;
    Job m_reading;
};

} // namespace ui
