#include "ui/panels/PathBar.h"

#include "ui/Theme.h"
#include "ui/Widgets.h"

#include <QPainter>

namespace ui {
namespace {

constexpr double pathBarHeight = 10;
constexpr double keyHeight = 19;
constexpr double keyIndent = 14;

} // namespace

PathBar::PathBar(const core::Diagnosis& diagnosis)
{
    using enum core::Ink;
    constexpr std::array<core::Ink, core::pathPartNames.names.size()> inks{
        Kernel, Upload, Download, OtherCopy, Host, TwoEngines, MutedText, Blocker, Faded};
    const QFontMetricsF metrics(ui::font(smallText));
    QStringList spoken;
    for (const core::PathPart part : diagnosis.path.ranked()) {
        spoken << qt(core::pathPartLabels[part]) + ' ' +
                      qt(diagnosis.timeAndShare(diagnosis.path[part]));
        m_parts.push_back({spoken.back(), diagnosis.shareOf(diagnosis.path[part]),
                           inks[static_cast<std::size_t>(part)],
                           metrics.horizontalAdvance(spoken.back())});
    }
    setObjectName("path-bar");
    setAccessibleName("Breakdown of the critical path");
    setAccessibleDescription(spoken.join(", "));
    QSizePolicy wraps;
    wraps.setHorizontalPolicy(QSizePolicy::Ignored);
    wraps.setHeightForWidth(true);
    setSizePolicy(wraps);
}

std::vector<QPointF> PathBar::placeKeys(double width) const
{
    std::vector<QPointF> places;
    QPointF next(0, pathBarHeight + 4);
    for (const Part& part : m_parts) {
        const double needed = keyIndent + part.textWidth;
        if (next.x() > 0 && next.x() + needed > width)
            next = {0, next.y() + keyHeight};
        places.push_back(next);
        next.rx() += needed + 16;
    }
    return places;
}

int PathBar::heightForWidth(int width) const
{
    const std::vector<QPointF> places = placeKeys(width / theme().scale);
    return places.empty() ? 0 : qRound((places.back().y() + keyHeight) * theme().scale);
}

void PathBar::paintEvent(QPaintEvent*)
{
    QPainter painter(this);
    painter.scale(theme().scale, theme().scale);
    painter.setFont(ui::font(smallText));
    painter.setPen(theme().text);
    const double room = width() / theme().scale;
    const std::vector<QPointF> places = placeKeys(room);
    double x = 0;
    for (std::size_t i = 0; i < m_parts.size(); ++i) {
        const auto& [text, share, ink, textWidth] = m_parts[i];
        painter.fillRect(QRectF(x, 0, std::max(share * room - 1, 0.5), pathBarHeight),
                         theme().colour(ink));
        x += share * room;
        painter.fillRect(QRectF(places[i] + QPointF(0, 5), QSizeF(9, 9)), theme().colour(ink));
        painter.drawText(places[i] + QPointF(keyIndent, 14), text);
    }
}

} // namespace ui
