#include "app/Installation.h"
#include "core/workload/Prediction.h"
#include "tests/support/WindowFixture.h"

#include <QDropEvent>
#include <QMenu>
#include <QMimeData>

#include <filesystem>
#include <random>
#include <thread>

namespace {

using Robustness = test::WindowFixture;

/// A user who does anything. Its GPU is the model, and it can neither start a program nor save.
class Monkey {
public:
    explicit Monkey(unsigned seed)
        : m_random(seed), m_ui(services(seed % 2 == 0), app::recordingsFolder(), {})
    {
        QObject::connect(&m_closer, &QTimer::timeout, &m_closer, [] {
            if (QWidget* open = QApplication::activePopupWidget()
                                    ? QApplication::activePopupWidget()
                                    : QApplication::activeModalWidget())
                open->close();
        });
        m_closer.start(15);
        const QDir recordings(app::recordingsFolder());
        for (const QString& name : recordings.entryList(QDir::Files))
            m_files << recordings.filePath(name);
        m_files << TEST_DATA "/settings-1.ini" << TEST_DATA "/absent";
    }

    void act()
    {
        QWidget& window = m_ui.window;
        const auto kind = m_random() % 100;
        if (kind < 60)
            useWidget();
        else if (kind < 80)
            pressKey();
        else if (kind < 85)
            editABar();
        else if (kind < 96)
            useMenu();
        else if (kind < 98)
            window.resize(400 + below(1400), 300 + below(800));
        else
            drop(m_files[below(m_files.size())]);
        QTest::qWait(below(8) == 0 ? 10 : 0);
    }

    test::WindowDriver& ui() { return m_ui; }

private:
    static ui::Services services(bool hasGpu)
    {
        const auto gpu = [](const core::Request& request,
                            const core::Progress& progress) -> core::Reply {
            const core::Profile& profile = core::bundledProfiles().front().profile;
            if (request.calibrate)
                return {.profile = std::make_shared<const core::Profile>(profile)};
            if (request.workload.empty())
                return {{profile.device}};
            const core::Workload& chosen = core::workload(request.workload);
            return {.trace = std::make_shared<const core::Trace>(
                        predict(chosen, chosen.validated(request.settings), profile, progress))};
        };
        return {.ask = hasGpu ? ui::Backend(gpu) : test::noDriver,
                .trace = [](const auto&, const auto&, const auto&) {
                    return ui::TracedProgram{nullptr, "Not here."};
                }};
    }

    int below(qsizetype limit)
    {
        return static_cast<int>(m_random() % static_cast<unsigned>(std::max<qsizetype>(limit, 1)));
    }

    void useWidget()
    {
        QWidgetList widgets = m_ui.window.findChildren<QWidget*>();
        const bool buttons = below(2) == 0;
        widgets.removeIf([&](const QWidget* one) {
            return !one->isVisible() || !one->isEnabled() || one->inherits("QLabel") ||
                   (buttons && !one->inherits("QAbstractButton"));
        });
        if (widgets.isEmpty())
            return;
        const QPointer<QWidget> widget = widgets[below(widgets.size())];
        const auto anywhere = [&] {
            return widget->mapTo(widget->window(),
                                 QPoint(below(widget->width()), below(widget->height())));
        };
        QWindow* handle = widget->window()->windowHandle();
        const QPoint from = anywhere();
        const QPoint to = below(4) == 0 ? anywhere() : from;
        if (!widget->window()->rect().contains(from) || !widget->window()->rect().contains(to))
            return;
        const Qt::KeyboardModifiers held = below(6) == 0 ? Qt::ShiftModifier : Qt::NoModifier;
        QTest::mousePress(handle, Qt::LeftButton, held, from);
        QTest::mouseMove(handle, to);
        QTest::mouseRelease(handle, Qt::LeftButton, held, to);
    }

    void editABar()
    {
        ui::TimelineView& view = m_ui.timeline();
        if (!view.chart())
            return;
        QMenu menu;
        emit view.menuOpening(&menu, QPointF(below(view.width()), below(view.height())));
        const QList<QAction*> actions = menu.findChildren<QAction*>();
        if (!actions.isEmpty())
            actions[below(actions.size())]->trigger();
    }

