#include "ui/timeline/TimelineActions.h"

#include "ui/Widgets.h"
#include "ui/timeline/RowPicker.h"

#include <QActionGroup>
#include <QMenu>
#include <QScrollBar>

namespace ui {
namespace {

void chooseRows(TimelineView& view)
{
    if (view.chart())
        askForRows(view, view.chart(), view.look(),
                   [&view](const core::Look& look) { view.setLook(look); });
}

QMenu* addColourMenu(TimelineView& view, QMenu& parent)
{
    QMenu* menu = parent.addMenu("&Colour by");
    auto* group = new QActionGroup(menu);
    using enum core::ColourBy;
    for (const auto& [text, choice] :
         {std::pair("&Kind", Kind), {"&Stream", Stream}, {"Kernel &name", Kernel}}) {
        QAction* action = menu->addAction(text, &view, [&view, by = choice] {
            core::Look look = view.look();
            look.colourBy = by;
            view.setLook(look);
        });
        group->addAction(action);
        action->setCheckable(true);
        QObject::connect(menu, &QMenu::aboutToShow, action, [&view, action, by = choice] {
            action->setChecked(view.look().colourBy == by);
        });
    }
    return menu; // NOLINT(clang-analyzer-cplusplus.NewDeleteLeaks): the menu owns the group
}

void showContextMenu(TimelineView& view, QPoint at, const QList<QAction*>& shared)
{
    if (!view.chart())
        return;
    const QPointF point = view.toChart(at);
    QMenu menu(&view);
    emit view.menuOpening(&menu, point);
    if (const auto index = view.chartLayout().rowAt(point.y())) {
        const core::Row& row = view.chart()->rows[*index];
        menu.addAction("&Hide " + menuText(qt(row.label)), &view, [&view, key = row.key] {
            core::Look look = view.look();
            look.hidden.insert(key);
            view.setLook(look);
        });
    }
    addNoteActions(view, menu, point, view.selectedSpan());
    menu.addActions(shared);
    menu.exec(view.viewport()->mapToGlobal(at));
}

} // namespace

void addTimelineActions(TimelineView& view, QMenu& menu)
{
    const auto add = [&](const char* text, const QList<QKeySequence>& keys,
                         const std::function<void()>& act) {
        QAction* action = menu.addAction(text, &view, act);
        action->setShortcuts(keys);
        return action;
    };
    add("Zoom &in", {Qt::Key_W, QKeySequence::ZoomIn, Qt::Key_Plus, Qt::Key_Equal},
        [&] { view.zoom(core::zoomStep); });
    add("Zoom &out", {Qt::Key_S, QKeySequence::ZoomOut, Qt::Key_Minus},
        [&] { view.zoom(1 / core::zoomStep); });
    add("&Earlier", {Qt::Key_A}, [&] { view.pan(core::panStep); });
    add("&Later", {Qt::Key_D}, [&] { view.pan(-core::panStep); });
    QList<QAction*> shared{add("&Fit the selection or the work", {Qt::Key_F}, [&] { view.fit(); })};
    shared << add("Show the &whole trace", {Qt::CTRL | Qt::Key_0}, [&] {
        if (view.chart())
            view.setRange(view.chart()->extent);
    });
    QAction* trueTime = add("&True time, with no pause folded", {Qt::Key_T}, [&] {
        core::Look look = view.look();
        look.isTrueTime = !look.isTrueTime;
        view.setLook(look);
    });
    trueTime->setCheckable(true);
    QObject::connect(&view, &TimelineView::lookChanged, trueTime,
                     [&view, trueTime] { trueTime->setChecked(view.look().isTrueTime); });
    shared << add("&Back", {Qt::ALT | Qt::Key_Left}, [&] { view.back(); });
    add("Forw&ard", {Qt::ALT | Qt::Key_Right}, [&] { view.forward(); });
    shared << menu.addSeparator();
    add("Add a &marker…", {Qt::Key_M}, [&] { addMarker(view); });
    QMenu* markers = menu.addMenu("Mar&kers");
    QObject::connect(markers, &QMenu::aboutToShow, &view,
                     [&view, markers] { listMarkers(view, *markers); });
    shared << add("&Rows…", {Qt::CTRL | Qt::Key_L}, [&] { chooseRows(view); });
    shared << addColourMenu(view, menu)->menuAction();

    view.setContextMenuPolicy(Qt::CustomContextMenu);
    QObject::connect(&view, &QWidget::customContextMenuRequested, &view,
                     [&view, shared](QPoint at) { showContextMenu(view, at, shared); });
}

} // namespace ui
