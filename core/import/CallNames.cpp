#include "core/import/CallNames.h"

#include <algorithm>

namespace core {
namespace {

// CUPTI's callback ids for the common calls. Each version of a function has an id of its own.
// clang-format off
constexpr std::string_view runtimeIds =
    "cudaGetDeviceCount=3 cudaGetDeviceProperties=4,440 cudaConfigureCall=8 cudaSetupArgument=9 "
    "cudaGetLastError=10 cudaPeekAtLastError=11 cudaLaunch=13,213 cudaFuncGetAttributes=15 "
    "cudaSetDevice=16 cudaGetDevice=17 cudaMalloc=20 cudaMallocPitch=21 cudaFree=22 "
    "cudaMallocHost=25 cudaFreeHost=26 cudaHostAlloc=27 cudaMemGetInfo=30 cudaMemcpy=31,215 "
    "cudaMemcpy2D=32,216 cudaMemcpyToSymbol=39,223 cudaMemcpyFromSymbol=40,224 "
    "cudaMemcpyAsync=41,225 cudaMemcpy2DAsync=44,228 cudaMemcpyToSymbolAsync=47,231 "
    "cudaMemcpyFromSymbolAsync=48,232 cudaMemset=49,233 cudaMemset2D=50,234 "
    "cudaMemsetAsync=51,235 cudaMemset2DAsync=52,236 cudaThreadExit=123 cudaThreadSynchronize=126 "
    "cudaStreamCreate=129 cudaStreamDestroy=130,201 cudaStreamSynchronize=131,239 "
    "cudaStreamQuery=132,240 cudaEventCreate=133 cudaEventCreateWithFlags=134 "
    "cudaEventRecord=135,242 cudaEventDestroy=136 cudaEventSynchronize=137 cudaEventQuery=138 "
    "cudaEventElapsedTime=139,486 cudaMalloc3D=140 cudaMemset3D=142,243 cudaMemset3DAsync=143,244 "
    "cudaMemcpy3D=144,245 cudaMemcpy3DAsync=145,246 cudaStreamWaitEvent=147,247 "
    "cudaHostRegister=152 cudaHostUnregister=153 cudaMemcpyPeer=160 cudaMemcpyPeerAsync=161 "
    "cudaMemcpy3DPeer=162,249 cudaMemcpy3DPeerAsync=163,250 cudaDeviceReset=164 "
    "cudaDeviceSynchronize=165 cudaStreamAddCallback=197,248 cudaStreamCreateWithFlags=198 "
    "cudaDeviceGetAttribute=200 cudaStreamCreateWithPriority=202 cudaMallocManaged=206 "
    "cudaLaunchKernel=211,214,505,506 cudaMemPrefetchAsync=252,253,449,450 "
    "cudaLaunchCooperativeKernel=269,270 cudaLaunchCooperativeKernelMultiDevice=272 "
    "cudaLaunchHostFunc=284,285 cudaGraphLaunch=311,312 cudaEventRecordWithFlags=370,371 "
    "cudaMallocAsync=373,374 cudaFreeAsync=375,376 cudaMallocFromPoolAsync=391,392 "
    "cudaLaunchKernelExC=430,431 ";
constexpr std::string_view driverIds =
    "cuInit=1 cuDeviceGet=3 cuDeviceGetCount=4 cuDeviceGetName=5 cuDeviceTotalMem=7,259 "
    "cuDeviceGetAttribute=9 cuCtxCreate=10,235,645,757 cuCtxSynchronize=17,800 cuModuleLoad=18 "
    "cuModuleLoadData=19 cuModuleLoadDataEx=20 cuModuleLoadFatBinary=21 cuModuleGetFunction=23 "
    "cuMemAlloc=29,243 cuMemAllocPitch=31,244 cuMemFree=33,245 cuMemAllocHost=37,294 "
    "cuMemFreeHost=38 cuMemHostAlloc=39,271 cuMemcpyHtoD=43,276,397 cuMemcpyDtoH=45,278,398 "
    "cuMemcpyDtoD=47,280,399 cuMemcpyDtoA=49,285,400 cuMemcpyAtoD=51,284,401 "
    "cuMemcpyHtoA=53,292,402 cuMemcpyAtoH=54,282,403 cuMemcpyAtoA=55,286,404 "
    "cuMemcpy2D=56,287,405 cuMemcpy2DUnaligned=57,288,406 cuMemcpy3D=58,290,407 "
    "cuMemcpyHtoDAsync=60,277,421 cuMemcpyDtoHAsync=62,279,422 cuMemcpyDtoDAsync=64,281,423 "
    "cuMemcpyHtoAAsync=66,293,419 cuMemcpyAtoHAsync=67,283,420 cuMemcpy2DAsync=68,289,424 "
    "cuMemcpy3DAsync=69,291,425 cuMemsetD8=71,249,411 cuMemsetD16=73,250,412 "
    "cuMemsetD32=75,251,413 cuMemsetD2D8=77,252,414 cuMemsetD2D16=79,253,415 "
    "cuMemsetD2D32=81,254,416 cuLaunch=115 cuLaunchGrid=116 cuLaunchGridAsync=117 "
    "cuEventCreate=118 cuEventRecord=119,441 cuEventQuery=120 cuEventSynchronize=121 "
    "cuEventDestroy=122,325 cuEventElapsedTime=123,780 cuStreamCreate=124 cuStreamQuery=125,439 "
    "cuStreamSynchronize=126,440 cuStreamDestroy=127,326 cuMemsetD8Async=216,428 "
    "cuMemsetD16Async=218,429 cuMemsetD32Async=220,430 cuMemsetD2D8Async=222,431 "
    "cuMemsetD2D16Async=224,432 cuMemsetD2D32Async=226,433 cuMemcpy=248,305,408 "
    "cuStreamWaitEvent=295,436 cuMemHostRegister=301,379 cuMemHostUnregister=302 "
    "cuCtxSetCurrent=303 cuCtxGetCurrent=304 cuMemcpyAsync=306,418 cuLaunchKernel=307,442 "
    "cuMemcpyPeer=318,409 cuMemcpyPeerAsync=319,426 cuMemcpy3DPeer=320,410 "
    "cuMemcpy3DPeerAsync=321,427 cuStreamAddCallback=346,437 cuStreamCreateWithPriority=367 "
    "cuMemAllocManaged=371 cuBinaryFree=376 cuDevicePrimaryCtxRetain=386 "
    "cuStreamWaitValue32=458,459,659,660 cuMemPrefetchAsync=467,468,716,717 "
    "cuEventCreateFromNVNSync=469 cuStreamWaitValue64=473,474,661,662 "
    "cuLaunchCooperativeKernel=477,478 cuLaunchCooperativeKernelMultiDevice=480 "
    "cuDeviceGetUuid=482,647 cuGraphLaunch=514,515 cuLaunchHostFunc=527,528 cuMemAddressFree=548 "
    "cuEventRecordWithFlags=587,588 cuMemAllocAsync=598,599 cuMemFreeAsync=600,601 "
    "cuMemAllocFromPoolAsync=611,612 cuLaunchKernelEx=652,653 cuGreenCtxStreamCreate=758 "
    "cuStreamCreateForCaptureToCig=783 ";
// clang-format on

} // namespace

std::string nameOfCallback(bool driver, std::int64_t id)
{
    const std::string_view table = driver ? driverIds : runtimeIds;
    const std::string digits = std::to_string(id);
    for (std::size_t at = table.find(digits); at != std::string_view::npos;
         at = table.find(digits, at + 1)) {
        const char before = table[at - 1];
        const char after = table[at + digits.size()];
        if ((before == '=' || before == ',') && (after == ',' || after == ' ')) {
            const std::size_t first = table.rfind(' ', at) + 1;
            return std::string(table.substr(first, table.rfind('=', at) - first));
        }
    }
    return (driver ? "Driver call " : "Runtime call ") + digits;
}

} // namespace core
