#include "ui/export/Export.h"

#include "core/formats/Interchange.h"
#include "core/formats/TraceFile.h"
#include "core/sweep/SweepReport.h"
#include "ui/export/HtmlReport.h"

#include <QFileInfo>
#include <QSaveFile>

namespace ui {
namespace {

[[noreturn]] void cannotSave(const QString& path, const std::string& reason)
{
    throw core::Error(core::Fault::BadInput,
                      "Cannot save " + core::printable(path.toStdString(), 400) + ". " + reason);
}

void require(bool succeeded, const QSaveFile& file)
{
    if (!succeeded)
        cannotSave(file.fileName(),
                   file.errorString().toStdString() +
                       ". Choose a folder that you can write to and that has room.");
}

void save(const QString& path, const core::Progress& progress,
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
    save(path, progress, [&](QSaveFile& file) {
        core::storeText(file.handle(), path.endsWith(".gz"), lines, write, progress);
    });
}

QString formatOf(const QString& path)
{
    return QFileInfo(path).suffix().toLower();
}

/// False if the name is not a picture's.
bool savePicture(const Picture& picture, const QString& path, const core::Progress& progress)
{
    const QString format = formatOf(path);
    if (!QStringList{"png", "svg", "pdf"}.contains(format))
        return false;
    save(path, progress, [&](QSaveFile& file) {
        if (format == "svg")
            file.write(picture.svg());
        else if (format == "pdf")
            picture.writePdf(file);
        else if (!picture.image().save(&file, "PNG"))
            file.cancelWriting();
    });
    return true;
}

} // namespace

void exportChart(const core::Chart& chart, const PictureOptions& options, const QString& path,
                 const core::Progress& progress)
{
    const core::Trace& trace = *chart.trace;
    const QString format = formatOf(path);
    progress.report(0, "Exporting");
    if (format == "csv") {
        saveText(path, trace.operations.size(), progress,
                 [&](const core::Sink& sink) { writeCsv(trace, sink); });
    } else if (format == "json") {
        saveText(path, 3 * trace.operations.size() + trace.calls.size(), progress,
                 [&](const core::Sink& sink) { writeChromeTrace(trace, options.markers, sink); });
    } else if (format == "html") {
        save(path, progress, [&](QSaveFile& file) { file.write(htmlReport(chart, options)); });
    } else if (!savePicture(Picture(chart, options), path, progress)) {
        cannotSave(path,
                   "The name's ending chooses the format: .png, .svg, .pdf, .html, .json or .csv.");
    }
}

void checkSweepName(const QString& path)
{
    if (!QStringList{"png", "svg", "pdf", "csv"}.contains(formatOf(path)))
        cannotSave(path, "The name's ending chooses the format: .png, .svg, .pdf or .csv.");
    checkWritable(path);
}

void exportSweep(const core::Sweep& sweep, const PictureOptions& options, const QString& path)
{
    checkSweepName(path);
    if (!savePicture(Picture(sweep, options), path, {}))
        saveBytes(QByteArray::fromStdString(sweepCsv(sweep)), path);
}

void saveBytes(const QByteArray& bytes, const QString& path)
{
    save(path, {}, [&](QSaveFile& file) { file.write(bytes); });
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
