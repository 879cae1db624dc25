#include "core/trace/CallType.h"

#include <algorithm>

namespace core {

CallType callType(std::string_view name)
{
    using enum CallType;
    const auto has = [&](std::initializer_list<std::string_view> words) {
        return std::ranges::any_of(
            words, [&](std::string_view word) { return name.find(word) != name.npos; });
    };
    if (has({"GraphLaunch"}))
        return GraphLaunch;
    if (has({"LaunchHostFunc", "StreamAddCallback"}))
        return HostFunction;
    if (has({"Launch"}))
        return Launch;
    if (has({"Memset"}))
        return Memset;
    if (has({"Memcpy"}))
        return has({"Async"}) ? AsyncCopy : BlockingCopy;
    if (has({"Synchronize"}))
        return has({"Stream", "Event"}) ? Sync : DeviceSync;
    if (has({"StreamQuery", "EventQuery"}))
        return Poll;
    if (has({"EventRecord", "StreamWriteValue"}))
        return EventRecord;
    if (has({"StreamWaitEvent", "StreamWaitValue"}))
        return EventWait;
    if (name == "pthread_join")
        return ThreadJoin;
    if (has({"Malloc", "Alloc", "Free", "HostRegister", "HostUnregister", "MemCreate", "MemMap",
             "MemUnmap", "MemRelease", "MemSetAccess"}))
        return has({"Async"}) ? Other : has({"Free"}) ? Free : Allocation;
    if (has({"ModuleLoad", "ModuleGet", "LibraryLoad", "LibraryGet", "FuncGetAttribute",
             "FuncSetAttribute", "KernelGetFunction", "FuncLoad"}))
        return Load;
    return Other;
}

std::vector<CallType> callTypes(const Trace& trace)
{
    std::vector<CallType> types(trace.names.size());
    std::vector<bool> known(types.size());
    for (const HostCall& call : trace.calls) {
        if (!known[call.name])
            types[call.name] = callType(trace.names[call.name]);
        known[call.name] = true;
    }
    return types;
}

} // namespace core
