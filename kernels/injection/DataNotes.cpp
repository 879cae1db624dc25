#include "kernels/injection/DataNotes.h"

#include "core/trace/Cupti.h"
#include "kernels/injection/StreamNotes.h"

#include <cstring>
#include <unordered_map>
#include <utility>

namespace kernels {
namespace {

using core::DataUse;
using core::MemoryKind;
using core::UseKind;

/// Of the call in hand, if that may make a node. A plain pointer, so that no thread has a
/// destructor of ours to run.
thread_local std::vector<DataUse>* usesForNode = nullptr;

void addAllocation(const CUpti_CallbackData& call, std::uint64_t address, std::uint64_t bytes,
                   MemoryKind kind)
{
    if (bytes > 0)
        Journal::get()->write([&](core::TraceBuilder& builder, std::uint32_t process) {
            builder.trace().allocations.push_back({process, call.correlationId,
                                                   addressBook().allocate(address, bytes),
                                                   static_cast<std::int64_t>(bytes), kind});
        });
}

/// These take a place for the address, and then the size.
template <MemoryKind kind>
void noteAllocation(const CUpti_CallbackData& call)
{
    if (hasSucceeded(call))
        addAllocation(call, *parametersOf<const CUdeviceptr*>(call), wordOf(call, 1), kind);
}

void notePitched(const CUpti_CallbackData& call)
{
    const auto& given = parametersOf<cuMemAllocPitch_v2_params>(call);
    if (hasSucceeded(call))
        addAllocation(call, *given.dptr, *given.pPitch * given.Height, MemoryKind::Device);
}

void noteRegistration(const CUpti_CallbackData& call)
{
    if (hasSucceeded(call))
        addAllocation(call, wordOf(call, 0), wordOf(call, 1), MemoryKind::Pinned);
}

/// As it is entered, since another thread can get the address before the call returns.
void noteFree(const CUpti_CallbackData& call)
{
    if (isEntered(call))
        Journal::get()->write([&](core::TraceBuilder& builder, std::uint32_t process) {
            if (const std::uint32_t buffer = addressBook().release(wordOf(call, 0)))
                builder.trace().uses.push_back(
                    {process, call.correlationId, 0, UseKind::Free, buffer});
        });
}

/// False if it cannot be told exactly.
bool addRegion(Region region, UseKind kind, std::vector<DataUse>& uses)
{
    constexpr std::uint64_t mostSlices = 256;
    constexpr double mostBytes = 1e15; // the call has not been checked yet
    if (region.slicePitch == region.rows * region.pitch)
        region.rows *= std::exchange(region.slices, 1);
    if (region.pitch == region.bytes)
        region.bytes *= std::exchange(region.rows, 1);
    if (region.address == 0 || region.rows == 0 || region.slices > mostSlices ||
        static_cast<double>(region.rows) *
                static_cast<double>(std::max(region.pitch, region.bytes)) >
            mostBytes)
        return false;
    for (std::uint64_t slice = 0; slice < region.slices; ++slice) {
        const auto pieces = addressBook().cover(region.address + slice * region.slicePitch,
                                                (region.rows - 1) * region.pitch + region.bytes);
        if (pieces.empty() || (region.rows > 1 && pieces.size() > 1))
            return false;
        for (const auto& [buffer, offset, bytes] : pieces) {
            DataUse& use = uses.emplace_back(
                DataUse{.kind = kind, .buffer = buffer, .offset = offset, .bytes = bytes});
            if (region.rows > 1) {
                use.bytes = static_cast<std::int64_t>(region.bytes);
                use.rows = static_cast<std::int64_t>(region.rows);
                use.pitch = static_cast<std::int64_t>(region.pitch);
            }
        }
    }
    return true;
}

thread_local Regions lastRegions;

template <Regions (*read)(const CUpti_CallbackData&)>
void noteRegions(const CUpti_CallbackData& call)
{
    if (!isEntered(call)) {
        forgetUses();
        return;
    }
    const Regions& regions = lastRegions = read(call);
    Journal::get()->write([&](core::TraceBuilder& builder, std::uint32_t process) {
        std::vector<DataUse>& uses = builder.trace().uses;
        const std::size_t first = uses.size();
        if ((regions.first && !addRegion(*regions.first, UseKind::Read, uses)) ||
            !addRegion(regions.second, UseKind::Write, uses))
            uses.resize(first);
        finishUses(call, process, uses, first);
    });
}

/// The target comes first.
template <std::size_t source, std::size_t bytes>
Regions ofCopy(const CUpti_CallbackData& call)
{
    return {Region{wordOf(call, source), wordOf(call, bytes)},
            {wordOf(call, 0), wordOf(call, bytes)}};
}

template <typename Copy>
Regions ofPitched(const Copy* copy)
{
    if (copy == nullptr)
        return {};
    const auto regionAt = [&](CUmemorytype type, const void* host, CUdeviceptr device,
                              std::size_t x, std::size_t y, std::size_t pitch) {
        const std::uint64_t base =
            type == CU_MEMORYTYPE_HOST ? reinterpret_cast<std::uintptr_t>(host) : device;
        return Region{type == CU_MEMORYTYPE_ARRAY ? 0 : base + y * pitch + x, copy->WidthInBytes,
                      copy->Height, pitch};
    };
    Region from = regionAt(copy->srcMemoryType, copy->srcHost, copy->srcDevice, copy->srcXInBytes,
                           copy->srcY, copy->srcPitch);
    Region to = regionAt(copy->dstMemoryType, copy->dstHost, copy->dstDevice, copy->dstXInBytes,
                         copy->dstY, copy->dstPitch);
    if constexpr (requires { copy->Depth; }) {
        for (const auto& [region, z, height] :
             {std::tuple(&from, copy->srcZ, copy->srcHeight), {&to, copy->dstZ, copy->dstHeight}}) {
            region->slices = copy->Depth;
            region->slicePitch = height * region->pitch;
            region->address += region->address == 0 ? 0 : z * region->slicePitch;
        }
    }
    return {from, to};
}

template <typename Copy, std::size_t place = 0>
Regions ofPitchedCopy(const CUpti_CallbackData& call)
{
    return ofPitched(static_cast<const Copy* const*>(call.functionParams)[place]);
}

template <std::size_t size>
Regions ofMemset(const CUpti_CallbackData& call)
{
    return {std::nullopt, {wordOf(call, 0), size * wordOf(call, 2)}};
}

template <std::size_t size>
Regions ofPitchedMemset(const CUpti_CallbackData& call)
{
    return {std::nullopt,
            {wordOf(call, 0), size * wordOf(call, 3), wordOf(call, 4), wordOf(call, 1)}};
}

Regions ofMemsetNode(const CUpti_CallbackData& call)
{
    const CUDA_MEMSET_NODE_PARAMS* set =
        parametersOf<cuGraphAddMemsetNode_params>(call).memsetParams;
    return set == nullptr ? Regions()
                          : Regions(std::nullopt, {set->dst, set->elementSize * set->width,
                                                   set->height, set->pitch});
}

} // namespace

Regions regionsOf(const CUDA_MEMCPY3D& copy)
{
    return ofPitched(&copy);
}

const Regions& regionsOfLastCall()
{
    return lastRegions;
}

std::vector<std::uint32_t> buffersGivenTo(const CUpti_CallbackData& launch)
{
    // Another thread's notes may have come since.
    constexpr std::size_t searched = 64;
    std::vector<std::uint32_t> buffers;
    Journal::get()->write([&](core::TraceBuilder& builder, auto) {
        const std::span uses(builder.trace().uses);
        for (const DataUse& use : uses.last(std::min(uses.size(), searched))) {
            if (use.correlation == launch.correlationId)
                buffers.push_back(use.buffer);
        }
    });
    return buffers;
}

CallHandler dataHandlerOf(std::string_view name)
{
    // A copy's or a memset's asynchronous form only adds a stream at the end.
    static const std::map<std::string_view, CallHandler, std::less<>> handlers{
        {"cuMemAlloc", noteAllocation<MemoryKind::Device>},
        {"cuMemAllocFromPool", noteAllocation<MemoryKind::Device>},
        {"cuMemAddressReserve", noteAllocation<MemoryKind::Device>},
        {"cuMemAllocPitch", notePitched},
        {"cuMemAllocHost", noteAllocation<MemoryKind::Pinned>},
        {"cuMemHostAlloc", noteAllocation<MemoryKind::Pinned>},
        {"cuMemAllocManaged", noteAllocation<MemoryKind::Managed>},
        {"cuMemHostRegister", noteRegistration},
        {"cuMemFree", noteFree},
        {"cuMemFreeHost", noteFree},
        {"cuMemAddressFree", noteFree},
        {"cuMemHostUnregister", noteFree},
        {"cuMemcpy", noteRegions<ofCopy<1, 2>>},
        {"cuMemcpyHtoD", noteRegions<ofCopy<1, 2>>},
        {"cuMemcpyDtoH", noteRegions<ofCopy<1, 2>>},
        {"cuMemcpyDtoD", noteRegions<ofCopy<1, 2>>},
        {"cuMemcpyPeer", noteRegions<ofCopy<2, 4>>},
        {"cuMemcpy2D", noteRegions<ofPitchedCopy<CUDA_MEMCPY2D>>},
        {"cuMemcpy2DUnaligned", noteRegions<ofPitchedCopy<CUDA_MEMCPY2D>>},
        {"cuMemcpy3D", noteRegions<ofPitchedCopy<CUDA_MEMCPY3D>>},
        {"cuMemcpy3DPeer", noteRegions<ofPitchedCopy<CUDA_MEMCPY3D_PEER>>},
        {"cuGraphAddMemcpyNode", noteRegions<ofPitchedCopy<CUDA_MEMCPY3D, 4>>},
        {"cuMemsetD8", noteRegions<ofMemset<1>>},
        {"cuMemsetD16", noteRegions<ofMemset<2>>},
        {"cuMemsetD32", noteRegions<ofMemset<4>>},
        {"cuMemsetD2D8", noteRegions<ofPitchedMemset<1>>},
        {"cuMemsetD2D16", noteRegions<ofPitchedMemset<2>>},
        {"cuMemsetD2D32", noteRegions<ofPitchedMemset<4>>},
        {"cuGraphAddMemsetNode", noteRegions<ofMemsetNode>}};
    // These names with no "_v2" are the forms from before CUDA 3.2, whose addresses have 32 bits.
    for (const std::string_view old :
         {"cuMemcpyHtoD", "cuMemcpyDtoH", "cuMemcpyDtoD", "cuMemcpy2D", "cuMemcpy3D"}) {
        if (name.starts_with(old) && name.find("_v2") == name.npos &&
            name.find("Peer") == name.npos)
            return nullptr;
    }
    const bool isBare = name.find('_') == name.npos && !name.ends_with("Async");
    if (isBare && (name.starts_with("cuMemsetD") || name == "cuMemAlloc" ||
                   name == "cuMemAllocPitch" || name == "cuMemAllocHost" || name == "cuMemFree"))
        return nullptr;
    std::string_view plain = core::plainCallName(name);
    plain.remove_suffix(plain.ends_with("Async") ? std::string_view("Async").size() : 0);
    const auto found = handlers.find(plain);
    return found == handlers.end() ? nullptr : found->second;
}

AddressBook& addressBook()
{
    // Never destroyed, since a program's destructors may call CUDA.
    static auto* const book = new AddressBook;
    return *book;
}

void finishUses(const CUpti_CallbackData& call, std::uint32_t process, std::vector<DataUse>& uses,
                std::size_t first)
{
    const auto own = std::span(uses).subspan(first);
    for (DataUse& use : own) {
        use.process = process;
        use.correlation = call.correlationId;
    }
    forgetUses();
    if (isAnyCaptured() || std::strncmp(call.functionName, "cuGraph", std::strlen("cuGraph")) == 0)
        usesForNode = new std::vector(own.begin(), own.end());
}

void forgetUses()
{
    delete std::exchange(usesForNode, nullptr);
}

void noteNodeData(std::int64_t node, std::int64_t original)
{
    if (original == 0 && usesForNode == nullptr)
        return;
    Journal::get()->write([&](core::TraceBuilder& builder, auto) {
        static auto& nodes = *new std::unordered_map<std::int64_t, std::vector<DataUse>>;
        if (nodes.size() >= core::mostWithData || (original != 0 && !nodes.contains(original)))
            return;
        const std::vector<DataUse>& uses = nodes[node] =
            original == 0 ? *usesForNode : nodes[original];
        // Only a copy can run.
        for (DataUse use : original == 0 ? std::span<const DataUse>() : uses) {
            use.correlation = 0;
            use.node = node;
            builder.trace().uses.push_back(use);
        }
    });
}

} // namespace kernels
