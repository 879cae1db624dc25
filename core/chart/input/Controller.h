#pragma once

#include "core/chart/details/Tooltip.h"
#include "core/chart/drawing/Overlay.h"
#include "core/chart/input/Navigation.h"
#include "core/chart/input/Selection.h"
#include "core/chart/input/ViewHistory.h"

namespace core {

inline constexpr double zoomStep = 1.4; ///< of one press of a key
inline constexpr double panStep = 80;   ///< pixels
inline constexpr double leastDrag = 10; ///< pixels; a click may slip by less

/// The magnification for a turn of the wheel, of which a notch is 120.
double zoomOfTurn(double turn);

/// A timeline that a user can move: what is in view, pointed at and selected, and what the pointer
/// and the keys do to that. The window and the page derive from it, pass their events on, and
/// paint. Points are in the chart's units.
class Controller {
public:
    struct Modifiers {
        bool shift = false;
        bool control = false;
    };
    enum class Move { Jump, Gradual };

    /// It refers to the selection.
    explicit Controller(Selection& selection) : m_selection(selection) {}
    virtual ~Controller() = default;

    /// Shows its work, with nothing selected.
    void setChart(std::shared_ptr<const Chart> chart, std::vector<Marker> markers);
    /// For the same rows with other figures. The view and the selection stay.
    void refocus(std::shared_ptr<const Chart> chart);
    /// Null until there is one. Until then, the calls that move the view do nothing.
    const std::shared_ptr<const Chart>& chart() const { return m_chart; }
    /// There must be a chart.
    Layout chartLayout() const;

    /// The user's. The layout's may have fewer rows, so that the streams are in view.
    const Look& look() const { return m_look; }
    void setLook(Look look);
    const std::vector<Marker>& markers() const { return m_markers; }
    void setMarkers(std::vector<Marker> markers);

    Span range() const { return m_range; }
    void setRange(Span range, Move move = Move::Jump);
    /// Of the rows, in pixels. It is kept within what they allow.
    void setScroll(double scroll);
    /// At the pointer, or without one at the selection or the middle.
    void zoom(double factor);
    void pan(double pixels);
    void zoomTo(Span span);
    /// To the selection, or without one to the work.
    void fit();
    void back();
    void forward();

    const std::optional<Hit>& selected() const { return m_selection.bar(); }
    const std::optional<Span>& selectedRange() const { return m_selection.range(); }
    std::optional<Span> selectedSpan() const;
    void select(const std::optional<Hit>& hit) { m_selection.selectBar(hit); }
    void selectRange(Span range) { m_selection.selectRange(range); }
    /// Selects it and brings it into view. There must be a chart.
    void reveal(const Hit& hit);
    void reveal(Record record);
    /// Reveals the next record that the look's search names. If there is none, it selects nothing.
    bool revealMatch(bool backwards);

    const std::optional<Point>& pointer() const { return m_pointer; }
    void setPointer(std::optional<Point> pointer);
    std::optional<Hit> hovered() const;
    /// What is shown for the bar, the note or the gap under the pointer.
    std::optional<Tooltip> tooltip() const;
    /// What the pointer and the selection light up.
    Overlay overlay() const;

protected:
    enum class Changed { Hover, View, Look, Markers, Chart };

    /// The width and the height that the chart has now.
    virtual Point chartSize() const = 0;
    virtual void changed(Changed /*what*/) {}

    // The events. They need a chart.
    void press(Point point, Modifiers modifiers);
    void movePointer(Point point);
    void release();
    /// Ends a press with no click, as when a browser takes a touch for scrolling.
    void dropDrag() { m_drag.reset(); }
    void doubleClick(Point point);
    /// A turn is positive to the left and away from the user.
    void turnWheel(Point point, Point turn, Modifiers modifiers);
    /// To the next bar, as an arrow key does.
    void step(Direction direction);

    /// Chooses the rows anew. Call it once the chart's size has changed.
    void tidy();
    bool isPanning() const { return m_drag && m_drag->hasMoved && m_drag->kind == DragKind::Pan; }

private:
    enum class DragKind { Pan, Measure, ZoomTo, Overview };
    struct Drag {
        DragKind kind;
        Point from;
        Viewport view; ///< at the press, as the scroll is
        double scroll = 0;
        Nanos anchor = 0;
        bool hasMoved = false;
    };

    void click(Point point);

    Selection& m_selection;
    std::shared_ptr<const Chart> m_chart;
    Look m_look;
    Look m_tidied;
    Span m_seen{};                    ///< the time that has been in view, whose rows stay
    std::set<std::string> m_keptOpen; ///< the groups that the user has opened
    std::vector<Marker> m_markers;
    Span m_range{0, 1};
    double m_scroll = 0;
    ViewHistory m_history;
    std::optional<Point> m_pointer;
    std::optional<Drag> m_drag;
};

} // namespace core
