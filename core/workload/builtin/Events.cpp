// One upload forks into a kernel in each stream, and those join in one download.

#include "core/workload/builtin/Common.h"
#include "core/workload/builtin/Table.h"

#include <algorithm>

namespace core {
namespace {

/// Less data gets more work, so that the kernels always outlast the host's calls. A race that the
/// GPU happened to win would hide the missing wait.
std::int64_t stepsFor(const Settings& settings)
{
    return std::clamp<std::int64_t>(8'000'000'000 / elementsOf(settings), 500, 200'000);
}

HostCode write(const Settings& settings)
{
    CodeBuilder code;
    const std::int64_t elements = elementsOf(settings);
    const Formula n = code.constant("n", elements);
    const Formula streams = code.streams(settings.number("streams"));
    const Formula steps = code.constant("steps", stepsFor(settings));
    const Pointer in = code.buffer({"in", wordType, Location::Pinned, elements, fillSeeds});
    const Pointer out = code.buffer({"out", wordType, Location::Pinned, elements, nullptr, true});
    const Pointer data = code.buffer({"data", wordType, Location::Device, elements});
    const Formula first = 0;
    const bool byEvents = settings.is("wait", "event");
    const auto bySync = [&] {
        if (settings.is("wait", "device-sync"))
            code.sync();
    };

    code.copyAsync(data, in, n, first);
    if (byEvents)
        code.record(0, first);
    bySync();
    issueChunks(code, {n, streams, streams}, {[&](const Chunk& chunk) {
                    if (byEvents)
                        code.wait(chunk.stream, 0);
                    code.launch({"transform",
                                 blocksFor(chunk.count),
                                 blockThreads,
                                 chunk.stream,
                                 {data + chunk.first},
                                 {chunk.count, steps},
                                 {chunk.count, steps}});
                    if (byEvents)
                        code.record(chunk.stream + 1, chunk.stream);
                }});
    if (byEvents)
        code.loop("c", streams, [&](const Formula& c) { code.wait(first, c + 1); });
    bySync();
    code.copyAsync(out, data, n, first);
    return std::move(code).finish();
}

} // namespace

Workload eventsWorkload()
{
    return {
        .id = "events",
        .title = "Fork and join",
        .question = "How does one stream use data that another has made?",
        .parameters = {choiceParameter("wait", "Waiting",
                                       "A stream does not wait for another unless told to. An "
                                       "event makes the GPU wait, and a sync makes the host wait. "
                                       "With neither, kernels read data that has not arrived.",
                                       {{"event", "Wait on events"},
                                        {"device-sync", "Sync the device"},
                                        {"none", "No wait"}}),
                       streamsParameter(4, "The first stream copies all the data, and each "
                                           "computes a part. One stream has nothing to wait for."),
                       sizeParameter("Data", 32 * MiB, "The total that goes to the GPU and back.")},
        .code = write,
        .check = [](const Settings& settings,
                    const Results& results) { return checkMixed(results, stepsFor(settings)); },
        .remedies = {{Cause::HostSync, "wait", "event"}, {Cause::Race, "wait", "event"}},
        .examples = {{"", "Waiting on events", {}},
                     {"device-sync", "Syncing the device", {{{"wait", "device-sync"}}}},
                     {"race", "No wait: fast and wrong", {{{"wait", "none"}}}}}};
}

} // namespace core
