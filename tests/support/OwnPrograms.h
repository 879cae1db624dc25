#pragma once
// Scripted traces that stand for a user's own programs: no workload made them.

#include "tests/support/ScriptedTrace.h"

namespace test {

/// Each of the chunks goes up, through a kernel and down. The times are for all the data.
inline core::Trace ownPipeline(std::uint32_t chunks, std::uint32_t streams, core::Nanos copy,
                               core::Nanos kernel,
                               core::MemoryKind memory = core::MemoryKind::Pinned)
{
    ScriptedTrace script;
    for (std::uint32_t chunk = 0; chunk < chunks; ++chunk) {
        const std::uint32_t stream = 1 + chunk % streams;
        script.submit(core::OperationKind::Upload, stream, copy / chunks, memory);
        script.submit(core::OperationKind::Kernel, stream, kernel / chunks);
        script.submit(core::OperationKind::Download, stream, copy / chunks, memory);
    }
    script.synchronise();
    return std::move(script).finish();
}

/// Four turns of 2 ms of the host's work, a 1 ms upload, two 1 ms kernels and a sync.
inline core::Trace ownLoop()
{
    ScriptedTrace script;
    for (int turn = 0; turn < 4; ++turn) {
        script.pause(2'000'000);
        script.submit(core::OperationKind::Upload, 1, 1'000'000);
        script.submit(core::OperationKind::Kernel, 1, 1'000'000);
        script.submit(core::OperationKind::Kernel, 1, 1'000'000);
        script.synchronise();
    }
    return std::move(script).finish();
}

} // namespace test
