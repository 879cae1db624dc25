#include "core/records/Shorthand.h"
#include "core/base/Error.h"
#include "core/input/Lines.h"

#include <fmt/format.h>
#include <gtest/gtest.h>

#include <random>

namespace {

template <typename Coder>
std::string codedBy(std::string_view text)
{
    Coder coder;
    std::string coded;
    core::LineSplitter().feed(text, [&](std::string_view line) { coder.append(line, coded); });
    return coded;
}

TEST(Shorthand, GivesBackAnyLinesExactly)
{
    const std::vector<const char*> types{"call", "kernel", "upload"};
    const std::vector<const char*> numbers{
        "0", "7", "1500", "4294967295", "4294967296", "4611686018427387903", "-3", "07", "1.5"};
    const std::vector<const char*> rests{R"(,"name":"a 1"})", R"(,"stream":2})", "}"};
    std::mt19937 random(4);
    const auto any = [&](const auto& choices) { return choices[random() % choices.size()]; };
    std::string text;
    for (int line = 0; line < 5000; ++line)
        text += fmt::format(R"({{"type":"{}","start":{},"end":{},"correlation":{}{})"
                            "\n",
                            any(types), any(numbers), any(numbers), any(numbers), any(rests));
    const std::string shorthand = codedBy<core::ShorthandWriter>(text);
    EXPECT_LT(shorthand.size(), text.size());
    EXPECT_TRUE(codedBy<core::ShorthandReader>(shorthand) == text);
}

TEST(Shorthand, RefusesALineThatStandsForNothing)
{
    const std::string form = R"({"type":"call","start":5,"end":6,"correlation":1,"thread":0})"
                             "\n";
    EXPECT_EQ(codedBy<core::ShorthandReader>(form + "0 0 1 0\n"), form + form);
    for (const char* line : {"1 0 1 0\n", "-1 0 1 0\n", "0 0 1\n", "x\n", "\n"})
        EXPECT_THROW(codedBy<core::ShorthandReader>(form + line), core::Error) << line;
}

} // namespace
