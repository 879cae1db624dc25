#pragma once
// Which data the calls name: allocations and frees, and the ranges of copies and memsets. What is
// given to a graph's node is noted for each copy that the driver makes of that node.

#include "kernels/injection/AddressBook.h"
#include "kernels/injection/CallNotes.h"
#include "kernels/injection/Journal.h"

namespace kernels {

struct Region {
    std::uint64_t address = 0; ///< 0 for an array, which has none
    std::uint64_t bytes = 0;   ///< in each row
    std::uint64_t rows = 1;
    std::uint64_t pitch = 0;
    std::uint64_t slices = 1;
    std::uint64_t slicePitch = 0;

    std::uint64_t end() const
    {
        return address + (slices - 1) * slicePitch + (rows - 1) * pitch + bytes;
    }
};

/// The source and the target. A memset has no source.
using Regions = std::pair<std::optional<Region>, Region>;
Regions regionsOf(const CUDA_MEMCPY3D& copy);
/// Of the copy or the memset that the thread has entered last.
const Regions& regionsOfLastCall();
/// Those that the launch which is being entered has pointers into.
std::vector<std::uint32_t> buffersGivenTo(const CUpti_CallbackData& launch);

/// By CUPTI's name. Null for any other call.
CallHandler dataHandlerOf(std::string_view name);

/// Call these two only inside `Journal::write`.
AddressBook& addressBook();
/// Ends the notes of a call that is being entered. Its uses are those from `first` on.
void finishUses(const CUpti_CallbackData& call, std::uint32_t process,
                std::vector<core::DataUse>& uses, std::size_t first);
/// As a call with uses returns.
void forgetUses();

/// For a node that the thread's call has made, or that is a copy of `original`.
void noteNodeData(std::int64_t node, std::int64_t original);

} // namespace kernels
