#pragma once
// How long a kernel takes, and how much of the GPU it needs meanwhile.

#include "core/engine/Profile.h"
#include "core/program/Program.h"
#include "core/source/Script.h"

namespace core {

/// Which way a zero-copy kernel uses the host link.
enum class LinkUse : std::uint8_t { None, Writes, Both };

struct KernelJob {
    std::string_view name{};
    std::int64_t blocks = 1;
    std::int64_t threads = 1;
    KernelWork<std::int64_t> work{};
    LinkUse link = LinkUse::None;
    bool unaligned = false; ///< on the host, so that each warp's accesses straddle cache lines
    bool scattered = false; ///< each thread of a warp touches a cache line of its own

    /// Its key among a profile's kernels.
    std::string rateKey() const;
};

/// Whether the rate with this key is a zero-copy kernel's.
inline bool usesLink(std::string_view rateKey)
{
    return rateKey.find("zero-copy") != std::string_view::npos;
}

/// The kernels that a real launch or a cuFFT call runs.
std::vector<KernelJob> kernelsOf(const Script& script, const Call& call);

struct KernelEstimate {
    double time = 0; ///< with the GPU to itself
    Demand demand{};
};

KernelEstimate estimateKernel(const KernelJob& job, const KernelRate& rate,
                              const Hardware& hardware);

/// For a kernel that was never measured, from the speeds of the whole GPU.
KernelRate typicalRate(const KernelJob& job, const Profile& profile);

} // namespace core
