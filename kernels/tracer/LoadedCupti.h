#pragma once
// A program may have loaded an older CUPTI than the one that we were built with, as PyTorch does.
// Calling a function that it lacks would end that program, so such functions are looked up.

#include <cstdint>
#include <cupti.h>
#include <dlfcn.h>

namespace kernels {

/// The loaded CUPTI may also be newer than our headers, and know more calls. It has no name for an
/// id past its last.
inline constexpr CUpti_CallbackId mostCallIds = 2048;

/// Null if the loaded CUPTI lacks it.
template <typename Function>
Function* findInCupti(const char* name)
{
    return reinterpret_cast<Function*>(dlsym(RTLD_DEFAULT, name));
}

inline std::uint32_t loadedCuptiVersion()
{
    std::uint32_t version = CUPTI_API_VERSION;
    if (auto* const ask = findInCupti<decltype(cuptiGetVersion)>("cuptiGetVersion"))
        ask(&version);
    return version;
}

} // namespace kernels
