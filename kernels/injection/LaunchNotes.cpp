#include "kernels/injection/LaunchNotes.h"

#include "core/trace/Cupti.h"
#include "kernels/injection/DataNotes.h"
#include "kernels/runtime/SharedLibrary.h"

#include <cstring>
#include <unordered_map>
#include <utility>

namespace kernels {
namespace {

struct Argument {
    std::size_t offset = 0;
    std::size_t size = 0;
    std::uint64_t last = 0; ///< its value in the launch before, if it is a number
};

/// The journal's lock guards it.
struct Kernels {
    std::unordered_map<const void*, std::vector<Argument>> arguments;
    std::size_t launches = 0;
};

/// Never destroyed, since a program's destructors may call CUDA.
Kernels& knownKernels()
{
    static auto* const all = new Kernels;
    return *all;
}

/// A launch takes a function or a library's kernel. Drivers before CUDA 12.4 tell of neither.
std::vector<Argument> askForArguments(const void* kernel)
{
    using Ask = CUresult(const void*, std::size_t, std::size_t*, std::size_t*);
    static const SharedLibrary driver("libcuda.so.1");
    static const std::array asks{driver.find<Ask>("cuFuncGetParamInfo"),
                                 driver.find<Ask>("cuKernelGetParamInfo")};
    std::vector<Argument> arguments;
    for (Ask* const ask : asks) {
        for (Argument next; ask != nullptr && ask(kernel, arguments.size(), &next.offset,
                                                  &next.size) == CUDA_SUCCESS;)
            arguments.push_back(next);
        if (!arguments.empty())
            break;
    }
    return arguments;
}

/// The arguments that `extra` holds in one buffer.
std::span<const char> packedIn(void** extra)
{
    const char* buffer = nullptr;
    std::size_t size = 0;
    for (; extra != nullptr && extra[0] != CU_LAUNCH_PARAM_END; extra += 2) {
        if (extra[0] == CU_LAUNCH_PARAM_BUFFER_POINTER)
            buffer = static_cast<const char*>(extra[1]);
        else if (extra[0] == CU_LAUNCH_PARAM_BUFFER_SIZE && extra[1] != nullptr)
            size = *static_cast<const std::size_t*>(extra[1]);
    }
    return {buffer, buffer == nullptr ? 0 : size};
}

void addPointers(std::vector<Argument>& arguments, void** list, std::span<const char> packed,
                 bool isFirst, std::vector<core::DataUse>& uses)
{
    const std::size_t first = uses.size();
    std::uint32_t varied = 0;
    for (std::uint32_t number = 0; Argument & argument : arguments) {
        if (list == nullptr && argument.offset + argument.size > packed.size())
            break;
        const char* value =
            list != nullptr ? static_cast<const char*>(list[number]) : &packed[argument.offset];
        ++number;
        const std::size_t before = uses.size();
        std::uint64_t word = 0;
        for (std::size_t at = 0; value != nullptr && at < argument.size; at += sizeof word) {
            word = 0;
            std::memcpy(&word, value + at, std::min(sizeof word, argument.size - at));
            if (const std::optional<AddressBook::Piece> place = addressBook().find(word))
                uses.push_back({.kind = core::UseKind::Address,
                                .buffer = place->buffer,
                                .offset = place->offset,
                                .argument = argument.size == sizeof word ? number : 0});
        }
        // An empty struct has one byte, which holds anything.
        const bool isNumber = uses.size() == before && (argument.size == 4 || argument.size == 8);
        if (isNumber && std::exchange(argument.last, word) != word && !isFirst && number <= 32)
            varied |= 1U << (number - 1);
    }
    for (core::DataUse& use : std::span(uses).subspan(first))
        use.varied = varied;
}

void notePointers(const CUpti_CallbackData& call, const void* kernel, void** list, void** extra)
{
    std::optional<std::vector<Argument>> asked;
    bool isNew = false;
    const auto note = [&](core::TraceBuilder& builder, std::uint32_t process) {
        Kernels& all = knownKernels();
        if (all.launches > core::mostWithData)
            return;
        const auto known = asked ? all.arguments.insert_or_assign(kernel, *asked).first
                                 : all.arguments.find(kernel);
        isNew = known == all.arguments.end();
        if (isNew)
            return;
        ++all.launches;
        std::vector<core::DataUse>& uses = builder.trace().uses;
        const std::size_t first = uses.size();
        addPointers(known->second, list, packedIn(extra), asked.has_value(), uses);
        finishUses(call, process, uses, first);
    };
    if (kernel != nullptr)
        Journal::get()->write(note);
    if (!isNew)
        return;
    // The driver takes locks of its own, so it is not asked under ours.
    asked = askForArguments(kernel);
    Journal::get()->write(note);
}

template <typename Parameters>
void noteLaunch(const CUpti_CallbackData& call)
{
    const auto& given = parametersOf<Parameters>(call);
    if (!isEntered(call))
        forgetUses();
    else if constexpr (requires { given.extra; })
        notePointers(call, given.f, given.kernelParams, given.extra);
    else
        notePointers(call, given.f, given.kernelParams, nullptr);
}

void noteKernelNode(const CUpti_CallbackData& call)
{
    const CUDA_KERNEL_NODE_PARAMS* node =
        parametersOf<cuGraphAddKernelNode_v2_params>(call).nodeParams;
    if (!isEntered(call))
        forgetUses();
    else if (node != nullptr)
        notePointers(call,
                     node->func != nullptr ? static_cast<const void*>(node->func) : node->kern,
                     node->kernelParams, node->extra);
}

/// Another kernel can get the same handle, and reading its list by the old sizes would overrun it.
void forgetKernels(const CUpti_CallbackData& /*call*/)
{
    Journal::get()->write([](auto&, auto) { knownKernels().arguments.clear(); });
}

} // namespace

CallHandler launchHandlerOf(std::string_view name)
{
    static const std::map<std::string_view, CallHandler> handlers{
        {"cuLaunchKernel", noteLaunch<cuLaunchKernel_params>},
        {"cuLaunchKernelEx", noteLaunch<cuLaunchKernelEx_params>},
        {"cuLaunchCooperativeKernel", noteLaunch<cuLaunchCooperativeKernel_params>},
        {"cuModuleUnload", forgetKernels},
        {"cuLibraryUnload", forgetKernels},
        {"cuCtxDestroy", forgetKernels},
        {"cuDevicePrimaryCtxReset", forgetKernels},
        {"cuDevicePrimaryCtxRelease", forgetKernels}};
    const auto found = handlers.find(core::plainCallName(name));
    return name == "cuGraphAddKernelNode_v2" ? noteKernelNode
           : found == handlers.end()         ? nullptr
                                             : found->second;
}

} // namespace kernels
