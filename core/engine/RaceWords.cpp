#include "core/engine/RaceWords.h"

#include "core/trace/Names.h"

#include <fmt/format.h>

namespace core {
namespace {

std::string nameOf(User user, const Program& program)
{
    if (user.task == none && !program.knowsAllWaits)
        return "the host";
    const Index name =
        user.task == none ? program.hostWork[user.hostWork].name : program.tasks[user.task].name;
    const std::string label = name == none ? "" : program.names[name];
    if (user.task == none || program.tasks[user.task].kind == TaskKind::HostFunction)
        return fmt::format("'{}' on the host", printable(label, 40));
    const auto kind = static_cast<OperationKind>(program.tasks[user.task].kind);
    return label.empty() || label == operationNames[kind]
               ? fmt::format("the {}", operationNames[kind])
               : "the kernel " + printable(shortKernelName(label), 80);
}

std::string placedName(User user, const Program& program)
{
    if (user.task == none || program.tasks[user.task].kind == TaskKind::HostFunction)
        return nameOf(user, program);
    const Trace named{.streams = {program.streams[program.tasks[user.task].stream]}};
    return fmt::format("{} ({})", nameOf(user, program), named.streamName(0));
}

std::string describe(const char* form, const Conflict& conflict, const Program& program)
{
    const auto verbOf = [](User user, const Access& access) {
        if (!access.isInferred)
            return access.writes ? "writes" : "reads";
        if (user.task == none)
            return access.writes ? "seems to refill" : "seems to read";
        return access.writes ? "seems to write" : "uses";
    };
    return fmt::format(
        fmt::runtime(form), placedName(conflict.second, program),
        verbOf(conflict.second, conflict.secondAccess), bufferName(conflict.secondAccess, program),
        placedName(conflict.first, program), verbOf(conflict.first, conflict.firstAccess));
}

} // namespace

std::string bufferName(const Access& access, const Program& program)
{
    const std::string& name = program.buffers[access.buffer];
    return program.knowsAllWaits ? fmt::format("'{}'", printable(name, 40)) : name;
}

std::string describeRace(const Conflict& race, const Program& program)
{
    return describe("{} {} {}, and nothing makes it wait for {}, which {} it.", race, program);
}

std::string describeNeed(const Conflict& conflict, const Program& program)
{
    return describe("{} {} {} after {} {} it.", conflict, program);
}

std::string countWaits(std::span<const Conflict> cured)
{
    const std::int64_t joins = std::ranges::count(cured, true, &Conflict::needsJoin);
    const std::int64_t waits = std::ssize(cured) - joins;
    const std::string ofJoins = formatCount(joins, "join") + " of a thread";
    const std::string ofWaits = formatCount(waits, "wait") + " for an event";
    return joins == 0 ? ofWaits : waits == 0 ? ofJoins : ofJoins + " and " + ofWaits;
}

std::string codeOfWaits(std::span<const Conflict> cured, const Program& program)
{
    std::vector<std::string> cures;
    for (const Conflict& wait : cured) {
        const std::string first = nameOf(wait.first, program);
        const bool isUnnamed = wait.second.task == none && !program.knowsAllWaits;
        const std::string second =
            nameOf(wait.second, program) + (isUnnamed ? " uses the buffer" : "");
        const std::string code =
            wait.needsJoin
                ? fmt::format("thread.join();  // the one that issues {}, before {}", first, second)
                : fmt::format("cudaEventRecord(done, stream);  // after {}\n{};  // before {}",
                              first,
                              wait.second.task == none ? "cudaEventSynchronize(done)"
                                                       : "cudaStreamWaitEvent(other, done)",
                              second);
        if (std::ranges::count(cures, code) == 0)
            cures.push_back(code);
        if (cures.size() == 2)
            break;
    }
    return cures.empty() ? "" : cures.size() == 1 ? cures[0] : cures[0] + '\n' + cures[1];
}

} // namespace core
