#include "ui/timeline/Shapes.h"

#include <QPaintEngine>
#include <QPainter>
#include <QPainterPath>

#include <array>
#include <cmath>

namespace ui {
namespace {

using core::Shape;

constexpr double faint = 0.38;
/// Past these a frame would take too long, or an SVG file grow too large.
constexpr std::size_t mostRoundedBars = 300;
constexpr std::size_t mostVectorColumns = 12'000;

QRectF toQt(const core::Rect& rect)
{
    return {rect.x, rect.y, rect.width, rect.height};
}

/// Every channel times `share`, for a premultiplied pixel.
QRgb scaled(QRgb pixel, double share)
{
    const auto factor = static_cast<QRgb>(share * 256);
    return ((pixel & 0x00FF00FFU) * factor >> 8U & 0x00FF00FFU) |
           ((pixel >> 8U & 0x00FF00FFU) * factor & 0xFF00FF00U);
}

class LayerPainter {
public:
    LayerPainter(QPainter& painter, const core::Layer& layer, const Theme& theme)
        : m_painter(painter),
          m_layer(layer),
          m_theme(theme),
          m_clip(toQt(layer.clip)),
          m_raster(isRaster(painter)),
          m_pixel(m_raster ? 1 / painter.deviceTransform().m11() : 0.5),
          m_paper(theme.paper)
    {
        for (std::size_t ink = 0; ink < m_colours.size(); ++ink)
            m_colours[ink] = theme.colour(static_cast<core::Ink>(ink)).rgb();
    }

    void paint()
    {
        m_painter.setRenderHint(QPainter::Antialiasing, false);
        std::size_t columns = 0;
        for (const core::Strip& strip : m_layer.strips)
            columns += strip.columns.size();
        for (const core::Strip& strip : m_layer.strips) {
            if (m_raster || columns > mostVectorColumns)
                paintAsImage(strip);
            else
                paintAsRects(strip);
        }
        flush();
        for (const core::Box& box : m_layer.boxes)
            paintBox(box);
        flush();
        m_painter.setRenderHint(QPainter::Antialiasing);
        for (const core::Line& line : m_layer.lines) {
            m_painter.setPen(QPen(colour(line.ink), 1.3, line.dashed ? Qt::DashLine : Qt::SolidLine,
                                  Qt::RoundCap));
            m_painter.drawLine(inside(line.from), inside(line.to));
        }
    }

private:
    QColor colour(core::Ink ink, double opacity = 1) const
    {
        QColor result(m_colours[static_cast<std::size_t>(ink)]);
        result.setAlphaF(static_cast<float>(opacity));
        return result;
    }

    QPointF inside(core::Point point) const
    {
        return {std::clamp(point.x, m_clip.left(), m_clip.right()),
                std::clamp(point.y, m_clip.top(), m_clip.bottom())};
    }

    /// A vector file spends hundreds of bytes on each change of colour, so there fills of one
    /// colour are gathered into one path.
    void fill(const QRectF& rect, const QColor& with)
    {
        const QRectF shown = rect & m_clip;
        if (shown.isEmpty())
            return;
        if (m_raster) {
            m_painter.fillRect(shown, with);
            return;
        }
        auto gathered = std::ranges::find(m_paths, with, &std::pair<QColor, QPainterPath>::first);
        if (gathered == m_paths.end())
            gathered = m_paths.emplace(gathered, with, QPainterPath());
        gathered->second.addRect(shown);
    }

    void flush()
    {
        for (auto& [with, path] : std::exchange(m_paths, {})) {
            path.setFillRule(Qt::WindingFill);
            m_painter.fillPath(path, with);
        }
    }

