#include "core/chart/layout/NoteBand.h"

#include <algorithm>

namespace core {
namespace {

/// On the wide side. The rows' places depend on it, and those are laid out with no font at hand.
double roughWidth(std::string_view text)
{
    double width = 0;
    for (const char c : text) {
        const auto byte = static_cast<unsigned char>(c);
        const auto isOneOf = [c](std::string_view letters) {
            return letters.find(c) != std::string_view::npos;
        };
        width += byte >= 0xE0          ? 12
                 : byte >= 0xC0        ? 9
                 : byte >= 0x80        ? 0
                 : isOneOf("MWmw@%")   ? 11
                 : isOneOf(" .,:'ijl") ? 3.6
                 : c < 'a'             ? 8
                                       : 6.8;
    }
    return width;
}

std::string labelOf(const Marker& marker)
{
    std::string note = printable(marker.note, 120);
    if (marker.kind != MarkerKind::Measure)
        return note;
    return (note.empty() ? "" : note + ": ") + formatDuration(std::abs(marker.end - marker.time));
}

} // namespace

NoteBand placeNotes(std::span<const Marker> markers, const Viewport& view, std::size_t mostLines)
{
    NoteBand band;
    std::vector<std::vector<Rect>> lines;
    for (std::size_t index = 0; index < markers.size(); ++index) {
        const Marker& marker = markers[index];
        const bool isSpan = marker.kind == MarkerKind::Range || marker.kind == MarkerKind::Measure;
        const Span span{marker.time, isSpan ? std::max(marker.time, marker.end) : marker.time};
        if (span.end < view.range.start || span.start > view.range.end || labelOf(marker).empty())
            continue;
        const double left = std::clamp(view.x(span.start), view.left, view.right() - 1);
        const double right = std::clamp(view.x(span.end), left, view.right());
        NoteTag tag{index, labelOf(marker), {}, left};
        const double width =
            std::min(std::max(roughWidth(tag.text) + 12, right - left), view.width);
        const double x = isSpan ? (left + right - width) / 2 : left;
        tag.rect = {std::max(view.left, std::min(x, view.right() - width)), 0, width,
                    noteLineHeight - 2};

        const auto meets = [&](const Rect& other) {
            return other.x < tag.rect.right() + 3 && tag.rect.x < other.right() + 3;
        };
        auto line = std::ranges::find_if(
            lines, [&](const auto& taken) { return std::ranges::none_of(taken, meets); });
        if (line == lines.end() && lines.size() == mostLines) {
            ++band.leftOut;
            continue;
        }
        line = line == lines.end() ? lines.emplace(line) : line;
        tag.rect.y = static_cast<double>(line - lines.begin()) * noteLineHeight;
        line->push_back(tag.rect);
        band.tags.push_back(std::move(tag));
    }
    band.height = static_cast<double>(lines.size() + (band.leftOut > 0 ? 1 : 0)) * noteLineHeight;
    return band;
}

} // namespace core
