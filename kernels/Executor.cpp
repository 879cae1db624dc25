#include "kernels/Executor.h"

#include "kernels/KernelTable.h"

#include <array>
#include <bit>

namespace kernels {

using core::Api;

Executor::Executor(const core::Plan& plan, BufferPool& pool) : m_plan(plan), m_pool(pool)
{
    for (std::int64_t i = 0; i < plan.streams; ++i)
        m_streams.push_back(makeStream());
    for (const core::Call& call : unroll(plan))
        m_steps.push_back(prepare(call));
}

void Executor::run() const
{
    for (const Step& step : m_steps)
        step();
}

std::byte* Executor::address(const core::Address<std::int64_t>& pointer)
{
    const core::Buffer& buffer = m_plan.buffers.at(pointer.buffer);
    return m_pool.address(buffer) + pointer.offset * buffer.type.bytes;
}

Executor::Step Executor::prepareLaunch(const core::Call& call, cudaStream_t stream)
{
    constexpr std::size_t mostArguments = 12;
    const Kernel& kernel = findKernel(call.kernel);
    if (kernel.pointers != call.pointers.size() || kernel.numbers != call.numbers.size())
        throw std::logic_error("wrong arguments for the kernel " + std::string(call.kernel));
    std::array<std::int64_t, mostArguments> values{};
    std::size_t count = 0;
    for (const auto& pointer : call.pointers)
        values.at(count++) = std::bit_cast<std::int64_t>(address(pointer));
    for (const std::int64_t number : call.numbers)
        values.at(count++) = number;
    const dim3 grid(static_cast<unsigned>(call.blocks));
    const dim3 block(static_cast<unsigned>(call.threads));
    return [=, function = kernel.function]() mutable {
        std::array<void*, mostArguments> arguments{};
        for (std::size_t i = 0; i < count; ++i)
            arguments[i] = &values[i];
        CUDA_CHECK(cudaLaunchKernel(function, grid, block, arguments.data(), 0, stream));
    };
}

Executor::Step Executor::prepare(const core::Call& call)
{
    cudaStream_t stream =
        call.stream ? m_streams.at(static_cast<std::size_t>(*call.stream)).get() : nullptr;
    switch (call.api) {
    case Api::CopyAsync: {
        const core::Buffer& from = m_plan.buffers.at(call.pointers.at(1).buffer);
        const auto bytes = static_cast<std::size_t>(call.count * from.type.bytes);
        const cudaMemcpyKind kind = from.location == core::Location::Device
                                        ? cudaMemcpyDeviceToHost
                                        : cudaMemcpyHostToDevice;
        return [=, target = address(call.pointers[0]), source = address(call.pointers[1])] {
            CUDA_CHECK(cudaMemcpyAsync(target, source, bytes, kind, stream));
        };
    }
    case Api::Launch: return prepareLaunch(call, stream);
    case Api::SyncDevice: return [] { CUDA_CHECK(cudaDeviceSynchronize()); };
    }
    throw std::logic_error("unknown call");
}

} // namespace kernels
