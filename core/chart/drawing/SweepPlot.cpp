#include "core/chart/drawing/SweepPlot.h"

#include "core/sweep/SweepAdvice.h"

#include <fmt/format.h>

#include <cmath>

namespace core {
namespace {

constexpr double lineHeight = 18;

double middleOf(const Rect& rect)
{
    return rect.x + rect.width / 2;
}

Rect around(double x, double y, double size)
{
    return {x - size / 2, y - size / 2, size, size};
}

} // namespace

SweepPlot::SweepPlot(const Sweep& sweep, double width, double height)
    : m_sweep(sweep), m_whole{0, 0, width, height}
{
    const double left = sweep.axes.size() == 1                                   ? 84
                        : sweep.axes[1].parameter->type == ParameterType::Choice ? 200
                                                                                 : 116;
    m_plot = {left, 38, std::max(width - left - 20, 1.0), std::max(height - 38 - 76, 1.0)};
    double least = std::numeric_limits<double>::max();
    for (const SweepPoint& point : sweep.points) {
        if (point.time == 0)
            continue;
        least = std::min(least, static_cast<double>(point.least));
        m_most =
            std::max(m_most, 1.08 * static_cast<double>(std::max(point.most, point.predicted)));
    }
    constexpr double widestLinearRange = 30;
    if (m_most > widestLinearRange * least) {
        m_least = std::pow(10, std::floor(std::log10(std::max(least, 1.0))));
        m_most *= 1.5;
    }
}

Rect SweepPlot::cell(std::size_t index) const
{
    const double width = m_plot.width / static_cast<double>(m_sweep.columns());
    const double height = m_plot.height / static_cast<double>(m_sweep.rows());
    const std::size_t row = index / m_sweep.columns();
    return {m_plot.x + width * static_cast<double>(index % m_sweep.columns()),
            m_plot.y + height * static_cast<double>(row), width, height};
}

std::optional<std::size_t> SweepPlot::pointAt(double x, double y) const
{
    for (std::size_t index = 0; index < m_sweep.points.size(); ++index) {
        if (const Rect rect = cell(index);
            x >= rect.x && x < rect.right() && y >= rect.y && y < rect.bottom())
            return index;
    }
    return std::nullopt;
}

double SweepPlot::y(Nanos time) const
{
    const double value = std::max(static_cast<double>(time), m_least);
    const double share =
        m_least > 0 ? std::log(value / m_least) / std::log(m_most / m_least) : value / m_most;
    return m_plot.bottom() - share * m_plot.height;
}

void SweepPlot::addTimeAxis(Layer& layer) const
{
    const auto most = static_cast<Nanos>(m_most);
    Nanos step = 1;
    for (int i = 0; most / step > std::max(static_cast<Nanos>(m_plot.height / 48), Nanos{2}); ++i)
        step = i % 3 == 1 ? step * 5 / 2 : step * 2;
    for (auto time = static_cast<Nanos>(m_least); time <= most;
         time = m_least > 0 ? time * 10 : time + step) {
        layer.boxes.push_back({{m_plot.x, std::floor(y(time)), m_plot.width, 1}, Ink::Grid});
        layer.labels.push_back(
            {{0, y(time) - lineHeight / 2, m_plot.x - 8, lineHeight},
             m_least > 0 ? formatInstant(time, time, time) : formatInstant(time, step, most),
             Ink::MutedText,
             TextStyle::Right});
    }
}

void SweepPlot::addLines(Layer& layer, Layer& marks) const
{
    const bool measured = m_sweep.origin == Origin::Measured;
    const SweepPoint* advised = advisedPoint(m_sweep);
    for (std::size_t i = 0; i < m_sweep.points.size(); ++i) {
        const SweepPoint& point = m_sweep.points[i];
        const Rect column = cell(i);
        const double x = middleOf(column);
        if (point.time == 0) {
            layer.labels.push_back({{column.x, m_plot.bottom() - 24, column.width, lineHeight},
                                    "refused",
                                    Ink::MutedText,
                                    TextStyle::Centred});
            continue;
        }
        const auto join = [&](Nanos SweepPoint::* time, Ink ink, bool dashed) {
            const SweepPoint& before = m_sweep.points[i - 1];
            if (static_cast<double>(std::min(before.*time, point.*time)) >= m_least)
                layer.lines.push_back(
                    {{x - column.width, y(before.*time)}, {x, y(point.*time)}, ink, dashed});
        };
        if (i > 0 && m_sweep.points[i - 1].time > 0) {
            join(&SweepPoint::floor, Ink::Kernel, true);
            join(&SweepPoint::predicted, measured ? Ink::MutedText : Ink::Accent, measured);
            if (measured)
                join(&SweepPoint::time, Ink::Accent, false);
        }
        if (measured) {
            layer.lines.push_back({{x, y(point.least)}, {x, y(point.most)}, Ink::Accent});
            for (const Nanos end : {point.least, point.most})
                layer.lines.push_back({{x - 6, y(end)}, {x + 6, y(end)}, Ink::Accent});
        }
        if (&point == advised) {
            layer.boxes.push_back({column, Ink::Accent, Shape::Plain, 0.08});
            layer.labels.push_back({{x - 40, m_plot.y + 2, 80, lineHeight},
                                    "advised",
                                    Ink::Accent,
                                    TextStyle::Centred});
        }
        if (point.wrong)
            marks.labels.push_back({{x - 40, y(point.time) - 26, 80, lineHeight},
                                    "wrong",
                                    Ink::Blocker,
                                    TextStyle::Centred});
        marks.boxes.push_back({around(x, y(point.time), 9),
                               point.wrong ? Ink::Blocker : Ink::Accent,
                               measured ? Shape::Dot : Shape::Ring});
    }
}

void SweepPlot::addCells(Layer& layer) const
{
    double extreme = std::log(1.5);
    for (const SweepPoint& point : m_sweep.points)
        extreme = std::max(extreme, point.counts() ? std::log(point.speedUp()) : 0);
    for (std::size_t i = 0; i < m_sweep.points.size(); ++i) {
        const SweepPoint& point = m_sweep.points[i];
        const Rect whole = cell(i);
        const Rect rect{whole.x + 1, whole.y + 1, whole.width - 2, whole.height - 2};
        const double gain = point.counts() ? std::log(point.speedUp()) : 0;
        layer.boxes.push_back({rect, Ink::Grid, Shape::Plain, 0.3});
        layer.boxes.push_back(
            {rect, gain > 0 ? Ink::Upload : Ink::ThreeEngines, Shape::Plain,
             0.55 * std::min(gain > 0 ? gain / extreme : -gain / std::log(8), 1.0)});
        if (rect.height >= 12)
            layer.labels.push_back({rect,
                                    point.counts() ? formatRatio(point.speedUp())
                                    : point.wrong  ? "wrong"
                                                   : "refused",
                                    Ink::Paper, TextStyle::OnBar,
                                    point.counts() ? fmt::format("{:.1f}", point.speedUp()) : "–"});
        if (&point == advisedPoint(m_sweep, i / m_sweep.columns()))
            layer.boxes.push_back({rect, Ink::Text, Shape::Outline});
    }
    const SweepAxis& down = m_sweep.axes[1];
    const auto every = static_cast<std::size_t>(std::ceil(lineHeight / cell(0).height));
    for (std::size_t row = 0; row < m_sweep.rows(); row += every) {
        const Rect rect = cell(row * m_sweep.columns());
        layer.labels.push_back({{8, rect.y, m_plot.x - 16, rect.height},
                                down.parameter->format(down.values[row]),
                                Ink::MutedText,
                                TextStyle::Right});
    }
}

void SweepPlot::addValues(Layer& layer, const TextWidth& textWidth) const
{
    const SweepAxis& across = m_sweep.axes[0];
    double widest = 0;
    for (const Value& value : across.values)
        widest = std::max(widest, textWidth(across.parameter->format(value)) + 10);
    // Each choice needs its name, if only in part. Numbers can be left out.
    const std::size_t every = across.parameter->type == ParameterType::Choice
                                  ? 1
                                  : static_cast<std::size_t>(std::ceil(widest / cell(0).width));
    const double room = cell(0).width * static_cast<double>(every) - 4;
    for (std::size_t i = 0; i < across.values.size(); i += every)
        layer.labels.push_back(
            {{middleOf(cell(i)) - room / 2, m_plot.bottom() + 4, room, lineHeight},
             across.parameter->format(across.values[i]),
             Ink::MutedText,
             TextStyle::Centred});
    layer.labels.push_back({{m_plot.x, m_plot.bottom() + 24, m_plot.width, lineHeight},
                            across.parameter->label,
                            Ink::Text,
                            TextStyle::Centred});
}

void SweepPlot::addLegend(Layer& layer, const TextWidth& textWidth) const
{
    const double level = m_whole.bottom() - 14;
    double x = m_plot.x;
    const auto entry = [&](const std::string& text) {
        layer.labels.push_back({{x + 26, level - lineHeight / 2, textWidth(text) + 4, lineHeight},
                                text,
                                Ink::MutedText});
        x += std::round(textWidth(text)) + 46;
    };
    const auto line = [&](const std::string& text, Ink ink, bool dashed) {
        layer.lines.push_back({{x, level}, {x + 20, level}, ink, dashed});
        entry(text);
    };
    const auto swatch = [&](const std::string& text, Ink ink, Shape shape) {
        layer.boxes.push_back({{x + 4, level - 6, 16, 12}, ink, shape, 0.55});
        entry(text);
    };
    if (m_sweep.axes.size() > 1) {
        swatch("Faster", Ink::Upload, Shape::Plain);
        swatch("Slower", Ink::ThreeEngines, Shape::Plain);
        swatch("Advised for its row", Ink::Text, Shape::Outline);
        return;
    }
    const bool measured = m_sweep.origin == Origin::Measured;
    if (measured)
        line("Measured: the median, from least to most", Ink::Accent, false);
    line("Predicted", measured ? Ink::MutedText : Ink::Accent, measured);
    line("Floor: the link or the SMs, by the model", Ink::Kernel, true);
}

Scene SweepPlot::scene(const TextWidth& textWidth, std::optional<std::size_t> lit) const
{
    Layer layer{m_whole};
    Layer marks{m_whole};
    const bool grid = m_sweep.axes.size() > 1;
    const char* origin = m_sweep.origin == Origin::Measured ? "Measured" : "Predicted";
    layer.labels.push_back(
        {{20, 6, m_whole.width - 130, 22},
         grid ? fmt::format("{} speed-up over {}, by {} and {}", origin,
                            m_sweep.workload->baseline.name, m_sweep.axes[0].parameter->label,
                            m_sweep.axes[1].parameter->label)
              : fmt::format("{} GPU time", origin),
         Ink::Text,
         TextStyle::RowLabel});
    if (grid) {
        addCells(layer);
    } else if (std::ranges::any_of(m_sweep.points,
                                   [](const SweepPoint& point) { return point.time > 0; })) {
        addTimeAxis(layer);
        addLines(layer, marks);
    }
    addValues(layer, textWidth);
    addLegend(layer, textWidth);
    if (lit)
        marks.boxes.push_back({cell(*lit), Ink::Accent, Shape::Outline});
    return {layer, marks};
}

Tooltip describePoint(const Sweep& sweep, const SweepPoint& point)
{
    if (point.time == 0)
        return {sweep.label(point), {point.refusal}};
    const bool measured = sweep.origin == Origin::Measured;
    Tooltip tip{fmt::format("{} · {} {}", sweep.label(point), formatDuration(point.time),
                            originNames[sweep.origin]),
                {}};
    if (measured)
        tip.lines.push_back(fmt::format("From {} to {}; predicted {}", formatDuration(point.least),
                                        formatDuration(point.most),
                                        formatDuration(point.predicted)));
    tip.lines.push_back(point.wrong
                            ? "Its result is wrong."
                            : fmt::format("{} the speed of {}", formatRatio(point.speedUp()),
                                          sweep.workload->baseline.name));
    tip.lines.push_back(point.verdict);
    tip.lines.emplace_back("Click to see its timeline.");
    return tip;
}

} // namespace core
