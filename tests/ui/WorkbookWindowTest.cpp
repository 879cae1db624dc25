// Two sittings at a laptop's screen, each found again after Quit.

#include "app/Installation.h"
#include "tests/support/Exported.h"
#include "tests/support/ScriptedReruns.h"
#include "tests/support/WindowFixture.h"
#include "ui/help/Manual.h"
#include "ui/panels/StackView.h"

#include <QRegularExpression>
#include <QTabBar>
#include <QTabWidget>
#include <QTextBrowser>

namespace {

using testing::ElementsAre;
using testing::Field;
using testing::HasSubstr;

class Sitting : public test::WindowFixture, public testing::WithParamInterface<const char*> {
protected:
    Sitting()
    {
        ui.window.resize(1366, 768);
        choose({"&View", "T&heme", GetParam()});
    }

    void tick(int row)
    {
        auto& list = ui.find<QTreeWidget>("runs");
        const QRect place = list.visualItemRect(list.topLevelItem(row));
        QTest::mouseClick(list.viewport(), Qt::LeftButton, {},
                          {place.left() + 10, place.center().y()});
        ui.settle();
    }

    void keepSlide(const QString& title)
    {
        inDialog([&] { press(Qt::Key_E, Qt::ControlModifier); },
                 [&](QWidget& dialog) {
                     auto& field = test::part<QLineEdit>(dialog, "title");
                     QTest::keyClick(&field, Qt::Key_A, Qt::ControlModifier);
                     QTest::keyClicks(&field, title);
                     QTest::mouseClick(&test::part<QPushButton>(dialog, "keep-figure"),
                                       Qt::LeftButton);
                 });
    }

    /// A second window may not have the first one's file, so it gets a copy.
    std::unique_ptr<test::WindowDriver> quitAndComeBack()
    {
        press(Qt::Key_Q, Qt::ControlModifier);
        EXPECT_FALSE(ui.window.isVisible());
        QFile::copy(ui.workspace.workbook().path(), folder.filePath("again.ssbook"));
        return std::make_unique<test::WindowDriver>(test::noDriver, app::recordingsFolder(),
                                                    folder.filePath("again.ssbook"));
    }

