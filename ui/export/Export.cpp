#include "ui/export/Export.h"

#include "core/formats/Interchange.h"
#include "core/formats/TraceFile.h"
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

} // namespace

void exportChart(const core::Chart& chart, const PictureOptions& options, const QString& path,
                 const core::Progress& progress)
{
    const core::Trace& trace = *chart.trace;
    const QString format = QFileInfo(path).suffix().toLower();
    progress.report(0, "Exporting");
    if (format == "csv") {
        saveText(path, trace.operations.size(), progress,
                 [&](const core::Sink& sink) { writeCsv(trace, sink); });
    } else if (format == "json") {
        saveText(path, 3 * trace.operations.size() + trace.calls.size(), progress,
                 [&](const core::Sink& sink) { writeChromeTrace(trace, options.markers, sink); });
    } else if (format == "png") {
        save(path, progress, [&](QSaveFile& file) {
            if (!Picture(chart, options).image().save(&file, "PNG"))
                file.cancelWriting();
        });
    } else if (format == "svg") {
        save(path, progress, [&](QSaveFile& file) { file.write(Picture(chart, options).svg()); });
    } else if (format == "html") {
        save(path, progress, [&](QSaveFile& file) { file.write(htmlReport(chart, options)); });
    } else if (format == "pdf") {
        save(path, progress, [&](QSaveFile& file) { Picture(chart, options).writePdf(file); });
    } else {
        cannotSave(path,
                   "The name's ending chooses the format: .png, .svg, .pdf, .html, .json or .csv.");
    }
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
