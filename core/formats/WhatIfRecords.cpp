#include "core/formats/WhatIfRecords.h"

#include "core/diagnosis/Safety.h"
#include "core/formats/ProfileFile.h"
#include "core/input/Fields.h"
#include "core/whatif/ChangeText.h"

#include <fmt/ranges.h>
#include <nlohmann/json.hpp>

#include <sstream>

namespace core {
namespace {

constexpr std::size_t longestText = 2000;

std::vector<std::string> printableTexts(const Fields& fields, std::string_view key)
{
    std::vector<std::string> texts = fields.texts(key);
    texts.resize(std::min(texts.size(), mostChanges));
    for (std::string& text : texts)
        text = printable(text, longestText);
    return texts;
}

std::vector<std::string> linesOf(const std::string& text)
{
    std::vector<std::string> lines;
    std::istringstream stream(text);
    for (std::string line; std::getline(stream, line);)
        lines.push_back(line);
    return lines;
}

Indices operationsFrom(const Fields& fields)
{
    const Index first = fields.id("first");
    return {first, first + std::min(fields.id("count"), none - first)};
}

} // namespace

Json toJson(const Change& change)
{
    Json json{{"on", change.isOn}};
    if (change.profile)
        json["profile"] = toJson(*change.profile);
    else
        json["arguments"] = argumentsOf(change);
    if (const auto& [operations, name] = change.scope; !change.scope.isWhole())
        json["scope"] = {{"first", operations.first}, {"count", operations.size()}, {"name", name}};
    return json;
}

Change changeFrom(const Fields& fields)
{
    std::vector<Change> changes = parseChanges(printableTexts(fields, "arguments"));
    if (fields.has("profile"))
        changes.push_back(
            {.kind = ChangeKind::Profile,
             .profile = std::make_shared<const Profile>(profileFrom(fields.object("profile")))});
    if (changes.size() != 1)
        refuse("It is not one edit.");
    changes.front().isOn = fields.flag("on").value_or(true);
    if (fields.has("scope")) {
        const Fields scope = fields.object("scope");
        changes.front().scope = {operationsFrom(scope), printable(scope.text("name"), 80)};
    }
    return changes.front();
}

Json toJson(const WhatIfInfo& info)
{
    Json edits = Json::array();
    for (const ChangeOutcome& outcome : info.outcomes)
        edits.push_back({{"arguments", outcome.arguments},
                         {"title", outcome.title},
                         {"applied", outcome.isApplied},
                         {"refusal", outcome.refusal},
                         {"gain_ns", outcome.gain},
                         {"span_ns", outcome.span},
                         {"scope_span_ns", outcome.scopeSpan},
                         {"safety", safetyNames[outcome.check.safety]},
                         {"safety_reason", outcome.check.reason},
                         {"assumes", outcome.assumes},
                         {"code", linesOf(outcome.code)}});
    Json replays = Json::array();
    for (const auto& [operations, span] : info.replays)
        replays.push_back(
            {{"first", operations.first}, {"count", operations.size()}, {"span_ns", span}});
    const bool hasRange = info.mostSpan > 0;
    return {{"edits", edits},
            {"notes", info.notes},
            {"phase_starts", info.phaseStarts},
            {"replays", replays},
            {"guesses_rates", info.guessesRates},
            {"guesses_waits", info.guessesWaits},
            {"least_span_ns", hasRange ? Json(info.leastSpan) : Json()},
            {"most_span_ns", hasRange ? Json(info.mostSpan) : Json()}};
}

WhatIfInfo whatIfFrom(const Fields& fields)
{
    WhatIfInfo info{.notes = printableTexts(fields, "notes"),
                    .leastSpan = fields.integer("least_span_ns").value_or(0),
                    .mostSpan = fields.integer("most_span_ns").value_or(0),
                    .guessesWaits = fields.flag("guesses_waits").value_or(false)};
    info.guessesRates = fields.flag("guesses_rates").value_or(info.mostSpan > 0);
    for (const Fields& replay : fields.objects("replays"))
        info.replays.emplace_back(operationsFrom(replay), replay.integer("span_ns").value_or(0));
    for (const std::int64_t start : fields.integers("phase_starts", none))
        info.phaseStarts.push_back(static_cast<Index>(start));
    for (const Fields& edit : fields.objects("edits"))
        info.outcomes.push_back(
            {.arguments = printableTexts(edit, "arguments"),
             .title = printable(edit.text("title"), longestText),
             .isApplied = edit.flag("applied").value_or(false),
             .refusal = printable(edit.text("refusal"), longestText),
             .gain = edit.integer("gain_ns", -Fields::largest).value_or(0),
             .span = edit.integer("span_ns").value_or(0),
             .scopeSpan = edit.integer("scope_span_ns").value_or(0),
             .assumes = printable(edit.text("assumes"), longestText),
             .code = fmt::format("{}", fmt::join(printableTexts(edit, "code"), "\n")),
             .check = {safetyNames.find(edit.text("safety")).value_or(Safety::Unknown),
                       printable(edit.text("safety_reason"), longestText)}});
    return info;
}

std::string whatIfText(const WhatIfInfo& info)
{
    std::string text;
    for (int number = 0; const ChangeOutcome& outcome : info.outcomes) {
        text += fmt::format("\nEdit {}: {} [{}]\n  {}\n", ++number, outcome.title,
                            printable(fmt::format("{}", fmt::join(outcome.arguments, " "))),
                            describeOutcome(outcome));
        for (const std::string& line : {describeSafety(outcome.check), outcome.assumes})
            text += line.empty() ? "" : "  " + line + '\n';
        for (const std::string& line : linesOf(outcome.code))
            text += "      " + line + '\n';
    }
    return text;
}

Json toJson(const std::vector<Worth>& ranking)
{
    Json list = Json::array();
    for (const Worth& part : ranking)
        list.push_back({{"name", part.name},
                        {"time_ns", part.time},
                        {"gain_ns", part.gain},
                        {"arguments", argumentsOf(part.change)}});
    return list;
}

std::string worthText(const std::vector<Worth>& ranking)
{
    std::string text = fmt::format("\nWhat is worth speeding up? Predicted, for each in half its "
                                   "time.\n{:>12}{:>12}\n",
                                   "Run gains", "It takes");
    for (const Worth& part : ranking)
        text += fmt::format("{:>12}{:>12}  {}\n", describeWorth(part), formatDuration(part.time),
                            part.name);
    return text;
}

} // namespace core
