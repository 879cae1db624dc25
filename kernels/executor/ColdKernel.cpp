#include "kernels/executor/ColdKernel.h"

#include "kernels/runtime/Cuda.h"
#include "kernels/runtime/SharedLibrary.h"

asm(".pushsection .rodata\n.balign 16\ncoldImage:\n.incbin \"" COLD_IMAGE "\"\n.popsection");
extern "C" __attribute__((visibility("hidden"))) const char coldImage;

// The runtime has these calls only from CUDA 12.8, and linking the driver would stop the worker
// from starting where there is none. Both number their errors alike.
#define DRIVER_CALL(name, ...)                                                                     \
    static_cast<cudaError_t>(driver().find<decltype(name)>(#name)(__VA_ARGS__))

namespace kernels {
namespace {

const SharedLibrary& driver()
{
    static const SharedLibrary library("libcuda.so.1");
    return library;
}

} // namespace

ColdKernel::ColdKernel()
{
    check(DRIVER_CALL(cuLibraryLoadData, &m_library, &coldImage, nullptr, nullptr, 0, nullptr,
                      nullptr, 0),
          "cuLibraryLoadData");
    check(DRIVER_CALL(cuLibraryGetKernel, &m_kernel, m_library, "transform"), "cuLibraryGetKernel");
}

ColdKernel::~ColdKernel()
{
    std::ignore = DRIVER_CALL(cuLibraryUnload, m_library);
}

} // namespace kernels
