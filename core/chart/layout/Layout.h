#pragma once

#include "core/chart/layout/NoteBand.h"
#include "core/chart/layout/Scene.h"
#include "core/chart/model/Chart.h"
#include "core/chart/model/Look.h"
#include "core/chart/model/Viewport.h"

namespace core {

inline constexpr double legendHeight = 30;

/// A record in a row, or an instant on an overlap row.
struct Hit {
    std::size_t row = 0;
    Record record{}; ///< its index is `none` on an overlap row
    Nanos time = 0;
};

struct Frame {
    double width = 0;
    double height = 0;
    Span range{0, 1};
    double scroll = 0;
    bool interactive = false; ///< with an overview strip, and signs for what can be opened
    std::span<const Marker> markers{};
    bool hasLegend = true;

    // These are for one of several runs on one axis.
    bool hasAxis = true;
    double gutter = 0; ///< the least room for the rows' names
    Nanos origin = 0;  ///< what the axis calls 0
};

/// Where a chart's parts fall in a frame. Rows shrink to fit it, down to a size that can still be
/// read; past that they scroll. It refers to the chart, the look and the markers, which must
/// outlive it.
class Layout {
public:
    Layout(const Chart& chart, const Look& look, const Frame& frame);

    /// The heights at which no row has to shrink, and at which none has to scroll. The frame's own
    /// does not count.
    static double naturalHeight(const Chart& chart, const Look& look, Frame frame);
    static double leastHeight(const Chart& chart, const Look& look, Frame frame);

    const Frame& frame() const { return m_frame; }
    const Chart& chart() const { return m_chart; }
    const Look& look() const { return m_look; }
    bool isInteractive() const { return m_frame.interactive; }
    const Viewport& viewport() const { return m_viewport; }
    /// The whole trace across the same pixels.
    Viewport wholeView() const
    {
        return {m_chart.extent, m_viewport.left, m_viewport.width, &m_chart.folds};
    }
    Rect overview() const;
    /// A picture of several phases names them here. In the window it has no height.
    Rect phaseBand() const;
    Rect axis() const;
    /// Its tags count from the axis's bottom.
    const NoteBand& notes() const { return m_notes; }
    Rect body() const { return m_body; }
    Rect legend() const;
    /// How far the rows reach past the body.
    double overflow() const;

    bool shows(std::size_t row) const { return m_shown[row]; }
    /// These span the time strip, and may lie outside the body.
    Rect row(std::size_t index) const;
    Rect lane(std::size_t rowIndex, std::size_t laneIndex) const;
    std::optional<std::size_t> rowAt(double y) const;
    /// What is at the point, or within 3 pixels beside it.
    std::optional<Hit> hit(double x, double y) const;
    /// Where the record's bar is in this row, if the row shows and holds it.
    std::optional<Rect> bar(std::size_t rowIndex, Record record) const;

private:
    void placeRows(int streamPitch);

    const Chart& m_chart;
    const Look& m_look;
    Frame m_frame;
    std::vector<bool> m_shown;
    Rect m_body;
    Viewport m_viewport;
    NoteBand m_notes;
    std::vector<double> m_tops; ///< of each row, then the bottom of the last
    double m_foot = 0;
};

} // namespace core
