#include "core/chart/layout/NoteBand.h"
#include "tests/support/Command.h"
#include "tests/support/Exported.h"
#include "tests/support/WindowFixture.h"
#include "ui/Saving.h"
#include "ui/export/FigureFile.h"
#include "ui/panels/StackView.h"

#include <QJsonArray>
#include <QJsonDocument>
#include <QTreeWidget>

#include <random>

namespace {

using test::ms;
using testing::Contains;
using testing::HasSubstr;
using testing::IsSupersetOf;
using testing::Not;

class Figures : public test::WindowFixture {
protected:
    QString predicted(int streams, const QStringList& more = {})
    {
        QString path = folder.filePath(QString("run %1.sstrace").arg(streams));
        EXPECT_EQ(test::streamscope(QStringList{"predict", "pipeline", "--profile", "ideal",
                                                "--streams", QString::number(streams), "-o", path} +
                                    more)
                      .code,
                  0);
        return path;
    }

    QByteArray drawn(const QStringList& arguments, const QString& suffix = "svg")
    {
        const QString out = folder.filePath("out." + suffix);
        const test::Outcome outcome =
            test::streamscope(QStringList{"export", "-o", out} + arguments);
        EXPECT_EQ(outcome.code, 0) << outcome.err;
        return test::contentOf(out);
    }

    std::vector<std::string> words(const QStringList& arguments)
    {
        return test::textsOf(drawn(arguments));
    }

    QString saved(const core::Trace& trace)
    {
        ui::saveTrace(trace, folder.filePath("in"));
        return folder.filePath("in");
    }

    /// Picks from the chart's context menu at this point.
    void pick(QPoint point, const QString& text)
    {
        QTimer::singleShot(0, &ui.window, [text] {
            auto* menu = qobject_cast<QMenu*>(QApplication::activePopupWidget());
            ASSERT_NE(menu, nullptr);
            const QList<QAction*> actions = menu->actions();
            menu->setActiveAction(
                actions.value(std::ranges::find(actions, text, &QAction::text) - actions.begin()));
            QTest::keyClick(menu, Qt::Key_Return);
        });
        QWidget* chart = ui.timeline().viewport();
        QContextMenuEvent event(QContextMenuEvent::Mouse, point, chart->mapToGlobal(point));
        QApplication::sendEvent(chart, &event);
        QApplication::processEvents();
    }