    static std::vector<std::string> namesOnAxis(test::WindowDriver& window)
    {
        std::vector<std::string> names;
        for (const core::Panel& panel : window.find<ui::StackView>().panels())
            names.push_back(panel.name);
        return window.find<ui::StackView>().isVisible() ? names : std::vector<std::string>();
    }
};

INSTANTIATE_TEST_SUITE_P(InBothThemes, Sitting, testing::Values("&Light", "&Dark"));

TEST_P(Sitting, MakesALectureOfThreeSlides)
{
    for (const char* streams : {"1", "4"}) {
        ui.type("streams", streams);
        ui.run();
        keepSlide(QString("With %1").arg(streams));
    }
    tick(0);
    tick(1);
    keepSlide("Both");
    ui.find<ui::StackView>().setFocus();
    inDialog([&] { clickThrough({"&File", "&Figures", "Export &all as one PDF…"}); },
             naming(folder.filePath("slides.pdf")));
    EXPECT_EQ(test::pagesOf(test::contentOf(folder.filePath("slides.pdf"))), 3);
    ui.click("axis");
    EXPECT_TRUE(ui.timeline().isVisible());
    ui.click("axis");
    ui.type("streams", "8");
    ui.run();

    const auto next = quitAndComeBack();
    EXPECT_THAT(namesOnAxis(*next), ElementsAre("1 stream", "4 streams", "8 streams"));
    EXPECT_THAT(next->workspace.workbook().figures(),
                ElementsAre(Field(&ui::Figure::name, "With 1"), Field(&ui::Figure::name, "With 4"),
                            Field(&ui::Figure::name, "Both")));
    EXPECT_THAT(next->window.windowTitle().toStdString(), HasSubstr("again"));
}

TEST_P(Sitting, InvestigatesARecordedProgram)
{
    useFileDialog(Qt::Key_O, TEST_DATA "/buffers/apart.sstrace.gz");
    const core::Nanos recorded = ui.window.chart()->summary.gpuTime;
    ui.click("try-fix");
    const core::Nanos fixed = ui.window.chart()->summary.gpuTime;
    ASSERT_LT(fixed, recorded);
    const auto& rows = ui.window.chart()->rows;
    const auto stream = std::ranges::find_if(
        rows, [](const core::Row& row) { return row.label.starts_with("Stream "); });
    EXPECT_LT(ui.at(stream->label, 0).y(), ui.timeline().viewport()->height());
    inDialog([&] { ui.click("edits-keep"); },
             [](QWidget& dialog) {
                 EXPECT_TRUE(QTest::qWaitForWindowActive(&dialog));
                 QTest::keyClicks(&test::part<QLineEdit>(dialog), "No syncs\r");
             });
    tick(0);
    tick(1);

    const auto next = quitAndComeBack();
    ASSERT_THAT(namesOnAxis(*next), ElementsAre(HasSubstr("apart"), "No syncs"));
    const std::vector<core::Panel>& panels = next->find<ui::StackView>().panels();
    EXPECT_EQ(panels[0].chart->summary.gpuTime, recorded);
    EXPECT_EQ(panels[1].chart->summary.gpuTime, fixed);
}

using Layout = test::WindowFixture;

TEST_F(Layout, GivesTheChartAllItsRoomWithOneKey)
{
    ui.run();
    const QSize before = ui.timeline().size();
    press(Qt::Key_F4);
    ui.settle();
    EXPECT_EQ(ui.timeline().width(), ui.window.width());
    EXPECT_GT(ui.timeline().height(), ui.window.height() * 3 / 4);
    press(Qt::Key_F4);
    ui.settle();
    EXPECT_EQ(ui.timeline().size(), before);
}

TEST_F(Layout, ComparesABaselineOnlyWithRunsOfItsProgram)
{
    ui.run();
    ui.click("pin");
    ui.type("streams", "2");
    ui.run();
    QTabBar* tabs = ui.find<QTabWidget>("details").tabBar();
    QTest::mouseClick(tabs, Qt::LeftButton, {}, tabs->tabRect(1).center());
    EXPECT_TRUE(QTest::qWaitFor([&] { return !ui.text("difference-total").empty(); }, 60'000));
    EXPECT_THAT(ui.text("difference-total"), HasSubstr("than 4 streams"));
    useFileDialog(Qt::Key_O, TEST_DATA "/buffers/apart.sstrace.gz");
    EXPECT_EQ(ui.window.chart()->summary.baselineTime, 0);
}

TEST_F(Layout, OpensTheManualAtWhatHasTheFocusAndSearchesIt)
{
    ui.run();
    ui.timeline().setFocus();
    press(Qt::Key_F1);
    auto& page = ui.find<QTextBrowser>("help-page");
    ASSERT_TRUE(page.isVisible());
    EXPECT_THAT(page.toPlainText().toStdString(), HasSubstr("Keys and mouse"));
    ui.type("help-search", "workbook");
    press(Qt::Key_Return);
    EXPECT_THAT(page.toPlainText().toStdString(), HasSubstr(".ssbook"));

    for (const QWidget* widget : ui.window.findChildren<QWidget*>()) {
        const QString topic = ui::helpTopicOf(widget);
        EXPECT_TRUE(topic.contains('#') ? std::ranges::count(ui::manualSections(), topic,
                                                             &ui::ManualSection::topic) == 1
                                        : !ui::manualPage(topic).isEmpty())
            << topic.toStdString();
    }
}

TEST(Manual, EveryLinkLeadsToAPageOrAHeading)
{
    static const QRegularExpression link(R"(\]\(([\w/.-]*)(?:#([\w-]+))?\))");
    QFileInfoList pages = QDir(SOURCE_DIR).entryInfoList({"*.md"});
    pages += QDir(SOURCE_DIR "/docs").entryInfoList({"*.md"});
    ASSERT_GT(pages.size(), 10);
    for (const QFileInfo& page : pages) {
        for (const auto& found : link.globalMatch(QString(test::contentOf(page.filePath())))) {
            const QString file = found.capturedLength(1) > 0 ? found.captured(1) : page.fileName();
            const QString topic = QFileInfo(file).fileName() + '#' + found.captured(2);
            EXPECT_TRUE(page.dir().exists(file) &&
                        (topic.endsWith('#') || std::ranges::count(ui::manualSections(), topic,
                                                                   &ui::ManualSection::topic) == 1))
                << page.fileName().toStdString() << ": " << topic.toStdString();
        }
    }
}

TEST(TryItForReal, LaysThreeRunsOnOneAxisAndTellsTheOutcome)
{
    const QString file = TEST_DATA "/buffers/apart.sstrace.gz";
    core::ProgramSpec asked;
    ui::Services services{test::noDriver};
    services.trace = [&](const core::ProgramSpec& spec, const auto&, const auto&) {
        asked = spec;
        test::ScriptedReruns reruns(core::openTrace(file.toStdString()));
        reruns.tried(core::Cause::HostSync);
        return ui::TracedProgram{std::make_shared<const core::Trace>(reruns.result), "Done."};
    };
    test::WindowDriver ui(services, {}, file);
    ui.click("try-for-real");
    ui.type("program", "/bin/true");
    ui.click("start");
    EXPECT_EQ(asked.purpose, core::Purpose::Try);
    EXPECT_THAT(asked.causes, ElementsAre("host-sync"));
    EXPECT_EQ(ui.workspace.runs().onAxis().size() - !ui.workspace.runs().current()->isOnAxis, 3U);
    EXPECT_THAT(ui.text("tried"), HasSubstr("same result"));
}

} // namespace
