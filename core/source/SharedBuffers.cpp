#include "core/source/SharedBuffers.h"

#include "core/base/Units.h"

namespace core {
namespace {

/// Only the end of a target is checked, since fetching it all could take longer than the run.
constexpr std::int64_t checkedBytes = 4 * KiB;

/// `runs` is false for a node of a graph that is never launched. Those must come last.
void pointCopy(Call& call, bool runs, std::vector<Buffer>& memory)
{
    const auto point = [&](bool isOnGpu, const char* suffix) {
        const std::string place = isOnGpu ? "gpu" : call.isPageable ? "pageable" : "pinned";
        auto buffer = std::ranges::find(memory, place + suffix, &Buffer::name);
        if (buffer == memory.end())
            buffer = memory.insert(buffer, {place + suffix, byteType,
                                            isOnGpu           ? Location::Device
                                            : call.isPageable ? Location::Pageable
                                                              : Location::Pinned});
        const bool isTarget = call.pointers.empty();
        if (call.bytes > buffer->count) {
            buffer->count = call.bytes;
            buffer->isResult = isTarget && runs;
            buffer->isZeroed = !isTarget;
            buffer->uncheckedBytes = std::max<std::int64_t>(call.bytes - checkedBytes, 0);
        }
        call.pointers.push_back({static_cast<std::size_t>(buffer - memory.begin())});
    };
    const bool isDown = call.verb == Verb::Download;
    point(!isDown, isDown ? "Out" : "In");
    if (call.verb != Verb::Memset)
        point(call.verb != Verb::Upload, call.verb == Verb::Upload ? "In" : "Out");
}

} // namespace

void addSharedBuffers(Script& script)
{
    script.memory = {{.name = "tallies", .type = tallyType, .count = 1, .isZeroed = true},
                     {.name = "ended", .type = wordType, .count = 1}};
    std::int64_t kernels = 0;
    std::vector<bool> isLaunched(script.graphs.size());
    const auto point = [&](std::vector<Call>& calls, bool runs) {
        for (Call& call : calls) {
            if (movesBytes(call.verb)) {
                pointCopy(call, runs, script.memory);
            } else if (call.verb == Verb::Kernel) {
                const std::int64_t own = runs ? kernels++ : 0;
                call.pointers = {{0, own}, {1, own}};
            } else if (call.verb == Verb::Launch) {
                isLaunched[call.name] = true;
            }
        }
    };
    point(script.calls, true);
    for (const bool runs : {true, false}) {
        for (const Index graph : indicesOf(script.graphs).all()) {
            if (isLaunched[graph] == runs)
                point(script.graphs[graph].nodes, runs);
        }
    }
    script.memory[0].count = script.memory[1].count = std::max<std::int64_t>(kernels, 1);
    script.memory[1].isResult = kernels > 0;
}

} // namespace core
