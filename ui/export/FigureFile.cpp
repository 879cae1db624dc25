#include "ui/export/FigureFile.h"

#include "ui/Text.h"
#include "ui/TextFile.h"

#include <QDir>
#include <QJsonArray>
#include <QJsonDocument>
#include <QJsonObject>
#include <QRegularExpression>
#include <fmt/ranges.h>

namespace ui {
namespace {

constexpr const char* figureFormat = "streamscope-figure";
constexpr int figureVersion = 1;

template <typename Texts>
QJsonArray listOfTexts(const Texts& texts)
{
    QJsonArray list;
    for (const auto& text : texts)
        list << qt(text);
    return list;
}

std::set<std::string> textsIn(const QJsonValue& list)
{
    std::set<std::string> texts;
    for (const QJsonValue text : list.toArray())
        texts.insert(text.toString().toStdString());
    return texts;
}

std::vector<std::string_view> hiddenParts(const PictureOptions& options)
{
    std::vector<std::string_view> names(options.hidden.size());
    std::ranges::transform(options.hidden, names.begin(),
                           [](PicturePart part) { return picturePartNames[part]; });
    return names;
}

std::string lineIn(const QJsonValue& value)
{
    return core::printable(value.toString().toStdString(), 400);
}

QString asShellWord(QString word)
{
    static const QRegularExpression plain(R"(^[\w./:,+=-]+$)");
    return plain.match(word).hasMatch() ? word : '\'' + word.replace('\'', R"('\'')") + '\'';
}

} // namespace

QJsonObject toJson(const KeptFigure& figure)
{
    const PictureOptions& options = figure.options;
    QJsonArray runs;
    for (std::size_t i = 0; i < figure.sources.size(); ++i) {
        const FigureSource& source = figure.sources[i];
        const core::Look& look = options.panels.empty() ? options.look : options.panels[i].look;
        runs << QJsonObject{
            {"phase", source.phase == core::none ? 0 : static_cast<int>(source.phase) + 1},
            {"ideal", source.withIdeal},
            {"label", options.panels.empty() ? "" : qt(options.panels[i].name)},
            {"hidden_rows", listOfTexts(look.hidden)},
            {"toggled_rows", listOfTexts(look.toggled)}};
    }
    return {{"format", figureFormat},
            {"version", figureVersion},
            {"runs", runs},
            {"from_ns", qint64{options.range.start}},
            {"to_ns", qint64{options.range.end}},
            {"title", qt(options.title)},
            {"caption", qt(options.caption)},
            {"hide", listOfTexts(hiddenParts(options))},
            {"width", options.width},
            {"height", options.height},
            {"type_size", options.typeSize},
            {"style", qt(pictureStyleNames[options.style()])},
            {"colour_by", qt(core::colourByNames[options.look.colourBy])},
            {"true_time", options.look.isTrueTime},
            {"search", qt(options.look.search)},
            {"blank", options.look.isBlank},
            {"baseline", options.withBaseline},
            {"critical_path", options.showsPath},
            {"playback", options.isPlayback},
            {"explain", options.explained == core::none ? 0 : qint64{options.explained} + 1}};
}

void takeLayout(const QJsonObject& json, PictureOptions& options)
{
    const int height = json["height"].toInt();
    options.width = std::clamp(json["width"].toInt(options.width), smallestPicture, largestPicture);
    options.height = height <= 0 ? 0 : std::clamp(height, smallestPicture, largestPicture);
    options.title = lineIn(json["title"]);
    options.caption = lineIn(json["caption"]);
    options.typeSize = std::clamp(json["type_size"].toInt(100), smallestType, largestType);
    options.setStyle(pictureStyleNames.find(lineIn(json["style"])).value_or(PictureStyle::Light));
    for (const std::string& part : textsIn(json["hide"])) {
        if (const std::optional<PicturePart> known = picturePartNames.find(part))
            options.hidden.insert(*known);
    }
}

KeptFigure openFigure(const QString& path)
{
    KeptFigure figure = figureFrom(
        QJsonDocument::fromJson(QByteArray::fromStdString(readText(path, core::MiB, "figure")))
            .object(),
        path);
    for (FigureSource& source : figure.sources)
        source.file = QFileInfo(path).dir().filePath(source.file);
    return figure;
}

KeptFigure figureFrom(const QJsonObject& json, const QString& path)
{
    const QJsonArray runs = json["runs"].toArray();
    const std::string name = core::printable(path.toStdString(), 400);
    if (json["version"].toInt() > figureVersion)
        core::refuse("The figure " + name + " is from a newer Streamscope. Install that.");
    constexpr qint64 latest = qint64{1} << 60;
    const core::Span range{json["from_ns"].toInteger(), json["to_ns"].toInteger()};
    if (json["format"] != figureFormat || runs.isEmpty() ||
        runs.size() > static_cast<qsizetype>(core::mostPanels) || range.start < -latest ||
        range.end > latest || range.end <= range.start)
        core::refuse(name +
                     " is not a whole Streamscope figure. Keep it again from the export dialog.");

    PictureOptions options{.range = range,
                           .look = {.colourBy = core::colourByNames.find(lineIn(json["colour_by"]))
                                                    .value_or(core::ColourBy::Kind),
                                    .isTrueTime = json["true_time"].toBool(),
                                    .search = lineIn(json["search"]),
                                    .isBlank = json["blank"].toBool()},
                           .withBaseline = json["baseline"].toBool(true),
                           .explained = static_cast<core::Index>(json["explain"].toInt()) - 1,
                           .showsPath = json["critical_path"].toBool(),
                           .isPlayback = json["playback"].toBool()};
    takeLayout(json, options);
    std::vector<FigureSource> sources;
    for (const QJsonValue run : runs) {
        sources.push_back({run["file"].toString(),
                           static_cast<core::Index>(run["phase"].toInt()) - 1,
                           run["ideal"].toBool()});
        core::Look& look =
            runs.size() == 1
                ? options.look
                : options.panels
                      .emplace_back(core::Panel{nullptr,
                                                lineIn(run["label"]),
                                                {.isTrueTime = true, .hasHeadings = false}})
                      .look;
        look.hidden = textsIn(run["hidden_rows"]);
        look.toggled = textsIn(run["toggled_rows"]);
    }
    return {std::move(sources), std::move(options)};
}

std::shared_ptr<const core::Chart> loadCharts(KeptFigure& figure, const TraceOpener& open,
                                              const core::Progress& progress)
{
    const auto chartOf = [&](const FigureSource& source) {
        return core::makeChart(std::make_shared<const core::Trace>(open(source.file)), progress, {},
                               {}, {.phase = source.phase, .withIdeal = source.withIdeal});
    };
    const std::shared_ptr<const core::Chart> first = chartOf(figure.sources.front());
    figure.options.markers = first->trace->markers;
    for (std::size_t i = 0; core::Panel & panel : figure.options.panels) {
        panel.chart = i == 0 ? first : chartOf(figure.sources[i]);
        panel.markers = panel.chart->trace->markers;
        ++i;
    }
    return first;
}

QString figureCommand(const KeptFigure& figure,
                      const std::vector<std::shared_ptr<const core::Chart>>& charts,
                      const QString& output)
{
    const PictureOptions& options = figure.options;
    const bool isStack = !options.panels.empty();
    QStringList words{"streamscope", "export"};
    const auto addIf = [&](bool isNeeded, const QString& word) {
        words << QStringList(isNeeded ? 1 : 0, word);
    };
    const auto addText = [&](const char* flag, const std::string& value) {
        addIf(!value.empty(), flag + ('=' + qt(value)));
    };
    for (const FigureSource& source : figure.sources)
        words << (source.file.startsWith('-') ? "./" + source.file : source.file);
    words << "-o" << output;
    for (std::size_t i = 0; i < charts.size(); ++i) {
        const std::span<const core::Row> rows = charts[i]->rows;
        const std::vector<std::string> keys =
            (isStack ? options.panels[i].look : options.look).shownKeys(rows);
        const std::string prefix = isStack ? fmt::format("{}:", i + 1) : "";
        addText("--label", isStack ? options.panels[i].name : "");
        if (keys != (isStack ? panelLook(*charts[i]) : core::Look()).shownKeys(rows))
            addText("--rows", keys.empty()
                                  ? prefix + "none"
                                  : fmt::format("{}{}", prefix, fmt::join(keys, ',' + prefix)));
    }
    const FigureSource& first = figure.sources.front();
    addText("--phase", isStack || first.phase == core::none ? "" : std::to_string(first.phase + 1));
    addIf(first.withIdeal, "--ideal");
    addText("--from", fmt::format("{}ns", std::max<core::Nanos>(options.range.start, 0)));
    addText("--to", fmt::format("{}ns", options.range.end));
    addText("--size", options.height == 0 ? std::to_string(options.width)
                                          : fmt::format("{}x{}", options.width, options.height));
    addText("--type-size", options.typeSize == 100 ? "" : std::to_string(options.typeSize));
    addText("--style", options.style() == PictureStyle::Light
                           ? ""
                           : std::string(pictureStyleNames[options.style()]));
    addText("--colour-by", options.look.colourBy == core::ColourBy::Kind
                               ? ""
                               : std::string(core::colourByNames[options.look.colourBy]));
    addText("--title", options.title);
    addText("--caption", options.caption);
    addText("--hide", fmt::format("{}", fmt::join(hiddenParts(options), ",")));
    addText("--search", options.look.search);
    addText("--explain",
            options.explained == core::none ? "" : std::to_string(options.explained + 1));
    addIf(!isStack && !options.withBaseline && charts.front()->baseline.trace, "--no-baseline");
    addIf(!isStack && options.look.isTrueTime, "--true-time");
    addIf(options.showsPath, "--critical-path");
    addIf(options.look.isBlank, "--blank");
    addIf(options.isPlayback, "--playback");
    std::ranges::transform(words, words.begin(), asShellWord);
    return words.join(' ');
}

} // namespace ui
