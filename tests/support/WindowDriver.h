#pragma once

#include "app/Services.h"
#include "tests/support/NoDriver.h"
#include "tests/support/WindowParts.h"
#include "ui/panels/Banner.h"
#include "ui/scenario/ScenarioEditor.h"
#include "ui/timeline/TimelineView.h"
#include "ui/window/MainWindow.h"

#include <QClipboard>
#include <QLabel>
#include <QLineEdit>
#include <QPushButton>
#include <QTest>

namespace test {

/// Uses a MainWindow as a person does, by mouse and key events.
class WindowDriver {
public:
    /// Whether the constructor waits for the work that the window starts with.
    enum class Start { Settled, Busy };

    /// Its "tracer" is a file that is never loaded, so traced programs must write their own
    /// records.
    explicit WindowDriver(ui::Backend backend, const QString& recordings = {},
                          const QString& file = {})
        : WindowDriver(
              app::windowServices(std::move(backend), QCoreApplication::applicationFilePath()),
              recordings, file)
    {
    }

    WindowDriver(ui::Services services, const QString& recordings, const QString& file,
                 Start start = Start::Settled)
        : workspace(std::move(services), recordings), window(workspace)
    {
        workspace.start(file);
        window.show();
        std::ignore = QTest::qWaitForWindowActive(&window);
        if (start == Start::Settled)
            settle();
    }

    template <typename Widget>
    Widget& find(const QString& name = {})
    {
        return part<Widget>(window, name);
    }

    void settle()
    {
        const QDeadlineTimer deadline(120'000);
        QApplication::processEvents();
        while (window.isBusy() && !deadline.hasExpired())
            QTest::qWait(1);
        QApplication::processEvents();
        QApplication::sendPostedEvents(nullptr, QEvent::DeferredDelete);
    }

    void type(const QString& key, const QString& text)
    {
        auto& box = find<QLineEdit>(key);
        QTest::mouseClick(&box, Qt::LeftButton);
        QTest::keyClick(&box, Qt::Key_A, Qt::ControlModifier);
        QTest::keyClicks(&box, text);
    }

    /// In place of the scenario's text.
    void paste(const QString& text)
    {
        auto& editor = find<ui::ScenarioEditor>();
        QGuiApplication::clipboard()->setText(text);
        QTest::keyClick(&editor, Qt::Key_A, Qt::ControlModifier);
        QTest::keyClick(&editor, Qt::Key_V, Qt::ControlModifier);
        settle();
    }

    void click(const QString& name)
    {
        auto& button = find<QAbstractButton>(name);
        if (!button.isVisible() || !button.isEnabled())
            throw std::runtime_error(name.toStdString() + " cannot be clicked");
        QTest::mouseClick(&button, Qt::LeftButton, {}, QPoint(8, button.height() / 2));
        settle();
    }

    void startLesson(const std::string& id)
    {
        QTest::keyClick(window.windowHandle(), Qt::Key_F2);
        click("lesson-" + QString::fromStdString(id));
    }

    std::string text(const QString& label) { return find<QLabel>(label).text().toStdString(); }

    void clickRun() { QTest::mouseClick(&find<QPushButton>("run"), Qt::LeftButton); }

    void run()
    {
        clickRun();
        settle();
    }

    std::string banner(const QString& role) { return find<ui::Banner>(role).text().toStdString(); }

    ui::TimelineView& timeline() { return find<ui::TimelineView>(); }

    /// The point of the timeline at this time in the row with this label.
    QPoint at(const std::string& label, core::Nanos time)
    {
        const core::Layout layout = timeline().chartLayout();
        const auto& rows = layout.chart().rows;
        const auto row = std::ranges::find(rows, label, &core::Row::label);
        if (row == rows.end())
            throw std::runtime_error("no row is called " + label);
        const core::Rect lane = layout.lane(static_cast<std::size_t>(row - rows.begin()), 0);
        const QPointF point(layout.viewport().x(time), lane.y + std::floor(lane.height / 2));
        return (point * ui::theme().scale).toPoint();
    }

    /// Goes through the window system, as a real pointer does.
    void hover(QPoint point)
    {
        QTest::mouseMove(window.windowHandle(), timeline().viewport()->mapTo(&window, point));
    }

    ui::Workspace workspace;
    ui::MainWindow window;
};

} // namespace test
