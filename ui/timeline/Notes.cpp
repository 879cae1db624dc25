#include "ui/timeline/Notes.h"

#include "core/chart/drawing/Overlay.h"
#include "core/chart/drawing/TieScene.h"
#include "core/chart/input/Navigation.h"
#include "ui/Widgets.h"

#include <QInputDialog>
#include <QMenu>
#include <QMouseEvent>

namespace ui {
namespace {

using core::MarkerKind;

std::optional<std::string> askForNote(TimelineView& view, const QString& prompt,
                                      const std::string& note)
{
    bool accepted = false;
    const QString text =
        QInputDialog::getText(&view, "Note", prompt, QLineEdit::Normal, qt(note), &accepted);
    return accepted ? std::optional(core::printable(text.trimmed().toStdString(), 1000))
                    : std::nullopt;
}

bool needsText(const core::Marker& marker)
{
    return marker.kind != MarkerKind::Arrow && marker.kind != MarkerKind::Measure;
}

void place(TimelineView& view, core::Marker marker, const QString& prompt)
{
    // Another run may come into view behind the dialog.
    const std::shared_ptr<const core::Trace> trace = view.chart()->trace;
    const std::optional<std::string> note = askForNote(view, prompt, marker.note);
    if (!note || view.chart()->trace != trace)
        return;
    marker.note = note->empty() && needsText(marker) ? marker.note : *note;
    std::vector<core::Marker> markers = view.markers();
    markers.push_back(std::move(marker));
    view.setMarkers(std::move(markers));
}

void removeMarker(TimelineView& view, std::size_t index)
{
    std::vector<core::Marker> markers = view.markers();
    if (index < markers.size())
        markers.erase(markers.begin() + static_cast<std::ptrdiff_t>(index));
    view.setMarkers(std::move(markers));
}

/// Follows the pointer from where an arrow starts. A click ends it there, and any key drops it.
class ArrowDrawing : public QObject {
public:
    ArrowDrawing(TimelineView& view, core::Marker start, QPointF from)
        : QObject(&view), m_view(view), m_arrow(std::move(start)), m_from(from)
    {
        view.installEventFilter(this);
        view.viewport()->installEventFilter(this);
        view.setFocus();
    }

protected:
    bool eventFilter(QObject* /*watched*/, QEvent* event) override
    {
        const QEvent::Type type = event->type();
        if (type != QEvent::MouseMove && type != QEvent::MouseButtonPress &&
            type != QEvent::KeyPress)
            return false;
        const core::Layout layout = m_view.chartLayout();
        const QPointF to = type == QEvent::KeyPress
                               ? QPointF()
                               : m_view.toChart(static_cast<QMouseEvent*>(event)->position());
        core::Layer sketch{layout.body()};
        if (type == QEvent::MouseMove) {
            addArrow(sketch, {m_from.x(), m_from.y()}, {to.x(), to.y()}, core::Ink::Marker);
            m_view.setSketch(std::move(sketch));
            return true;
        }
        m_view.setSketch({});
        m_view.removeEventFilter(this);
        m_view.viewport()->removeEventFilter(this);
        if (const std::optional<std::size_t> row = layout.rowAt(to.y())) {
            m_arrow.end = std::max<core::Nanos>(0, snappedTime(layout, to.x(), to.y()));
            m_arrow.endRow = layout.chart().rows[*row].key;
            afterThisEvent(m_view, [&view = m_view, arrow = m_arrow] {
                place(view, arrow, "The arrow's label, if it has one");
            });
        }
        deleteLater();
        return true;
    }

private:
    TimelineView& m_view;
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

void editMarker(TimelineView& view, std::size_t index)
{
    std::vector<core::Marker> markers = view.markers();
    const bool goesWithText = needsText(markers.at(index));
    const auto note = askForNote(view,
                                 goesWithText ? "Note (leave it empty to remove it)"
                                              : "Label (right-click removes all of it)",
                                 markers[index].note);
    if (!note || view.markers() != markers)
        return;
    markers[index].note = *note;
    note->empty() && goesWithText ? removeMarker(view, index) : view.setMarkers(markers);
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

void addNoteActions(TimelineView& view, QMenu& menu, QPointF point)
{
    const core::Layout layout = view.chartLayout();
    const auto offer = [&](const char* text, const core::Marker& marker, const char* prompt) {
        menu.addAction(text, &view, [&view, marker, prompt] { place(view, marker, prompt); });
    };
    if (const std::optional<std::size_t> marker = markerAt(layout, point.x(), point.y()))
        menu.addAction("Remove this note", &view,
                       [&view, index = *marker] { removeMarker(view, index); });
    menu.addAction("Add a &marker here…", &view, [&view, point] {
        view.setPointer(core::Point{point.x(), point.y()});
        addMarker(view);
    });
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
            .time = std::max<core::Nanos>(0, snappedTime(layout, point.x(), point.y())),
            .kind = MarkerKind::Arrow,
            .row = layout.chart().rows[*row].key};
        // NOLINTNEXTLINE(clang-analyzer-cplusplus.NewDeleteLeaks): the view owns it
        menu.addAction("Draw an &arrow from here", &view,
                       [&view, start, point] { new ArrowDrawing(view, start, point); });
    }
    if (const std::optional<core::Span> span = view.selectedSpan()) {
        const core::Nanos start = std::max<core::Nanos>(span->start, 0);
        offer("Name the s&election…", {start, "Range", MarkerKind::Range, span->end},
              "The range's name");
        offer("Keep the selection's &length…", {start, "", MarkerKind::Measure, span->end},
              "A label before the length, if it has one");
    }
}

} // namespace ui
