#pragma once
// One workbook on disk, with the lock that keeps other windows out of it. It writes each trace only
// once. One thread at a time may use it. Its functions throw an Error that names the file.

#include "ui/Services.h"
#include "ui/workspace/workbook/Book.h"
#include "ui/workspace/workbook/BookFile.h"

#include <QLockFile>

namespace ui {

class BookStore {
public:
    /// Of a larger trace that is in a file, only the file's name is kept.
    static constexpr std::size_t mostRecords = 2'000'000;

    /// It touches no file yet.
    explicit BookStore(const QString& path);

    const QString& path() const { return m_path; }
    /// False if another window has it.
    bool lock();
    /// `problems` gets a sentence for each trace that cannot be read.
    Book read(const Services& services, QStringList& problems, const core::Progress& progress);
    /// Whether it has been read, and can be written where it is.
    bool isWritable() const;
    /// If it has not been read, the first write replaces any file of that name.
    void write(const Book& book, const core::Progress& progress);

private:
    void fill(BookFile& file, const Book& book, const core::Progress& progress);

    QString m_path;
    QLockFile m_lock;
    std::optional<BookFile> m_file;
    std::map<std::shared_ptr<const core::Trace>, qint64> m_keys; ///< of the traces in the file
};

} // namespace ui
