#pragma once

#include "core/chart/layout/Scene.h"

#include <QColor>
#include <QFont>
#include <QIcon>

namespace ui {

inline constexpr int smallText = 12; ///< pixels

/// The colours of the window and of pictures. Those of the bars are Okabe and Ito's, which stay
/// distinct under the common kinds of colour blindness.
struct Theme {
    bool isDark = false;
    bool isGrey = false;
    double scale = 1; ///< of all text, and of the chart
    QColor paper;
    QColor panel;
    QColor line;
    QColor text;
    QColor muted;
    QColor accent;
    QColor good;
    QColor bad;
    QColor warning;
    QColor keyword;

    static Theme light();
    static Theme dark();
    /// Kinds of work differ in lightness alone.
    static Theme print();

    QColor colour(core::Ink ink) const;
    /// The paper with a little of `colour` in it.
    QColor tint(const QColor& colour, float amount = 0.14F) const;
};

/// Black or white, whichever reads better on `fill`.
QColor textOn(const QColor& fill);

/// The bundled font, so that text looks the same everywhere and shows on a host with no fonts.
QFont font(int pixels, bool bold = false);

QIcon programIcon();

/// Whether the palette that Qt started with, before any theme of ours, was dark.
bool startedDark();

/// The theme last given to `applyTheme`.
const Theme& theme();
/// The first call must come before any widget is made, or that keeps the system's font.
void applyTheme(const Theme& chosen);

/// Call it before Qt starts. On a host with no font configuration it gives Fontconfig an empty one,
/// since the fonts are bundled and its complaint would only mislead.
void prepareFonts();

} // namespace ui
