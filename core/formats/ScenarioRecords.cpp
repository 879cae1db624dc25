#include "core/formats/ScenarioRecords.h"

#include <nlohmann/json.hpp>

namespace core {
namespace {

constexpr std::array<std::pair<const char*, std::vector<Written> ScenarioMap::*>, 3> writtenLists{
    {{"operations", &ScenarioMap::operations},
     {"calls", &ScenarioMap::calls},
     {"ranges", &ScenarioMap::ranges}}};
constexpr std::array<std::pair<const char*, std::map<std::int64_t, std::string> ScenarioMap::*>, 2>
    nameLists{{{"events", &ScenarioMap::events}, {"threads", &ScenarioMap::threads}}};

} // namespace

Json toJson(Record bar)
{
    return {{bar.source == Source::Range      ? "range"
             : bar.source == Source::HostCall ? "host_call"
                                              : "operation",
             bar.index}};
}

Record barFrom(const Fields& fields)
{
    return fields.has("range")       ? Record{Source::Range, fields.id("range")}
           : fields.has("host_call") ? Record{Source::HostCall, fields.id("host_call")}
                                     : Record{Source::Operation, fields.id("operation", none)};
}

Json toJson(const Race& race)
{
    return {{"certainty", race.isShown ? "shown" : "certain"},
            {"buffer", race.buffer},
            {"text", race.text},
            {"first", toJson(race.first)},
            {"second", toJson(race.second)}};
}

Race raceFrom(const Fields& fields)
{
    return {barFrom(fields.object("first")), barFrom(fields.object("second")),
            printable(fields.text("buffer"), 80), printable(fields.text("text"), 800),
            fields.text("certainty") == "shown"};
}

Json toJson(const Reruns& reruns)
{
    return {{"runs", reruns.count},
            {"exit_code", reruns.exitCode},
            {"could_check", reruns.couldCheck},
            {"ended_undisturbed", reruns.endedUndisturbed},
            {"tried", reruns.tried},
            {"unchecked", reruns.unchecked}};
}

Json toJson(const std::vector<Tried>& cures)
{
    const auto rangeOf = [](const Times& times) {
        return times.most > 0 ? Json{{"least_ns", times.least}, {"most_ns", times.most}} : Json();
    };
    Json all = Json::array();
    for (const Tried& one : cures)
        all.push_back({{"cause", one.cause},
                       {"title", one.title},
                       {"applied", one.isApplied},
                       {"refusal", one.isApplied ? Json() : Json(one.refusal)},
                       {"same_result", one.isSame ? Json(*one.isSame) : Json()},
                       {"reason", one.reason},
                       {"faster", one.isFaster()},
                       {"before_ns", one.before.median},
                       {"predicted_ns", one.predicted ? Json(*one.predicted) : Json()},
                       {"after_ns", one.after ? Json(one.after->median) : Json()},
                       {"before_spread", rangeOf(one.before)},
                       {"after_spread", rangeOf(one.after.value_or(Times()))},
                       {"set_up_ns", one.setUp},
                       {"lines", one.lines},
                       {"advice", one.advice},
                       {"code", one.code}});
    return all;
}

std::vector<Tried> curesFrom(const Fields& record)
{
    constexpr std::size_t most = 40;
    std::vector<Tried> cures;
    const std::vector<Fields> all = record.objects("tried");
    for (const Fields& fields : all | std::views::take(most)) {
        const auto text = [&](const char* key) { return printable(fields.text(key), 1600); };
        const auto timesOf = [&](Nanos median, const char* key) {
            return Times{median, fields.object(key).integer("least_ns", 0).value_or(0),
                         fields.object(key).integer("most_ns", 0).value_or(0)};
        };
        Tried& one = cures.emplace_back(
            Tried{text("cause"), text("title"), fields.flag("applied").value_or(false),
                  text("refusal"), fields.flag("same_result"), text("reason"),
                  timesOf(fields.integer("before_ns", 0).value_or(0), "before_spread"),
                  fields.integer("predicted_ns", 0)});
        if (const auto after = fields.integer("after_ns", 0))
            one.after = timesOf(*after, "after_spread");
        one.setUp = fields.integer("set_up_ns", 0).value_or(0);
        for (const std::string& line : fields.texts("lines"))
            one.lines.push_back(printable(line));
        one.advice = text("advice");
        for (const auto line :
             std::views::split(fields.text("code"), '\n') | std::views::take(most))
            one.code += (one.code.empty() ? "" : "\n") + printable({line.begin(), line.end()}, 400);
    }
    return cures;
}

Reruns rerunsFrom(const Fields& fields)
{
    const auto sentences = [&](std::string_view key) {
        constexpr std::size_t most = 20;
        std::vector<std::string> texts = fields.texts(key);
        texts.resize(std::min(texts.size(), most));
        for (std::string& text : texts)
            text = printable(text, 800);
        return texts;
    };
    return {static_cast<int>(fields.integer("runs", 0, INT32_MAX).value_or(0)),
            static_cast<int>(fields.integer("exit_code", 0, INT32_MAX).value_or(0)),
            fields.flag("could_check").value_or(false),
            fields.flag("ended_undisturbed").value_or(false),
            sentences("tried"),
            sentences("unchecked")};
}

Json toJson(const ScenarioMap& map)
{
    Json json;
    for (const auto& [key, list] : writtenLists) {
        Json& pairs = json[key] = Json::array();
        for (const auto [line, turn] : map.*list) {
            pairs.push_back(line == none ? 0 : line + 1);
            pairs.push_back(turn);
        }
    }
    for (const auto& [key, list] : nameLists) {
        for (const auto& [id, name] : map.*list)
            json[key].push_back({{"id", id}, {"name", name}});
    }
    return json;
}

ScenarioMap scenarioMapFrom(const Fields& fields)
{
    ScenarioMap map;
    for (const auto& [key, list] : writtenLists) {
        const std::vector<std::int64_t> pairs = fields.integers(key, UINT32_MAX);
        for (std::size_t i = 0; i + 1 < pairs.size(); i += 2)
            (map.*list).push_back(
                {static_cast<Index>(pairs[i] - 1), static_cast<Index>(pairs[i + 1])});
    }
    for (const auto& [key, list] : nameLists) {
        for (const Fields& named : fields.objects(key))
            (map.*list)[named.required("id")] = printable(named.text("name"), 80);
    }
    return map;
}

void dropDangling(Trace& trace)
{
    const auto dangles = [&](Record bar) {
        return bar.index >= (bar.source == Source::Range      ? trace.ranges.size()
                             : bar.source == Source::HostCall ? trace.calls.size()
                                                              : trace.operations.size());
    };
    std::erase_if(trace.races,
                  [&](const Race& race) { return dangles(race.first) || dangles(race.second); });
    ScenarioMap& map = trace.scenario;
    if (map.operations.size() != trace.operations.size() ||
        map.calls.size() != trace.calls.size() || map.ranges.size() != trace.ranges.size())
        map = {};
}

} // namespace core
