#pragma once
// Several runs, one under another on one axis. Each starts at 0, where the GPU work of its phase
// does.

#include "core/chart/layout/Layout.h"

namespace core {

inline constexpr std::size_t mostPanels = 64;

struct Panel {
    std::shared_ptr<const Chart> chart;
    std::string name{};
    Look look{};
    std::vector<Marker> markers{};
};

/// Only its streams' rows; or its engines', if the streams are many.
Look panelLook(const Chart& chart);

/// It refers to the panels.
class Stack {
public:
    struct Style {
        bool hasFigures = true;
        bool hasLegend = true;
    };

    /// Rows shrink together to fit the frame's height, as far as they can. Its scroll moves all
    /// but the axis and the legend.
    Stack(std::span<const Panel> panels, const Frame& frame, Style style);

    /// What shows all of every run.
    static Span extentOf(std::span<const Panel> panels);

    double naturalHeight() const { return m_natural; }
    double leastHeight() const { return m_least; }
    /// In the axis's time.
    Viewport viewport() const;

    struct Place {
        std::size_t panel;
        double y; ///< in that panel's layout
    };
    std::optional<Place> placeAt(double y) const;
    const Layout& layout(std::size_t panel) const { return m_layouts[panel]; }

    /// Where that layout starts.
    double topOf(std::size_t panel) const { return m_tops[panel]; }

    Scene scene(const TextWidth& textWidth) const;

private:
    Frame frameOf(const Panel& panel) const;
    Layer headingOf(std::size_t panel, const TextWidth& textWidth) const;

    std::span<const Panel> m_panels;
    Frame m_frame;
    Style m_style;
    double m_natural = 0;
    double m_least = 0;
    std::vector<Layout> m_layouts;
    std::vector<double> m_tops; ///< of each layout
};

} // namespace core
