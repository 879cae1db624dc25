#include "core/trace/Readiness.h"

#include <fmt/format.h>

namespace core {
namespace {

Check checkRun(const char* name, const Attempt& attempt, const char* success)
{
    if (const Error* error = std::get_if<Error>(&attempt))
        return {name, false, error->what()};
    const Trace& trace = *std::get<0>(attempt);
    const Verdict verdict = trace.run.value_or(RunInfo()).verdict.value_or(Verdict());
    if (!verdict.correct)
        return {name, false, "A short run gave a wrong result. " + verdict.detail};
    if (trace.operations.empty() || trace.loss != Loss())
        return {name, false, "A short run lost records. Update the NVIDIA driver."};
    return {name, true, success};
}

/// Empty for a value that does no harm.
std::string harmOf(const Attribute& variable)
{
    if (variable.name == "CUDA_LAUNCH_BLOCKING" && variable.value != "0")
        return "makes the host wait for every kernel, so streams cannot overlap";
    if (variable.name == "CUDA_MODULE_LOADING" && variable.value == "EAGER")
        return "hides the cost of a kernel's first launch";
    if (variable.name.ends_with("CONNECTIONS") && parseCount(variable.value).value_or(0) < 8)
        return "makes streams share hardware queues and wait for each other";
    return {};
}

} // namespace

std::vector<Check> readinessChecks(const Device& device, const Attempt& plain, const Attempt& fft)
{
    const std::int64_t engines = device.copyEngines.value_or(0);
    std::vector<Check> checks{
        {"Driver", true,
         fmt::format("It supports CUDA {}, and this build needs {}.", device.driverVersion,
                     device.runtimeVersion)},
        {"GPU", engines > 0,
         engines > 1 ? "It can copy both ways beside a kernel."
         : engines == 1
             ? "It has one copy engine, so uploads and downloads take turns. The "
               "lessons say where that matters."
             : "It has no copy engine, so copies cannot overlap kernels. Use another GPU."},
        checkRun("CUPTI", plain, "A short run was traced whole, and its result is right."),
        checkRun("cuFFT", fft, "It loads, and a short transform is right.")};
    const auto* traced = std::get_if<0>(&plain);
    if (traced == nullptr)
        return checks;
    const std::size_t before = checks.size();
    for (const Attribute& variable : (*traced)->environment) {
        if (const std::string harm = harmOf(variable); !harm.empty())
            checks.push_back(
                {"Variables", false,
                 fmt::format("{}={} {}. Unset it.", variable.name, variable.value, harm)});
    }
    if (checks.size() == before)
        checks.push_back(
            {"Variables", true, "No CUDA variable is set that would spoil the overlap."});
    return checks;
}

} // namespace core
