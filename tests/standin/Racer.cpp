// Plays a CUDA program with or without a race, on the stand-ins. Its first argument says which.
// With a second, it writes its result to that file.

#include "tests/standin/Driver.h"
#include "tests/standin/StandIn.h"

#include <dlfcn.h>
#include <sys/mman.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <fstream>
#include <iostream>
#include <tuple>

namespace {

std::array<std::uint32_t, 2> streamIds{13, 14};
int* hostSide = nullptr;
int* gpuSide = nullptr; ///< of the same memory
int* onGpu = nullptr;
void* volatile ownPage = nullptr;

CUstream streamAt(std::size_t index)
{
    return reinterpret_cast<CUstream>(&streamIds.at(index));
}

void assign(std::size_t stream, int* target, const int* source)
{
    standInEnqueue(streamAt(stream), [=] {
        *target = *source;
        return true;
    });
}

void upload(std::size_t stream)
{
    cuMemcpyHtoDAsync_v2_params given{reinterpret_cast<CUdeviceptr>(onGpu), hostSide, 4,
                                      streamAt(stream)};
    standInCall(CUPTI_DRIVER_TRACE_CBID_cuMemcpyHtoDAsync_v2, &given,
                [&] { assign(stream, onGpu, gpuSide); });
}

void download(std::size_t stream)
{
    cuMemcpyDtoHAsync_v2_params given{hostSide + 1, reinterpret_cast<CUdeviceptr>(onGpu), 4,
                                      streamAt(stream)};
    standInCall(CUPTI_DRIVER_TRACE_CBID_cuMemcpyDtoHAsync_v2, &given,
                [&] { assign(stream, gpuSide + 1, onGpu); });
}

void await(std::size_t stream)
{
    cuStreamSynchronize_params given{streamAt(stream)};
    standInCall(CUPTI_DRIVER_TRACE_CBID_cuStreamSynchronize, &given,
                [&] { standInAwait(given.hStream); });
}

void start()
{
    const char* path = std::getenv("CUDA_INJECTION64_PATH");
    reinterpret_cast<int (*)()>(dlsym(dlopen(path, RTLD_NOW), "InitializeInjection"))();
    std::tie(hostSide, gpuSide) = standInPinned(4096);
    onGpu = standInOnGpu();
    cuMemAllocHost_v2_params given{reinterpret_cast<void**>(&hostSide), 4096};
    standInCall(CUPTI_DRIVER_TRACE_CBID_cuMemAllocHost_v2, &given);
}

/// Other bytes of the page, also through the kernel, and a fault that the program handles itself.
void useNeighbours()
{
    std::array<int, 2> ends{};
    hostSide[2] = hostSide[3] + 1;
    std::ignore = std::signal(SIGSEGV, [](int) { mprotect(ownPage, 4096, PROT_WRITE); });
    ownPage = mmap(nullptr, 4096, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    *static_cast<volatile int*>(ownPage) = 1;
    if (pipe(ends.data()) != 0 || write(ends[1], hostSide + 2, 4) != 4 ||
        read(ends[0], hostSide + 3, 4) != 4)
        std::abort();
}

} // namespace

int main(int argc, char** argv)
{
    const std::string mode = argv[1];
    start();
    if (!(std::cin >> hostSide[0]))
        hostSide[0] = 7;
    upload(0);
    if (mode == "refill")
        hostSide[0] = 8;
    if (mode == "no-wait")
        usleep(20'000);
    else if (mode != "ask")
        await(0);
    for (; mode == "ask" && hostSide[1] == 0; await(1))
        download(1);
    download(1);
    if (mode == "neighbours")
        useNeighbours();
    if (mode == "early-read")
        usleep(200'000); // so long that the download has ended
    else if (mode != "poll")
        await(1);
    while (mode == "poll" && static_cast<volatile int*>(hostSide)[1] == 0)
        usleep(100);
    const int result = hostSide[1];
    await(0);
    await(1);
    std::cout << "result " << result << '\n';
    if (argc > 2)
        std::ofstream(argv[2], std::ios::app) << result << ' ';
    return 3;
}
