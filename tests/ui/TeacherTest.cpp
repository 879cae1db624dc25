// The window's ways to an exam and to a class's table.

#include "tests/support/Command.h"
#include "tests/support/Samples.h"
#include "tests/support/WindowFixture.h"
#include "ui/Saving.h"
#include "ui/lessons/ClassDialog.h"

#include <QCheckBox>
#include <QDoubleSpinBox>
#include <QPlainTextEdit>
#include <QTableWidget>
#include <gmock/gmock.h>

namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::StartsWith;

class Teacher : public test::WindowFixture {
protected:
    /// Three students, each with a folder: one right, one predicted and one unreadable.
    void handIn()
    {
        core::Trace predicted = test::pipelineTrace();
        predicted.origin = core::Origin::Predicted;
        for (const char* student : {"in/seat 2", "in/seat 10", "in/seat 11"})
            QDir(folder.path()).mkpath(student);
        ui::saveTrace(test::pipelineTrace(), files[0]);
        ui::saveTrace(predicted, files[1]);
        test::writeFile(files[2], "Dear teacher");
        choose({"&Lessons", "Grade a &class…"});
        inDialog([&] { ui.click("add-folder"); }, naming(folder.filePath("in")));
    }

    std::vector<std::string> column(int index)
    {
        const auto& table = ui.find<QTableWidget>("class");
        std::vector<std::string> cells(static_cast<std::size_t>(table.rowCount()));
        for (int row = 0; std::string & cell : cells)
            cell = table.item(row++, index)->text().toStdString();
        return cells;
    }

    void enter(QWidget& field, const QString& text)
    {
        QTest::keyClick(&field, Qt::Key_A, Qt::ControlModifier);
        QTest::keyClicks(&field, text);
        QTest::keyClick(&field, Qt::Key_Return);
        ui.settle();
    }

    QStringList files{folder.filePath("in/seat 2/t.sstrace"),
                      folder.filePath("in/seat 10/t.sstrace"),
                      folder.filePath("in/seat 11/<b>t.sstrace")};
};

TEST_F(Teacher, GradesAFolderAndSavesTheTableThatTheCommandGives)
{
    handIn();
    EXPECT_THAT(column(0),
                ElementsAre("seat 2/t.sstrace", "seat 10/t.sstrace", "seat 11/<b>t.sstrace"));
    EXPECT_THAT(column(8),
                ElementsAre("yes", StartsWith("no. It is a prediction"), StartsWith("no. ")));
    ui.click("must-be-measured");
    EXPECT_EQ(ui.text("tally"), "2 of 3 passed.");
    ui.click("must-be-checked");
    EXPECT_THAT(column(8)[0], HasSubstr("not checked for races"));
    ui.click("must-be-checked");
    enter(ui.find<QDoubleSpinBox>("least-speed-up"), "2");
    EXPECT_THAT(column(8)[0], HasSubstr("is under 2×"));

    inDialog([&] { ui.click("save-table"); }, naming(folder.filePath("window.csv")));
    test::streamscope(
        QStringList{"report", "--min-speedup", "2", "-o", folder.filePath("command.csv")} + files);
    EXPECT_THAT(test::contentOf(folder.filePath("window.csv")).toStdString(), HasSubstr("seat 11"));
    EXPECT_EQ(test::contentOf(folder.filePath("window.csv")),
              test::contentOf(folder.filePath("command.csv")));
}

TEST_F(Teacher, OpensARowAndIsToldOfABaselineOrPartThatIsNotThere)
{
    handIn();
    auto& table = ui.find<QTableWidget>("class");
    const QPoint second = table.visualItemRect(table.item(1, 0)).center();
    QTest::mouseClick(table.viewport(), Qt::LeftButton, {}, second);
    EXPECT_THAT(ui.text("remarks"), HasSubstr("It is a prediction"));
    QTest::keyClick(&table, Qt::Key_Return);
    ui.settle();
    ASSERT_NE(ui.workspace.runs().current(), nullptr);
    EXPECT_EQ(ui.workspace.runs().current()->path, files[1]);

    reactivate();
    press(Qt::Key_G, Qt::ControlModifier);
    EXPECT_TRUE(table.isVisible());
    enter(ui.find<QLineEdit>("part"), "7");
    EXPECT_THAT(column(8)[0], HasSubstr("has no phase 7"));
    enter(ui.find<QLineEdit>("baseline"), folder.filePath("absent"));
    EXPECT_THAT(ui.text("tally"), HasSubstr("absent"));
    EXPECT_FALSE(ui.find<QPushButton>("save-table").isEnabled());
}

TEST_F(Teacher, MakesAnExamAndItsKey)
{
    QTimer saving;
    inDialog([&] { clickThrough({"&Lessons", "Make an &exam with its key…"}); },
             [&](QWidget& dialog) {
                 auto& preview = test::part<QPlainTextEdit>(dialog, "exam-preview");
                 const auto click = [&](const char* name) {
                     auto& button = test::part<QAbstractButton>(dialog, name);
                     EXPECT_TRUE(QTest::qWaitFor([&] { return button.isEnabled(); }, 60'000));
                     QString before = preview.toPlainText();
                     QTest::mouseClick(&button, Qt::LeftButton, {}, {8, 8});
                     return before;
                 };
                 click("exam-cuda");
                 const QString first = click("exam-replace");
                 EXPECT_NE(click("exam-save"), first);
                 whenDialogOpens(saving, naming(folder.filePath("paper.pdf")));
                 EXPECT_THAT(first.toStdString(), HasSubstr("cudaMemcpyAsync"));
             });
    for (const char* name : {"paper.pdf", "paper-key.pdf"})
        EXPECT_TRUE(test::contentOf(folder.filePath(name)).startsWith("%PDF")) << name;
}

} // namespace
