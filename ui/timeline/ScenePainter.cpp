#include "ui/ScenePainter.h"

#include "core/chart/SceneBuilder.h"
#include "ui/Widgets.h"

#include <QPainter>

namespace ui {
namespace {

using core::TextStyle;

constexpr int smallText = 12;

QRectF toQt(const core::Rect& rect)
{
    return {rect.x, rect.y, rect.width, rect.height};
}

void paintBox(QPainter& painter, const core::Box& box, const Theme& theme)
{
    QColor colour = theme.colour(box.ink);
    colour.setAlphaF(static_cast<float>(box.opacity));
    const QRectF rect = toQt(box.rect);
    if (box.shape == core::Shape::Outline) {
        painter.setPen(QPen(colour, 1.5));
        painter.setBrush(Qt::NoBrush);
        painter.drawRoundedRect(rect, 3, 3);
    } else if (box.shape == core::Shape::Bar && rect.width() >= 10 && rect.height() >= 10) {
        painter.setPen(Qt::NoPen);
        painter.setBrush(colour);
        painter.drawRoundedRect(rect, 3, 3);
    } else {
        painter.fillRect(rect, colour);
    }
}

QFont fontFor(const core::Label& label)
{
    if (label.style == TextStyle::Heading)
        return font(11, true);
    if (label.style == TextStyle::RowLabel)
        return font(label.rect.height < 20 ? 11 : 13);
    return font(label.style == TextStyle::OnBar ? 11 : smallText);
}

/// A bar shows its text, or its brief form, or nothing: a few letters and dots help nobody.
QString fittedText(const core::Label& label, const QFontMetricsF& metrics)
{
    const double room = label.rect.width - (label.style == TextStyle::OnBar ? 4 : 0);
    QString text = qt(label.text);
    if (metrics.horizontalAdvance(text) <= room)
        return text;
    if (label.style != TextStyle::OnBar || room >= 90)
        return metrics.elidedText(text, Qt::ElideRight, room);
    text = qt(label.brief);
    return metrics.horizontalAdvance(text) <= room ? text : QString();
}

void paintLabel(QPainter& painter, const core::Label& label, const Theme& theme)
{
    const bool onBar = label.style == TextStyle::OnBar;
    const bool centred = onBar || label.style == TextStyle::Centred;
    painter.setFont(fontFor(label));
    painter.setPen(onBar ? textOn(theme.colour(label.ink)) : theme.colour(label.ink));
    painter.drawText(toQt(label.rect),
                     Qt::TextDontClip | Qt::TextSingleLine | Qt::AlignVCenter |
                         (centred ? Qt::AlignHCenter : Qt::AlignLeft),
                     fittedText(label, QFontMetricsF(painter.font())));
}

/// Returns the badge's width.
double paintOrigin(QPainter& painter, const QRectF& area, const core::Chart& chart,
                   const Theme& theme)
{
    const QString text = qt(chart.summary.origin);
    const QColor colour = chart.trace->origin == core::Origin::Measured ? theme.good : theme.accent;
    painter.setFont(font(smallText, true));
    const double width = QFontMetricsF(painter.font()).horizontalAdvance(text) + 24;
    const QRectF badge(area.right() - width, area.top() + 4, width, 24);
    painter.setPen(Qt::NoPen);
    painter.setBrush(theme.tint(colour));
    painter.drawRoundedRect(badge, 12, 12);
    painter.setPen(colour);
    painter.drawText(badge, Qt::AlignCenter, text);
    return width;
}

} // namespace

void paintChart(QPainter& painter, const core::Layout& layout, const Theme& theme,
                const std::vector<core::Hit>& marked)
{
    const QFontMetricsF metrics(font(smallText));
    const core::TextWidth textWidth = [&](const std::string& text) {
        return metrics.horizontalAdvance(qt(text));
    };
    for (const core::Layer& layer : buildScene(layout, textWidth, marked)) {
        painter.save();
        painter.setRenderHint(QPainter::Antialiasing);
        painter.setClipRect(toQt(layer.clip).toRect(), Qt::IntersectClip);
        for (const core::Box& box : layer.boxes)
            paintBox(painter, box, theme);
        for (const core::Label& label : layer.labels)
            paintLabel(painter, label, theme);
        painter.restore();
    }
}

void paintHeadline(QPainter& painter, const QRectF& area, const core::Chart& chart,
                   const Theme& theme)
{
    painter.setRenderHint(QPainter::Antialiasing);
    const double room = area.width() - paintOrigin(painter, area, chart, theme);
    const QFont valueFont = font(26, true);
    const QFontMetricsF valueMetrics(valueFont);
    const QFontMetricsF captionMetrics(font(smallText));
    const auto& figures = chart.summary.headline;
    const auto widthOf = [&](const core::Figure& figure) {
        return std::max(valueMetrics.horizontalAdvance(qt(figure.value)),
                        captionMetrics.horizontalAdvance(qt(figure.caption)));
    };
    double spare = room;
    for (const core::Figure& figure : figures)
        spare -= widthOf(figure);
    const double gap = std::clamp(spare / static_cast<double>(figures.size()), 12.0, 64.0);

    double x = area.left();
    for (const core::Figure& figure : figures) {
        painter.setFont(valueFont);
        painter.setPen(figure.tone == core::Tone::Bad    ? theme.bad
                       : figure.tone == core::Tone::Good ? theme.good
                                                         : theme.text);
        painter.drawText(QPointF(x, area.top() + 26), qt(figure.value));
        painter.setFont(font(smallText));
        painter.setPen(figure.tone == core::Tone::Bad ? theme.bad : theme.muted);
        painter.drawText(QPointF(x, area.top() + 46), qt(figure.caption));
        x += std::round(widthOf(figure) + gap);
    }
}

} // namespace ui
