// Programs whose waits a trace's timing does not show. Usage: MODE MICROSECONDS. The second is the
// length of the kernel `changed`, so two runs hold a what-if against a measurement.

#include <cuda.h>
#include <dlfcn.h>

#include <chrono>
#include <future>
#include <map>
#include <string>
#include <thread>
#include <vector>

#define DRIVER(name)                                                                               \
    reinterpret_cast<decltype(&name)>(dlsym(dlopen("libcuda.so.1", RTLD_LAZY), #name))

__device__ void stay(long long micros)
{
    const auto now = [] {
        long long time = 0;
        asm volatile("mov.u64 %0, %%globaltimer;" : "=l"(time));
        return time;
    };
    for (const long long end = now() + 1000 * micros; now() < end;) {
    }
}

__global__ void changed(long long micros)
{
#if __CUDA_ARCH__ >= 900
    cudaTriggerProgrammaticLaunchCompletion();
#endif
    stay(micros);
}

__global__ void steady(long long micros)
{
#if __CUDA_ARCH__ >= 900
    cudaGridDependencySynchronize();
#endif
    stay(micros);
}

namespace {

long long length = 0;
cudaStream_t streams[4];

void rest(int micros)
{
    std::this_thread::sleep_for(std::chrono::microseconds(micros));
}

void pollAStream()
{
    changed<<<1, 1, 0, streams[0]>>>(length);
    while (cudaStreamQuery(streams[0]) == cudaErrorNotReady)
        rest(900);
    steady<<<1, 1, 0, streams[1]>>>(3000);
}

cudaGraphNode_t addKernel(cudaGraph_t graph, void (*kernel)(long long), long long micros,
                          std::vector<cudaGraphNode_t> after = {})
{
    void* argument = &micros;
    const cudaKernelNodeParams launch{reinterpret_cast<void*>(kernel), 1, 1, 0, &argument, nullptr};
    cudaGraphNode_t node = nullptr;
    cudaGraphAddKernelNode(&node, graph, after.data(), after.size(), &launch);
    return node;
}

/// Three branches meet in an empty node, and a child graph follows.
void launchNestedGraph()
{
    static const cudaGraphExec_t made = [] {
        cudaGraph_t outer = nullptr;
        cudaGraph_t inner = nullptr;
        cudaGraphCreate(&outer, 0);
        cudaGraphCreate(&inner, 0);
        addKernel(inner, steady, 1000, {addKernel(inner, steady, 1000)});
        const cudaGraphNode_t branches[] = {addKernel(outer, steady, 5000),
                                            addKernel(outer, changed, length),
                                            addKernel(outer, steady, 3000)};
        cudaGraphNode_t barrier = nullptr;
        cudaGraphNode_t child = nullptr;
        cudaGraphAddEmptyNode(&barrier, outer, branches, 3);
        cudaGraphAddChildGraphNode(&child, outer, &barrier, 1, inner);
        cudaGraphExec_t graph = nullptr;
        cudaGraphInstantiate(&graph, outer, 0);
        return graph;
    }();
    cudaGraphLaunch(made, streams[0]);
}

/// Each helper goes on working after its last CUDA call.
void joinTwoThreads()
{
    const auto help = [](void (*kernel)(long long), long long micros, cudaStream_t stream) {
        kernel<<<1, 1, 0, stream>>>(micros);
        cudaStreamSynchronize(stream);
        rest(2000);
    };
    std::thread first(help, steady, 6000, streams[0]);
    std::thread second(help, changed, length, streams[1]);
    rest(3000);
    first.join();
    second.join();
    steady<<<1, 1, 0, streams[2]>>>(2000);
}

void awaitAFlag()
{
    static CUdeviceptr flag = 0;
    static std::uint64_t turn = 0;
    if (flag == 0)
        cudaMalloc(reinterpret_cast<void**>(&flag), sizeof turn);
    changed<<<1, 1, 0, streams[0]>>>(length);
    DRIVER(cuStreamWriteValue64_v2)(streams[0], flag, ++turn, 0);
    steady<<<1, 1, 0, streams[1]>>>(5000);
    DRIVER(cuStreamWaitValue64_v2)(streams[1], flag, turn, CU_STREAM_WAIT_VALUE_EQ);
    steady<<<1, 1, 0, streams[1]>>>(3000);
}

void callFunctionsInFourStreams()
{
    for (const cudaStream_t stream : streams) {
        changed<<<1, 1, 0, stream>>>(length);
        cudaLaunchHostFunc(stream, [](void*) { rest(2000); }, nullptr);
        steady<<<1, 1, 0, stream>>>(500);
    }
}

/// The second kernel starts at once, and waits inside for the first.
void launchEarly()
{
    cudaLaunchAttribute early{cudaLaunchAttributeProgrammaticStreamSerialization};
    early.val.programmaticStreamSerializationAllowed = 1;
    const cudaLaunchConfig_t config{1, 1, 0, streams[0], &early, 1};
    changed<<<1, 1, 0, streams[0]>>>(length);
    cudaLaunchKernelEx(&config, steady, 2000LL);
}

/// The call that CUDA 13 has for this is unknown to the CUPTI of CUDA 12.
void syncByTheNewestCall()
{
    changed<<<1, 1, 0, streams[0]>>>(length);
    if (void* const newest = dlsym(dlopen("libcuda.so.1", RTLD_LAZY), "cuCtxSynchronize_v2"))
        reinterpret_cast<CUresult (*)(CUcontext)>(newest)(nullptr);
    else
        cudaDeviceSynchronize();
    steady<<<1, 1, 0, streams[1]>>>(3000);
}

/// No tracer sees a promise, so this wait is guessed.
void awaitAPromise()
{
    std::promise<void> done;
    std::thread helper([&] {
        changed<<<1, 1, 0, streams[0]>>>(length);
        cudaStreamSynchronize(streams[0]);
        done.set_value();
    });
    done.get_future().wait();
    steady<<<1, 1, 0, streams[1]>>>(3000);
    helper.join();
}

} // namespace

int main(int argc, char** argv)
{
    const std::map<std::string, void (*)()> modes{{"poll", pollAStream},
                                                  {"graph", launchNestedGraph},
                                                  {"joins", joinTwoThreads},
                                                  {"flag", awaitAFlag},
                                                  {"functions", callFunctionsInFourStreams},
                                                  {"early", launchEarly},
                                                  {"newest", syncByTheNewestCall},
                                                  {"promise", awaitAPromise}};
    if (argc != 3)
        return 2;
    length = std::stoll(argv[2]);
    for (cudaStream_t& stream : streams)
        cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking);
    cudaFuncAttributes loaded{};
    cudaFuncGetAttributes(&loaded, changed);
    cudaFuncGetAttributes(&loaded, steady);
    for (int turn = 0; turn < 4; ++turn) {
        modes.at(argv[1])();
        if (cudaDeviceSynchronize() != cudaSuccess)
            return 1;
    }
    return 0;
}
