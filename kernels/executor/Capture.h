#pragma once

#include "kernels/runtime/Cuda.h"

#include <map>
#include <string>

namespace kernels {

/// Makes a graph of the calls that are given its branches as their streams.
class Capture {
public:
    Capture() = default;
    Capture(const Capture&) = delete;
    Capture& operator=(const Capture&) = delete;

    ~Capture()
    {
        for (const auto& [name, stream] : m_branches)
            cudaStreamDestroy(stream);
        for (const auto& [name, marked] : m_events)
            cudaEventDestroy(marked);
    }

    /// All branches start together.
    cudaStream_t branch(const std::string& name)
    {
        cudaStream_t& stream = m_branches[name];
        if (stream != nullptr)
            return stream;
        CUDA_CHECK(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking));
        if (m_origin == nullptr) {
            m_origin = stream;
            CUDA_CHECK(cudaStreamBeginCapture(stream, cudaStreamCaptureModeRelaxed));
            record("#start", stream);
        } else {
            wait(stream, "#start");
        }
        return stream;
    }

    void record(const std::string& name, cudaStream_t stream)
    {
        cudaEvent_t& marked = m_events[name];
        if (marked == nullptr)
            CUDA_CHECK(cudaEventCreateWithFlags(&marked, cudaEventDisableTiming));
        CUDA_CHECK(cudaEventRecord(marked, stream));
    }

    void wait(cudaStream_t stream, const std::string& name)
    {
        if (const auto marked = m_events.find(name); marked != m_events.end())
            CUDA_CHECK(cudaStreamWaitEvent(stream, marked->second, 0));
    }

    /// The caller owns the result.
    cudaGraphExec_t finish()
    {
        for (const auto& [name, stream] : m_branches) {
            if (stream != m_origin) {
                record("#end", stream);
                wait(m_origin, "#end");
            }
        }
        cudaGraph_t graph = nullptr;
        cudaGraphExec_t ready = nullptr;
        CUDA_CHECK(cudaStreamEndCapture(m_origin, &graph));
        const cudaError_t status = cudaGraphInstantiateWithFlags(&ready, graph, 0);
        cudaGraphDestroy(graph);
        CUDA_CHECK(status);
        // Else the first launch would take longer than the others.
        CUDA_CHECK(cudaGraphUpload(ready, m_origin));
        CUDA_CHECK(cudaStreamSynchronize(m_origin));
        return ready;
    }

private:
    std::map<std::string, cudaStream_t> m_branches;
    std::map<std::string, cudaEvent_t> m_events;
    cudaStream_t m_origin = nullptr;
};

} // namespace kernels
