#pragma once

#include "kernels/BufferPool.h"
#include "kernels/Cuda.h"

namespace kernels {

/// A Plan with its streams made and every address worked out, so that running it costs no more
/// than the CUDA calls themselves.
class Executor {
public:
    Executor(const core::Plan& plan, BufferPool& pool);

    void run() const;
    const std::vector<Stream>& streams() const { return m_streams; }

private:
    using Step = std::function<void()>;

    Step prepare(const core::Call& call);
    Step prepareLaunch(const core::Call& call, cudaStream_t stream);
    std::byte* address(const core::Address<std::int64_t>& pointer);

    const core::Plan& m_plan;
    BufferPool& m_pool;
    std::vector<Stream> m_streams;
    std::vector<Step> m_steps;
};

} // namespace kernels
