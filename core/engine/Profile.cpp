#include "core/engine/Profile.h"

#include "core/base/Units.h"

namespace core {

int capabilityOf(const Device& device)
{
    std::string digits = device.computeCapability;
    std::erase(digits, '.');
    return static_cast<int>(std::min<std::int64_t>(parseCount(digits).value_or(90), 1000));
}

Hardware hardwareOf(const Device& device)
{
    const int capability = capabilityOf(device);
    const bool concurrent = device.concurrentKernels.value_or(capability >= 20);
    return {.copyEngines = std::clamp<std::int64_t>(device.copyEngines.value_or(1), 0, 2),
            .multiprocessors = std::max<std::int64_t>(device.multiprocessors.value_or(1), 1),
            .threadsPerMultiprocessor = device.threadsPerMultiprocessor.value_or(2048),
            .concurrentKernels = !concurrent       ? 1
                                 : capability < 35 ? 16
                                 : capability < 70 ? 32
                                                   : 128,
            .queueing = capability < 35 ? Queueing::InOrder : Queueing::HyperQ};
}

} // namespace core
