#pragma once

// Parameters, loops and checks that several workloads share.

#include "core/workload/PlanBuilder.h"
#include "core/workload/Workload.h"

namespace core {

inline constexpr std::int64_t blockThreads = 256;

Parameter streamsParameter(std::int64_t initial, std::string help);
/// A size from 4 KiB, in whole 4-byte values.
Parameter sizeParameter(std::string label, std::int64_t initial, std::string help);
Parameter memoryParameter();
Parameter orderParameter();

Location hostLocation(const Settings& settings);
Settings onOneStream(const Settings& settings);

struct Chunk {
    Expr first;
    Expr count;
    Expr stream;
};

using Stage = std::function<void(const Chunk&)>;

/// Splits `n` elements into `chunks` whose sizes differ by one at most, deals them to the streams
/// in turn and issues the stages: all stages of a chunk together, or all chunks of a stage.
void issueChunks(PlanBuilder& plan, const Expr& n, const Expr& chunks, const Expr& streams,
                 bool stageByStage, const std::vector<Stage>& stages);

/// Blocks of `threads` for one thread per element.
Expr blocksFor(const Expr& count, const Expr& threads = blockThreads);

void fillSeeds(void* data, std::int64_t first, std::int64_t last);

/// Tests evenly spread elements, the first and last among them: as many as the CPU can work out in
/// a few milliseconds at `steps` steps each, and at least 16.
Verdict checkSample(std::int64_t count, std::int64_t steps,
                    const std::function<bool(std::int64_t index)>& isRight);

} // namespace core
