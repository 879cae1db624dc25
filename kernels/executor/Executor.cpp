#include "kernels/executor/Executor.h"

#include "core/source/SharedBuffers.h"
#include "kernels/device/KernelTable.h"
#include "kernels/executor/Capture.h"

#include <array>
#include <bit>
#include <chrono>

namespace kernels {
namespace {

using core::Call;
using core::Verb;

static_assert(sizeof(Tally) == core::tallyType.bytes);

/// A host function may make no CUDA call, so it cannot ask for the tracer's time.
core::Nanos steadyNow()
{
    return std::chrono::nanoseconds(std::chrono::steady_clock::now().time_since_epoch()).count();
}

} // namespace

Executor::Executor(const core::Script& script, BufferPool& pool)
    : m_script(script),
      m_pool(pool),
      m_yields(script.hasUrgentStream()),
      m_allocations(script.threads.size()),
      m_calls(script.threads.size())
{
    if (script.isText)
        CUDA_CHECK(prepareHold(holdKernel(), m_room));
    int low = 0;
    int high = 0;
    CUDA_CHECK(cudaDeviceGetStreamPriorityRange(&low, &high));
    // A thread's own default stream is a blocking stream like any other.
    for (const core::NamedStream& named : std::span(script.streams).subspan(1))
        m_streams.push_back(makeStream(
            named.kind == core::StreamKind::NonBlocking ? cudaStreamNonBlocking : cudaStreamDefault,
            named.isUrgent ? high : low));
    std::generate_n(std::back_inserter(m_events), script.events.size(),
                    [] { return makeEvent(cudaEventDisableTiming); });
    for (const auto& [length, batch, stream] : script.fftPlans)
        m_fftPlans.emplace_back(length, batch, streamAt(stream));
    for (const core::Graph& graph : script.graphs)
        makeGraph(graph);
    for (const Call& call : script.calls)
        m_calls[call.thread].push_back(bind(call, streamAt(call.stream)));
    makeThreads();
}

/// After a failure, host functions and kernels may still be using what is about to be freed.
Executor::~Executor()
{
    m_threads.clear();
    cudaDeviceSynchronize();
}

void Executor::rewind()
{
    if (m_script.coldKernel)
        m_coldKernels.emplace_back();
    for (std::vector<Allocation>& leftOver : m_allocations)
        leftOver.clear();
    m_hostWork.spells.clear();
    std::ranges::for_each(m_threads, &HostThread::arm);
}

void Executor::run()
{
    for (const BoundCall& call : m_calls.front())
        call();
}

core::scenario::Correspondence Executor::hostWork(core::Nanos now)
{
    const core::Nanos offset = now - steadyNow();
    const std::scoped_lock lock(m_mutex);
    core::scenario::Correspondence seen = m_hostWork;
    for (auto& [call, span] : seen.spells)
        span = {span.start + offset, span.end + offset};
    std::ranges::sort(seen.spells, {}, [](const auto& spell) { return spell.span.start; });
    return seen;
}

void Executor::keepBusy(const Call& call)
{
    const core::Nanos start = steadyNow();
    core::Nanos end = start;
    while (static_cast<double>(end - start) < call.time)
        end = steadyNow();
    const std::scoped_lock lock(m_mutex);
    if (end > start)
        m_hostWork.spells.push_back({&call, {start, end}});
}

void Executor::makeGraph(const core::Graph& graph)
{
    // A capture allows no allocation, so they all come first.
    for (const core::Buffer& buffer : m_script.memory)
        m_pool.address(buffer);
    Capture capture;
    for (const Call& node : graph.nodes) {
        cudaStream_t stream = capture.branch(graph.branches[node.stream]);
        if (node.verb == Verb::Record)
            capture.record(std::to_string(node.name), stream);
        else if (node.verb == Verb::Wait)
            capture.wait(stream, std::to_string(node.name));
        else
            bind(node, stream)();
    }
    m_graphs.emplace_back(capture.finish());
}

void Executor::makeThreads()
{
    int device = 0;
    CUDA_CHECK(cudaGetDevice(&device));
    m_hostWork.threads = {threadId()};
    for (const std::vector<BoundCall>& calls : std::span(m_calls).subspan(1)) {
        m_threads.emplace_back([&calls, device, isSet = false]() mutable {
            // The first time is a warm-up, so no trace shows this call.
            if (!std::exchange(isSet, true))
                CUDA_CHECK(cudaSetDevice(device));
            for (const BoundCall& call : calls)
                call();
        });
        m_hostWork.threads.push_back(m_threads.back().id());
    }
}

cudaStream_t Executor::streamAt(core::Index index) const
{
    return index == 0 || index == core::none ? nullptr : m_streams.at(index - 1).get();
}

void* Executor::address(const Call& call, std::size_t pointer)
{
    const auto [index, offset] = call.pointers.at(pointer);
    const core::Buffer& buffer = m_script.memory.at(index);
    void* data = m_pool.address(buffer) + offset * buffer.type.bytes;
    if (call.verb == Verb::Kernel && buffer.location != core::Location::Device)
        CUDA_CHECK(cudaHostGetDevicePointer(&data, data, 0));
    return data;
}

Executor::BoundCall Executor::bindCopy(const Call& call, cudaStream_t stream)
{
    void* target = address(call, 0);
    const auto size = static_cast<std::size_t>(call.bytes);
    if (call.verb == Verb::Memset && call.isBlocking)
        return [=] { CUDA_CHECK(cudaMemset(target, 0, size)); };
    if (call.verb == Verb::Memset)
        return [=] { CUDA_CHECK(cudaMemsetAsync(target, 0, size, stream)); };
    const void* source = address(call, 1);
    const cudaMemcpyKind kind = call.verb == Verb::Upload     ? cudaMemcpyHostToDevice
                                : call.verb == Verb::Download ? cudaMemcpyDeviceToHost
                                                              : cudaMemcpyDeviceToDevice;
    if (call.isBlocking && !call.needsSync())
        return [=] { CUDA_CHECK(cudaMemcpy(target, source, size, kind)); };
    return [=, syncs = call.needsSync()] {
        CUDA_CHECK(cudaMemcpyAsync(target, source, size, kind, stream));
        if (syncs)
            CUDA_CHECK(cudaStreamSynchronize(stream));
    };
}

Executor::BoundCall Executor::bindHold(const Call& call, cudaStream_t stream)
{
    Hold hold{static_cast<Tally*>(address(call, 0)), static_cast<unsigned*>(address(call, 1)), 0,
              0};
    const dim3 grid(planHold(hold, call.time, call.share, m_room, m_yields));
    return [=, kernel = holdKernel(),
            shared = static_cast<std::size_t>(m_room.sharedBytes)]() mutable {
        void* argument = &hold;
        CUDA_CHECK(cudaLaunchKernel(kernel, grid, dim3(1), &argument, shared, stream));
    };
}

Executor::BoundCall Executor::bindKernel(const Call& call, cudaStream_t stream)
{
    constexpr std::size_t mostArguments = 8;
    static std::array<char, 4096> padding{};
    const core::KernelLaunch<std::int64_t>& launch = call.launch;
    const Kernel& kernel = findKernel(launch.kernel);
    if (kernel.pointers != call.pointers.size() || kernel.numbers != launch.numbers.size())
        throw std::logic_error("wrong arguments for the kernel " + std::string(launch.kernel));

    std::array<std::int64_t, mostArguments> values{};
    std::size_t count = 0;
    for (; count < call.pointers.size(); ++count)
        values.at(count) = std::bit_cast<std::int64_t>(address(call, count));
    for (const std::int64_t number : launch.numbers)
        values.at(count++) = number;

    const dim3 grid(static_cast<unsigned>(launch.blocks));
    const dim3 block(static_cast<unsigned>(launch.threads));
    return [=, this, warm = kernel.function]() mutable {
        std::array<void*, mostArguments + 1> arguments{};
        for (std::size_t i = 0; i < count; ++i)
            arguments[i] = &values[i];
        arguments[count] = padding.data(); // read only by kernels that take it
        const void* function = m_coldKernels.empty() ? warm : m_coldKernels.back().function();
        CUDA_CHECK(cudaLaunchKernel(function, grid, block, arguments.data(), 0, stream));
    };
}

Executor::BoundCall Executor::bind(const Call& call, cudaStream_t stream)
{
    std::vector<Allocation>& held = m_allocations[call.thread];
    const std::size_t name = call.name;
    switch (call.verb) {
    case Verb::Upload:
    case Verb::Download:
    case Verb::Copy:
    case Verb::Memset: return bindCopy(call, stream);
    case Verb::Kernel: return call.holdsSms() ? bindHold(call, stream) : bindKernel(call, stream);
    case Verb::Function:
        return [=, function = &m_functions.emplace_back([this, &call] { keepBusy(call); })] {
            CUDA_CHECK(cudaLaunchHostFunc(
                stream, [](void* bound) { (*static_cast<BoundCall*>(bound))(); }, function));
        };
    case Verb::Fft:
        return
            [&plan = m_fftPlans.at(name), data = address(call, 0)] { plan.transformInPlace(data); };
    case Verb::Record:
        return [=, event = m_events[name].get()] { CUDA_CHECK(cudaEventRecord(event, stream)); };
    case Verb::Wait:
        return
            [=, event = m_events[name].get()] { CUDA_CHECK(cudaStreamWaitEvent(stream, event)); };
    case Verb::Launch:
        return [=, graph = m_graphs[name].get()] { CUDA_CHECK(cudaGraphLaunch(graph, stream)); };
    case Verb::Work: return [this, &call] { keepBusy(call); };
    case Verb::Sync:
        if (call.stream == core::none)
            return [] { CUDA_CHECK(cudaDeviceSynchronize()); };
        return [=] { CUDA_CHECK(cudaStreamSynchronize(stream)); };
    case Verb::AwaitEvent:
        return [event = m_events[name].get()] { CUDA_CHECK(cudaEventSynchronize(event)); };
    case Verb::Allocate:
        return [&held, size = static_cast<std::size_t>(call.bytes)] {
            void* memory = nullptr;
            CUDA_CHECK(cudaMalloc(&memory, size));
            held.emplace_back(memory);
        };
    case Verb::Free:
        return [&held] {
            CUDA_CHECK(cudaFree(held.back().release()));
            held.pop_back();
        };
    case Verb::Start: return [=, this] { m_threads[name - 1].start(); };
    case Verb::Join: return [=, this] { m_threads[name - 1].join(); };
    }
    throw std::logic_error("unknown call");
}

} // namespace kernels
