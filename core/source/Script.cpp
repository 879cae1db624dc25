#include "core/source/Script.h"

namespace core {

std::string_view Call::api() const
{
    switch (verb) {
    case Verb::Upload:
    case Verb::Download:
    case Verb::Copy: return isBlocking && !needsSync() ? "cudaMemcpy" : "cudaMemcpyAsync";
    case Verb::Memset: return isBlocking ? "cudaMemset" : "cudaMemsetAsync";
    case Verb::Kernel: return "cudaLaunchKernel";
    case Verb::Function: return "cudaLaunchHostFunc";
    case Verb::Fft: return "cufftExecC2C";
    case Verb::Record: return "cudaEventRecord";
    case Verb::Wait: return "cudaStreamWaitEvent";
    case Verb::Launch: return "cudaGraphLaunch";
    case Verb::Sync: return stream == none ? "cudaDeviceSynchronize" : "cudaStreamSynchronize";
    case Verb::AwaitEvent: return "cudaEventSynchronize";
    case Verb::Allocate: return "cudaMalloc";
    case Verb::Free: return "cudaFree";
    case Verb::Work:
    case Verb::Start:
    case Verb::Join: break;
    }
    return {};
}

Script inOneStream(Script script)
{
    script.streams = {script.streams.front(), {script.isText ? "1" : ""}};
    for (Call& call : script.calls)
        call.stream = call.stream == none ? none : 1;
    for (FftShape& plan : script.fftPlans)
        plan.stream = 1;
    for (Graph& graph : script.graphs) {
        graph.branches.resize(1);
        for (Call& node : graph.nodes)
            node.stream = 0;
    }
    return script;
}

double speedOf(Verb verb, const Rates& rates)
{
    // If unknown: reading and writing a 4-byte value takes as long as some steps of arithmetic.
    const double memory = rates.memory > 0 ? rates.memory : rates.gpuSteps * 8 / memoryAccessCost;
    return verb == Verb::Upload     ? rates.upload
           : verb == Verb::Download ? rates.download
           : verb == Verb::Copy     ? memory / 2
                                    : memory;
}

} // namespace core
