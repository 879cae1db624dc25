#pragma once
// What a user has pointed at, chosen or noted, drawn over the chart.

#include "core/chart/layout/Layout.h"

namespace core {

struct Overlay {
    /// Each is outlined wherever it shows, with a line from its host call to it.
    std::vector<Record> lit{};
    std::optional<Span> range{};

    Index explained = none;          ///< the operation whose wait is drawn
    std::optional<Nanos> playhead{}; ///< what comes after it is veiled
    Layer sketch{};                  ///< of an edit that is under way
    std::vector<Record> outlined{};  ///< those of the line that an editor is on
    double veil = 0.72;              ///< how much of what follows the playhead is hidden
};

void addOverlay(Scene& scene, const Layout& layout, const Overlay& overlay,
                const TextWidth& textWidth);

/// The marker whose label, or whose arrow's head, is at the point.
std::optional<std::size_t> markerAt(const Layout& layout, double x, double y);

} // namespace core
