// The C++ side of the page for browsers. tests/python/test_page.py has the rest.

#include "ui/web/Page.h"
#include "core/formats/TraceWriter.h"
#include "core/workload/Workload.h"
#include "tests/support/LargeTraces.h"
#include "ui/web/ChartJson.h"

#include <gmock/gmock.h>
#include <nlohmann/json.hpp>

namespace {

using testing::HasSubstr;

class WebPage : public testing::Test {
protected:
    nlohmann::json ask(const char* request) { return nlohmann::json::parse(page.answer(request)); }

    /// The value at a JSON pointer in the reply, as JSON.
    std::string ask(const char* request, const char* pointer)
    {
        return ask(request).value(nlohmann::json::json_pointer(pointer), nlohmann::json()).dump();
    }

    static std::string textOf(const core::Trace& trace)
    {
        std::string text;
        writeTrace(trace, [&](std::string_view line) { text += line; });
        return text;
    }

    /// The frame after these events, which are as the script sends them.
    nlohmann::json after(const std::string& events)
    {
        const std::string request =
            R"({"do":"frame","width":900,"height":400,"events":[)" + events + "]}";
        return ask(request.c_str()).at("frame");
    }

    web::Page page;
};

TEST_F(WebPage, PredictsEditsAndKeepsItsChartAfterAnError)
{
    EXPECT_THAT(ask(R"({"do":"frame"})", "/error"), HasSubstr("No trace is open"));
    EXPECT_EQ(ask(R"({"do":"predict","profile":"ideal","text":"A: upload 2ms\nA: kernel 8ms"})",
                  "/view/figures/0/value"),
              R"("10.0 ms")");
    EXPECT_THAT(ask(R"({"do":"predict","profile":"ideal","text":"A: fly"})", "/error"),
                HasSubstr("Line 1, column 4"));
    EXPECT_EQ(ask(R"({"do":"edit","edits":["kernel-time=0.5"]})", "/view/figures/0/value"),
              R"("6.00 ms")");
    EXPECT_EQ(ask(R"({"do":"edit","edits":[]})", "/view/figures/0/value"), R"("10.0 ms")");
}

TEST_F(WebPage, TakesEveryStopOfEverySlider)
{
    const nlohmann::json offers = ask(R"({"do":"start","letter_widths":[]})");
    ask(R"({"do":"predict","profile":"t4","text":"A: upload 2MB\nA: kernel 8ms"})");
    for (const auto& slider : offers["sliders"]) {
        for (const auto& stop : slider["stops"]) {
            const std::string request =
                fmt::format(R"({{"do":"edit","edits":[{}]}})", stop["argument"].dump());
            EXPECT_EQ(ask(request.c_str()).contains("error"),
                      stop["argument"].get<std::string>().empty())
                << request;
        }
    }
}

TEST_F(WebPage, OffersOnlyValuesThatAWorkloadTakes)
{
    for (const core::Workload& workload : core::workloads()) {
        for (const core::Parameter& parameter : workload.parameters) {
            const core::Json stops = web::sliderJson(parameter, parameter.initial, "")["stops"];
            EXPECT_GE(stops.size(), std::max<std::size_t>(parameter.choices.size(), 2));
            for (const core::Json& stop : stops)
                EXPECT_EQ(parameter.format(parameter.parse(stop["argument"].get<std::string>())),
                          stop["text"].get<std::string>());
        }
    }
}

TEST_F(WebPage, ShowsALargeTraceBeforeItsFindings)
{
    page.addToTrace(textOf(test::largeLoop(11'000)));
    EXPECT_EQ(ask(R"({"do":"open"})", "/view/is_judged"), "false");
    EXPECT_THAT(
        ask(R"({"do":"frame","width":900,"height":400,"events":[{"type":"key","key":"ArrowRight"}]})",
            "/frame/details/title"),
        HasSubstr("Upload"));
    EXPECT_THAT(ask(R"({"do":"judge"})", "/view/findings/0/fix"), HasSubstr("fix="));
}

TEST_F(WebPage, KeepsTheZoomOverAnEditOfAScenarioButNotFromAnotherTrace)
{
    const char* predict = R"({"do":"predict","profile":"ideal","text":"A: kernel 100ms"})";
    const char* look = R"({"do":"frame","width":900,"height":400,"events":[]})";
    const char* zoom =
        R"({"do":"frame","width":900,"height":400,"events":[{"type":"key","key":"+"}]})";
    page.addToTrace(textOf(test::largeLoop(10)));
    ask(R"({"do":"open"})");
    ask(zoom);
    ask(predict);
    EXPECT_EQ(ask(look, "/frame/in_view"), R"("102 ms")");
    ask(zoom);
    ask(predict);
    EXPECT_EQ(ask(look, "/frame/in_view"), R"("72.9 ms")");
}

TEST_F(WebPage, TakesTheGesturesOfTheWindow)
{
    ask(R"({"do":"predict","profile":"ideal","text":"A: upload 50ms\nA: kernel blur 50ms"})");
    const auto dragged = [&](const std::string& modifier) {
        return after(R"({"type":"press","x":300,"y":200,")" + modifier +
                     R"(":true},{"type":"move","x":500,"y":200},{"type":"release"})");
    };
    const auto lengthInView = [](const nlohmann::json& frame) {
        return std::stod(frame.at("in_view").get<std::string>());
    };
    const double whole = lengthInView(after(""));
    const nlohmann::json measured = dragged("shift");
    EXPECT_THAT(measured.at("details").dump(), HasSubstr("Duration"));
    EXPECT_EQ(lengthInView(measured), whole);

    const nlohmann::json zoomed = dragged("control");
    EXPECT_TRUE(zoomed.at("details").is_null());
    EXPECT_LT(lengthInView(zoomed), whole / 3);

    const nlohmann::json panned =
        after(R"({"type":"wheel","x":400,"y":200,"dy":500,"shift":true},{"type":"leave"})");
    EXPECT_EQ(lengthInView(panned), lengthInView(zoomed));
    EXPECT_NE(panned.at("scene"), after(R"({"type":"key","key":"a"})").at("scene"));
    EXPECT_NEAR(lengthInView(after(R"({"type":"wheel","x":400,"y":200,"dy":-100})")),
                lengthInView(zoomed) / 1.3, 0.1);
}

TEST_F(WebPage, RewritesOnlyTheTextThatItsBarsAreOf)
{
    const std::string text = "A: kernel 50ms\n";
    page.answer(nlohmann::json{{"do", "predict"}, {"profile", "ideal"}, {"text", text}}.dump());
    const auto replyTo = [&](const std::string& shown, const nlohmann::json& events) {
        const nlohmann::json request{
            {"do", "frame"}, {"width", 900}, {"height", 400}, {"text", shown}, {"events", events}};
        return ask(request.dump().c_str());
    };
    const auto at = [](const char* type, int x, int y) {
        return nlohmann::json{{"type", type}, {"x", x}, {"y", y}};
    };
    const auto cursorAt = [&](int x, int y) {
        return replyTo(text, nlohmann::json::array({at("move", x, y)}))["frame"]["cursor"];
    };
    int y = 399;
    while (y > 0 && cursorAt(500, y) != "grab")
        y -= 3;
    int x = 899;
    while (x > 0 && cursorAt(x, y) != "ew-resize")
        x -= 2;
    const nlohmann::json press = at("press", x, y);
    const nlohmann::json move = at("move", x - 300, y);
    const nlohmann::json release = at("release", x - 300, y);
    EXPECT_THAT(replyTo(text, {press, move, release}).value("text", ""),
                testing::MatchesRegex("A: kernel [23][0-9.]+ms\n"));
    const nlohmann::json escape{{"type", "key"}, {"key", "Escape"}};
    EXPECT_FALSE(replyTo(text, {press, move, escape, release}).contains("text"));
    EXPECT_FALSE(replyTo(text, {press, move, at("cancel", x, y), release}).contains("text"));
    EXPECT_FALSE(replyTo("# typed since\n" + text, {press, move, release}).contains("text"));
}

TEST_F(WebPage, ReadsATraceInPiecesOfAnySize)
{
    const std::string text = textOf(test::largeLoop(12'000));
    ASSERT_GT(text.size(), 2 * core::MiB);
    web::ArrivingTrace whole;
    whole.add(text);
    const std::string expected = textOf(std::move(whole).finish());
    EXPECT_EQ(std::ranges::count(expected, '\n'), std::ranges::count(text, '\n'));
    std::string shorthand;
    core::ShorthandWriter writer;
    core::LineSplitter().feed(text, [&](std::string_view line) { writer.append(line, shorthand); });
    EXPECT_LT(shorthand.size(), text.size() / 5);
    for (const std::size_t size : {1U, 7U, 65'536U, 1'500'000U}) {
        for (const bool isShorthand : {false, true}) {
            const std::string_view given = isShorthand ? std::string_view(shorthand) : text;
            web::ArrivingTrace arriving(isShorthand);
            for (std::size_t at = 0; at < given.size(); at += size)
                arriving.add(given.substr(at, size));
            EXPECT_TRUE(textOf(std::move(arriving).finish()) == expected) << size;
        }
    }
}

TEST_F(WebPage, RefusesABadTraceBeforeItsEndAndThenOpensAnother)
{
    const std::string good = textOf(test::largeLoop(10));
    const std::string header = good.substr(0, good.find('\n') + 1);
    const std::string endless(2 * core::MiB, 'x');
    for (const auto& [start, cause] : {std::pair<std::string, const char*>{"", "only .sstrace"},
                                       {header, "a line longer than"},
                                       {header + "{\n", "Line 2 is damaged"}}) {
        page.beginTrace(false);
        EXPECT_TRUE(page.addToTrace(start));
        EXPECT_FALSE(page.addToTrace(endless));
        EXPECT_THAT(ask(R"({"do":"open"})", "/error"), HasSubstr(cause));
    }
    page.addToTrace(header); // as of a file whose gzip broke off
    page.beginTrace(false);
    page.addToTrace(good);
    EXPECT_EQ(ask(R"({"do":"open"})", "/view/has_work"), "true");
}

} // namespace
