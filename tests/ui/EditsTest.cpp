#include "tests/support/OwnPrograms.h"
#include "tests/support/WindowFixture.h"
#include "ui/Saving.h"
#include "ui/panels/TablePanel.h"

#include <QCheckBox>
#include <QSlider>
#include <QTabWidget>

namespace {

using testing::HasSubstr;

class EditsInTheWindow : public test::WindowFixture {
protected:
    void open(const core::Trace& trace)
    {
        ui::saveTrace(trace, folder.filePath("mine.sstrace"));
        useFileDialog(Qt::Key_O, folder.filePath("mine.sstrace"));
        ui.find<QTabWidget>("right-side").setCurrentIndex(2);
        ui.settle();
    }

    /// Right-clicks, and goes through the menu by the keys.
    void pick(QWidget& widget, QPoint point, const QStringList& path)
    {
        QTimer timer;
        QObject::connect(&timer, &QTimer::timeout, &timer, [&] {
            auto* menu = qobject_cast<QMenu*>(QApplication::activePopupWidget());
            for (const QString& text : path) {
                if (menu == nullptr)
                    return;
                timer.stop();
                const QList<QAction*> actions = menu->actions();
                const auto found = std::ranges::find(actions, text, &QAction::text);
                if (found == actions.end()) {
                    ADD_FAILURE() << "the menu lacks " << text.toStdString();
                    while (QWidget* popup = QApplication::activePopupWidget())
                        popup->close();
                    return;
                }
                menu->setActiveAction(*found);
                if ((*found)->menu() == nullptr)
                    QTest::keyClick(menu, Qt::Key_Return);
                menu = (*found)->menu();
            }
        });
        timer.start(5);
        QContextMenuEvent event(QContextMenuEvent::Mouse, point, widget.mapToGlobal(point));
        QApplication::sendEvent(&widget, &event);
        reactivate();
    }

    template <typename Widget>
    Widget& ofCard(int number, const QString& name)
    {
        return test::part<Widget>(ui.find<QWidget>(QString("edit-%1").arg(number)), name);
    }

