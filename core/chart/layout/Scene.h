#pragma once
// A picture as rectangles and text with colour roles. It is built without a window.

#include <cstdint>
#include <functional>
#include <string>
#include <vector>

namespace core {

inline constexpr int seriesCount = 7;

enum class Ink : std::uint8_t {
    Paper,
    Text,
    MutedText,
    Grid,
    Accent,
    Marker,
    Blocker, ///< a wait, and what caused it
    Kernel,
    Upload,
    Download,
    OtherCopy,
    Memset,
    Host,
    Range,
    Overhead,
    Faded, ///< a bar outside the search or the spotlight
    TwoEngines,
    ThreeEngines,
    Shade,
    Series, ///< the first of `seriesCount`, for streams or kernels
};
inline constexpr int inkCount = static_cast<int>(Ink::Series) + seriesCount;

struct Point {
    double x = 0;
    double y = 0;
};

struct Rect {
    double x = 0;
    double y = 0;
    double width = 0;
    double height = 0;

    double right() const { return x + width; }
    double bottom() const { return y + height; }
};

/// A Sketch is a pale bar with an edge. All predicted work is drawn so.
enum class Shape { Plain, Bar, Sketch, Hatched, Outline, Dot, Ring };

struct Box {
    Rect rect;
    Ink ink = Ink::Text;
    Shape shape = Shape::Plain;
    double opacity = 1;
};

struct Column {
    float coverage = -1; ///< the busy share; negative where there is nothing at all
    Ink ink = Ink::Text;
};

/// Records too narrow for bars, as one column for each pixel of the width. A column is filled from
/// the bottom by its coverage, and faintly above that: "something is here" without "busy".
struct Strip {
    Rect rect;
    std::vector<Column> columns{};
    bool fades = false; ///< coverage sets the opacity instead
};

struct Line {
    Point from;
    Point to;
    Ink ink = Ink::Text;
    bool dashed = false;
};

enum class TextStyle { RowLabel, Heading, Name, Small, Centred, Right, OnBar };

struct Label {
    Rect rect;
    std::string text;
    Ink ink = Ink::Text; ///< for OnBar, the bar's
    TextStyle style = TextStyle::Small;
    std::string brief{}; ///< for where the text does not fit
};

/// Strips are drawn first, then boxes in order, lines and labels, all within `clip`.
struct Layer {
    Rect clip;
    std::vector<Strip> strips{};
    std::vector<Box> boxes{};
    std::vector<Line> lines{};
    std::vector<Label> labels{};
};

using Scene = std::vector<Layer>;

/// The width in pixels of small text.
using TextWidth = std::function<double(const std::string&)>;

} // namespace core
