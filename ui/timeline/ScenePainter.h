#pragma once

#include "core/chart/drawing/Overlay.h"
#include "ui/Theme.h"

#include <QFontMetricsF>
#include <QStaticText>

#include <unordered_map>

class QPainter;

namespace ui {

/// The one way a chart is drawn, in the window and in pictures alike. It remembers shaped text, so
/// keep it from frame to frame, on one thread.
class ScenePainter {
public:
    void paint(QPainter& painter, const core::Layout& layout, const Theme& theme,
               const core::Overlay& overlay = {});
    void paint(QPainter& painter, const core::Scene& scene, const Theme& theme);
    /// Valid as long as this is.
    core::TextWidth textWidth();

private:
    struct Text {
        QStaticText shaped;
        double width = 0;
    };
    struct Face {
        QFont font;
        QFontMetricsF metrics;
        std::unordered_map<std::string, Text> texts{};

        const Text& shape(const std::string& text);
    };

    Face& face(int pixels, bool bold);
    void paintLabel(QPainter& painter, const core::Label& label, const core::Rect& clip,
                    const Theme& theme);

    std::map<std::pair<int, bool>, Face> m_faces;
};

} // namespace ui