    double ms() const { return static_cast<double>(ui.window.chart()->summary.gpuTime) / 1e6; }
};

TEST_F(EditsInTheWindow, TheLinkSliderActsOnTheOpenTrace)
{
    open(test::ownPipeline(4, 4, 8 * test::ms, 4 * test::ms));
    EXPECT_EQ(ui.find<QLineEdit>("link").text(), "10.0 GB/s");
    QTest::keyClick(&ui.find<QSlider>("link-slider"), Qt::Key_Left);
    ui.settle();
    EXPECT_EQ(ui.find<QTreeWidget>("runs").topLevelItemCount(), 1);
    EXPECT_EQ(ui.find<QLineEdit>("link").text(), "8.00 GB/s");
    EXPECT_NEAR(ms(), 13.5, 0.1);
    EXPECT_THAT(
        ui.find<QWidget>("headline").accessibleDescription().toStdString(),
        testing::AllOf(testing::StartsWith("Predicted"), HasSubstr("the measured original")));
    ui.click("hardware-reset");
    EXPECT_EQ(ui.window.chart()->trace->origin, core::Origin::Measured);
}

TEST_F(EditsInTheWindow, ARightClickEditsEveryTurnAndTheListSwitchesUndoesAndRedoes)
{
    open(test::ownLoop());
    const double before = ms();
    pick(*ui.timeline().viewport(), ui.at("Stream 1", 3 * test::ms / 2),
         {"What if, for this kernel in every turn", "Twice as fast"});
    EXPECT_NEAR(ms(), before - 2, 0.02);
    EXPECT_THAT(ofCard<QLabel>(1, "edit-gain").text().toStdString(), HasSubstr("Gains 2.00 ms"));

    // The second click is on the edited chart, where the turns have moved.
    pick(*ui.timeline().viewport(), ui.at("Stream 1", 5 * test::ms),
         {"What if, for this upload", "Leave it out"});
    EXPECT_EQ(ui.workspace.whatIfs().changes().at(1).target.number, 3);
    EXPECT_NEAR(ms(), before - 3, 0.05);

    QTest::keyClick(&ofCard<QSlider>(1, "kernel-time-slider"), Qt::Key_Left);
    ui.settle();
    EXPECT_NEAR(ms(), before - 3.2, 0.05);
    QTest::keyClick(&ofCard<QCheckBox>(1, "edit-switch"), Qt::Key_Space);
    ui.settle();
    EXPECT_NEAR(ms(), before - 1, 0.05);
    press(Qt::Key_Z, Qt::ControlModifier);
    ui.settle();
    EXPECT_NEAR(ms(), before - 3.2, 0.05);
    press(Qt::Key_Y, Qt::ControlModifier);
    ui.settle();
    EXPECT_NEAR(ms(), before - 1, 0.05);
    ui.click("edits-clear");
    EXPECT_EQ(ms(), before);
}

TEST_F(EditsInTheWindow, ARowOfSummaryEditsAllOfItsName)
{
    open(test::ownLoop());
    const double before = ms();
    auto& summary = ui.find<ui::TablePanel>("summary");
    ui.find<QTabWidget>("details").setCurrentWidget(&summary);
    ui.settle();
    pick(*summary.viewport(), {10, 5}, {"What if, for every step", "Twice as slow"});
    EXPECT_NEAR(ms(), before + 8, 0.02);
}

TEST_F(EditsInTheWindow, TryTheFixSimulatesAnyTraceAndKeepsItsPromise)
{
    open(test::ownPipeline(1, 1, 8 * test::ms, 8 * test::ms));
    const core::Nanos promised = ui.window.chart()->diagnosis.findings.at(0).spanAfter;
    ui.click("try-fix");
    EXPECT_NEAR(ms(), static_cast<double>(promised) / 1e6, 0.01);
    EXPECT_THAT(ui.text("edit-title"), HasSubstr("All the work is in one stream"));
    EXPECT_TRUE(asked.empty());
    ui.find<QTabWidget>("details").setCurrentIndex(0);
    ui.settle();
    EXPECT_EQ(ui.window.findChild<QWidget*>("try-fix"), nullptr) << "the findings are the new ones";
}

TEST_F(EditsInTheWindow, TheSearchesAnswerInTheList)
{
    open(test::ownPipeline(1, 1, 8 * test::ms, 12 * test::ms));
    ui.click("worth");
    ui.click("try-worth");
    EXPECT_THAT(ui.text("edit-title"), HasSubstr("step"));
    EXPECT_NEAR(ms(), 22, 0.05);
    ui.click("best-plan");
    EXPECT_THAT(ui.text("edits-remark"), HasSubstr("If you assume"));
    ui.click("assume-independent");
    ui.click("best-plan");
    EXPECT_LT(ms(), 8 / 0.9 * 1.1) << "near the floor, with a typical link's sharing";
    EXPECT_THAT(ofCard<QLabel>(2, "edit-title").text().toStdString(), HasSubstr("chunks"));
    ui.click("best-plan");
    EXPECT_THAT(ui.text("edits-remark"), HasSubstr("No plan gains"));
}

TEST_F(EditsInTheWindow, AKnobAddsItsEditAndTakesItBackAndTheZoomStays)
{
    open(test::ownLoop());
    const core::Span zoomed{test::ms, 4 * test::ms};
    ui.timeline().setRange(zoomed);
    auto& slider = ui.find<QSlider>("host-time-slider");
    QTest::keyClick(&slider, Qt::Key_Left);
    ui.settle();
    EXPECT_THAT(ui.text("edit-title"), HasSubstr("95%"));
    EXPECT_EQ(ui.timeline().range(), zoomed);
    QTest::keyClick(&slider, Qt::Key_Right);
    ui.settle();
    EXPECT_THAT(ui.workspace.whatIfs().changes(), testing::IsEmpty());
}

} // namespace
