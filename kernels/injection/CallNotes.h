#pragma once
// What is noted of each watched call of the driver.

#include <cupti.h>

#include <cstdint>
#include <cstring>
#include <string_view>

namespace kernels {

/// It is called as the call is entered, and again as it returns.
using CallHandler = void (*)(const CUpti_CallbackData& call);

template <typename Parameters>
const Parameters& parametersOf(const CUpti_CallbackData& call)
{
    return *static_cast<const Parameters*>(call.functionParams);
}

/// The driver's structures of parameters differ in their types, but give each a word.
inline std::uint64_t wordOf(const CUpti_CallbackData& call, std::size_t place)
{
    std::uint64_t word = 0;
    std::memcpy(&word, static_cast<const char*>(call.functionParams) + place * sizeof word,
                sizeof word);
    return word;
}

inline bool isEntered(const CUpti_CallbackData& call)
{
    return call.callbackSite == CUPTI_API_ENTER;
}

inline bool hasSucceeded(const CUpti_CallbackData& call)
{
    return !isEntered(call) &&
           *static_cast<const CUresult*>(call.functionReturnValue) == CUDA_SUCCESS;
}

/// By CUPTI's name, such as cuMemcpyHtoDAsync_v2_ptsz. Null for a call that is not watched.
CallHandler handlerOf(std::string_view name);

} // namespace kernels
