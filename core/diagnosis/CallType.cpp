#include "core/diagnosis/CallType.h"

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
    if (has({"Launch"}))
        return has({"HostFunc"}) ? Other : Launch;
    if (has({"Memcpy"}))
        return has({"Async"}) ? AsyncCopy : BlockingCopy;
    if (has({"Synchronize"}))
        return has({"Stream", "Event"}) ? Sync : DeviceSync;
    if (has({"StreamQuery", "EventQuery"}))
        return Poll;
    if (has({"EventRecord"}))
        return EventRecord;
    if (has({"StreamWaitEvent"}))
        return EventWait;
    if (has({"Malloc", "Alloc", "Free", "HostRegister", "HostUnregister", "MemCreate", "MemMap",
             "MemUnmap", "MemRelease", "MemSetAccess"}))
        return has({"Async"}) ? Other : Allocation;
    if (has({"ModuleLoad", "ModuleGet", "LibraryLoad", "LibraryGet", "FuncGetAttribute",
             "FuncSetAttribute", "KernelGetFunction", "FuncLoad"}))
        return Load;
    return Other;
}

} // namespace core
