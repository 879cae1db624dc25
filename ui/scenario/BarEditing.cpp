#include "ui/scenario/BarEditing.h"

#include "ui/workspace/Workspace.h"

#include <QMenu>
#include <QMouseEvent>

namespace ui {

bool showsScenario(Workspace& workspace)
{
    const Shown* shown = workspace.comparer().shown();
    if (shown == nullptr || !workspace.scenario().isOpen())
        return false;
    const std::optional<core::RunInfo>& run = shown->chart->trace->run;
    return run && run->scenario == workspace.scenario().text();
}

BarEditing::BarEditing(Workspace& workspace, TimelineView& view)
    : QObject(&view), m_workspace(workspace), m_view(view)
{
    view.installEventFilter(this);
    view.viewport()->installEventFilter(this);
    connect(&workspace.comparer(), &Comparer::shownChanged, this, &BarEditing::letGo);
    connect(&view, &TimelineView::menuOpening, this,
            [this](QMenu* menu, QPointF point) { addToMenu(*menu, point); });
}

bool BarEditing::eventFilter(QObject* watched, QEvent* event)
{
    switch (event->type()) {
    case QEvent::KeyPress:
        return watched == &m_view && showsScenario(m_workspace) &&
               pressKey(static_cast<QKeyEvent*>(event)->key());
    case QEvent::MouseButtonPress:
    case QEvent::MouseMove:
    case QEvent::MouseButtonRelease:
        return watched == m_view.viewport() && showsScenario(m_workspace) &&
               handleMouse(*static_cast<QMouseEvent*>(event));
    case QEvent::Wheel:
    case QEvent::Leave:
        if (!m_drag.isHeld())
            m_view.setSketch({});
        return false;
    default: return false;
    }
}

bool BarEditing::handleMouse(const QMouseEvent& event)
{
    const QPointF position = m_view.toChart(event.position());
    const core::Point point{position.x(), position.y()};
    if (event.type() == QEvent::MouseButtonPress) {
        letGo();
        return event.button() == Qt::LeftButton && event.modifiers() == Qt::NoModifier &&
               m_drag.press(m_view.chartLayout(), point);
    }
    const bool wasHeld = m_drag.isHeld();
    if (!wasHeld && event.buttons() != Qt::NoButton)
        return false;
    if (event.type() == QEvent::MouseButtonRelease) {
        const core::BarDrag::Outcome outcome = m_drag.release();
        if (outcome.clicked)
            m_view.select(outcome.clicked);
        if (outcome.rewrite)
            m_workspace.scenario().rewrite(outcome.rewrite);
    } else {
        if (wasHeld)
            m_view.setPointer(std::nullopt);
        m_drag.move(m_view.chartLayout(), point, m_measurer.textWidth());
    }
    showDrag();
    return wasHeld;
}

void BarEditing::showDrag()
{
    const std::optional<core::Grasp> grasp = m_drag.grasp();
    m_view.setSketch(m_drag.sketch());
    m_view.viewport()->setCursor(!grasp                       ? Qt::ArrowCursor
                                 : grasp == core::Grasp::Edge ? Qt::SizeHorCursor
                                 : grasp == core::Grasp::Ring ? Qt::CrossCursor
                                                              : Qt::OpenHandCursor);
}

void BarEditing::letGo()
{
    m_drag = {};
    showDrag();
}

bool BarEditing::pressKey(int key)
{
    if (key == Qt::Key_Escape && m_drag.isHeld()) {
        letGo();
        return true;
    }
    const std::optional<core::Hit>& bar = m_view.selected();
    if (!bar || (key != Qt::Key_Delete && key != Qt::Key_Backspace))
        return false;
    m_workspace.scenario().rewrite(removalOf(m_view.chart()->trace->scenario.of(bar->record)));
    return true;
}

/// A bar that is too narrow for a ring gets its wait from here.
void BarEditing::addToMenu(QMenu& menu, QPointF point)
{
    const std::optional<core::Grip> grip =
        showsScenario(m_workspace) ? gripAt(m_view.chartLayout(), {point.x(), point.y()})
                                   : std::nullopt;
    if (!grip)
        return;
    const std::string text = m_workspace.scenario().text();
    const auto add = [&](const QString& title, const ScenarioDocument::Rewrite& change) {
        menu.addAction(title, this, [this, text, change] {
            if (m_workspace.scenario().text() == text)
                m_workspace.scenario().rewrite(change);
        });
    };
    const core::Written bar = grip->written;
    add(QString("&Delete line %1").arg(bar.line + 1), removalOf(bar));
    if (const std::optional<core::Hit>& chosen = m_view.selected();
        chosen && chosen->record != grip->hit.record)
        add("&Wait for the selected bar",
            [bar, from = m_view.chart()->trace->scenario.of(chosen->record)](
                const std::string& old) { return core::scenario::withWaitAdded(old, from, bar); });
    menu.addSeparator();
}

} // namespace ui
