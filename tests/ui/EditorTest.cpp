#include "core/scenario/Assist.h"
#include "tests/support/WindowFixture.h"
#include "ui/scenario/ScenarioEditor.h"

#include <QAbstractItemView>
#include <QDir>
#include <QSlider>
#include <QStandardPaths>
#include <QTextBlock>
#include <gmock/gmock.h>

namespace {

using testing::HasSubstr;

class Editor : public test::WindowFixture {
protected:
    static constexpr core::Nanos milli = test::ms;

    void SetUp() override
    {
        press(Qt::Key_N, Qt::ControlModifier);
        ui.settle();
        press(Qt::Key_A, Qt::ControlModifier);
        type("A: upload 40MB # in\nA: kernel 4ms\nB: download 20MB");
    }

    /// While the completions are open, they get the keys.
    void type(const QString& keys)
    {
        for (const QChar key : keys) {
            QWidget* target = QApplication::activePopupWidget() != nullptr
                                  ? QApplication::activePopupWidget()
                                  : &editor();
            if (key == '\n' || key == '\t')
                QTest::keyClick(target, key == '\n' ? Qt::Key_Return : Qt::Key_Tab);
            else
                QTest::keyClicks(target, key);
        }
        ui.settle();
    }

    void drag(QPoint from, QPoint to)
    {
        QWidget* chart = ui.timeline().viewport();
        QWindow* window = ui.window.windowHandle();
        QTest::mousePress(window, Qt::LeftButton, {}, chart->mapTo(&ui.window, from));
        QTest::mouseMove(window, chart->mapTo(&ui.window, to));
        QTest::mouseRelease(window, Qt::LeftButton, {}, chart->mapTo(&ui.window, to));
        ui.settle();
    }

    ui::ScenarioEditor& editor() { return ui.find<ui::ScenarioEditor>(); }
    core::Nanos time() const { return ui.window.chart()->summary.gpuTime; }
};

TEST_F(Editor, RedrawsAsOneTypesAndKeepsTheLastGoodChart)
{
    EXPECT_EQ(time(), 8 * milli);
    EXPECT_EQ(ui.window.chart()->summary.origin, "Predicted");
    type("\nB: kernel 3");
    EXPECT_THAT(ui.text("scenario-problem"), HasSubstr("Line 4, column 11: expected a time"));
    EXPECT_EQ(time(), 8 * milli);
    ui.run();
    EXPECT_TRUE(asked.empty()) << "faulty text does not run";
    editor().moveCursor(QTextCursor::End);
    type("ms");
    EXPECT_EQ(time(), 9 * milli);
    EXPECT_FALSE(ui.find<QLabel>("scenario-problem").isVisible());
}

TEST_F(Editor, CompletesWithTabAndIndentsBlocks)
{
    type("\nfor i in 2\nC: ker\t 1ms\nend\n");
    EXPECT_THAT(editor().text(), testing::EndsWith("\nfor i in 2\n  C: kernel 1ms\nend\n"));
    type("A: record ready\nA: record read\n");
    EXPECT_THAT(editor().text(), testing::EndsWith("record read\n")) << "Enter takes no completion";
}

TEST_F(Editor, ASliderRewritesItsParamInOneStepToUndo)
{
    type("\nparam n = 1 # turns\nfor i in n\nA: kernel 1ms\nend");
    auto& slider = ui.find<QSlider>("n-slider");
    QTest::keyClick(&slider, Qt::Key_Right);
    QTest::keyClick(&slider, Qt::Key_Right);
    ui.settle();
    EXPECT_THAT(editor().text(), HasSubstr("param n = 3 # turns"));
    EXPECT_EQ(time(), 11 * milli);
    press(Qt::Key_Z, Qt::ControlModifier);
    ui.settle();
    EXPECT_EQ(time(), 9 * milli);
}

TEST_F(Editor, TryTheFixWritesARacesWaitIntoTheTextInOneStepToUndo)
{
    type(" reads out\nA: kernel 1ms writes out ");
    ASSERT_EQ(ui.window.chart()->diagnosis.findings.at(0).cause, core::Cause::Race);
    const core::Nanos promised = ui.window.chart()->diagnosis.findings[0].spanAfter;
    ui.click("try-fix");
    EXPECT_THAT(editor().text(), HasSubstr("B: record out_read\nA: wait out_read\nA: kernel 1ms"));
    EXPECT_THAT(ui.window.chart()->trace->races, testing::IsEmpty());
    EXPECT_EQ(time(), promised);
    editor().setFocus();
    press(Qt::Key_Z, Qt::ControlModifier);
    ui.settle();
    EXPECT_EQ(ui.window.chart()->trace->races.size(), 1U);
}

TEST_F(Editor, ABarSelectsItsLine)
{
    drag(ui.at("Stream A", 5 * milli), ui.at("Stream A", 5 * milli));
    EXPECT_EQ(editor().textCursor().blockNumber(), 1);
    press(Qt::Key_Delete);
    ui.settle();
    EXPECT_EQ(editor().text(), "A: upload 40MB # in\nB: download 20MB\n");
    press(Qt::Key_Z, Qt::ControlModifier);
    ui.settle();
    EXPECT_EQ(time(), 8 * milli);
}

TEST_F(Editor, GesturesRewriteTheText)
{
    drag(ui.at("Stream A", 8 * milli) - QPoint(2, 0), ui.at("Stream A", 6 * milli) - QPoint(2, 0));
    EXPECT_THAT(editor().text(), HasSubstr("A: kernel 2ms"));
    drag(ui.at("Stream A", 4 * milli) - QPoint(11, 0), ui.at("Stream B", milli));
    EXPECT_EQ(
        editor().text(),
        "A: upload 40MB # in\nA: record done\nA: kernel 2ms\nB: wait done\nB: download 20MB\n");
    drag(ui.at("Stream A", 5 * milli), ui.at("Stream B", 58 * milli / 10));
    EXPECT_THAT(editor().text(), testing::EndsWith("B: download 20MB\nB: kernel 2ms\n"));
    EXPECT_EQ(time(), 8 * milli);

    drag(ui.at("Stream B", 8 * milli) - QPoint(11, 0), ui.at("Stream A", milli));
    EXPECT_THAT(ui.text("scenario-problem"), HasSubstr("issues that bar first"));
}

TEST_F(Editor, SavesOpensAndKeepsWhatAnotherTextReplaces)
{
    const QString path = folder.filePath("mine.streams");
    useFileDialog(Qt::Key_S, path);
    EXPECT_FALSE(ui.workspace.scenario().isModified());
    editor().setFocus();
    type(" pageable ");
    useFileDialog(Qt::Key_O, path);
    EXPECT_THAT(editor().text(), testing::EndsWith("20MB\n"));
    ASSERT_EQ(ui.workspace.scenario().texts().earlier.size(), 1U);
    ui.workspace.scenario().reopen(0);
    ui.settle();
    EXPECT_THAT(editor().text(), HasSubstr("20MB pageable"));
}

TEST_F(Editor, ARunOpensAsAScenarioAndLiesBesideTheIdealGpu)
{
    ui.workspace.experiment().choose(core::workload("pipeline"));
    ui.run();
    ui.click("beside-ideal");
    EXPECT_THAT(ui.text("changes"), HasSubstr("An ideal GPU of the same speeds would take"));
    choose({"&File", "Open &as a scenario", "All of it"});
    EXPECT_THAT(editor().text(), HasSubstr("for i in 4"));
}

} // namespace
