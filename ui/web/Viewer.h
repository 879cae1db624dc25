#pragma once

#include "core/chart/Layout.h"
#include "core/records/Json.h"

namespace web {

/// The page's timeline: what is in view and chosen, and what the pointer and the keys do to that.
class Viewer {
public:
    enum class Range { OfWork, Kept };

    void show(std::shared_ptr<const core::Chart> chart, Range range);
    /// For the same chart with its findings.
    void replace(std::shared_ptr<const core::Chart> chart) { m_chart = std::move(chart); }
    /// Null until one is shown.
    const std::shared_ptr<const core::Chart>& chart() const { return m_chart; }
    core::Look& look() { return m_look; }
    /// Of small text, by ASCII code.
    void setLetterWidths(std::vector<double> widths) { m_letterWidths = std::move(widths); }

    void zoomTo(core::Span span);
    /// Selects it, and brings it into view.
    void reveal(core::Record record);
    void findNext();

    /// Takes a frame's size and the input since the last, and gives the scene, the tooltip and the
    /// details of the selection. It needs a chart.
    core::Json frame(const core::Json& request);

private:
    struct Drag {
        core::Point from;
        core::Viewport view;
        core::Nanos anchor = 0;
        double scroll = 0;
        bool measures = false;
        bool moved = false;
    };

    core::Layout layout() const;
    void take(const core::Json& event);
    void drag(Drag& drag, core::Point to);
    void click(core::Point point);
    void pressKey(const std::string& key);
    void zoom(double factor);
    void fit();
    void reveal(const core::Hit& hit);
    core::Json tooltipJson(const core::Layout& layout) const;
    core::Json detailsJson() const;

    std::shared_ptr<const core::Chart> m_chart;
    core::Look m_look;
    core::Frame m_frame{.width = 1200, .height = 500, .interactive = true};
    std::vector<double> m_letterWidths;
    std::optional<core::Point> m_pointer;
    std::optional<Drag> m_drag;
    std::optional<core::Hit> m_bar;
    std::optional<core::Span> m_measured;
};

} // namespace web
