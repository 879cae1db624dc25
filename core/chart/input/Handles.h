#pragma once
// Editing a scenario in its chart: what a press takes hold of, and what dropping it there means.

#include "core/chart/layout/Layout.h"
#include "core/scenario/Rewrite.h"

namespace core {

enum class Grasp {
    Body, ///< moves the bar
    Edge, ///< stretches it
    Ring, ///< draws a wait to another bar
};

struct Grip {
    Hit hit;
    Written written;
    Grasp grasp = Grasp::Body;
    Rect bar{};
    Point at{};
};

/// Empty unless a bar that a statement made is at the point.
std::optional<Grip> gripAt(const Layout& layout, Point point);

/// Makes a scenario's new text of its old one.
using TextRewrite = std::function<std::string(const std::string&)>;

TextRewrite removalOf(Written bar);

/// Follows the pointer over a scenario's bars. The window and the page give it their events before
/// they give them to the Controller, and show its sketch.
class BarDrag {
public:
    /// What letting go comes to. It has one of the two at most.
    struct Outcome {
        std::optional<Hit> clicked{};
        TextRewrite rewrite{};
    };

    /// False if no such bar is at the point.
    bool press(const Layout& layout, Point point);
    void move(const Layout& layout, Point point, const TextWidth& textWidth);
    Outcome release();

    bool isHeld() const { return m_isHeld; }
    /// Of the bar that is held, or else of that under the pointer.
    std::optional<Grasp> grasp() const;
    /// That bar's handles, or what dropping it would do.
    const Layer& sketch() const { return m_sketch; }

private:
    std::optional<Grip> m_grip;
    bool m_isHeld = false;
    bool m_hasMoved = false;
    Layer m_sketch{};
    TextRewrite m_rewrite;
};

} // namespace core
