// Pairs of copies and nothing else: what the link can do at once, and what one copy costs.

#include "core/workload/Arithmetic.h"
#include "core/workload/builtin/Common.h"
#include "core/workload/builtin/Table.h"

namespace core {
namespace {

HostCode write(const Settings& settings)
{
    CodeBuilder code;
    const Formula each = code.constant("each", elementsOf(settings));
    const Formula pairs = code.constant("pairs", settings.number("count"));
    const Formula streams = code.streams(settings.number("streams"));
    const std::int64_t all = elementsOf(settings) * settings.number("count");
    const auto route = [&](const std::string& name, bool upload) {
        const Pointer source =
            code.buffer({"from" + name, wordType,
                         upload ? inputLocation(settings) : Location::Device, all, fillSeeds});
        return CopyEnds{
            code.buffer({"to" + name, wordType,
                         upload ? Location::Device : outputLocation(settings), all, nullptr, true}),
            source};
    };
    const CopyEnds first = route("A", !settings.is("direction", "downloads"));
    const CopyEnds second = route("B", settings.is("direction", "uploads"));

    code.loop("i", pairs, [&](const Formula& i) {
        code.copyAsync(first.target + i * each, first.source + i * each, each, i * 2 % streams);
        code.copyAsync(second.target + i * each, second.source + i * each, each,
                       (i * 2 + 1) % streams);
    });
    return std::move(code).finish();
}

Verdict check(const Settings&, const Results& results)
{
    const auto arrived = [](std::int64_t i, std::uint32_t value) { return value == seed(i); };
    const Verdict first = checkSample(results.as<std::uint32_t>(0), 1, arrived);
    return first.correct ? checkSample(results.as<std::uint32_t>(1), 1, arrived) : first;
}

std::vector<Metric> measure(const Settings& settings, const Timing& timing)
{
    const std::int64_t copies = 2 * settings.number("count");
    return {throughput(copies * settings.number("size"), timing),
            timeEach("copy_ns", "per copy", timing, copies)};
}

} // namespace

Workload copiesWorkload()
{
    Parameter size = sizeParameter("Each copy", 16 * MiB,
                                   "A small copy takes a fixed time, however little it moves.");
    size.minimum = wordType.bytes;
    return {
        .id = "copies",
        .title = "Copies alone",
        .question = "Can my card copy both ways at once? What does a small copy cost?",
        .parameters = {choiceParameter("direction", "Directions",
                                       "Copies in one direction share the link and take turns. "
                                       "With two copy engines, opposite directions run at once.",
                                       {{"uploads", "Two uploads"},
                                        {"downloads", "Two downloads"},
                                        {"opposite", "Upload and download"}}),
                       streamsParameter(2, "The copies are dealt to the streams in turn."),
                       size,
                       {.key = "count",
                        .label = "Count",
                        .help = "How many pairs of copies are made. Each has memory of its own.",
                        .initial = 2,
                        .maximum = 10'000,
                        .unit = "pair"},
                       memoryParameter(true)},
        .code = write,
        .check = check,
        .measure = measure,
        .remedies = {{Cause::PageableMemory, "memory", "pinned"},
                     {Cause::SingleStream, "streams", 2}},
        .examples = {{"", "Two uploads take turns", {}},
                     {"downloads", "Two downloads take turns", {{{"direction", "downloads"}}}},
                     {"opposite", "Opposite directions overlap", {{{"direction", "opposite"}}}},
                     {"pageable", "Pageable memory", {{{"memory", "pageable"}}}},
                     {"small", "Small copies", {{{"size", 4 * KiB}, {"count", 50}}}}}};
}

} // namespace core
