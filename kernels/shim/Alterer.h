#pragma once
// Names the program's calls, and makes the plan's alterations to them. CUPTI cannot skip a call, so
// one that must do nothing gets parameters with which it does nothing, and then reports success.

#include "kernels/shim/Calls.h"
#include "kernels/shim/OwnStreams.h"
#include "kernels/shim/Pinner.h"
#include "kernels/shim/Pool.h"

#include <unordered_map>

namespace kernels {

/// Any thread may use it. It refers to its arguments.
class Alterer {
public:
    Alterer(const core::rerun::Plan& plan, std::uint32_t process, std::string logPath,
            Pinner& pinner);

    /// Returns what the call now is to the rest of the shim.
    ShimCall enter(const CUpti_CallbackData& call, ShimCall kind);
    void leave(const CUpti_CallbackData& call);
    void flush();

private:
    struct Thread;

    static Thread& ownThread();
    void name(const CUpti_CallbackData& call, Thread& thread);
    OwnStreams& ownStreams(const CUpti_CallbackData& call, Thread& thread);
    bool pin(const CUpti_CallbackData& call, Thread& thread);
    bool move(const CUpti_CallbackData& call, Thread& thread, ShimCall& kind);
    bool unblock(const CUpti_CallbackData& call, Thread& thread, ShimCall& kind);
    void keepBooks(const CUpti_CallbackData& call, Thread& thread);

    const std::uint32_t m_process;
    const std::string m_logPath;
    const bool m_dropsWaits;
    Pinner& m_pinner;
    Pool m_pool;
    std::unordered_map<core::rerun::Name, core::rerun::Alteration> m_alterations;
    std::mutex m_mutex;
    std::unordered_map<CUstream, core::rerun::Name> m_streamNames;
    std::unordered_map<core::rerun::Name, CUstream> m_streams;
    core::rerun::Log m_log;
};

} // namespace kernels
