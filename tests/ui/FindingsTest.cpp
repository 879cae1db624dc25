#include "app/Installation.h"
#include "tests/support/WindowFixture.h"
#include "ui/panels/FindingsPanel.h"

#include <QToolButton>

namespace {

using test::ms;
using testing::HasSubstr;

void clickLink(test::WindowDriver& ui, const char* name)
{
    auto& panel = ui.find<ui::FindingsPanel>();
    auto* link = panel.widget()->findChild<QToolButton*>(name);
    ASSERT_NE(link, nullptr) << name;
    panel.ensureWidgetVisible(link);
    QTest::mouseClick(link, Qt::LeftButton);
    ui.settle();
}

std::string textsIn(const QWidget& widget)
{
    QString all;
    for (const QLabel* label : widget.findChildren<QLabel*>())
        all += label->text() + '\n';
    return all.toStdString();
}

std::string findingsOf(test::WindowDriver& ui)
{
    return textsIn(*ui.find<ui::FindingsPanel>().widget());
}

using FindingsInTheWindow = test::WindowFixture;

TEST_F(FindingsInTheWindow, ABarAndAGapSayWhyTheyWaited)
{
    ui.run();
    EXPECT_THAT(findingsOf(ui), HasSubstr("Nothing blocks the overlap"));
    const auto picture = [&] {
        const QRect around(ui.at("Stream 3", ms / 2) - QPoint(0, 2), QSize(1, 14));
        return ui.timeline().viewport()->grab(around).toImage();
    };
    const QImage before = picture();
    QTest::mouseClick(ui.timeline().viewport(), Qt::LeftButton, {}, ui.at("Stream 3", 5 * ms / 2));
    EXPECT_THAT(ui.find<QLabel>("explanation").text().toStdString(),
                HasSubstr("in Stream 2 had the copy engine"));
    EXPECT_NE(picture(), before) << "the wait is drawn";

    ui.hover(ui.at("Copy to host", ms / 2));
    EXPECT_THAT(ui.timeline().tooltip().value_or(core::Tooltip()).lines,
                testing::Contains(HasSubstr("was waiting for")));
}

TEST_F(FindingsInTheWindow, TheCriticalPathLightsOnlyItsBars)
{
    ui.run();
    const auto colours = [&] {
        const QImage image = ui.timeline().viewport()->grab().toImage();
        return std::pair(image.pixelColor(ui.at("Stream 1", ms / 10)),
                         image.pixelColor(ui.at("Stream 1", 21 * ms / 10)));
    };
    const auto plain = colours();
    clickLink(ui, "show-path");
    EXPECT_EQ(colours().first, plain.first);
    EXPECT_NE(colours().second, plain.second);
    clickLink(ui, "show-path");
    EXPECT_EQ(colours(), plain);
}

TEST_F(FindingsInTheWindow, TryTheFixRunsItAndShowsBeforeAndAfter)
{
    ui.type("streams", "1");
    ui.run();
    EXPECT_THAT(findingsOf(ui), HasSubstr("Problem: All the work is in one stream"));
    clickLink(ui, "show-evidence");
    EXPECT_TRUE(ui.timeline().look().spotlight->has({core::Source::Operation, 0}));
    EXPECT_FALSE(ui.find<QWidget>("selection").isVisible()) << "the buttons stay in place";

    const core::Nanos estimate = ui.window.chart()->diagnosis.findings.at(0).spanAfter;
    EXPECT_NEAR(static_cast<double>(estimate), 1'560'000, 20'000);
    clickLink(ui, "try-fix");
    EXPECT_EQ(asked.back().settings.number("streams"), 4);
    EXPECT_THAT(textsIn(ui.window),
                HasSubstr("The finding estimated " + core::formatDuration(estimate)));
    EXPECT_EQ(ui.timeline().chart()->baseline.trace->operations.size(), 3);
    EXPECT_THAT(findingsOf(ui), HasSubstr("Nothing blocks the overlap"));
}

TEST(FindingsWithNoGpu, TryTheFixOpensItsRecording)
{
    test::WindowDriver ui(test::noDriver, app::recordingsFolder(),
                          app::recordingsFolder() + "/pipeline-pageable.sstrace.gz");
    EXPECT_THAT(findingsOf(ui), HasSubstr("Pageable memory"));
    clickLink(ui, "try-fix");
    EXPECT_THAT(findingsOf(ui), HasSubstr("Nothing blocks the overlap"));
    EXPECT_THAT(textsIn(ui.window), HasSubstr("The finding estimated"));
}

} // namespace
