#include "core/trace/Names.h"

namespace core {

std::string shortKernelName(std::string_view name)
{
    constexpr std::string_view anonymous = "(anonymous namespace)::";
    if (const std::size_t at = name.find(anonymous); at < name.find('<') && at == name.find('('))
        name.remove_prefix(at + anonymous.size());
    std::string_view bare = name.substr(0, name.find_first_of("<("));
    bare.remove_prefix(bare.find_last_of(" :") + 1);
    return printable(bare.empty() ? name : bare, 80);
}

std::string operationName(const Trace& trace, const Operation& op)
{
    if (op.name != none)
        return "kernel " + shortKernelName(trace.names[op.name]);
    return (op.kind == OperationKind::Upload ? "an " : "a ") + std::string(operationNames[op.kind]);
}

} // namespace core
