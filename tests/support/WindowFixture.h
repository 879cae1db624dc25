#pragma once

#include "tests/support/FakeGpu.h"
#include "tests/support/WindowDriver.h"

#include <QComboBox>
#include <QLabel>
#include <QMenuBar>
#include <QTemporaryDir>
#include <QTimer>
#include <QTreeWidget>

namespace test {

inline constexpr core::Nanos ms = 1'000'000;

/// A window with fresh settings, on a fake GPU.
class WindowFixture : public testing::Test, protected FakeGpu {
protected:
    using Use = std::function<void(QWidget& dialog)>;

    void press(Qt::Key key, Qt::KeyboardModifiers modifiers = {})
    {
        QTest::keyClick(ui.window.windowHandle(), key, modifiers);
    }

    /// Clicks through the menus, and waits for the work that this starts.
    void choose(const QStringList& path)
    {
        clickThrough(path);
        reactivate();
    }

    void clickThrough(const QStringList& path)
    {
        const auto named = [](const QWidget* menu, const QString& text) {
            const QList<QAction*> actions = menu->actions();
            return actions.value(std::ranges::find(actions, text, &QAction::text) -
                                 actions.begin());
        };
        QAction* action = named(ui.window.menuBar(), path.first());
        QTest::mouseClick(ui.window.menuBar(), Qt::LeftButton, {},
                          ui.window.menuBar()->actionGeometry(action).center());
        for (const QString& text : path.mid(1)) {
            QMenu* menu = action->menu();
            action = named(menu, text);
            ASSERT_NE(action, nullptr) << text.toStdString();
            menu->setActiveAction(action);
            if (action->menu() == nullptr)
                QTest::keyClick(menu, Qt::Key_Return);
        }
    }

    void whenDialogOpens(QTimer& timer, const Use& use)
    {
        QObject::connect(&timer, &QTimer::timeout, &timer,
                         [&timer, kept = &dialogUses.emplace_back(use)] {
                             if (QWidget* dialog = QApplication::activeModalWidget()) {
                                 timer.stop();
                                 (*kept)(*dialog);
                             }
                         });
        timer.start(5);
    }

    /// `use` has to close the dialog that `open` brings up.
    void inDialog(const std::function<void()>& open, const Use& use)
    {
        QTimer timer;
        whenDialogOpens(timer, use);
        open();
        EXPECT_FALSE(timer.isActive()) << "no dialog opened";
        reactivate();
    }

    static Use naming(const QString& path)
    {
        return [path](QWidget& dialog) {
            auto* name = &part<QLineEdit>(dialog, "fileNameEdit");
            name->setText(path); // typing would open the completer, which takes the Return
            QTest::keyClick(name, Qt::Key_Return);
        };
    }

    void useFileDialog(Qt::Key key, const QString& path,
                       Qt::KeyboardModifiers modifiers = Qt::ControlModifier)
    {
        inDialog([&] { press(key, modifiers); }, naming(path));
    }

    void reactivate()
    {
        ui.settle();
        ui.window.activateWindow();
        ASSERT_TRUE(QTest::qWaitForWindowActive(&ui.window));
    }

    std::list<Use> dialogUses;
    QTemporaryDir folder;
    WindowDriver ui{backend()};
};

} // namespace test
