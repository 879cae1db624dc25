#include "ui/timeline/Notes.h"

#include "core/chart/drawing/Overlay.h"
#include "core/chart/drawing/TieScene.h"
#include "core/chart/input/Navigation.h"
#include "ui/Widgets.h"
#include "ui/timeline/TimelineView.h"

#include <QInputDialog>
#include <QMenu>
#include <QMouseEvent>

namespace ui {
namespace {

using core::MarkerKind;

std::optional<std::string> askForNote(NoteBoard& board, const QString& prompt,
                                      const std::string& note)
{
    bool accepted = false;
    const QString text = QInputDialog::getText(&board.area(), "Note", prompt, QLineEdit::Normal,
                                               qt(note), &accepted);
    return accepted ? std::optional(core::printable(text.trimmed().toStdString(), 1000))
                    : std::nullopt;
}

bool needsText(const core::Marker& marker)
{
    return marker.kind != MarkerKind::Arrow && marker.kind != MarkerKind::Measure;
}

/// Empty once the chart has gone.
std::pair<const core::Trace*, std::vector<core::Marker>> notesOn(const NoteBoard& board)
{
    const std::optional<core::Layout> layout = board.noteLayout();
    if (!layout)
        return {};
    const std::span<const core::Marker> markers = layout->frame().markers;
    return {layout->chart().trace.get(), {markers.begin(), markers.end()}};
}

void place(NoteBoard& board, core::Marker marker, const QString& prompt)
{
    // Another run may come into view behind the dialog.
    const core::Trace* trace = notesOn(board).first;
    const std::optional<std::string> note = askForNote(board, prompt, marker.note);
    auto [now, markers] = notesOn(board);
    if (!note || now != trace)
        return;
    marker.note = note->empty() && needsText(marker) ? marker.note : *note;
    markers.insert(std::ranges::upper_bound(markers, marker.time, {}, &core::Marker::time), marker);
    board.setNotes(std::move(markers));
}

void removeMarker(NoteBoard& board, std::size_t index)
{
    std::vector<core::Marker> markers = notesOn(board).second;
    if (index < markers.size())
        markers.erase(markers.begin() + static_cast<std::ptrdiff_t>(index));
    board.setNotes(std::move(markers));
}

/// Follows the pointer from where an arrow starts. A click ends it there, and any key drops it.
class ArrowDrawing : public QObject {
public:
    ArrowDrawing(NoteBoard& board, core::Marker start, QPointF from)
        : QObject(&board.area()), m_board(board), m_arrow(std::move(start)), m_from(from)
    {
        board.area().installEventFilter(this);
        board.area().viewport()->installEventFilter(this);
        board.area().setFocus();
    }

protected:
    bool eventFilter(QObject* /*watched*/, QEvent* event) override
    {
        const QEvent::Type type = event->type();
        if (type != QEvent::MouseMove && type != QEvent::MouseButtonPress &&
            type != QEvent::KeyPress)
            return false;
        const std::optional<core::Layout> shown = m_board.noteLayout();
        if (!shown)
            return false;
        const core::Layout& layout = *shown;
        const QPointF to = type == QEvent::KeyPress
                               ? QPointF()
                               : m_board.toChart(static_cast<QMouseEvent*>(event)->position());
        core::Layer sketch{layout.body()};
        if (type == QEvent::MouseMove) {
            addArrow(sketch, {m_from.x(), m_from.y()}, {to.x(), to.y()}, core::Ink::Marker);
            m_board.setSketch(std::move(sketch));
            return true;
        }
        m_board.setSketch({});
        m_board.area().removeEventFilter(this);
        m_board.area().viewport()->removeEventFilter(this);
        if (const std::optional<std::size_t> row = layout.rowAt(to.y())) {
            m_arrow.end = std::max<core::Nanos>(0, snappedTime(layout, to.x(), to.y()));
            m_arrow.endRow = layout.chart().rows[*row].key;
            afterThisEvent(m_board.area(), [&board = m_board, arrow = m_arrow] {
                place(board, arrow, "The arrow's label, if it has one");
            });
        }
        deleteLater();
        return true;
    }

private:
    NoteBoard& m_board;
    core::Marker m_arrow;
    QPointF m_from;
};

} // namespace

void addMarker(TimelineView& view)
{
    if (!view.chart())
        return;
    const core::Nanos middle = view.range().start + view.range().length() / 2;
    const std::optional<core::Point> pointer = view.pointer();
    const core::Nanos time = pointer
                                 ? snappedTime(view.chartLayout(), pointer->x, pointer->y)
                                 : view.selectedSpan().value_or(core::Span{middle, middle}).start;
    place(view,
          {std::max<core::Nanos>(time, 0), "Marker " + std::to_string(view.markers().size() + 1)},
          "Note at " + qt(core::formatInstant(time, 1, time)));
}

void editMarker(NoteBoard& board, std::size_t index)
{
    std::vector<core::Marker> markers = notesOn(board).second;
    const bool goesWithText = needsText(markers.at(index));
    const auto note = askForNote(board,
                                 goesWithText ? "Note (leave it empty to remove it)"
                                              : "Label (right-click removes all of it)",
                                 markers[index].note);
    if (!note || notesOn(board).second != markers)
        return;
    markers[index].note = *note;
    note->empty() && goesWithText ? removeMarker(board, index) : board.setNotes(markers);
}

void listMarkers(TimelineView& view, QMenu& menu)
{
    constexpr std::size_t mostListed = 40;
    qDeleteAll(menu.findChildren<QMenu*>(Qt::FindDirectChildrenOnly));
    menu.clear();
    for (std::size_t i = 0; i < std::min(view.markers().size(), mostListed); ++i) {
        const core::Marker& marker = view.markers()[i];
        QMenu* entry =
            menu.addMenu(marker.note.empty() ? "At " + qt(core::formatDuration(marker.time))
                                             : menuText(qt(core::printable(marker.note, 50))));
        entry->addAction("&Show", &view, [&view, time = marker.time] {
            view.zoomTo({time - view.range().length() / 2, time + view.range().length() / 2});
        });
        entry->addAction("&Edit…", &view, [&view, i] { editMarker(view, i); });
        entry->addAction("&Remove", &view, [&view, i] { removeMarker(view, i); });
    }
    if (view.markers().empty())
        menu.addAction("None yet")->setEnabled(false);
}

void addNoteActions(NoteBoard& board, QMenu& menu, QPointF point,
                    std::optional<core::Span> selection)
{
    const std::optional<core::Layout> shown = board.noteLayout();
    if (!shown)
        return;
    const core::Layout& layout = *shown;
    const auto offer = [&](const char* text, const core::Marker& marker, const char* prompt) {
        menu.addAction(text, &menu, [&board, marker, prompt] { place(board, marker, prompt); });
    };
    if (const std::optional<std::size_t> marker = markerAt(layout, point.x(), point.y()))
        menu.addAction("Remove this note", &menu,
                       [&board, index = *marker] { removeMarker(board, index); });
    const core::Nanos time = std::max<core::Nanos>(0, snappedTime(layout, point.x(), point.y()));
    offer("Add a &marker here…",
          {time, "Marker " + std::to_string(layout.frame().markers.size() + 1)}, "Note");
    if (const std::optional<core::Hit> hit = layout.hit(point.x(), point.y());
        hit && hit->record.index != core::none)
        offer("Add a &note to this bar…",
              {.time = std::max<core::Nanos>(hit->time, 0),
               .note = layout.chart().shortNameOf(hit->record),
               .kind = MarkerKind::Bar,
               .row = layout.chart().rows[hit->row].key},
              "Note");
    if (const std::optional<std::size_t> row = layout.rowAt(point.y());
        row && point.x() >= layout.viewport().left) {
        const core::Marker start{
            .time = time, .kind = MarkerKind::Arrow, .row = layout.chart().rows[*row].key};
        // NOLINTNEXTLINE(clang-analyzer-cplusplus.NewDeleteLeaks): the view owns it
        menu.addAction("Draw an &arrow from here", &menu,
                       [&board, start, point] { new ArrowDrawing(board, start, point); });
    }
    if (selection) {
        const core::Nanos start = std::max<core::Nanos>(selection->start, 0);
        offer("Name the s&election…", {start, "Range", MarkerKind::Range, selection->end},
              "The range's name");
        offer("Keep the selection's &length…", {start, "", MarkerKind::Measure, selection->end},
              "A label before the length, if it has one");
    }
}

} // namespace ui
