#include "tests/support/Command.h"
#include "tests/support/Exported.h"
#include "tests/support/WindowFixture.h"
#include "ui/Saving.h"
#include "ui/export/Picture.h"

#include <QCheckBox>
#include <QClipboard>
#include <QJsonArray>
#include <QSpinBox>
#include <QXmlStreamReader>

#include <random>

namespace {

using test::contentOf;
using test::ms;
using test::textsOf;
using testing::Contains;
using testing::HasSubstr;
using testing::Not;

class Export : public testing::Test {
protected:
    QByteArray exported(const core::Trace& trace, const QString& suffix,
                        const QStringList& more = {})
    {
        ui::saveTrace(trace, folder.filePath("in"));
        const QString out = folder.filePath("out." + suffix);
        const test::Outcome outcome =
            test::streamscope(QStringList{"export", folder.filePath("in"), "-o", out} + more);
        EXPECT_EQ(outcome.code, 0) << outcome.err;
        return contentOf(out);
    }

    QTemporaryDir folder;
};

TEST_F(Export, APictureStandsAloneInRealText)
{
    core::Trace trace = test::pipelineTrace();
    trace.origin = core::Origin::Predicted;
    trace.markers = {{ms, "look here"}};
    const auto texts = textsOf(exported(trace, "svg"));
    for (const char* text :
         {"Upload, compute, download · Test GPU", "Streams: 3 · Data: 3 MiB", "5.00 ms", "1.80×",
          "Predicted", "2.0 ms", "Download", "Stream 3", "1 stream", "look here"})
        EXPECT_THAT(texts, Contains(text));
    const QByteArray pdf = exported(trace, "pdf");
    EXPECT_TRUE(pdf.startsWith("%PDF") && pdf.contains("/FontFile2"));
}

TEST_F(Export, TakesTheChosenRowsTimeSizeAndStyle)
{
    const auto texts =
        textsOf(exported(test::pipelineTrace(), "svg",
                         {"--rows", "compute,stream-2", "--from", "2ms", "--to", "3 ms"}));
    EXPECT_THAT(texts, testing::IsSupersetOf({"Compute", "Stream 2", "2.5 ms"}));
    EXPECT_THAT(
        texts, testing::Each(Not(testing::AnyOf("Stream 1", "Copy to GPU", "BASELINE", "upload"))));
    EXPECT_THAT(textsOf(exported(test::pipelineTrace(), "svg", {"--no-baseline"})),
                Not(Contains("1 stream")));

    const QImage print = QImage::fromData(
        exported(test::pipelineTrace(), "png", {"--size", "1001x333", "--style", "print"}));
    EXPECT_EQ(print.size(), QSize(1001, 333));
    EXPECT_TRUE(print.allGray());
    EXPECT_LT(QImage::fromData(exported(test::pipelineTrace(), "png", {"--style", "dark"}))
                  .pixelColor(1, 1)
                  .lightness(),
              50);
}

TEST_F(Export, RefusesWhatMakesNoPictureAndWritesNothing)
{
    ui::saveTrace(test::pipelineTrace(), folder.filePath("in"));
    const std::vector<std::pair<QStringList, const char*>> cases{
        {{"--size", "10x10"}, "200 to 16000"},
        {{"--size", "16000x16000"}, "too large"},
        {{"--rows", "nope"}, "stream-3"},
        {{"--from", "soon"}, "not a time"},
        {{"--from", "3ms", "--to", "1ms"}, "before --to"}};
    for (const auto& [more, words] : cases) {
        const test::Outcome outcome = test::streamscope(
            QStringList{"export", folder.filePath("in"), "-o", folder.filePath("out.png")} + more);
        EXPECT_EQ(outcome.code, 2) << words;
        EXPECT_THAT(outcome.err, HasSubstr(words));
    }
    EXPECT_FALSE(QFile::exists(folder.filePath("out.png")));
}

TEST_F(Export, AHostileNameStaysText)
{
    const std::string hostile = "<b>&\"=cmd|x";
    core::Trace trace = test::traceOf({{core::OperationKind::Kernel, 0, ms, 1, 0, hostile},
                                       {core::OperationKind::Kernel, ms, 2 * ms, 1, 0, "=1+1"}});
    trace.devices = {{.name = hostile}};
    trace.markers = {{5, hostile}};
    // The marker, and the kernel's bars in Compute and in its stream.
    EXPECT_THAT(textsOf(exported(trace, "svg")), Contains(hostile).Times(3));
    EXPECT_THAT(exported(trace, "html").toStdString(),
                testing::AllOf(HasSubstr("&lt;b&gt;&amp;"), Not(HasSubstr("<b>"))));
    EXPECT_THAT(exported(trace, "csv").toStdString(),
                testing::AllOf(HasSubstr(R"(,"<b>&""=cmd|x",)"), HasSubstr(R"(,"'=1+1",)")));
    const QJsonArray events =
        QJsonDocument::fromJson(exported(trace, "json"))["traceEvents"].toArray();
    EXPECT_EQ(std::ranges::count_if(
                  events.toVariantList(),
                  [&](const QVariant& event) { return event.toMap()["name"] == hostile.c_str(); }),
              2);
}

TEST_F(Export, AHostileStreamsNameStaysOneValue)
{
    core::Trace trace = test::traceOf({{core::OperationKind::Kernel, 0, ms}});
    trace.streams.at(0).name = R"(x",=2*3,\)";
    EXPECT_THAT(exported(trace, "csv").toStdString(), HasSubstr(R"(,"Stream x"",=2*3,\",kernel,)"));
    EXPECT_EQ(QJsonDocument::fromJson(exported(trace, "json"))["traceEvents"][1]["args"]["name"],
              R"(Stream x",=2*3,\)");
}

TEST_F(Export, APageHoldsTheChartDeviceFiguresAndFindings)
{
    const std::string page = exported(test::pipelineTrace(1), "html").toStdString();
    for (const char* part : {"<svg", "Measured on Test GPU", "3.00 ms", "Critical path",
                             "All the work is in one stream", "cudaMemcpyAsync(gpu + at"})
        EXPECT_THAT(page, HasSubstr(part));
    for (const char* outside : {"src=", "href=", "@import"})
        EXPECT_THAT(page, Not(HasSubstr(outside)));
    EXPECT_NE(page.find("<script") == page.npos, page.find("a still page") == page.npos);
}

TEST_F(Export, APageThatHidesItsFindingsCarriesNoTraceToFindThemIn)
{
    const std::string page =
        exported(test::pipelineTrace(1), "html", {"--hide", "findings"}).toStdString();
    EXPECT_THAT(page, testing::AllOf(HasSubstr("This is a still page"), Not(HasSubstr("<script"))));
}

TEST_F(Export, DataIsExactAndInPyTorchsForm)
{
    const core::Trace trace =
        test::traceOf({{core::OperationKind::Upload, 3'600'000'000'001, 3'600'000'002'003, 7}});
    EXPECT_THAT(
        exported(trace, "json").toStdString(),
        HasSubstr(
            R"json("cat":"gpu_memcpy","name":"Memcpy HtoD (Pinned -> Pinned)","pid":0,"tid":7,"ts":3600000000.001,"dur":2.002)json"));
    const QList<QByteArray> lines = exported(trace, "csv").split('\n');
    EXPECT_EQ(
        lines[1],
        "measured,0,1,Stream "
        "7,upload,,3600000000001,3600000002003,2002,0,1048576,pinned,pinned,,,,,,,,,1,,unknown");
    EXPECT_EQ(lines[0].count(','), lines[1].count(','));
}

TEST_F(Export, AMillionOperationsMakeAnSvgUnder2MB)
{
    for (const std::uint32_t streams : {4U, 64U}) {
        core::TraceBuilder builder(core::TraceBuilder::Zero::IsATime);
        std::mt19937 random(1);
        core::Nanos time = 0;
        for (int i = 0; i < 1'000'000; ++i) {
            const core::Nanos start = time + core::Nanos(random() % 900);
            time = start + core::Nanos(random() % 9000);
            builder.add(core::Operation{
                .start = start,
                .end = time,
                .stream = builder.stream({1, 0, 1, std::uint32_t(random() % streams)}),
                .kind = core::OperationKind(random() % 3)});
        }
        const auto chart =
            core::makeChart(std::make_shared<core::Trace>(std::move(builder).finish()));
        EXPECT_LT(ui::Picture(*chart, {.range = chart->work}).svg().size(), 2'000'000) << streams;
    }
}

using ExportDialog = test::WindowFixture;

TEST_F(ExportDialog, PreviewsEachChangeAndCopiesToTheClipboard)
{
    ui.run();
    inDialog([&] { press(Qt::Key_E, Qt::ControlModifier); },
             [](QWidget& dialog) {
                 const auto shade = [&] {
                     const QImage preview =
                         test::part<QLabel>(dialog, "preview").pixmap().toImage();
                     return preview.isNull() ? 128 : preview.pixelColor(1, 1).lightness();
                 };
                 EXPECT_TRUE(QTest::qWaitFor([&] { return shade() > 200; }));
                 QTest::keyClick(&test::part<QComboBox>(dialog, "style"), Qt::Key_Down);
                 EXPECT_TRUE(QTest::qWaitFor([&] { return shade() < 50; }));
                 QTest::keyClick(&test::part<QSpinBox>(dialog, "width"), Qt::Key_Down);
                 QTest::mouseClick(&test::part<QPushButton>(dialog, "copy"), Qt::LeftButton);
             });
    EXPECT_EQ(QApplication::clipboard()->image().width(), 2200);
}

TEST_F(ExportDialog, SavesTheSelectionWithoutTheBaseline)
{
    ui.run();
    ui.timeline().selectRange({2 * ms, 3 * ms});
    QTimer saver;
    inDialog([&] { press(Qt::Key_E, Qt::ControlModifier); },
             [&](QWidget& dialog) {
                 QTest::keyClick(&test::part<QComboBox>(dialog, "format"), Qt::Key_Down);
                 QTest::keyClick(&test::part<QCheckBox>(dialog, "with-baseline"), Qt::Key_Space);
                 whenDialogOpens(saver, naming(folder.filePath("part")));
                 QTest::mouseClick(&test::part<QPushButton>(dialog, "save"), Qt::LeftButton);
                 QTest::keyClick(&dialog, Qt::Key_Escape);
             });
    const auto texts = textsOf(contentOf(folder.filePath("part.svg")));
    EXPECT_THAT(texts, Contains("2.5 ms"));
    EXPECT_THAT(texts, Not(Contains("BASELINE")));
}

} // namespace
