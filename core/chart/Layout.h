#pragma once

#include "core/chart/Chart.h"
#include "core/chart/Scene.h"
#include "core/chart/Viewport.h"

namespace core {

/// A record in a lane, or an instant on an overlap row.
struct Hit {
    std::size_t row = 0;
    Index record = none;
    Nanos time = 0;
};

/// Where a chart's parts fall in an area of a given size. Rows shrink to fit it, down to a size
/// that can still be read; past that they scroll.
class Layout {
public:
    Layout(const Chart& chart, double width, double height, Span range, double scroll = 0);
    /// The height at which no row has to shrink.
    static double naturalHeight(const Chart& chart);

    const Chart& chart() const { return m_chart; }
    const Viewport& viewport() const { return m_viewport; }
    Rect axis() const;
    Rect body() const { return m_body; }
    Rect legend() const;
    /// How far the rows reach past the body.
    double overflow() const;

    /// These span the time strip, and may lie outside the body.
    Rect row(std::size_t index) const;
    Rect lane(std::size_t rowIndex, std::size_t laneIndex) const;

    /// What is at the point, or within 3 pixels beside it.
    std::optional<Hit> hit(double x, double y) const;

private:
    const Chart& m_chart;
    Rect m_body;
    Viewport m_viewport;
    double m_scroll;
    std::vector<double> m_tops; ///< of each row, then the bottom of the last
};

} // namespace core
