#pragma once

#include "core/chart/details/Tooltip.h"
#include "core/chart/layout/Scene.h"
#include "core/sweep/Sweep.h"

namespace core {

/// A sweep as a line plot of GPU time or, with two axes, as a heat map of the speed-up. Values
/// stand evenly spaced along an axis. It refers to the sweep, which must outlive it.
class SweepPlot {
public:
    SweepPlot(const Sweep& sweep, double width, double height);

    Scene scene(const TextWidth& textWidth, std::optional<std::size_t> lit = {}) const;
    /// The finished point whose column or cell holds this place.
    std::optional<std::size_t> pointAt(double x, double y) const;
    /// A point's column, or its cell.
    Rect cell(std::size_t index) const;

private:
    double y(Nanos time) const;
    void addTimeAxis(Layer& layer) const;
    void addLines(Layer& layer, Layer& marks) const;
    void addCells(Layer& layer) const;
    void addValues(Layer& layer, const TextWidth& textWidth) const;
    void addLegend(Layer& layer, const TextWidth& textWidth) const;

    const Sweep& m_sweep;
    Rect m_whole;
    Rect m_plot;
    double m_least = 0; ///< of the time axis; above 0 if that is logarithmic
    double m_most = 1;
};

Tooltip describePoint(const Sweep& sweep, const SweepPoint& point);

} // namespace core
