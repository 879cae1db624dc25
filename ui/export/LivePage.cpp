#include "ui/export/LivePage.h"

#include "core/formats/TraceWriter.h"
#include "core/input/Lines.h"
#include "core/records/Shorthand.h"
#include "ui/Text.h"

#include <QCoreApplication>
#include <QFile>
#include <QJsonArray>
#include <QJsonDocument>
#include <fmt/format.h>

namespace ui {
namespace {

/// Such a page takes a few seconds to open.
constexpr std::size_t mostRecordsInPage = 600'000;

QString engineFile(const QString& name)
{
    return QCoreApplication::applicationDirPath() + "/../share/streamscope/page/" + name;
}

QByteArray wholeFile(const QString& path)
{
    QFile file(path);
    if (!file.open(QFile::ReadOnly))
        core::refuse("Cannot read " + path.toStdString() + ". Install Streamscope again.");
    return file.readAll();
}

QByteArray dataElement(const QByteArray& id, const QJsonDocument& data)
{
    // With no '<' in it, nothing in the data can end its element.
    return R"(<script type="application/json" id=")" + id + R"(">)" +
           data.toJson(QJsonDocument::Compact).replace('<', "\\u003c") + "</script>";
}

std::size_t recordsOf(const core::Trace& trace)
{
    return trace.operations.size() + trace.calls.size() + trace.ranges.size() +
           trace.operators.size();
}

} // namespace

std::string whyNoEngine()
{
    return QFile::exists(engineFile("site-engine.wasm.gz"))
               ? ""
               : "This copy of Streamscope was built without the viewer for browsers. The packages "
                 "have it, and 'packaging/dev page' adds it to a build.";
}

std::string whyStill(const core::Chart& chart, const PictureOptions& options)
{
    // A viewer would show what was hidden, which may be an exam's answer.
    if (!options.hidden.empty())
        return "Parts of it were left out.";
    if (recordsOf(*chart.trace) + (chart.baseline.trace ? recordsOf(*chart.baseline.trace) : 0) >
        mostRecordsInPage)
        return fmt::format(
            "The viewer for browsers takes {} records, and the trace has more. Open it in the "
            "Streamscope window, or record a shorter part, as with 'record --profiler-range'.",
            core::formatCount(mostRecordsInPage));
    return whyNoEngine();
}

QString packedTrace(const core::Trace& trace, const std::vector<core::Marker>& markers,
                    const core::Progress& progress)
{
    std::string text;
    core::ShorthandWriter shorthand;
    core::LineSplitter lines;
    writeTrace(trace, {markers}, [&](std::string_view written) {
        progress.throwIfCancelled();
        lines.feed(written, [&](std::string_view line) { shorthand.append(line, text); });
    });
    constexpr qsizetype qtsLengthField = 4;
    return qCompress(QByteArray::fromStdString(text)).mid(qtsLengthField).toBase64();
}

QJsonObject payloadOf(const core::Chart& chart, const PictureOptions& options,
                      const core::Progress& progress)
{
    core::Trace trace = *chart.trace;
    trace.baseline = options.withBaseline ? chart.baseline.trace : nullptr;
    trace.baselineName = chart.baseline.name;
    QJsonObject opening{{"phase", qint64{chart.phase}}};
    if (options.range != chart.allWork && options.range != chart.work)
        opening["range"] = QJsonArray{qint64{options.range.start}, qint64{options.range.end}};
    return {{"traces", QJsonArray{packedTrace(trace, options.markers, progress)}},
            {"opening", opening},
            {"title", qt(options.title)}};
}

QByteArray livePart(QJsonObject payload, const Theme& theme)
{
    QJsonArray inks;
    for (int ink = 0; ink < core::inkCount; ++ink)
        inks.append(theme.colour(static_cast<core::Ink>(ink)).name());
    payload["inks"] = inks;
    const QString engine = engineFile(payload.contains("lessons") ? "site-engine" : "engine");
    payload["glue"] = QString::fromUtf8(wholeFile(engine + ".js"));
    payload["engine"] = QString::fromLatin1(wholeFile(engine + ".wasm.gz").toBase64());
    const QJsonDocument traces(payload.take("traces").toArray());
    QByteArray part = "<style>" + wholeFile(":/page/page.css") + "</style>" +
                      dataElement("payload", QJsonDocument(payload)) +
                      "<script>\n\"use strict\";\n";
    for (const char* name : {"engine", "painter", "widgets", "timeline", "work", "viewer", "kept",
                             "editor", "experiment", "lessons", "site", "start"})
        part += wholeFile(QString(":/page/%1.js").arg(name));
    // The engine starts while the browser is still reading the traces.
    return part + "</script>" + dataElement("traces", traces);
}

} // namespace ui
