#pragma once
// Placing and editing the user's notes: markers, notes on bars, arrows, named ranges and measures.

#include "core/chart/layout/Layout.h"

#include <QAbstractScrollArea>

class QMenu;

namespace ui {

class TimelineView;

/// A chart in a view, which takes notes.
class NoteBoard {
public:
    virtual ~NoteBoard() = default;

    virtual QAbstractScrollArea& area() = 0;
    /// Its frame has the notes. Empty if the chart has gone.
    virtual std::optional<core::Layout> noteLayout() const = 0;
    /// From the area's pixels to that layout's units.
    virtual QPointF toChart(QPointF inViewport) const = 0;
    virtual void setNotes(std::vector<core::Marker> markers) = 0;
    virtual void setSketch(core::Layer sketch) = 0;
};

/// At the pointer; else at the start of the selection; else in the middle of the view.
void addMarker(TimelineView& view);
void editMarker(NoteBoard& board, std::size_t index);
void listMarkers(TimelineView& view, QMenu& menu);

/// For a context menu that opens at this point.
void addNoteActions(NoteBoard& board, QMenu& menu, QPointF point,
                    std::optional<core::Span> selection);

} // namespace ui