    void paintAsImage(const core::Strip& strip)
    {
        const QRectF rect = toQt(strip.rect);
        const QRectF shown = rect & m_clip;
        const auto width = strip.columns.size();
        const int height = strip.fades ? 1 : static_cast<int>(std::ceil(rect.height() / m_pixel));
        if (shown.isEmpty())
            return;

        // Each column is `above` down to its edge, one blended pixel, and `below` from there on.
        std::vector<QRgb> above(width), blended(width), below(width);
        std::vector<int> edges(width);
        for (std::size_t x = 0; x < width; ++x) {
            const core::Column& column = strip.columns[x];
            if (column.coverage < 0)
                continue;
            const double idle = (1.0 - column.coverage) * height;
            edges[x] = std::min(static_cast<int>(idle), height - 1);
            const double share = 1 - (idle - edges[x]);
            below[x] = m_colours[static_cast<std::size_t>(column.ink)];
            above[x] = scaled(below[x], faint);
            blended[x] = scaled(below[x], strip.fades ? share : std::lerp(faint, 1.0, share));
        }
        QImage image(static_cast<int>(width), height, QImage::Format_ARGB32_Premultiplied);
        for (int y = 0; y < height; ++y) {
            auto* line = reinterpret_cast<QRgb*>(image.scanLine(y));
#pragma omp simd
            for (std::size_t x = 0; x < width; ++x) {
                const QRgb upper = above[x];
                const QRgb lower = below[x];
                const QRgb edge = blended[x];
                line[x] = y < edges[x] ? upper : y > edges[x] ? lower : edge;
            }
        }
        if (!strip.fades && shown != rect) {
            const double scale = height / rect.height();
            image = image.copy(0, qRound((shown.top() - rect.top()) * scale), image.width(),
                               std::max(1, qRound(shown.height() * scale)));
        }
        if (m_raster && strip.fades &&
            std::ranges::count(strip.columns, core::Ink::Shade, &core::Column::ink) > 0) {
            // The shade is tall and has only paper behind it, and opaque lines are far quicker to
            // draw.
            QImage opaque(image.size(), QImage::Format_RGB32);
            opaque.fill(m_paper);
            QPainter(&opaque).drawImage(0, 0, image);
            image = opaque;
        }
        m_painter.drawImage(shown, image);
    }

    void paintAsRects(const core::Strip& strip)
    {
        const core::Rect& rect = strip.rect;
        const double levels = strip.fades ? 8 : std::max(4 * rect.height, 32.0);
        const auto lookOf = [&](std::size_t x) {
            const core::Column& column = strip.columns[x];
            return std::pair(column.coverage < 0 ? -1
                                                 : std::round(column.coverage * levels) / levels,
                             column.ink);
        };
        for (std::size_t from = 0, to = 0; from < strip.columns.size(); from = to) {
            while (to < strip.columns.size() && lookOf(to) == lookOf(from))
                ++to;
            const auto [coverage, ink] = lookOf(from);
            QRectF run(rect.x + static_cast<double>(from), rect.y, static_cast<double>(to - from),
                       rect.height);
            if (coverage < 0)
                continue;
            fill(run, colour(ink, strip.fades ? coverage : faint));
            run.setTop(run.bottom() - run.height() * coverage);
            if (!strip.fades)
                fill(run, colour(ink));
        }
    }

    /// Lines that rise to the right, or that fall.
    void hatch(const QRectF& rect, const QPen& pen, bool rises = true)
    {
        constexpr double pitch = 6;
        QList<QLineF> lines;
        const auto first = static_cast<int>(std::ceil((rect.left() - rect.height()) / pitch));
        const auto level = [&](double up) { return rises ? rect.bottom() - up : rect.top() + up; };
        for (int line = first; line * pitch < rect.right(); ++line) {
            const double x = line * pitch;
            const double from = std::max(0.0, rect.left() - x);
            const double to = std::min(rect.height(), rect.right() - x);
            lines.append({x + from, level(from), x + to, level(to)});
        }
        flush();
        m_painter.setPen(pen);
        m_painter.drawLines(lines);
    }

