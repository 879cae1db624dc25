#include "ui/timeline/ScenePainter.h"

#include "core/chart/drawing/SceneBuilder.h"
#include "ui/Widgets.h"
#include "ui/timeline/Shapes.h"

#include <QPainter>

namespace ui {
namespace {

using core::TextStyle;

constexpr std::size_t mostRememberedTexts = 4000;

} // namespace

const ScenePainter::Text& ScenePainter::Face::shape(const std::string& text)
{
    const auto [entry, isNew] = texts.try_emplace(text);
    if (isNew) {
        entry->second.shaped.setTextFormat(Qt::PlainText);
        entry->second.shaped.setText(qt(text));
        entry->second.width = metrics.horizontalAdvance(qt(text));
    }
    return entry->second;
}

ScenePainter::Face& ScenePainter::face(int pixels, bool bold)
{
    auto found = m_faces.find({pixels, bold});
    if (found == m_faces.end()) {
        const QFont made = font(pixels, bold);
        found = m_faces.emplace(std::pair(pixels, bold), Face{made, QFontMetricsF(made)}).first;
    }
    return found->second;
}

void ScenePainter::paintLabel(QPainter& painter, const core::Label& label, const core::Rect& clip,
                              const Theme& theme)
{
    const core::Rect& rect = label.rect;
    const bool onBar = label.style == TextStyle::OnBar;
    const bool heading = label.style == TextStyle::Heading;
    const bool isName = label.style == TextStyle::Name;
    const int rowText = rect.height < 18 ? 11 : 13;
    Face& used = face(onBar || heading                               ? 11
                      : label.style == TextStyle::RowLabel || isName ? rowText
                                                                     : smallText,
                      heading || isName);
    const double top = std::round(rect.y + (rect.height - used.metrics.height()) / 2);
    if (top + 2 < clip.y || top + used.metrics.ascent() > clip.bottom())
        return;

    // A short bar shows its text, its brief form or nothing: a few letters and dots help nobody.
    const double room = rect.width - (onBar ? 4 : 0);
    const Text* text = &used.shape(label.text);
    if (text->width > room && onBar && room < 90) {
        text = &used.shape(label.brief);
    } else if (text->width > room) {
        const double rounded = std::floor(room / 8) * 8; // so that the same few texts recur
        text = &used.shape(
            used.metrics
                .elidedText(qt(label.text),
                            label.style == TextStyle::RowLabel ? Qt::ElideMiddle : Qt::ElideRight,
                            rounded)
                .toStdString());
    }
    if (text->width > room || text->width == 0)
        return;

    const double spare = rect.width - text->width;
    const bool centred = onBar || label.style == TextStyle::Centred;
    const QPointF corner(std::round(rect.x + (centred                           ? spare / 2
                                              : label.style == TextStyle::Right ? spare
                                                                                : 0)),
                         top);
    const bool onPattern =
        onBar && theme.isGrey && (label.ink == core::Ink::Paper || hasPattern(label.ink));
    if (onPattern)
        painter.fillRect(QRectF(corner.x() - 2, rect.y + std::max(1.5, (rect.height - 13) / 2),
                                text->width + 4, std::min(13.0, rect.height - 3)),
                         theme.paper);
    const QColor colour = onPattern ? theme.text
                          : onBar   ? textOn(theme.colour(label.ink))
                                    : theme.colour(label.ink);
    if (painter.font() != used.font)
        painter.setFont(used.font);
    if (painter.pen().style() == Qt::NoPen || painter.pen().color() != colour)
        painter.setPen(colour);
    if (isRaster(painter))
        painter.drawStaticText(corner, text->shaped);
    else
        painter.drawText(corner + QPointF(0, used.metrics.ascent()), text->shaped.text());
}

core::TextWidth ScenePainter::textWidth()
{
    return [this](const std::string& text) { return face(smallText, false).shape(text).width; };
}

void ScenePainter::paint(QPainter& painter, const core::Layout& layout, const Theme& theme,
                         const core::Overlay& overlay)
{
    core::Scene scene = buildScene(layout, textWidth());
    addOverlay(scene, layout, overlay, textWidth());
    paint(painter, scene, theme);
}

void ScenePainter::paint(QPainter& painter, const core::Scene& scene, const Theme& theme)
{
    for (auto& [key, used] : m_faces) {
        if (used.texts.size() > mostRememberedTexts)
            used.texts.clear();
    }
    painter.save();
    for (const core::Layer& layer : scene) {
        paintShapes(painter, layer, theme);
        for (const core::Label& label : layer.labels)
            paintLabel(painter, label, layer.clip, theme);
    }
    painter.restore();
}

} // namespace ui