    void pressKey()
    {
        constexpr std::array keys{Qt::Key_Up,     Qt::Key_Down,   Qt::Key_Left,  Qt::Key_Right,
                                  Qt::Key_Tab,    Qt::Key_Return, Qt::Key_Space, Qt::Key_Escape,
                                  Qt::Key_Delete, Qt::Key_Home,   Qt::Key_2,     Qt::Key_W,
                                  Qt::Key_S,      Qt::Key_F,      Qt::Key_M,     Qt::Key_F3,
                                  Qt::Key_F5};
        if (QApplication::activePopupWidget() == nullptr)
            QTest::keyClick(m_ui.window.windowHandle(),
                            keys[static_cast<std::size_t>(below(keys.size()))]);
    }

    void useMenu()
    {
        QList<QAction*> actions = m_ui.window.menuBar()->findChildren<QAction*>();
        const bool examples = below(8) == 0;
        actions.removeIf([&](const QAction* one) {
            return !one->isEnabled() || one->text() == "&Quit" || one->menu() != nullptr ||
                   (!examples && !one->text().contains('&'));
        });
        actions[below(actions.size())]->trigger();
    }

    void drop(const QString& path)
    {
        QMimeData data;
        data.setUrls({QUrl::fromLocalFile(path)});
        QDragEnterEvent enter({500, 300}, Qt::CopyAction, &data, Qt::LeftButton, {});
        QDropEvent event({500, 300}, Qt::CopyAction, &data, Qt::LeftButton, {});
        QApplication::sendEvent(&m_ui.window, &enter);
        if (enter.isAccepted())
            QApplication::sendEvent(&m_ui.window, &event);
    }

    std::mt19937 m_random;
    test::WindowDriver m_ui;
    QTimer m_closer;
    QStringList m_files;
};

/// STREAMSCOPE_STRESS_SECONDS goes on with further seeds for that long.
TEST(RandomUse, NeitherCrashesNorHangsTheWindow)
{
    const QDeadlineTimer deadline(1000LL *
                                  qEnvironmentVariableIntValue("STREAMSCOPE_STRESS_SECONDS"));
    const auto first =
        static_cast<unsigned>(qEnvironmentVariableIntValue("STREAMSCOPE_STRESS_SEED"));
    for (unsigned seed = first; seed < first + 2 || !deadline.hasExpired(); ++seed) {
        std::printf("Seed %u\n", seed);
        QFile::remove(ui::Preferences::file());
        Monkey monkey(seed);
        for (int action = 0; action < 300; ++action)
            monkey.act();
        QTest::keyClick(monkey.ui().window.windowHandle(), Qt::Key_Escape);
        monkey.ui().settle();
        ASSERT_FALSE(monkey.ui().window.isBusy());
        ASSERT_NE(monkey.ui().window.chart(), nullptr);
    }
}

TEST_F(Robustness, TwoWindowsKeepEachOthersFinishedLessons)
{
    ui::Preferences first = ui::Preferences::load();
    ui::Preferences second = first;
    first.finishedLessons << "streams";
    second.finishedLessons << "events";
    first.save();
    second.save();
    EXPECT_THAT(ui::Preferences::load().finishedLessons,
                testing::UnorderedElementsAre("streams", "events"));
}

TEST_F(Robustness, ADamagedSettingsFileGivesTheDefaults)
{
    QDir().mkpath(QFileInfo(ui::Preferences::file()).path());
    QFile file(ui::Preferences::file());
    ASSERT_TRUE(file.open(QFile::WriteOnly));
    file.write("[General]\ntheme=\xff\xfe\ngeometry=@ByteArray(\\x1\\xd9)\nlesson_steps=@Variant("
               "\\0\\0\\0\\b\\xff\\xff)\nlesson_folder=/absent\n[");
    file.close();
    test::WindowDriver other(test::noDriver, app::recordingsFolder());
    EXPECT_NE(other.window.chart(), nullptr);
    EXPECT_THAT(other.text("lesson-mistake"), testing::HasSubstr("/absent is not there"));
}

TEST_F(Robustness, ClosingInMidRunCancelsIt)
{
    std::atomic<bool> started = false;
    std::atomic<bool> cancelled = false;
    once = [&](const core::Progress& progress) {
        started = true;
        while (!progress.stop.stop_requested())
            std::this_thread::yield();
        cancelled = true;
    };
    {
        test::WindowDriver other(backend());
        other.clickRun();
        ASSERT_TRUE(QTest::qWaitFor([&] { return started.load(); }));
        EXPECT_TRUE(other.window.close());
    }
    EXPECT_TRUE(cancelled);
}

} // namespace
