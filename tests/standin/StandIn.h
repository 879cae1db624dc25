#pragma once
// A stand-in for CUPTI, so that the tracer can be tested with no GPU. Like the CUPTI of CUDA 12.0,
// it lacks the functions that came later.

#include <cstdint>
#include <cupti.h>
#include <functional>

/// Makes a call of the driver, with its callbacks and its record. A launch also gets a kernel.
void standInCall(CUpti_driver_api_trace_cbid id, void* parameters = nullptr,
                 const std::function<void()>& meanwhile = {});
/// For a program in Python.
extern "C" void standInCopy();
void standInGraphChange(CUpti_CallbackIdResource change, std::uint64_t node,
                        std::uint64_t dependency = 0);
