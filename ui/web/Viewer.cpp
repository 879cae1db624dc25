#include "ui/web/Viewer.h"

#include "core/chart/details/Details.h"
#include "core/chart/drawing/SceneBuilder.h"
#include "ui/web/SceneJson.h"

#include <nlohmann/json.hpp>

namespace web {

using core::Json;

namespace {

const char* cursorFor(std::optional<core::Grasp> grasp)
{
    return !grasp                       ? ""
           : grasp == core::Grasp::Edge ? "ew-resize"
           : grasp == core::Grasp::Ring ? "crosshair"
                                        : "grab";
}

} // namespace

void Viewer::show(std::shared_ptr<const core::Chart> shown, Range kept)
{
    const core::Span before = range();
    const bool staysPut = kept == Range::Kept && chart() && before != chart()->work &&
                          before.start < shown->extent.end;
    std::vector<core::Marker> notes = shown->trace->markers;
    m_bars = {};
    setChart(std::move(shown), std::move(notes));
    if (staysPut)
        setRange(before);
}

void Viewer::pressKey(const std::string& key)
{
    using enum core::Direction;
    static const std::map<std::string, core::Direction> arrows{
        {"ArrowLeft", Earlier}, {"ArrowRight", Later}, {"ArrowUp", Up}, {"ArrowDown", Down}};
    if (const auto arrow = arrows.find(key); arrow != arrows.end())
        step(arrow->second);
    else if (key == "Escape")
        select(std::nullopt);
    else if (key == "w" || key == "+" || key == "=")
        zoom(core::zoomStep);
    else if (key == "s" || key == "-")
        zoom(1 / core::zoomStep);
    else if (key == "a" || key == "d")
        pan(key == "a" ? core::panStep : -core::panStep);
    else if (key == "f")
        fit();
    else if (key == "0")
        setRange(chart()->extent);
}

/// False if the event is not for a scenario's bars, and so is the Controller's.
bool Viewer::takeOnBars(const Json& event)
{
    const std::string type = event.at("type");
    const std::string key = event.value("key", "");
    const core::Point point{event.value("x", 0.0), event.value("y", 0.0)};
    const bool wasHeld = m_bars.isHeld();
    const std::optional<core::Hit>& bar = selected();
    if (type == "press") {
        m_bars = {};
        return event.value("buttons", 1) == 1 && !event.value("shift", false) &&
               !event.value("control", false) && m_bars.press(chartLayout(), point);
    }
    if (type == "move" && (wasHeld || event.value("buttons", 0) == 0)) {
        setPointer(std::nullopt);
        m_bars.move(chartLayout(), point, textWidth());
    } else if (type == "release") {
        const core::BarDrag::Outcome outcome = m_bars.release();
        m_rewrite = outcome.rewrite;
        if (outcome.clicked)
            select(outcome.clicked);
    } else if (bar && (key == "Delete" || key == "Backspace")) {
        m_rewrite = removalOf(chart()->trace->scenario.of(bar->record));
    } else if (!wasHeld || key == "Escape" || type == "cancel") {
        m_bars = {};
    }
    return wasHeld;
}

void Viewer::take(const Json& event)
{
    const std::string type = event.at("type");
    const core::Point point{event.value("x", 0.0), event.value("y", 0.0)};
    const Modifiers modifiers{event.value("shift", false), event.value("control", false)};
    constexpr double turnOfPixel = -1.2; // browsers scroll by 100 pixels for a notch
    if (type == "key")
        pressKey(event.at("key"));
    else if (type == "press")
        press(point, modifiers);
    else if (type == "move")
        movePointer(point);
    else if (type == "release")
        release();
    else if (type == "cancel")
        dropDrag();
    else if (type == "double")
        doubleClick(point);
    else if (type == "leave")
        setPointer(std::nullopt);
    else if (type == "wheel")
        turnWheel(point,
                  {turnOfPixel * event.value("dx", 0.0), turnOfPixel * event.value("dy", 0.0)},
                  modifiers);
}

Json Viewer::detailsJson() const
{
    core::Details details;
    if (const auto& bar = selected())
        details = recordDetails(*chart(), bar->record);
    else if (const auto& measured = selectedRange())
        details = rangeDetails(*chart(), *measured);
    else
        return nullptr;
    Json facts = Json::array();
    for (const auto& [name, value] : details.facts)
        facts.push_back(Json::array({name, value}));
    return {{"title", details.title}, {"explanation", details.explanation}, {"facts", facts}};
}

core::TextWidth Viewer::textWidth() const
{
    return [this](const std::string& text) {
        constexpr double ofOtherByte = 4;
        double width = 0;
        for (const char letter : text) {
            const auto code = static_cast<unsigned char>(letter);
            width += code < m_letterWidths.size() ? m_letterWidths[code] : ofOtherByte;
        }
        return width;
    };
}

Json Viewer::frame(const Json& request)
{
    m_size = {std::clamp(request.at("width").get<double>(), 320.0, 8000.0),
              std::clamp(request.at("height").get<double>(), 160.0, 8000.0)};
    tidy();
    // The bars know their lines only in the text that they were made of.
    const std::optional<core::RunInfo>& run = chart()->trace->run;
    const std::string text = request.value("text", "");
    const bool isOfText = run && !text.empty() && run->scenario == text;
    if (!isOfText)
        m_bars = {};
    for (const Json& event : request.at("events")) {
        if (!isOfText || !takeOnBars(event))
            take(event);
    }
    // A taller frame, or rows that were closed, leave less to scroll.
    setScroll(chartLayout().frame().scroll);

    const core::Layout layout = chartLayout();
    core::Scene scene = buildScene(layout, textWidth());
    core::Overlay over = overlay();
    over.sketch = m_bars.sketch();
    addOverlay(scene, layout, over, textWidth());
    Json tipJson;
    const std::optional<core::Point>& at = pointer();
    if (const std::optional<core::Tooltip> tip = tooltip(); tip && at)
        tipJson = {{"x", at->x}, {"y", at->y}, {"title", tip->title}, {"lines", tip->lines}};
    return {{"scene", sceneJson(scene)},
            {"cursor", cursorFor(m_bars.grasp())},
            {"tooltip", tipJson},
            {"details", detailsJson()},
            {"wanted_height", core::Layout::naturalHeight(*chart(), look(), layout.frame())},
            {"in_view", core::formatDuration(range().length())}};
}

} // namespace web
