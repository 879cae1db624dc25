#pragma once
// Parameters, loops, checks and figures that several workloads share.

#include "core/source/CodeBuilder.h"
#include "core/workload/Arithmetic.h"
#include "core/workload/Workload.h"

namespace core {

inline constexpr std::int64_t blockThreads = 256;

Parameter streamsParameter(std::int64_t initial, std::string help);
/// A size from 4 KiB, in whole 4-byte values.
Parameter sizeParameter(std::string label, std::int64_t initial, std::string help);
Parameter memoryParameter(bool offersWriteCombined);
Parameter orderParameter();

std::int64_t elementsOf(const Settings& settings);
Location inputLocation(const Settings& settings);
/// Never write-combined, since the CPU reads that very slowly.
Location outputLocation(const Settings& settings);

struct Chunk {
    Formula first;
    Formula count;
    Formula stream;
};
using Stage = std::function<void(const Chunk&)>;

struct Chunking {
    Formula n;
    Formula chunks; ///< a constant, as `streams` is
    Formula streams;
    bool stageByStage = false;
    Stage beforeEachTurn{};
    Stage afterEachTurn{};
};

/// Splits `n` elements into `chunks` whose sizes differ by one at most, deals them to the streams
/// in turn and issues the stages: all stages of a chunk together, or all chunks of a stage.
void issueChunks(CodeBuilder& code, const Chunking& chunking, const std::vector<Stage>& stages);

struct CopyEnds {
    Pointer target;
    Pointer source;
};
Stage copyStage(CodeBuilder& code, std::vector<CopyEnds> routes);

/// Blocks of `threads` for one thread per element.
Formula blocksFor(const Formula& count, const Formula& threads = blockThreads);

void fillSeeds(void* data, std::int64_t first, std::int64_t last);

template <int Series>
void fillFractions(void* data, std::int64_t first, std::int64_t last)
{
    for (std::int64_t i = first; i < last; ++i)
        static_cast<float*>(data)[i] = fraction(i, Series);
}

/// Tests evenly spread elements, the first and last among them: as many as the CPU can work out in
/// about ten milliseconds at `steps` steps each.
Verdict checkSample(std::int64_t count, std::int64_t steps,
                    const std::function<bool(std::int64_t index)>& isRight);

template <typename Element, typename Test>
Verdict checkSample(std::span<const Element> values, std::int64_t steps, const Test& isRight)
{
    return checkSample(std::ssize(values), steps, [&](std::int64_t i) {
        return isRight(i, values[static_cast<std::size_t>(i)]);
    });
}

/// Expects the first result to hold the seeds after `steps` of `mix`.
Verdict checkMixed(const Results& results, std::int64_t steps);

Metric throughput(std::int64_t bytes, const Timing& timing);
Metric timeEach(std::string key, std::string caption, const Timing& timing, std::int64_t count);
Metric kernelsAtOnce(const Timing& timing);

} // namespace core
