#pragma once
// How long a kernel takes, and how much of the GPU it needs meanwhile.

#include "core/engine/Profile.h"
#include "core/workload/Plan.h"

namespace core {

/// Which way a zero-copy kernel uses the host link.
enum class LinkUse : std::uint8_t { None, Writes, Both };

struct KernelJob {
    std::string_view name{};
    std::int64_t blocks = 1;
    std::int64_t threads = 1;
    BasicWork<std::int64_t> work{};
    LinkUse link = LinkUse::None;
    bool unaligned = false; ///< on the host, so that each warp's writes straddle two cache lines

    /// Its key among a profile's kernels.
    std::string rateKey() const;
};

/// Whether the rate with this key is a zero-copy kernel's.
inline bool usesLink(std::string_view rateKey)
{
    return rateKey.find("zero-copy") != std::string_view::npos;
}

/// The kernels that a launch or a cuFFT call runs. `fftLength` is that of the latter's plan.
std::vector<KernelJob> kernelsOf(const Plan& plan, const Call& call, std::int64_t fftLength);

struct KernelDemand {
    double alone = 0;   ///< its time with the GPU to itself
    double share = 0;   ///< of the SMs or the memory, whichever is more, that this takes
    double room = 0;    ///< its blocks over the places for them; past 1 they run in waves
    double smShare = 0; ///< of the SMs alone
    double depth = 0;   ///< its blocks for each SM
    double tail = 0;    ///< the share of its time in which an SM's last warps cannot keep that busy
};

KernelDemand demandOf(const KernelJob& job, const KernelRate& rate, const Hardware& hardware);

/// For a kernel that was never measured, from the speeds of the whole GPU.
KernelRate typicalRate(const KernelJob& job, const Profile& profile);

} // namespace core
