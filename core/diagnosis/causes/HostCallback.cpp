// A function that runs on the CPU in stream order holds its stream until it returns.

#include "core/diagnosis/Descriptor.h"

namespace core::causes {
namespace {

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
    bool namesData = true;
    for (const Index index : indicesOf(subject.schedule.hostFunctions).all()) {
        const HostFunction& function = subject.schedule.hostFunctions[index];
        if (!subject.calls.has(function.call) || function.end - function.start <= longestHandOver)
            continue;
        evidence.noteCall(function.call, function.end - function.start);
        functions.tasks.push_back(subject.schedule.taskOfFunction(index));
        const Task& task = subject.lifted.program.tasks[functions.tasks.back()];
        namesData &= task.accesses != none && !task.isNode;
    }
    if (evidence.count == 0)
        return std::nullopt;
    subject.forEachOperation([&](Index index, const Operation&, const Wait& wait) {
        evidence.records.addOperation(wait.followsFunction ? index : none);
    });
    return Suspect{Cause::HostCallback,
                   wording,
                   std::move(evidence),
                   {std::move(functions)},
                   {"Can the stream's later work run before the function has ended?",
                    // The accesses of a function that names none tell nothing.
                    namesData}};
}

} // namespace

Descriptor describeHostCallback()
{
    return {.name = "host-callback",
            .label = "host functions in streams",
            .detect = hostCallback,
            .canHide = true};
}

} // namespace core::causes
