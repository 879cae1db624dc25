#include "core/diagnosis/NeededSyncs.h"

#include <algorithm>
#include <utility>

namespace core {
namespace {

/// The work submitted between two syncs.
struct Batch {
    int streams = 0;
    int firstStage = 2;
    int lastStage = 0;
    Nanos start = std::numeric_limits<Nanos>::max();
    Nanos end = 0;
    double busy = 0;

    void add(const Operation& op)
    {
        const int stage = op.kind == OperationKind::Download ? 2
                          : op.kind == OperationKind::Kernel ? 1
                                                             : 0;
        firstStage = std::min(firstStage, stage);
        lastStage = std::max(lastStage, stage);
        start = std::min(start, op.start);
        end = std::max(end, op.end);
        busy += static_cast<double>(op.end - op.start);
    }

    bool overlaps() const { return streams > 1 && busy > 1.2 * static_cast<double>(end - start); }
};

bool needsSyncBetween(const Batch& before, const Batch& after)
{
    if (before.streams == 0)
        return false;
    if (before.lastStage < after.firstStage)
        return before.streams != after.streams;
    return before.overlaps() && after.streams > 1;
}

} // namespace

void excuseNeededSyncs(const Trace& trace, const Submissions& submissions,
                       std::vector<HostStep>& steps)
{
    std::vector<Index> batchOf(trace.streams.size(), none);
    std::vector<Index> syncs;
    Batch before;
    Batch after;
    Index batches = 0;
    const auto close = [&] {
        if (needsSyncBetween(before, after)) {
            for (const Index sync : syncs)
                steps[sync].cause.reset();
        }
        syncs.clear();
        before = std::exchange(after, {});
        ++batches;
    };
    for (Index call = 0; call < steps.size(); ++call) {
        for (const Index index : submissions.at(call)) {
            const Operation& op = trace.operations[index];
            after.streams += std::exchange(batchOf[op.stream], batches) != batches ? 1 : 0;
            after.add(op);
        }
        if (steps[call].type == CallType::Sync || steps[call].type == CallType::DeviceSync) {
            if (after.streams > 0)
                close();
            syncs.push_back(call);
        }
    }
    if (after.streams > 0)
        close();
}

} // namespace core
