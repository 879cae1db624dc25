#include "tests/standin/Driver.h"

#include <sys/mman.h>
#include <unistd.h>

#include <atomic>
#include <deque>
#include <map>
#include <mutex>
#include <span>
#include <thread>

namespace {

struct Gpu {
    std::mutex mutex;
    std::map<CUstream, std::deque<std::function<bool()>>> streams;
    std::map<CUdeviceptr, std::pair<CUdeviceptr, CUmemorytype>> memory; ///< by start: its end

    void run()
    {
        for (;; usleep(20)) {
            const std::lock_guard lock(mutex);
            for (auto& [handle, queue] : streams) {
                while (!queue.empty() && queue.front()())
                    queue.pop_front();
            }
        }
    }
};

Gpu& gpu()
{
    static Gpu* const only = [] {
        auto* const made = new Gpu;
        std::thread(&Gpu::run, made).detach();
        return made;
    }();
    return *only;
}

void addMemory(void* start, std::size_t bytes, CUmemorytype type)
{
    const std::lock_guard lock(gpu().mutex);
    const auto address = reinterpret_cast<CUdeviceptr>(start);
    gpu().memory[address] = {address + bytes, type};
}

} // namespace

void standInEnqueue(CUstream stream, std::function<bool()> work)
{
    const std::lock_guard lock(gpu().mutex);
    gpu().streams[stream].push_back(std::move(work));
}

void standInAwait(CUstream stream)
{
    for (std::unique_lock lock(gpu().mutex); !gpu().streams[stream].empty(); lock.lock()) {
        lock.unlock();
        usleep(20);
    }
}

std::pair<int*, int*> standInPinned(std::size_t bytes)
{
    const int file = memfd_create("pinned", 0);
    std::ignore = ftruncate(file, static_cast<off_t>(bytes));
    const auto map = [&] {
        return static_cast<int*>(mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0));
    };
    int* const forHost = map();
    addMemory(forHost, bytes, CU_MEMORYTYPE_HOST);
    return {forHost, map()};
}

int* standInOnGpu()
{
    int* const value = new int();
    addMemory(value, sizeof *value, CU_MEMORYTYPE_DEVICE);
    return value;
}

CUresult cuMemHostRegister(void* p, size_t bytesize, unsigned int /*Flags*/)
{
    addMemory(p, bytesize, CU_MEMORYTYPE_HOST);
    return CUDA_SUCCESS;
}

CUresult cuMemHostGetDevicePointer(CUdeviceptr* pdptr, void* p, unsigned int /*Flags*/)
{
    *pdptr = reinterpret_cast<CUdeviceptr>(p);
    return CUDA_SUCCESS;
}

/// The memory's type must be asked for first.
CUresult cuPointerGetAttributes(unsigned int /*numAttributes*/, CUpointer_attribute* /*attributes*/,
                                void** data, CUdeviceptr ptr)
{
    const std::lock_guard lock(gpu().mutex);
    for (const auto& [start, block] : gpu().memory) {
        if (ptr >= start && ptr < block.first)
            *static_cast<unsigned*>(data[0]) = block.second;
    }
    return CUDA_SUCCESS;
}

CUresult cuStreamBatchMemOp(CUstream stream, unsigned int count,
                            CUstreamBatchMemOpParams* paramArray, unsigned int /*flags*/)
{
    for (const CUstreamBatchMemOpParams& step : std::span(paramArray, count))
        standInEnqueue(stream, [step] {
            // NOLINTNEXTLINE(performance-no-int-to-ptr)
            auto& flag = *reinterpret_cast<std::atomic<std::uint32_t>*>(step.writeValue.address);
            if (step.operation == CU_STREAM_MEM_OP_WRITE_VALUE_32)
                flag = step.writeValue.value;
            return flag >= step.writeValue.value;
        });
    return CUDA_SUCCESS;
}