    static Use entering(const QString& text)
    {
        return [text](QWidget& dialog) {
            // Until it is active, the window's shortcuts get the keys.
            EXPECT_TRUE(QTest::qWaitFor([&] { return QApplication::activeWindow() == &dialog; }));
            QTest::keyClicks(&test::part<QLineEdit>(dialog, {}), text + '\r');
        };
    }
};

TEST_F(Figures, SeveralRunsShareAnAxisAndAreNamedByWhatDiffers)
{
    const QStringList files{predicted(1), predicted(2), predicted(4), predicted(8)};
    const auto texts = words(files);
    EXPECT_THAT(texts,
                IsSupersetOf({"1 stream", "2 streams", "4 streams", "8 streams", "Stream 8"}));
    EXPECT_THAT(texts, Contains(HasSubstr("2.40× faster · Predicted")));
    EXPECT_EQ(std::ranges::count(texts, "1.0 ms") + std::ranges::count(texts, "10 ms"), 1);
    EXPECT_THAT(
        words({files[0], files[1], "--label", "Before", "--label", "After", "--rows", "2:compute"}),
        testing::AllOf(IsSupersetOf({"Before", "After", "Compute", "Stream 1"}),
                       Not(Contains("Stream 2"))));
}

TEST_F(Figures, HiddenPartsGoAndTheOriginStays)
{
    const QString file = predicted(4, {"--set", "mistake=memset"});
    EXPECT_THAT(words({file}), Contains(HasSubstr("Mistake")));
    const auto texts = words({file, "--hide", "title,settings,figures,legend,findings"});
    EXPECT_THAT(texts, Not(Contains(HasSubstr("default stream"))));
    EXPECT_THAT(texts, Contains(HasSubstr("Predicted")));
    EXPECT_THAT(words({file, "--title", "Find <the> bug"}), Contains("Find <the> bug"));
}

TEST_F(Figures, ABlankOneHasItsAnswersRowsAndAxisAndNoneOfItsBars)
{
    const QString file = saved(test::pipelineTrace());
    const auto blank = words({file, "--blank"});
    EXPECT_THAT(blank, IsSupersetOf({"Stream 3", "Compute", "2.0 ms"}));
    EXPECT_THAT(blank,
                Not(Contains(testing::AnyOf("5.00 ms", "1.80×", "Download", HasSubstr("%")))));
}

TEST_F(Figures, ACropHasItsOwnFiguresAndLegend)
{
    const auto texts =
        words({saved(test::pipelineTrace()), "--from", "0", "--to", "0.9ms", "--no-baseline"});
    EXPECT_THAT(texts, IsSupersetOf({"900 µs", "Upload"}));
    EXPECT_THAT(texts,
                Not(Contains(testing::AnyOf("5.00 ms", "1.80×", "Download", HasSubstr("%")))));
}

TEST_F(Figures, PlaybackHasAPageForEachEndAndOneForTheWhole)
{
    EXPECT_EQ(test::pagesOf(drawn({saved(test::pipelineTrace()), "--playback"}, "pdf")), 7);
}

TEST_F(Figures, CharactersThatXmlForbidsAreReplaced)
{
    core::Trace trace = test::pipelineTrace();
    trace.markers = {{ms, "a\uFFFFb"}};
    EXPECT_THAT(words({saved(trace)}), Contains("a\uFFFDb"));
}

TEST_F(Figures, TheCommandAndTheKeptFileDrawTheSamePicture)
{
    ui::KeptFigure figure{{{predicted(1)}, {predicted(4)}},
                          {.range = {0, 9 * ms}, .title = "It's $HOME", .showsPath = true}};
    figure.options.use(ui::Preset::Slide);
    figure.options.panels = {{nullptr, "-a"}, {nullptr, "b c"}};
    ui::loadCharts(figure,
                   [](const QString& file) { return core::openTrace(file.toStdString(), {}); });
    std::vector<std::shared_ptr<const core::Chart>> charts;
    for (core::Panel& panel : figure.options.panels) {
        panel.look = panelLook(*panel.chart);
        charts.push_back(panel.chart);
    }
    figure.options.panels[0].look.showOnly(charts[0]->rows, {"none"});
    figure.options.panels[1].look.hidden.clear();
    figure.options.panels[1].look.showOnly(charts[1]->rows, {"compute"});
    QJsonObject json = ui::toJson(figure);
    QJsonArray runs = json["runs"].toArray();
    for (qsizetype i = 0; const ui::FigureSource& source : figure.sources) {
        QJsonObject run = runs[i].toObject();
        run["file"] = source.file;
        runs[i++] = run;
    }
    json["runs"] = runs;
    ui::saveBytes(QJsonDocument(json).toJson(), folder.filePath("f.ssfigure"));
    const QString command = ui::figureCommand(figure, charts, folder.filePath("again.svg"));
    ASSERT_EQ(QProcess::execute("sh", {"-c", "PATH=\"$0:$PATH\"; " + command,
                                       QApplication::applicationDirPath()}),
              0);
    EXPECT_EQ(test::contentOf(folder.filePath("again.svg")),
              drawn({folder.filePath("f.ssfigure")}));
}

TEST_F(Figures, OfAPhaseLeaveOutTheStreamsOfOtherPhases)
{
    const auto texts = words({QString(TEST_DATA "/programs/stream-sweep.sstrace.gz"), "--phase",
                              "5", "--title", "Four"});
    EXPECT_EQ(std::ranges::count_if(
                  texts, [](const std::string& text) { return text.starts_with("Stream "); }),
              4);
    EXPECT_THAT(texts, Contains(HasSubstr("NVIDIA H200")));
}

TEST_F(Figures, OneFromAFileOpensInItsDialogAsItWas)
{
    QString command;
    QTimer reopened;
    inDialog([&] { press(Qt::Key_O, Qt::ControlModifier); },
             [&](QWidget& dialog) {
                 whenDialogOpens(reopened, [&](QWidget& again) {
                     command = test::part<QLineEdit>(again, "command").text();
                     QTest::keyClick(&again, Qt::Key_Escape);
                 });
                 naming(TEST_DATA "/figure-1.ssfigure")(dialog);
             });
    EXPECT_THAT(command.toStdString(), HasSubstr("Two formats"));
    EXPECT_EQ(ui.workspace.runs().onAxis().size(), 2U);
}

TEST_F(Figures, TheirDialogOutlivesTheFileChooserAndRemembersItsChoices)
{
    ui.run();
    QTimer chooser;
    inDialog([&] { press(Qt::Key_E, Qt::ControlModifier); },
             [&](QWidget& dialog) {
                 QTest::keyClicks(&test::part<QLineEdit>(dialog, "title"), "Mine");
                 whenDialogOpens(chooser,
                                 [](QWidget& files) { QTest::keyClick(&files, Qt::Key_Escape); });
                 QTest::mouseClick(&test::part<QPushButton>(dialog, "save"), Qt::LeftButton);
                 EXPECT_TRUE(dialog.isVisible());
                 QTest::keyClick(&dialog, Qt::Key_Escape);
             });
    inDialog([&] { press(Qt::Key_E, Qt::ControlModifier); },
             [](QWidget& dialog) {
                 EXPECT_EQ(test::part<QLineEdit>(dialog, "title").text(), "Mine");
                 QTest::keyClick(&dialog, Qt::Key_Escape);
             });
}

TEST_F(Figures, TheirKeyWorksWhileAFieldHasTheFocus)
{
    ui.run();
    ui.type("streams", "4");
    inDialog([&] { press(Qt::Key_E, Qt::ControlModifier); },
             [](QWidget& dialog) { QTest::keyClick(&dialog, Qt::Key_Escape); });
}

TEST_F(Figures, OfFormatVersion1OpenWhole)
{
    EXPECT_THAT(words({TEST_DATA "/figure-1.ssfigure"}),
                IsSupersetOf({"Two formats", "Older", "Newer"}));
}

TEST_F(Figures, TickedRunsGoOnOneAxisAndCanBeRenamedAndMoved)
{
    for (const int streams : {1, 2, 8})
        useFileDialog(Qt::Key_O, predicted(streams));
    auto& list = ui.find<QTreeWidget>("runs");
    auto& stack = ui.find<ui::StackView>();
    const auto tick = [&](int fromEnd) {
        const QRect row =
            list.visualItemRect(list.topLevelItem(list.topLevelItemCount() - fromEnd));
        QTest::mouseClick(list.viewport(), Qt::LeftButton, {}, row.center());
        QTest::mouseClick(list.viewport(), Qt::LeftButton, {}, {row.left() + 10, row.center().y()});
        ui.settle();
    };
    tick(1);
    tick(2);
    ASSERT_TRUE(stack.isVisible());
    const core::Span before = stack.range();
    tick(3);
    EXPECT_GT(stack.range().end, before.end);
    list.setFocus();
    inDialog([&] { press(Qt::Key_Return); }, entering("Serial"));
    list.setFocus();
    press(Qt::Key_Down, Qt::AltModifier);
    EXPECT_THAT(stack.panels(),
                testing::ElementsAre(testing::Field(&core::Panel::name, "2 streams"),
                                     testing::Field(&core::Panel::name, "Serial"),
                                     testing::Field(&core::Panel::name, "8 streams")));
}

TEST_F(Figures, NotesArePlacedWithTheMouseSavedAndExported)
{
    useFileDialog(Qt::Key_O, saved(test::pipelineTrace()));
    inDialog([&] { pick(ui.at("Stream 1", ms / 2), "Add a &note to this bar…"); },
             entering("first"));
    pick(ui.at("Stream 1", ms), "Draw an &arrow from here");
    inDialog(
        [&] {
            QTest::mouseClick(ui.timeline().viewport(), Qt::LeftButton, {},
                              ui.at("Stream 3", 3 * ms));
            QApplication::processEvents();
        },
        entering("then"));
    QTest::mouseClick(ui.timeline().viewport(), Qt::LeftButton, {}, ui.at("Stream 2", 5 * ms / 2));
    inDialog([&] { pick(ui.at("Stream 2", 5 * ms / 2), "Keep the selection's &length…"); },
             entering("kernel"));
    const QString path = folder.filePath("noted.sstrace");
    useFileDialog(Qt::Key_S, path);
    const core::Trace trace = core::openTrace(path.toStdString(), {});
    EXPECT_EQ(trace.markers, ui.timeline().markers());
    EXPECT_EQ(trace.markers.at(1).endRow, "stream-3");
    EXPECT_THAT(words({path}), IsSupersetOf({"first", "then", "kernel: 1.00 ms"}));
}

TEST(NoteLabels, NeverCoverEachOtherAndNoneVanishesUnsaid)
{
    for (unsigned seed = 0; seed < 200; ++seed) {
        std::mt19937 random(seed);
        std::vector<core::Marker> markers(1 + random() % 20);
        for (core::Marker& marker : markers) {
            marker = {static_cast<core::Nanos>(random() % 1000),
                      std::string(1 + random() % 40, 'x'),
                      random() % 2 == 0 ? core::MarkerKind::Range : core::MarkerKind::Bar};
            marker.end = marker.time + static_cast<core::Nanos>(random() % 400);
        }
        const core::Viewport view{.range = {0, 1000}, .left = 100, .width = 600};
        const core::NoteBand band = placeNotes(markers, view, 6);
        ASSERT_EQ(band.tags.size() + band.leftOut, markers.size());
        QRegion taken;
        for (const core::NoteTag& tag : band.tags) {
            const QRect rect =
                QRectF(tag.rect.x, tag.rect.y, tag.rect.width, tag.rect.height).toRect();
            ASSERT_FALSE(taken.intersects(rect)) << seed;
            ASSERT_TRUE(QRect(99, 0, 602, qRound(band.height)).contains(rect)) << seed;
            taken += rect;
        }
    }
}

TEST_F(Figures, LargeTypeFitsASmallScreenAndThePanelCanBeHidden)
{
    ui.window.resize(1366, 700);
    press(Qt::Key_F10);
    ui.settle();
    EXPECT_LE(ui.window.width(), 1366);
    EXPECT_LE(ui.window.height(), 700);
    const int before = ui.timeline().width();
    press(Qt::Key_F7);
    ui.settle();
    EXPECT_GT(std::max(before, ui.timeline().width()), 800);
    press(Qt::Key_F10);
}

} // namespace
