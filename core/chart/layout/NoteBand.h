#pragma once
// The user's notes have their labels in a band of their own, between the axis and the rows. It
// grows by a line wherever two would meet, so none covers another, the axis or a bar.

#include "core/chart/layout/Scene.h"
#include "core/chart/model/Viewport.h"
#include "core/trace/Trace.h"

#include <span>

namespace core {

inline constexpr double noteLineHeight = 20;

struct NoteTag {
    std::size_t marker = 0;
    std::string text;
    Rect rect{};  ///< from the band's top
    double x = 0; ///< of what it points at
};

struct NoteBand {
    std::vector<NoteTag> tags{};
    double height = 0;
    std::size_t leftOut = 0; ///< for want of lines; the last line says so
};

NoteBand placeNotes(std::span<const Marker> markers, const Viewport& view, std::size_t mostLines);

} // namespace core
