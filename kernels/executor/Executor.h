#pragma once

#include "core/scenario/Matching.h"
#include "kernels/device/Hold.cuh"
#include "kernels/executor/BufferPool.h"
#include "kernels/executor/ColdKernel.h"
#include "kernels/executor/FftPlan.h"
#include "kernels/executor/HostThread.h"
#include "kernels/runtime/Cuda.h"

#include <deque>
#include <mutex>

namespace kernels {

/// A script with all its set-up done and every address worked out, so that making its calls costs
/// no more than the calls do. It refers to the script and the pool.
class Executor {
public:
    Executor(const core::Script& script, BufferPool& pool);
    ~Executor();

    /// Call it before each `run`. It is not timed.
    void rewind();
    void run();
    /// A trace numbers them from 1, in this order.
    const std::vector<Stream>& streams() const { return m_streams; }
    /// What the host did in the last `run` that CUPTI does not see. `now` is the present time on
    /// the clock that is wanted.
    core::scenario::Correspondence hostWork(core::Nanos now);

private:
    /// A call with its arguments.
    using BoundCall = std::function<void()>;
    using Allocation = Handle<void*, cudaFree>;

    void makeGraph(const core::Graph& graph);
    void makeThreads();
    cudaStream_t streamAt(core::Index index) const;
    void* address(const core::Call& call, std::size_t pointer);
    BoundCall bind(const core::Call& call, cudaStream_t stream);
    BoundCall bindCopy(const core::Call& call, cudaStream_t stream);
    BoundCall bindHold(const core::Call& call, cudaStream_t stream);
    BoundCall bindKernel(const core::Call& call, cudaStream_t stream);
    void keepBusy(const core::Call& call);

    const core::Script& m_script;
    BufferPool& m_pool;
    bool m_yields;
    HoldRoom m_room;
    std::vector<Stream> m_streams;
    std::vector<Event> m_events;
    std::vector<Handle<cudaGraphExec_t, cudaGraphExecDestroy>> m_graphs;
    std::deque<FftPlan> m_fftPlans;
    std::list<ColdKernel> m_coldKernels;
    std::list<BoundCall> m_functions;
    std::vector<std::vector<Allocation>> m_allocations; ///< by thread
    std::vector<std::vector<BoundCall>> m_calls;        ///< by thread
    std::mutex m_mutex;
    core::scenario::Correspondence m_hostWork; ///< the mutex guards its spells
    std::deque<HostThread> m_threads;          ///< without the main one
};

} // namespace kernels
