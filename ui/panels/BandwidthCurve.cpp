#include "ui/panels/BandwidthCurve.h"

#include "ui/Widgets.h"

#include <QPainter>

#include <cmath>

namespace ui {
namespace {

using core::Ink;
using core::TextStyle;

/// Powers of two: from 1 KiB to 64 MiB.
constexpr int firstPower = 10;
constexpr int lastPower = 26;

struct Series {
    const core::Curve& curve;
    Ink ink;
    bool dashed;
    const char* name;
    double copies = 1;

    double speedAt(int power) const
    {
        const double bytes = copies * std::exp2(power);
        return bytes / curve.timeFor(bytes);
    }
};

} // namespace

BandwidthCurve::BandwidthCurve(const core::Profile& profile, QWidget* parent)
    : QWidget(parent), m_link(profile.link), m_bothWays(profile.hardware.copyEngines == 2)
{
    setObjectName("bandwidth-curve");
    setAccessibleName("Copy speed against size");
    setSizePolicy(QSizePolicy::Preferred, QSizePolicy::Fixed);
    QStringList lines;
    for (int power = firstPower; power <= lastPower; power += 4) {
        const auto speed = [&](const core::Curve& curve) {
            return qt(core::formatBandwidth(Series{curve, {}, false, ""}.speedAt(power)));
        };
        lines << qt(core::formatBytes(std::int64_t{1} << power)) + ": " + speed(m_link.upload) +
                     " up, " + speed(m_link.download) + " down";
    }
    setToolTip(lines.join('\n'));
    setAccessibleDescription(toolTip());
}

QSize BandwidthCurve::sizeHint() const
{
    return {0, qRound(176 * theme().scale)};
}

void BandwidthCurve::paintEvent(QPaintEvent*)
{
    std::vector<Series> all{{m_link.upload, Ink::Upload, false, "Upload"},
                            {m_link.download, Ink::Download, false, "Download"},
                            {m_link.pageableUpload, Ink::Upload, true, nullptr},
                            {m_link.pageableDownload, Ink::Download, true, nullptr}};
    if (m_bothWays)
        all.push_back({m_link.bothWays, Ink::Text, false, "Both at once", 2});
    double most = 0;
    for (const Series& series : all)
        most = std::max(most, series.curve.peakSpeed());
    const double decade = std::pow(10, std::floor(std::log10(most / 2)));
    const double step = decade * std::ceil(most / 2 / decade);

    const QSizeF room = QSizeF(size()) / theme().scale;
    core::Layer layer{{0, 0, room.width(), room.height()}};
    const core::Rect plot{28, 24, room.width() - 32, room.height() - 84};
    const auto x = [&](int power) {
        return plot.x + plot.width * (power - firstPower) / (lastPower - firstPower);
    };
    const auto y = [&](double speed) { return plot.bottom() - plot.height * speed / (2 * step); };
    layer.labels.push_back(
        {{0, 0, room.width(), 16}, "GB/s against the size of a copy", Ink::MutedText});
    for (const double speed : {0.0, step, 2 * step}) {
        layer.boxes.push_back({{plot.x, std::floor(y(speed)), plot.width, 1}, Ink::Grid});
        layer.labels.push_back({{0, y(speed) - 8, plot.x - 4, 16},
                                QString::number(speed).toStdString(),
                                Ink::MutedText,
                                TextStyle::Right});
    }
    for (const int power : {firstPower, 18, lastPower}) {
        const TextStyle style = power == firstPower  ? TextStyle::Small
                                : power == lastPower ? TextStyle::Right
                                                     : TextStyle::Centred;
        layer.labels.push_back({{plot.x, plot.bottom() + 2, plot.width, 16},
                                core::formatBytes(std::int64_t{1} << power),
                                Ink::MutedText,
                                style});
    }

    int entries = 0;
    const auto addKey = [&](const char* name, Ink ink, bool dashed) {
        const core::Point at{entries % 2 == 0 ? 0 : room.width() / 2,
                             plot.bottom() + (entries < 2 ? 32 : 49)};
        layer.lines.push_back({{at.x + 1, at.y}, {at.x + 18, at.y}, ink, dashed});
        layer.labels.push_back(
            {{at.x + 23, at.y - 8, room.width() / 2 - 23, 16}, name, Ink::MutedText});
        ++entries;
    };
    for (const Series& series : all) {
        for (int power = firstPower; power < lastPower; power += 2)
            layer.lines.push_back({{x(power), y(series.speedAt(power))},
                                   {x(power + 2), y(series.speedAt(power + 2))},
                                   series.ink,
                                   series.dashed});
        if (series.name != nullptr)
            addKey(series.name, series.ink, false);
    }
    addKey("Pageable", Ink::MutedText, true);

    QPainter painter(this);
    painter.scale(theme().scale, theme().scale);
    m_painter.paint(painter, {layer}, theme());
}

} // namespace ui
