#include "ui/Theme.h"

#include <QApplication>
#include <QFile>
#include <QFontDatabase>
#include <QPalette>

namespace ui {
namespace {

Theme& current()
{
    static Theme chosen = Theme::light();
    return chosen;
}

QPalette paletteFor(const Theme& theme)
{
    QPalette palette(theme.panel, theme.panel);
    palette.setColor(QPalette::Base, theme.paper);
    palette.setColor(QPalette::ToolTipBase, theme.paper);
    palette.setColor(QPalette::Highlight, theme.accent);
    palette.setColor(QPalette::HighlightedText, textOn(theme.accent));
    palette.setColor(QPalette::PlaceholderText, theme.muted);
    for (const auto role :
         {QPalette::WindowText, QPalette::Text, QPalette::ButtonText, QPalette::ToolTipText}) {
        palette.setColor(role, theme.text);
        palette.setColor(QPalette::Disabled, role, theme.muted);
    }
    return palette;
}

QString styleSheetFor(const Theme& theme)
{
    QFile file(":/style.qss");
    QString sheet = file.open(QFile::ReadOnly) ? QString::fromUtf8(file.readAll()) : QString();
    const std::initializer_list<std::pair<const char*, QColor>> colours{
        {"@paper", theme.paper},
        {"@panel", theme.panel},
        {"@line", theme.line},
        {"@text", theme.text},
        {"@muted", theme.muted},
        {"@onAccent", textOn(theme.accent)},
        {"@accentTint", theme.tint(theme.accent)},
        {"@accent", theme.accent},
        {"@badTint", theme.tint(theme.bad)},
        {"@bad", theme.bad},
        {"@warningTint", theme.tint(theme.warning)}};
    for (const auto& [name, colour] : colours)
        sheet.replace(name, colour.name());
    return sheet;
}

} // namespace

Theme Theme::light()
{
    return {.isDark = false,
            .paper = 0xFFFFFF,
            .panel = 0xF7F8FA,
            .line = 0xDDE1E6,
            .text = 0x1B2330,
            .muted = 0x626D7C,
            .accent = 0x0072B2,
            .good = 0x00734F,
            .bad = 0xB8322A,
            .warning = 0xE69F00,
            .keyword = 0x7A3EAA};
}

Theme Theme::dark()
{
    return {.isDark = true,
            .paper = 0x171B21,
            .panel = 0x1F242C,
            .line = 0x363D48,
            .text = 0xE7EAEE,
            .muted = 0x9BA5B3,
            .accent = 0x56B4E9,
            .good = 0x4FD1A5,
            .bad = 0xFF8A80,
            .warning = 0xE69F00,
            .keyword = 0xC9A2F2};
}

QColor Theme::tint(const QColor& colour, float amount) const
{
    return QColor::fromRgbF(std::lerp(paper.redF(), colour.redF(), amount),
                            std::lerp(paper.greenF(), colour.greenF(), amount),
                            std::lerp(paper.blueF(), colour.blueF(), amount));
}

QColor Theme::colour(core::Ink ink) const
{
    using enum core::Ink;
    switch (ink) {
    case Text: return text;
    case MutedText: return muted;
    case Grid: return tint(line, 0.6F);
    case Kernel: return isDark ? 0x1DB588 : 0x00875F;
    case Upload: return accent;
    case Download: return 0xCC79A7;
    case OtherCopy: return 0x7A68B5;
    case Memset: return 0xD55E00;
    case Host: return isDark ? 0x566070 : 0x6F7A89;
    case Overhead: return isDark ? 0x8A6F5C : 0xC9B2A0;
    case TwoEngines: return 0xF5B840;
    case ThreeEngines: return 0xC77700;
    case Shade: return tint(0xF5B840, isDark ? 0.16F : 0.22F);
    }
    return text;
}

QColor textOn(const QColor& fill)
{
    const float brightness = 0.3F * fill.redF() + 0.59F * fill.greenF() + 0.11F * fill.blueF();
    return brightness > 0.5F ? QColor(0x10151C) : QColor(Qt::white);
}

QFont font(int pixels, bool bold)
{
    static const QString family = [] {
        QFontDatabase::addApplicationFont(":/fonts/Inter-SemiBold.otf");
        const int id = QFontDatabase::addApplicationFont(":/fonts/Inter-Regular.otf");
        return QFontDatabase::applicationFontFamilies(id).value(0);
    }();
    QFont result(family);
    result.setPixelSize(pixels);
    result.setWeight(bold ? QFont::DemiBold : QFont::Normal);
    result.setHintingPreference(QFont::PreferVerticalHinting);
    result.setStyleStrategy(QFont::NoSubpixelAntialias);
    return result;
}

const Theme& theme()
{
    return current();
}

void applyTheme(const Theme& chosen)
{
    current() = chosen;
    QApplication::setStyle("Fusion");
    QApplication::setFont(font(13));
    QApplication::setPalette(paletteFor(chosen));
    qApp->setStyleSheet(styleSheetFor(chosen));
}

} // namespace ui
