// A function that runs on the CPU in stream order holds its stream until it returns.

#include "core/diagnosis/DetectorTable.h"

namespace core::detectors {

std::optional<Suspect> hostCallback(const Subject& subject)
{
    constexpr Wording wording{
        .title = "Host functions hold their streams",
        .summary = "A stream does nothing while its host function runs, and one thread runs those "
                   "of all streams in turn. That took {time} in {calls} of {name}.",
        .advice = "Let the function only hand its job to a thread of your own, or let that thread "
                  "wait for an event.",
        .code = "cudaEventRecord(done, stream);\n"
                "cudaEventSynchronize(done);  process(result);  // in another thread",
        .idiom = Idiom::OnlyCuda};
    Evidence evidence(subject.trace);
    edit::Detach functions;
    for (const Index index : indicesOf(subject.schedule.hostFunctions).all()) {
        const HostFunction& function = subject.schedule.hostFunctions[index];
        if (!subject.calls.has(function.call) || function.end - function.start <= longestHandOver)
            continue;
        evidence.noteCall(function.call, function.end - function.start);
        functions.tasks.push_back(subject.schedule.taskOfFunction(index));
    }
    if (evidence.count == 0)
        return std::nullopt;
    subject.forEachOperation([&](Index index, const Operation&, const Wait& wait) {
        evidence.records.addOperation(wait.followsFunction ? index : none);
    });
    return Suspect{
        Cause::HostCallback,
        wording,
        std::move(evidence),
        {std::move(functions)},
        {"It assumes that the stream's later work does not need the function's result."}};
}

} // namespace core::detectors
