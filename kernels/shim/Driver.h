#pragma once
// The driver's functions that the shim calls from within CUPTI's callbacks. They are looked up by
// their exported names, which mean the same in CUDA 12 and 13.

#include "kernels/injection/CallNotes.h"
#include "kernels/runtime/SharedLibrary.h"

#include <array>
#include <cstring>

namespace kernels {

/// The arguments must have the very types of the function's.
template <typename... Arguments>
bool callDriver(const char* name, Arguments... arguments)
{
    static const SharedLibrary driver("libcuda.so.1");
    // Each name has a set of types of its own, or takes turns with few others.
    thread_local std::pair<const char*, CUresult (*)(Arguments...)> last{};
    if (last.first != name)
        last = {name, driver.find<CUresult(Arguments...)>(name)};
    return last.second != nullptr && last.second(arguments...) == CUDA_SUCCESS;
}

template <typename Pointer>
Pointer pointerAt(std::uint64_t address)
{
    return reinterpret_cast<Pointer>(address); // NOLINT(performance-no-int-to-ptr)
}

inline std::uint64_t addressOf(const void* pointer)
{
    return reinterpret_cast<std::uintptr_t>(pointer);
}

/// The driver goes on with the very parameters that CUPTI shows as a call is entered.
inline void setWord(const CUpti_CallbackData& call, std::size_t place, std::uint64_t word)
{
    std::memcpy(static_cast<char*>(const_cast<void*>(call.functionParams)) + place * sizeof word,
                &word, sizeof word);
}

/// Makes a context the thread's current one while it lives.
class InContext {
public:
    explicit InContext(CUcontext context) : m_isPushed(callDriver("cuCtxPushCurrent_v2", context))
    {
    }
    InContext(const InContext&) = delete;
    InContext& operator=(const InContext&) = delete;
    ~InContext()
    {
        if (CUcontext popped = nullptr; m_isPushed)
            callDriver("cuCtxPopCurrent_v2", &popped);
    }

private:
    bool m_isPushed;
};

/// The handle that means the same stream to a function with no "_ptsz".
inline CUstream explicitStream(const CUpti_CallbackData& call, CUstream stream)
{
    if (stream != nullptr)
        return stream;
    return pointerAt<CUstream>(std::strstr(call.functionName, "_pt") != nullptr ? 2 : 1);
}

enum class Side : std::uint8_t { Pageable, Pinned, Gpu };

inline Side sideOf(std::uint64_t address)
{
    std::array attributes{CU_POINTER_ATTRIBUTE_MEMORY_TYPE, CU_POINTER_ATTRIBUTE_IS_MANAGED};
    unsigned type = 0;
    unsigned isManaged = 0;
    std::array<void*, 2> values{&type, &isManaged};
    if (address == 0 ||
        !callDriver("cuPointerGetAttributes", 2U, attributes.data(), values.data(),
                    CUdeviceptr{address}) ||
        isManaged != 0)
        return Side::Gpu;
    return type == 0 ? Side::Pageable : type == CU_MEMORYTYPE_HOST ? Side::Pinned : Side::Gpu;
}

} // namespace kernels
