#include "ui/Saving.h"

#include "core/formats/TraceFile.h"
#include "core/input/InputFile.h"

#include <QFileInfo>
#include <QRegularExpression>
#include <QSaveFile>
#include <fcntl.h>
#include <filesystem>
#include <thread>
#include <unistd.h>

namespace ui {
namespace {

void require(bool succeeded, const QSaveFile& file)
{
    if (!succeeded)
        cannotSave(file.fileName(),
                   file.errorString().toStdString() +
                       ". Choose a folder that you can write to and that has room.");
}

/// The bytes go round QSaveFile, which overlooks a short write and would replace the old file.
void fill(QFileDevice& file, const QString& path, bool gzip, std::size_t lines,
          const core::Progress& progress, const Writer& write)
{
    try {
        core::storeText(file.handle(), gzip, lines, write, progress);
    } catch (const core::Error& error) {
        progress.throwIfCancelled();
        cannotSave(path, error.what());
    }
    progress.throwIfCancelled();
}

/// A FIFO opens only once it has a reader, and the wait for one can be cancelled.
int openInPlace(const QString& path, const core::Progress& progress)
{
    int descriptor = -1;
    while ((descriptor = open(QFile::encodeName(path),
                              O_WRONLY | O_APPEND | O_NONBLOCK | O_CLOEXEC | O_NOCTTY)) < 0) {
        const int cause = errno;
        if (std::error_code missing;
            cause != ENXIO ||
            !std::filesystem::is_fifo(QFile::encodeName(path).toStdString(), missing))
            cannotSave(path, std::generic_category().message(cause) + ". Choose another file.");
        progress.report(0, "Waiting for a program to read it");
        std::this_thread::sleep_for(std::chrono::milliseconds(10));
    }
    fcntl(descriptor, F_SETFL, O_APPEND);
    return descriptor;
}

void store(const QString& path, bool gzip, std::size_t lines, const core::Progress& progress,
           const Writer& write)
{
    if (isWrittenThrough(path)) {
        QFile file;
        if (!file.open(openInPlace(path, progress), QFile::WriteOnly, QFile::AutoCloseHandle))
            cannotSave(path, file.errorString().toStdString() + ". Choose another file.");
        fill(file, path, gzip, lines, progress, write);
        return;
    }
    QSaveFile file(path);
    require(file.open(QSaveFile::WriteOnly), file);
    fill(file, path, gzip, lines, progress, write);
    require(file.commit(), file);
}

} // namespace

void cannotSave(const QString& path, const std::string& reason)
{
    throw core::Error(core::Fault::BadInput,
                      "Cannot save " + core::printable(path.toStdString(), 400) + ". " + reason);
}

bool isWrittenThrough(const QString& path)
{
    // These may lead to a plain file, but one that the shell has opened.
    static const QRegularExpression descriptor("^/dev/(std|fd/)|^/proc/[^/]+/fd/");
    std::error_code missing;
    return std::filesystem::is_other(QFile::encodeName(path).toStdString(), missing) ||
           descriptor.match(path).hasMatch();
}

QString followLinks(const QString& path)
{
    QFileInfo file(path);
    for (int links = 0; links < 40 && file.isSymLink(); ++links)
        file.setFile(file.symLinkTarget());
    return file.absoluteFilePath();
}

void refuseToReplace(const QString& output, const QStringList& inputs)
{
    const std::filesystem::path target = QFile::encodeName(output).toStdString();
    std::error_code missing;
    for (const QString& input : inputs) {
        if (is_regular_file(target, missing) &&
            equivalent(target, QFile::encodeName(input).toStdString(), missing))
            cannotSave(output, "That is the input " + core::printable(input.toStdString(), 400) +
                                   " itself, which would be lost. Choose another file.");
    }
}

void saveText(const QString& path, std::size_t lines, const core::Progress& progress,
              const Writer& write)
{
    store(path, path.endsWith(".gz"), lines, progress, write);
}

void saveBytes(const QByteArray& bytes, const QString& path, const core::Progress& progress)
{
    store(path, false, 1, progress,
          [&](const core::Sink& sink) { sink({bytes.begin(), bytes.end()}); });
}

void saveTrace(const core::Trace& trace, const QString& path, const core::Progress& progress)
{
    saveTrace(trace, {trace.markers, trace.changes}, path, progress);
}

void saveTrace(const core::Trace& trace, const core::Annotations& annotations, const QString& path,
               const core::Progress& progress)
{
    saveText(path, trace.operations.size() + trace.calls.size(), progress,
             [&](const core::Sink& sink) { writeTrace(trace, annotations, sink); });
}

void copyTrace(const QString& source, const QString& path)
{
    const core::Progress progress;
    core::InputFile plain(QFile::encodeName(source).toStdString(), progress);
    saveText(path, 1, progress, [&](const core::Sink& sink) {
        for (std::string_view piece = plain.next(); !piece.empty(); piece = plain.next())
            sink(piece);
    });
}

void checkWritable(const QString& path)
{
    if (isWrittenThrough(path)) {
        if (access(QFile::encodeName(path), W_OK) != 0)
            cannotSave(path, std::generic_category().message(errno) + ". Choose another file.");
        return;
    }
    QSaveFile file(path);
    require(file.open(QSaveFile::WriteOnly), file);
    fill(file, path, false, 1, {},
         [](const core::Sink& sink) { sink(std::string(16 * core::KiB, ' ')); });
}

} // namespace ui
