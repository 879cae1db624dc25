#pragma once
// A workbook's file: an SQLite database with its traces, and with all the rest as one JSON text.
// So a change costs only what has changed, and no crash leaves half of one. One thread at a time
// may use it. Each function throws an Error that names the file.

#include <QByteArray>
#include <QString>

#include <functional>
#include <memory>
#include <set>

struct sqlite3;

namespace ui {

class BookFile {
public:
    enum class Mode { Open, Create };
    BookFile(const QString& path, Mode mode);

    QByteArray state() const;
    /// A gzipped .sstrace; empty if there is no such.
    QByteArray trace(qint64 key) const;
    /// One step. `change` may add traces, and returns the state. All traces but those that it puts
    /// into `kept` then go.
    void update(const std::function<QByteArray(std::set<qint64>& kept)>& change);
    /// Returns its key.
    qint64 addTrace(const QByteArray& packed);

private:
    /// Returns the first column of the first row. `bytes` stands for a question mark.
    QByteArray run(const QByteArray& statement, const QByteArray& bytes = {}) const;

    QString m_path;
    std::unique_ptr<sqlite3, int (*)(sqlite3*)> m_database;
};

} // namespace ui
