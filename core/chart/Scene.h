#pragma once

// A picture as rectangles and text with colour roles. It is built without a window.

#include <optional>
#include <string>
#include <vector>

namespace core {

enum class Ink {
    Text,
    MutedText,
    Grid,
    Kernel,
    Upload,
    Download,
    OtherCopy,
    Memset,
    Host,
    Overhead,
    TwoEngines,
    ThreeEngines,
    Shade,
};

struct Rect {
    double x = 0;
    double y = 0;
    double width = 0;
    double height = 0;
    double right() const { return x + width; }
    double bottom() const { return y + height; }
};

enum class Shape { Plain, Bar, Outline };

struct Box {
    Rect rect;
    Ink ink = Ink::Text;
    Shape shape = Shape::Plain;
    double opacity = 1;
};

enum class TextStyle { RowLabel, Heading, Small, Centred, OnBar };

struct Label {
    Rect rect;
    std::string text;
    Ink ink = Ink::Text; ///< for OnBar, the bar's
    TextStyle style = TextStyle::Small;
    std::string brief{}; ///< for where the text does not fit
};

/// Boxes are drawn in order, then labels, all within `clip`.
struct Layer {
    Rect clip;
    std::vector<Box> boxes{};
    std::vector<Label> labels{};
};

using Scene = std::vector<Layer>;

} // namespace core
