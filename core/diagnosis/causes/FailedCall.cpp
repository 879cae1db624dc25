// A call returned an error, or a launch left no kernel. No edit can say what that work would have
// taken, so this cause has no cure to simulate.

#include "core/diagnosis/Descriptor.h"
#include "core/trace/Cupti.h"

namespace core::causes {
namespace {

constexpr const char* checkingCode =
    "kernel<<<grid, block>>>(...);\n"
    "if (cudaError_t error = cudaGetLastError()) puts(cudaGetErrorString(error));";

/// Libraries probe with calls that may fail, and a query's error is its answer.
bool isMeantToSucceed(CallType type)
{
    return type != CallType::Other && type != CallType::Poll && type != CallType::Load;
}

std::optional<Suspect> findErrors(const Trace& trace, Indices calls,
                                  const std::vector<CallType>& types)
{
    constexpr Wording wording{
        .title = "CUDA calls failed",
        .summary = "{calls} returned an error. The first, {name}, returned {detail}.",
        .advice = "Check every call's result, and ask for the last error after each launch.",
        .code = checkingCode,
        .idiom = Idiom::CheckErrors};
    // Destructors that run after the runtime has shut down get this.
    constexpr std::uint32_t unloading = 4;
    Suspect suspect{Cause::FailedCall, wording, Evidence(trace)};
    for (const Failure& failure : trace.failures) {
        if (!calls.has(failure.call) || failure.code == unloading ||
            !isMeantToSucceed(types[trace.calls[failure.call].name]))
            continue;
        if (suspect.evidence.count == 0)
            suspect.detail = describeCudaError(failure.code);
        suspect.evidence.noteCall(failure.call, 0);
    }
    return suspect.evidence.count > 0 ? std::optional(std::move(suspect)) : std::nullopt;
}

std::optional<Suspect> findLostLaunches(const Trace& trace, Indices calls,
                                        const std::vector<CallType>& types)
{
    constexpr Wording wording{
        .title = "Launches ran no kernel",
        .summary = "{calls} of {name} left no kernel, although no record was lost. Most likely "
                   "they failed.",
        .advice = "Ask for the last error after each launch. Often a block has over 1,024 threads "
                  "or too much shared memory.",
        .code = checkingCode,
        .idiom = Idiom::CheckErrors};
    std::vector<bool> submits(trace.calls.size());
    bool hasKernels = false;
    for (const Operation& op : trace.operations) {
        hasKernels |= op.kind == OperationKind::Kernel;
        if (op.call != none)
            submits[op.call] = true;
    }
    // Other profilers lose kernels at the edges of a recording, and do not say so.
    const bool isComplete = trace.loss == Loss() && (trace.origin == Origin::Measured ||
                                                     (!hasKernels && !trace.operations.empty()));
    if (!isComplete)
        return std::nullopt;
    std::vector<int> captureSteps; // by name
    captureSteps.reserve(trace.names.size());
    for (const std::string& name : trace.names)
        captureSteps.push_back(name.find("BeginCapture") != name.npos ? 1
                               : name.find("EndCapture") != name.npos ? -1
                                                                      : 0);
    Suspect suspect{Cause::FailedCall, wording, Evidence(trace)};
    int captures = 0;
    std::vector<Nanos> coveredUntil(trace.threads.size()); // by a call that submitted
    for (const Index index : Indices{0, calls.last}.all()) {
        const HostCall& call = trace.calls[index];
        captures = std::max(0, captures + captureSteps[call.name]);
        const bool holdsSubmitter = index + 1 < trace.calls.size() && submits[index + 1] &&
                                    trace.calls[index + 1].end <= call.end;
        if (submits[index])
            coveredUntil[call.thread] = call.end;
        else if (types[call.name] == CallType::Launch && captures == 0 && calls.has(index) &&
                 call.end > coveredUntil[call.thread] && !holdsSubmitter)
            suspect.evidence.noteCall(index, 0);
    }
    return suspect.evidence.count > 0 ? std::optional(std::move(suspect)) : std::nullopt;
}

std::optional<Suspect> findFailedCalls(const Trace& trace, Indices calls)
{
    const std::vector<CallType> types = callTypes(trace);
    std::optional<Suspect> suspect = findErrors(trace, calls, types);
    if (!suspect)
        suspect = findLostLaunches(trace, calls, types);
    if (suspect)
        suspect->cost =
            "No gain is estimated: the timeline lacks whatever those calls should have done.";
    return suspect;
}

} // namespace

Descriptor describeFailedCall()
{
    return {.name = "failed-call",
            .label = "failed calls",
            .kind = CauseKind::Fault,
            .detectFault = findFailedCalls,
            .lacksCure = "A trace does not say what failed calls would have done, so this changes "
                         "nothing. Mend the program and record it again."};
}

} // namespace core::causes
