#include "ui/workspace/workbook/BookJson.h"

#include "core/chart/drawing/Stack.h"
#include "core/formats/ProfileFile.h"
#include "core/formats/TraceReader.h"
#include "core/formats/TraceWriter.h"
#include "core/input/Lines.h"
#include "ui/ScenarioFiles.h"
#include "ui/Text.h"

#include <QFileInfo>
#include <QJsonArray>

namespace ui {
namespace {

constexpr int bookVersion = 1;
constexpr qsizetype mostRuns = 2000;
constexpr core::EnumNames<RunKind, 8> runKindNames{
    {"experiment", "live", "preview", "program", "trial", "pasted", "file", "recording"}};

QString lineOf(const QJsonValue& text)
{
    return qt(core::printable(text.toString().toStdString(), 400));
}

/// They are written as those of a trace with no records.
QString annotationsText(const core::Annotations& annotations)
{
    std::string text;
    if (annotations != core::Annotations())
        writeTrace({}, annotations, [&](std::string_view line) { text += line; });
    return qt(text);
}

core::Annotations annotationsIn(const QJsonValue& text)
{
    if (text.toString().isEmpty())
        return {};
    core::TraceReader reader;
    core::LineSplitter().feed(text.toString().toStdString(),
                              [&](std::string_view line) { reader.feed(line); });
    core::Trace trace = std::move(reader).finish();
    return {std::move(trace.markers), std::move(trace.changes)};
}

QJsonObject settingsJson(const core::Settings& settings)
{
    QJsonObject json;
    for (const auto& [key, value] : settings.values) {
        const auto* word = std::get_if<std::string>(&value);
        json[qt(key)] =
            word != nullptr ? QJsonValue(qt(*word)) : qint64{std::get<std::int64_t>(value)};
    }
    return json;
}

core::Settings settingsIn(const QJsonValue& json)
{
    core::Settings settings;
    for (const QString& key : json.toObject().keys())
        settings.values[key.toStdString()] = json[key].isString()
                                                 ? core::Value(json[key].toString().toStdString())
                                                 : std::int64_t{json[key].toInteger()};
    return settings;
}

QJsonObject textJson(const ScenarioText& one)
{
    return {{"title", one.title},
            {"text", qt(one.text)},
            {"original", qt(one.original)},
            {"path", one.path}};
}

ScenarioText textIn(const QJsonValue& json)
{
    ScenarioText one{lineOf(json["title"]), json["text"].toString().toStdString(),
                     json["original"].toString().toStdString(), json["path"].toString()};
    // Save asks nothing, so it must not reach a file that has since become, or always was, another.
    try {
        if (!isScenarioFile(one.path) || !QFileInfo(one.path).isFile() ||
            readScenario(one.path) != one.original)
            one.path.clear();
    } catch (const core::Error&) {
        one.path.clear();
    }
    return one;
}

QJsonObject runJson(const Run& run, const TraceKeeper& keep)
{
    const core::Comparison& baseline = run.chart->baseline;
    QJsonObject json{{"kind", qt(runKindNames[run.kind])},
                     {"trace", keep(run.chart->trace, run.path)},
                     {"name", run.name},
                     {"given_name", run.givenName},
                     {"number", run.number.value_or(0)},
                     {"remark", run.remark},
                     {"path", run.path},
                     {"folders", QJsonArray::fromStringList(run.folders)},
                     {"notes_and_edits", annotationsText(run.annotations())},
                     {"ticked", run.isOnAxis},
                     {"unrelated", run.ignoresBaseline}};
    if (run.recording != nullptr)
        json["example"] = qt(run.recording->name);
    if (run.rows)
        json["rows"] = rowsToJson(*run.rows);
    if (baseline.chosen)
        json["baseline"] =
            QJsonObject{{"trace", keep(baseline.trace, {})}, {"name", qt(baseline.name)}};
    if (run.chart->prediction)
        json["prediction"] = keep(run.chart->prediction, {});
    return json;
}

const core::Example* exampleOf(const core::Trace& trace, const QJsonValue& name)
{
    const core::Workload* workload = trace.run ? core::findWorkload(trace.run->workload) : nullptr;
    if (workload == nullptr || !name.isString())
        return nullptr;
    const auto found =
        std::ranges::find(workload->examples, name.toString().toStdString(), &core::Example::name);
    return found == workload->examples.end() ? nullptr : &*found;
}

std::optional<Run> runIn(const QJsonValue& json, const TraceFetcher& fetch,
                         const core::Progress& progress)
{
    const std::shared_ptr<const core::Trace> trace = fetch(json["trace"]);
    if (!trace)
        return std::nullopt;
    Run run{.kind =
                runKindNames.find(json["kind"].toString().toStdString()).value_or(RunKind::File),
            .recording = exampleOf(*trace, json["example"]),
            .name = lineOf(json["name"]),
            .folders = json["folders"].toVariant().toStringList(),
            .remark = lineOf(json["remark"]),
            .givenName = lineOf(json["given_name"]),
            .isOnAxis = json["ticked"].toBool(),
            .ignoresBaseline = json["unrelated"].toBool()};
    std::optional<core::Comparison> baseline;
    if (const auto other = json["baseline"].isObject() ? fetch(json["baseline"]["trace"]) : nullptr)
        baseline = {other, lineOf(json["baseline"]["name"]).toStdString(), true};
    run.chart =
        core::makeChart(trace, progress, baseline,
                        json["prediction"].isUndefined() ? nullptr : fetch(json["prediction"]),
                        {.narrow = run.kind == RunKind::OfTrial ? core::wholeFocus : nullptr,
                         .mostJudgedAtOnce = core::judgedInABlink});
    if (run.isOfExperiment() && !trace->models.empty())
        run.profile = trace->models.begin()->second;
    if (QFileInfo(json["path"].toString()).isFile())
        run.source = run.path = json["path"].toString();
    if (const int number = json["number"].toInt(); number > 0 && number < 1'000'000)
        run.number = number;
    core::Annotations annotations = annotationsIn(json["notes_and_edits"]);
    run.markers = std::move(annotations.markers);
    run.changes = std::move(annotations.changes);
    if (json["rows"].isObject())
        takeRows(json["rows"], run.rows.emplace(panelLook(*run.chart)));
    return run;
}

} // namespace

QJsonObject rowsToJson(const core::Look& look)
{
    const auto listOf = [](const std::set<std::string>& keys) {
        QJsonArray list;
        for (const std::string& key : keys)
            list << qt(key);
        return list;
    };
    return {{"hidden_rows", listOf(look.hidden)}, {"toggled_rows", listOf(look.toggled)}};
}

void takeRows(const QJsonValue& json, core::Look& look)
{
    for (const auto& [key, keys] :
         {std::pair("hidden_rows", &look.hidden), {"toggled_rows", &look.toggled}}) {
        keys->clear();
        for (const QJsonValue row : json[key].toArray())
            keys->insert(row.toString().toStdString());
    }
}

QJsonObject toJson(const Book& book, const TraceKeeper& keep)
{
    QJsonArray runs;
    for (std::size_t place = 0; const Run& run : book.runs) {
        QJsonObject json = runJson(run, keep);
        json["current"] = book.current == place;
        json["is_baseline"] = book.baseline == place++;
        runs << json;
    }
    QJsonArray figures;
    for (const Figure& figure : book.figures) {
        QJsonArray drawn;
        for (const auto& [trace, markers] : figure.drawn)
            drawn << QJsonObject{{"trace", keep(trace, {})}, {"notes", annotationsText({markers})}};
        figures << QJsonObject{
            {"name", figure.name}, {"choices", figure.choices}, {"drawn", drawn}};
    }
    QJsonArray earlier;
    for (const ScenarioText& text : book.scenarios.earlier)
        earlier << textJson(text);
    return {{"version", bookVersion},
            {"has_work", book.hasWork()},
            {"runs", runs},
            {"shows_axis", book.showsAxis},
            {"phase", book.phase == core::none ? 0 : static_cast<int>(book.phase) + 1},
            {"figures", figures},
            {"workload", qt(book.workload)},
            {"settings", settingsJson(book.settings)},
            {"scenario", textJson(book.scenarios.current)},
            {"earlier_scenarios", earlier},
            {"gpu", book.gpu ? qt(profileText(*book.gpu)) : ""},
            {"hardware", settingsJson(book.hardware)},
            {"views", book.views}};
}

Book bookFrom(const QJsonObject& json, const TraceFetcher& fetch, const core::Progress& progress)
{
    if (json["version"].toInt() > bookVersion)
        core::refuse("It is from a newer Streamscope. Install that.");
    const QJsonArray runs = json["runs"].toArray();
    if (json["version"].toInt() < 1 || runs.size() > mostRuns ||
        json["figures"].toArray().size() > mostRuns)
        core::refuse(
            "It is damaged, or has over 2,000 runs or figures. Open an earlier copy of it.");
    Book book{.showsAxis = json["shows_axis"].toBool(),
              .phase = static_cast<core::Index>(json["phase"].toInt()) - 1,
              .workload = json["workload"].toString().toStdString(),
              .settings = settingsIn(json["settings"]),
              .scenarios = {textIn(json["scenario"])},
              .hardware = settingsIn(json["hardware"]),
              .views = json["views"].toObject()};
    for (const QJsonValue one : runs) {
        progress.report(static_cast<double>(book.runs.size()) / static_cast<double>(runs.size()),
                        "Opening the workbook");
        std::optional<Run> run = runIn(one, fetch, {{}, progress.stop});
        if (!run)
            continue;
        book.current = one["current"].toBool() ? book.runs.size() : book.current;
        book.baseline = one["is_baseline"].toBool() ? book.runs.size() : book.baseline;
        book.runs.push_back(std::move(*run));
    }
    for (const QJsonValue one : json["figures"].toArray()) {
        Figure figure{lineOf(one["name"]), one["choices"].toObject()};
        for (const QJsonValue drawn : one["drawn"].toArray())
            figure.drawn.push_back({fetch(drawn["trace"]), annotationsIn(drawn["notes"]).markers});
        if (std::ranges::count(figure.drawn, nullptr, &Figure::Drawn::trace) == 0)
            book.figures.push_back(std::move(figure));
    }
    for (const QJsonValue text : json["earlier_scenarios"].toArray())
        book.scenarios.earlier.push_back(textIn(text));
    if (const QString gpu = json["gpu"].toString(); !gpu.isEmpty())
        book.gpu = std::make_shared<const core::Profile>(core::parseProfile(gpu.toStdString()));
    return book;
}

} // namespace ui
