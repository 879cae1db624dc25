// Plays a CUDA program and its driver, on the stand-in. Its first argument chooses what it does.

#include "tests/standin/StandIn.h"

#include <dlfcn.h>
#include <nvtx3/nvToolsExt.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <ctime>
#include <functional>
#include <map>
#include <string>
#include <thread>

namespace {

void startCuda()
{
    const char* path = std::getenv("CUDA_INJECTION64_PATH");
    // Binding at once fails if the tracer needs a function that an old CUPTI lacks.
    void* const tracer = path != nullptr ? dlopen(path, RTLD_NOW) : nullptr;
    if (tracer == nullptr)
        std::abort();
    reinterpret_cast<int (*)()>(dlsym(tracer, "InitializeInjection"))();
}

void launch(int count)
{
    for (int i = 0; i < count; ++i)
        standInCall(CUPTI_DRIVER_TRACE_CBID_cuLaunchKernel);
}

void startAndLaunch(int count)
{
    startCuda();
    launch(count);
}

void forkAfterARange()
{
    nvtxRangePushA("parent");
    if (fork() == 0) {
        nvtxRangePushA("child");
        startAndLaunch(11);
        nvtxRangePop();
        _exit(0);
    }
    wait(nullptr);
    nvtxRangePop();
}

void useEvents()
{
    std::array<std::uint32_t, 2> ids{13, 14};
    auto* const first = reinterpret_cast<CUstream>(ids.data());
    auto* const second = reinterpret_cast<CUstream>(&ids[1]);
    auto* const early = reinterpret_cast<CUevent>(first);
    auto* const late = reinterpret_cast<CUevent>(second);
    startAndLaunch(1);
    for (cuEventRecord_params record :
         {cuEventRecord_params{early, first}, {early, first}, {late, first}})
        standInCall(CUPTI_DRIVER_TRACE_CBID_cuEventRecord, &record);
    cuStreamWaitEvent_params waiting{second, early, 0};
    standInCall(CUPTI_DRIVER_TRACE_CBID_cuStreamWaitEvent, &waiting);

    cuMemcpyDtoH_v2_params down{ids.data(), 0x7000, 4};
    cuMemcpyHtoD_v2_params up{0x9000, ids.data(), 4};
    standInCall(CUPTI_DRIVER_TRACE_CBID_cuMemcpyDtoH_v2, &down);
    standInCall(CUPTI_DRIVER_TRACE_CBID_cuMemcpyHtoD_v2, &up);

    std::string greeting = "from the host function";
    cuLaunchHostFunc_params function{
        second, [](void* text) { std::puts(static_cast<char*>(text)); }, greeting.data()};
    standInCall(CUPTI_DRIVER_TRACE_CBID_cuLaunchHostFunc, &function);
    function.fn(function.userData);
}

template <typename Parameters>
void make(CUpti_driver_api_trace_cbid id, Parameters parameters)
{
    standInCall(id, static_cast<void*>(&parameters));
}

CUstream streamNumbered(std::uint32_t number)
{
    static std::array<std::uint32_t, 4> ids{0, 1, 2, 3};
    return reinterpret_cast<CUstream>(&ids.at(number));
}

/// Stream 2 joins the capture of stream 1, and stream 3 goes on meanwhile.
void captureOneOfThreeStreams()
{
    const auto record = [](std::uint32_t stream) {
        make(CUPTI_DRIVER_TRACE_CBID_cuEventRecord,
             cuEventRecord_params{reinterpret_cast<CUevent>(streamNumbered(stream)),
                                  streamNumbered(stream)});
    };
    startAndLaunch(1);
    make(CUPTI_DRIVER_TRACE_CBID_cuStreamBeginCapture_v2, streamNumbered(1));
    record(1);
    make(CUPTI_DRIVER_TRACE_CBID_cuStreamWaitEvent,
         cuStreamWaitEvent_params{streamNumbered(2), reinterpret_cast<CUevent>(streamNumbered(1)),
                                  0});
    record(2);
    record(3);
    make(CUPTI_DRIVER_TRACE_CBID_cuStreamEndCapture, streamNumbered(1));
    record(2);
}

void useValues()
{
    startAndLaunch(1);
    for (const std::uint32_t value : {1U, 2U, 3U})
        make(CUPTI_DRIVER_TRACE_CBID_cuStreamWriteValue32_v2,
             cuStreamWriteValue32_v2_params{streamNumbered(1), 0x7000, value, 0});
    for (const std::uint32_t value : {2U, 4U})
        make(CUPTI_DRIVER_TRACE_CBID_cuStreamWaitValue32_v2,
             cuStreamWaitValue32_v2_params{streamNumbered(2), 0x7000, value,
                                           CU_STREAM_WAIT_VALUE_GEQ});
}

/// As the driver does, it puts a node of its own into an edge, and keeps a copy that never runs.
void instantiate()
{
    startAndLaunch(1);
    standInGraphChange(CUPTI_CBID_RESOURCE_GRAPHNODE_CREATED, 9);
    standInCall(CUPTI_DRIVER_TRACE_CBID_cuGraphInstantiateWithFlags, nullptr, [] {
        for (const std::uint64_t node : {1U, 2U, 3U})
            standInGraphChange(CUPTI_CBID_RESOURCE_GRAPHNODE_CREATED, node);
        standInGraphChange(CUPTI_CBID_RESOURCE_GRAPHNODE_DEPENDENCY_CREATED, 2, 1);
        standInGraphChange(CUPTI_CBID_RESOURCE_GRAPHNODE_DEPENDENCY_CREATED, 0x1'0000'0002,
                           0x1'0000'0001);
        standInGraphChange(CUPTI_CBID_RESOURCE_GRAPHNODE_DEPENDENCY_CREATED, 2, 3);
        standInGraphChange(CUPTI_CBID_RESOURCE_GRAPHNODE_DEPENDENCY_DESTROY_STARTING, 2, 1);
        standInGraphChange(CUPTI_CBID_RESOURCE_GRAPHNODE_DEPENDENCY_CREATED, 3, 1);
    });
}

void useThreads()
{
    startAndLaunch(1);
    std::thread([] {}).join();
    std::thread([] {
        standInCall(CUPTI_DRIVER_TRACE_CBID_cuCtxSetCurrent);
        launch(1);
        pthread_exit(nullptr);
    }).join();
}

void profileAPart()
{
    startAndLaunch(1);
    for (const int count : {2, 4}) {
        standInCall(CUPTI_DRIVER_TRACE_CBID_cuProfilerStart);
        launch(count);
        standInCall(CUPTI_DRIVER_TRACE_CBID_cuProfilerStop);
        launch(8);
    }
}

[[gnu::noinline]] void nap()
{
    if (usleep(10'000) != 0)
        std::abort();
}

[[gnu::noinline]] void spin()
{
    for (const std::clock_t start = std::clock(); std::clock() - start < CLOCKS_PER_SEC / 100;) {
    }
}

void workOnTheHost()
{
    startCuda();
    for (int turn = 0; turn < 25; ++turn) {
        launch(1);
        nap();
        spin();
    }
}

void subscribeItself()
{
    startAndLaunch(1);
    CUpti_SubscriberHandle subscriber = nullptr;
    std::printf("%d",
                cuptiSubscribe(
                    &subscriber, [](void*, CUpti_CallbackDomain, CUpti_CallbackId, const void*) {},
                    nullptr));
}

} // namespace

int main(int argc, char** argv)
{
    const std::map<std::string, std::function<void()>> wholeRuns{
        {"fork", forkAfterARange}, {"events", useEvents},   {"capture", captureOneOfThreeStreams},
        {"values", useValues},     {"graph", instantiate},  {"threads", useThreads},
        {"profile", profileAPart}, {"host", workOnTheHost}, {"subscribe", subscribeItself}};
    const std::string mode = argc > 1 ? argv[1] : "";
    if (const auto run = wholeRuns.find(mode); run != wholeRuns.end()) {
        run->second();
        return 0;
    }
    startAndLaunch(3);
    if (mode == "exec") {
        execl("/no/such/program", "none", nullptr);
        launch(2);
        execl(argv[0], argv[0], "plain", nullptr);
    }
    if (mode == "_exit")
        _exit(7);
    if (mode == "quick_exit")
        std::quick_exit(7);
    if (mode == "term")
        return std::raise(SIGTERM);
    if (mode == "syscall") {
        usleep(500'000);
        syscall(SYS_exit_group, 7);
    }
    if (mode == "wait") {
        std::puts("waiting");
        std::ignore = std::fflush(stdout);
        pause();
    }
    return 0;
}