    /// A kernel is plain. An upload's lines rise, a download's fall, and other work has both.
    void paintPatterned(const core::Box& box, const QRectF& rect)
    {
        const QRectF inside = rect.adjusted(0.6, 0.6, -0.6, -0.6);
        flush();
        m_painter.setRenderHint(QPainter::Antialiasing);
        m_painter.setPen(
            QPen(m_theme.text, 1.2, box.shape == Shape::Sketch ? Qt::DashLine : Qt::SolidLine));
        m_painter.setBrush(m_paper);
        m_painter.drawRect(inside);
        const QPen pen(m_theme.text, box.ink == core::Ink::Memset ? 1.6 : 0.7);
        if (box.ink != core::Ink::Kernel && box.ink != core::Ink::Download)
            hatch(inside, pen, true);
        if (box.ink != core::Ink::Kernel && box.ink != core::Ink::Upload)
            hatch(inside, pen, false);
        m_painter.setRenderHint(QPainter::Antialiasing, false);
    }

    void paintEdged(const core::Box& box, const QRectF& rect)
    {
        const QColor edge = colour(box.ink);
        const QRectF inside = rect.adjusted(0.6, 0.6, -0.6, -0.6);
        flush();
        m_painter.setRenderHint(QPainter::Antialiasing);
        m_painter.setPen(QPen(edge, box.shape == Shape::Sketch ? 1.2 : 1.8));
        m_painter.setBrush(box.shape == Shape::Dot    ? edge
                           : box.shape == Shape::Ring ? m_paper
                                                      : m_theme.tint(edge, 0.3F));
        if (box.shape == Shape::Sketch)
            m_painter.drawRoundedRect(inside, 3, 3);
        else
            m_painter.drawEllipse(inside);
        m_painter.setRenderHint(QPainter::Antialiasing, false);
    }

    void paintBox(const core::Box& box)
    {
        const auto snapped = [&](double x) { return std::round(x / m_pixel) * m_pixel; };
        QRectF rect = toQt(box.rect);
        const double right = snapped(rect.right());
        rect.setLeft(snapped(rect.left()));
        // A gap keeps bars that touch from reading as one, where it takes little of their width.
        rect.setRight(right - ((box.shape == Shape::Bar || box.shape == Shape::Sketch) &&
                                       rect.width() >= 6 * m_pixel
                                   ? m_pixel
                                   : 0));
        const QRectF shown = rect & m_clip;
        const bool few = m_layer.boxes.size() <= mostRoundedBars;
        const bool rounded =
            box.shape == Shape::Bar && few && shown.width() >= 10 && shown.height() >= 10;
        if (shown.isEmpty())
            return;
        if (m_theme.isGrey && hasPattern(box.ink) && shown.width() >= 5 &&
            (box.shape == Shape::Bar || box.shape == Shape::Sketch)) {
            paintPatterned(box, shown);
            return;
        }
        if (box.shape == Shape::Dot || box.shape == Shape::Ring ||
            (box.shape == Shape::Sketch && few && shown.width() >= 5)) {
            paintEdged(box, box.shape == Shape::Sketch ? shown : rect);
            return;
        }
        if (box.shape != Shape::Outline && !rounded) {
            fill(rect, colour(box.ink, box.shape == Shape::Sketch ? 0.6 : box.opacity));
            if (box.shape == Shape::Hatched && shown.width() >= 10)
                hatch(shown, QPen(m_paper, 1));
            return;
        }
        flush();
        m_painter.setRenderHint(QPainter::Antialiasing);
        m_painter.setPen(rounded ? QPen(Qt::NoPen) : QPen(colour(box.ink), 1.5));
        m_painter.setBrush(rounded ? QBrush(colour(box.ink)) : QBrush());
        m_painter.drawRoundedRect(shown, 3, 3);
        m_painter.setRenderHint(QPainter::Antialiasing, false);
    }

    QPainter& m_painter;
    const core::Layer& m_layer;
    const Theme& m_theme;
    QRectF m_clip;
    bool m_raster;
    double m_pixel; ///< the device's, in the scene's units
    QColor m_paper;
    std::array<QRgb, core::inkCount> m_colours{};
    std::vector<std::pair<QColor, QPainterPath>> m_paths;
};

} // namespace

bool isRaster(const QPainter& painter)
{
    return painter.paintEngine()->type() == QPaintEngine::Raster;
}

void paintShapes(QPainter& painter, const core::Layer& layer, const Theme& theme)
{
    LayerPainter(painter, layer, theme).paint();
}

} // namespace ui
