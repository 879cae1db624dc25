#include "ui/Saving.h"

#include "core/formats/InputFile.h"
#include "core/formats/TraceFile.h"

#include <QSaveFile>

namespace ui {
namespace {

void require(bool succeeded, const QSaveFile& file)
{
    if (!succeeded)
        cannotSave(file.fileName(),
                   file.errorString().toStdString() +
                       ". Choose a folder that you can write to and that has room.");
}

} // namespace

void cannotSave(const QString& path, const std::string& reason)
{
    throw core::Error(core::Fault::BadInput,
                      "Cannot save " + core::printable(path.toStdString(), 400) + ". " + reason);
}

void saveFile(const QString& path, const core::Progress& progress,
              const std::function<void(QSaveFile&)>& write)
{
    QSaveFile file(path);
    require(file.open(QSaveFile::WriteOnly), file);
    try {
        write(file);
    } catch (const core::Error& error) {
        progress.throwIfCancelled();
        cannotSave(path, error.what());
    }
    progress.throwIfCancelled();
    require(file.commit(), file);
}

void saveText(const QString& path, std::size_t lines, const core::Progress& progress,
              const std::function<void(const core::Sink&)>& write)
{
    saveFile(path, progress, [&](QSaveFile& file) {
        core::storeText(file.handle(), path.endsWith(".gz"), lines, write, progress);
    });
}

void saveBytes(const QByteArray& bytes, const QString& path)
{
    saveFile(path, {}, [&](QSaveFile& file) { file.write(bytes); });
}

void saveTrace(const core::Trace& trace, const QString& path, const core::Progress& progress)
{
    saveTrace(trace, trace.markers, path, progress);
}

void saveTrace(const core::Trace& trace, const std::vector<core::Marker>& markers,
               const QString& path, const core::Progress& progress)
{
    saveText(path, trace.operations.size() + trace.calls.size(), progress,
             [&](const core::Sink& sink) { writeTrace(trace, markers, sink); });
}

void packInPlace(const QString& path)
{
    const core::Progress progress;
    core::InputFile plain(QFile::encodeName(path).toStdString(), progress);
    saveText(path, 1, progress, [&](const core::Sink& sink) {
        for (std::string_view piece = plain.next(); !piece.empty(); piece = plain.next())
            sink(piece);
    });
}

void checkWritable(const QString& path)
{
    QSaveFile file(path);
    require(file.open(QSaveFile::WriteOnly), file);
}

} // namespace ui
