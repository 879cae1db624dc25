#include "core/diagnosis/Wording.h"

#include "core/trace/Names.h"

#include <fmt/ranges.h>

namespace core {
namespace {

std::string nameOfCase(Record record, const Trace& trace)
{
    return record.source == Source::Operation
               ? operationName(trace, trace.operations[record.index])
               : printable(trace.names[trace.calls[record.index].name], 80);
}

/// Adds the few lines that account for most of the evidence.
void addSources(const Evidence& evidence, const Trace& trace, Finding& finding)
{
    constexpr std::size_t most = 3;
    // Several stacks of calls can lead to one line.
    std::map<Place, Evidence::AtPlace> lines;
    for (const auto& [place, cases] : evidence.places)
        lines[*place] = {lines[*place].time + cases.time, cases.example};
    std::vector<std::pair<Place, Evidence::AtPlace>> ranked(lines.begin(), lines.end());
    std::ranges::sort(ranked, {},
                      [](const auto& line) { return std::pair(-line.second.time, line.first); });
    std::vector<std::string> texts;
    for (const auto& [place, cases] : ranked) {
        if (texts.size() == most || cases.time < ranked.front().second.time / 10)
            break;
        finding.sources.push_back(place);
        texts.push_back(fmt::format("{} at {}", nameOfCase(cases.example, trace), place.label()));
    }
    if (!texts.empty())
        finding.summary += fmt::format(" See {}.", fmt::join(texts, ", "));
}

} // namespace

Finding word(const Suspect& suspect, const Trace& trace)
{
    const auto& [title, summary, advice, code, idiom] = suspect.wording;
    const Phrase phrase = translate({advice, code}, idiom, dialectOf(trace));
    const Evidence& evidence = suspect.evidence;
    const Record named = suspect.named.value_or(evidence.worst);
    const std::string name = named.index == none ? "" : nameOfCase(named, trace);
    Finding finding{
        .cause = suspect.cause,
        .title = title,
        .summary = fmt::format(fmt::runtime(summary),
                               fmt::arg("calls", formatCount(evidence.count, "call")),
                               fmt::arg("operations", formatCount(evidence.count, "operation")),
                               fmt::arg("were", evidence.count == 1 ? "was" : "were"),
                               fmt::arg("time", formatDuration(rounded(evidence.total))),
                               fmt::arg("worst", formatDuration(evidence.worstTime)),
                               fmt::arg("name", name), fmt::arg("detail", suspect.detail)),
        .advice = phrase.advice,
        .code = phrase.code,
        .cost = suspect.cost,
        .evidence = evidence.records,
        .example = evidence.worst};
    addSources(evidence, trace, finding);
    return finding;
}

} // namespace core
