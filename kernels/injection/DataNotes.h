#pragma once
// Which data the calls name: allocations and frees, and the ranges of copies and memsets. What is
// given to a graph's node is noted for each copy that the driver makes of that node.

#include "kernels/injection/AddressBook.h"
#include "kernels/injection/CallNotes.h"
#include "kernels/injection/Journal.h"

namespace kernels {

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
