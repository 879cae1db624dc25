#include "core/formats/ScenarioRecords.h"

#include "core/trace/Reruns.h"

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
