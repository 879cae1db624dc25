#pragma once

#include "core/chart/drawing/Stack.h"
#include "ui/Theme.h"

namespace ui {

inline constexpr int smallestPicture = 200;
inline constexpr int largestPicture = 16'000; ///< pixels each way
inline constexpr int smallestType = 50;       ///< percent
inline constexpr int largestType = 400;

/// What a picture can do without. Whether it was measured or predicted always stays.
enum class PicturePart { Title, Settings, Figures, Legend, Findings };
inline constexpr core::EnumNames<PicturePart, 5> picturePartNames{
    {"title", "settings", "figures", "legend", "findings"}};

enum class PictureStyle { Light, Dark, Print };
inline constexpr core::EnumNames<PictureStyle, 3> pictureStyleNames{{"light", "dark", "print"}};

enum class Preset { Slide, Column };
inline constexpr core::EnumNames<Preset, 2> presetNames{{"slide", "column"}};

struct PictureOptions {
    core::Span range{0, 1}; ///< with panels, from each one's start
    core::Look look{};
    bool withBaseline = true;
    Theme theme = Theme::light();
    int width = 2400;
    int height = 0; ///< 0 gives the rows the room that they need
    std::vector<core::Marker> markers{};

    /// Several runs on one axis, in place of the chart with its own look and markers.
    std::vector<core::Panel> panels{};
    std::string title{};   ///< in place of the usual one
    std::string caption{}; ///< in place of the settings
    std::set<PicturePart> hidden{};
    int typeSize = 100;                 ///< percent
    core::Index explained = core::none; ///< the operation whose wait is drawn
    bool showsPath = false;             ///< all but the critical path fades
    bool isPlayback = false;            ///< a PDF gets a page for each operation's end

    /// A blank picture must not give its answer away.
    bool shows(PicturePart part) const
    {
        return !hidden.contains(part) &&
               (!look.isBlank || part == PicturePart::Title || part == PicturePart::Settings);
    }

    PictureStyle style() const
    {
        return theme.isGrey   ? PictureStyle::Print
               : theme.isDark ? PictureStyle::Dark
                              : PictureStyle::Light;
    }
    void setStyle(PictureStyle chosen)
    {
        theme = chosen == PictureStyle::Print  ? Theme::print()
                : chosen == PictureStyle::Dark ? Theme::dark()
                                               : Theme::light();
    }

    void use(Preset preset)
    {
        using enum PicturePart;
        const bool isSlide = preset == Preset::Slide;
        // A column is 3.5 inches at 600 dots to the inch, where the small type is then 7 points.
        width = isSlide ? 1920 : 2100;
        height = isSlide ? 1080 : 0;
        typeSize = isSlide ? 160 : 280;
        hidden = isSlide ? std::set{Findings} : std::set{Title, Settings, Figures, Findings};
        setStyle(isSlide ? PictureStyle::Light : PictureStyle::Print);
    }
};

} // namespace ui
