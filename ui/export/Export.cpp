#include "ui/export/Export.h"

#include "core/report/Interchange.h"
#include "core/report/SweepReport.h"
#include "ui/Saving.h"
#include "ui/export/HtmlReport.h"

#include <QBuffer>
#include <QFileInfo>

namespace ui {
namespace {

/// False if the name is not a picture's.
bool savePicture(const Picture& picture, const QString& path, const core::Progress& progress)
{
    const QString format = formatOf(path);
    if (!QStringList{"png", "svg", "pdf"}.contains(format))
        return false;
    QBuffer made;
    made.open(QBuffer::WriteOnly);
    if (format == "svg")
        made.write(picture.svg());
    else if (format == "pdf")
        picture.writePdf(made);
    else if (!picture.image().save(&made, "PNG"))
        throw std::bad_alloc();
    saveBytes(made.data(), path, progress);
    return true;
}

} // namespace

QString formatOf(const QString& path)
{
    const bool isPackedData = path.endsWith(".json.gz") || path.endsWith(".csv.gz");
    return QFileInfo(isPackedData ? path.chopped(3) : path).suffix().toLower();
}

void exportChart(const core::Chart& chart, const PictureOptions& options, const QString& path,
                 const core::Progress& progress)
{
    const core::Trace& trace = *chart.trace;
    const QString format = formatOf(path);
    if (options.isPlayback && format != "pdf")
        cannotSave(path, "Playback has a page for each step, so its name must end in .pdf.");
    if ((!options.panels.empty() || options.look.isBlank) &&
        !QStringList{"png", "svg", "pdf"}.contains(format))
        cannotSave(path, "Several runs, and a blank chart, go in a picture: .png, .svg or .pdf.");
    progress.report(0, "Exporting");
    if (format == "csv") {
        saveText(path, trace.operations.size(), progress,
                 [&](const core::Sink& sink) { writeCsv(chart, sink); });
    } else if (format == "json") {
        saveText(path, 3 * trace.operations.size() + trace.calls.size(), progress,
                 [&](const core::Sink& sink) { writeChromeTrace(trace, options.markers, sink); });
    } else if (format == "html") {
        saveBytes(htmlReport(chart, options, progress), path, progress);
    } else if (!savePicture(Picture(chart, options), path, progress)) {
        cannotSave(path, "The name's ending chooses the format: .png, .svg, .pdf, .html, .json, "
                         ".csv, .streams or .cu.");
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
        saveText(path, 1, {}, [&](const core::Sink& sink) { sink(sweepCsv(sweep)); });
}

} // namespace ui
