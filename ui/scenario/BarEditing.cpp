#include "ui/scenario/BarEditing.h"

#include "ui/workspace/Workspace.h"

#include <QApplication>
#include <QMenu>
#include <QMouseEvent>

namespace ui {
namespace {

ScenarioDocument::Rewrite removalOf(core::Written bar)
{
    return
        [bar](const std::string& text) { return core::scenario::withLineRemoved(text, bar.line); };
}

} // namespace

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
        if (!m_grip)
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
        if (event.button() == Qt::LeftButton && event.modifiers() == Qt::NoModifier)
            m_grip = gripAt(m_view.chartLayout(), point);
        return m_grip.has_value();
    }
    if (!m_grip) {
        if (event.buttons() == Qt::NoButton)
            hover(point);
        return false;
    }
    const core::Grip grip = *m_grip;
    if (event.type() == QEvent::MouseButtonRelease) {
        if (!m_gesture)
            m_view.select(grip.hit);
        else if (m_gesture->rewrite)
            m_workspace.scenario().rewrite(m_gesture->rewrite);
        letGo();
    } else if (m_gesture || (position - QPointF(grip.at.x, grip.at.y)).manhattanLength() >=
                                QApplication::startDragDistance()) {
        m_view.setPointer(std::nullopt);
        m_view.setSketch(
            m_gesture.emplace(gestureTo(m_view.chartLayout(), grip, point, m_measurer.textWidth()))
                .sketch);
    }
    return true;
}

void BarEditing::hover(core::Point point)
{
    const core::Layout layout = m_view.chartLayout();
    const std::optional<core::Grip> grip = gripAt(layout, point);
    m_view.setSketch(grip ? handleLayer(layout, *grip) : core::Layer());
    m_view.viewport()->setCursor(!grip                              ? Qt::ArrowCursor
                                 : grip->grasp == core::Grasp::Edge ? Qt::SizeHorCursor
                                 : grip->grasp == core::Grasp::Ring ? Qt::CrossCursor
                                                                    : Qt::OpenHandCursor);
}

void BarEditing::letGo()
{
    m_grip.reset();
    m_gesture.reset();
    m_view.setSketch({});
    m_view.viewport()->unsetCursor();
}

bool BarEditing::pressKey(int key)
{
    if (key == Qt::Key_Escape && m_grip) {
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
