#pragma once

// The one place that chooses CUPTI's record versions. The loaded library fills its newest layout.
// These are the oldest layouts with the fields we read, and newer ones only add to their end.

#include <cupti.h>

#include <cstddef>
#include <cstdint>

namespace kernels {

using KernelRecord = CUpti_ActivityKernel9;
using CopyRecord = CUpti_ActivityMemcpy5;
using PeerCopyRecord = CUpti_ActivityMemcpyPtoP4;
using MemsetRecord = CUpti_ActivityMemset4;
using CallRecord = CUpti_ActivityAPI;
using StreamRecord = CUpti_ActivityStream;
using DeviceRecord = CUpti_ActivityDevice4;
using UnifiedMemoryRecord = CUpti_ActivityUnifiedMemoryCounter2;

// A program may have loaded an older CUPTI than ours. Its records end before these fields.
inline constexpr std::uint32_t firstWithOverheadCorrelation = 22; ///< CUDA 12.4
inline constexpr std::uint32_t firstWithGreenContexts = 22;       ///< CUDA 12.4
inline constexpr std::uint32_t firstWithEventSyncId = 26;         ///< CUDA 12.8

#if CUPTI_API_VERSION >= 26 // CUDA 12.8
using SyncRecord = CUpti_ActivitySynchronization2;
using EventRecord = CUpti_ActivityCudaEvent2;
#else
using SyncRecord = CUpti_ActivitySynchronization;
using EventRecord = CUpti_ActivityCudaEvent;
#endif

#if CUPTI_API_VERSION >= 22 // CUDA 12.4
using OverheadRecord = CUpti_ActivityOverhead3;
using ContextRecord = CUpti_ActivityContext2;
#else
using OverheadRecord = CUpti_ActivityOverhead;
using ContextRecord = CUpti_ActivityContext;
#endif

#if CUPTI_API_VERSION >= 130000
static_assert(offsetof(KernelRecord, name) == offsetof(CUpti_ActivityKernel10, name));
static_assert(offsetof(KernelRecord, channelID) == offsetof(CUpti_ActivityKernel10, channelID));
static_assert(offsetof(DeviceRecord, name) == offsetof(CUpti_ActivityDevice5, name));
static_assert(offsetof(CopyRecord, channelID) == offsetof(CUpti_ActivityMemcpy6, channelID));
static_assert(offsetof(ContextRecord, nullStreamId) ==
              offsetof(CUpti_ActivityContext3, nullStreamId));
#endif

} // namespace kernels
