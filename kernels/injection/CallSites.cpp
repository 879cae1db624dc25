#include "kernels/injection/CallSites.h"

#include "core/records/Injection.h"
#include "kernels/injection/Journal.h"
#include "kernels/injection/PythonStack.h"

#include <fmt/format.h>
#include <link.h>
#include <unwind.h>

#include <filesystem>
#include <unordered_set>
#include <utility>

namespace kernels {
namespace {

/// Small enough for a double, which other readers of JSON will make of it.
std::int64_t keyOf(std::string_view bytes)
{
    return static_cast<std::int64_t>(std::hash<std::string_view>()(bytes) >> 12U);
}

/// The innermost first.
struct CallStack {
    static constexpr std::size_t mostFrames = 48;
    /// The returns into `unwind` and into its caller, whose slots the next call uses again.
    static constexpr std::size_t ownFrames = 2;

    std::array<std::uintptr_t, mostFrames> returns{};
    /// Where each lies on the stack. It is null for one that does not lie where x86-64 has it.
    std::array<const std::uintptr_t*, mostFrames> slots{};
    std::size_t depth = 0;
    std::int64_t key = 0;

    /// Comparing is a hundred times as fast as unwinding. Each slot is read only once the frames
    /// below it have proved the same, so it is sure to be on this stack.
    bool isStillThere() const
    {
        for (std::size_t i = ownFrames; i < depth; ++i) {
            if (slots[i] == nullptr || *slots[i] != returns[i])
                return false;
        }
        return depth > ownFrames;
    }
};

/// The journal's lock guards it. It is never destroyed.
struct Sites {
    PythonStack python;
    std::unordered_set<std::int64_t> known;
    std::unordered_multimap<const void*, CallStack> stacks; ///< by the frame that noted them
    std::vector<CallStack> unsent;
    bool hasPythonPlaces = false; ///< that `record` has not been told of
};
constexpr std::size_t mostStacks = 4096;

Sites& sites()
{
    static auto* const all = new Sites;
    return *all;
}

[[gnu::noinline]] CallStack unwind()
{
    CallStack stack;
    _Unwind_Backtrace(
        [](_Unwind_Context* frame, void* given) {
            CallStack& found = *static_cast<CallStack*>(given);
            // A frame that a signal interrupted holds its instruction, and not the address after
            // it.
            int isInterrupted = 0;
            std::uintptr_t address = _Unwind_GetIPInfo(frame, &isInterrupted);
            address += isInterrupted != 0 ? 1 : 0;
            // NOLINTNEXTLINE(performance-no-int-to-ptr)
            const auto* slot = reinterpret_cast<const std::uintptr_t*>(_Unwind_GetCFA(frame)) - 1;
            if (address == 0)
                return _URC_END_OF_STACK;
            found.returns[found.depth] = address;
            found.slots[found.depth] = *slot == address ? slot : nullptr;
            return ++found.depth < CallStack::mostFrames ? _URC_NO_REASON : _URC_END_OF_STACK;
        },
        &stack);
    return stack;
}

/// Returns the place's key. Empty if the thread is not in Python.
std::optional<std::int64_t> notePythonSite(std::uint32_t correlation)
{
    const PythonStack::Address thread = PythonStack::ownThread();
    Journal& journal = *Journal::get();
    std::int64_t key = 0;
    if (thread != 0)
        journal.write([&](core::TraceBuilder& builder, std::uint32_t process) {
            const std::optional<PythonPlace> found = sites().python.readOwn(thread);
            if (!found || !found->isUsers)
                return;
            key = keyOf(found->place.label() + found->place.function);
            builder.trace().sites.push_back({process, correlation, key});
            if (!sites().known.insert(key).second)
                return;
            builder.trace().places[key] = found->place;
            sites().hasPythonPlaces = true;
        });
    return thread != 0 ? std::optional(key) : std::nullopt;
}

struct CodeRange {
    std::uintptr_t base = 0; ///< what its file's addresses are shifted by
    std::string path{};
};

/// By where each starts, with an empty one where it ends. The tracer's own code is left out.
std::map<std::uintptr_t, CodeRange> loadedCode()
{
    std::map<std::uintptr_t, CodeRange> ranges{{0, {}}};
    dl_iterate_phdr(
        [](dl_phdr_info* object, std::size_t, void* given) {
            auto& found = *static_cast<std::map<std::uintptr_t, CodeRange>*>(given);
            std::error_code ignored;
            for (const auto& segment : std::span(object->dlpi_phdr, object->dlpi_phnum)) {
                const std::uintptr_t start = object->dlpi_addr + segment.p_vaddr;
                if (segment.p_type != PT_LOAD || (segment.p_flags & PF_X) == 0 ||
                    reinterpret_cast<std::uintptr_t>(&unwind) - start < segment.p_memsz)
                    continue;
                found[start] = {object->dlpi_addr,
                                *object->dlpi_name == 0
                                    ? std::filesystem::read_symlink("/proc/self/exe", ignored)
                                    : std::filesystem::absolute(object->dlpi_name, ignored)};
                found.try_emplace(start + segment.p_memsz);
            }
            return 0;
        },
        &ranges);
    return ranges;
}

} // namespace

void prepareCallSites()
{
    unwind();
}

std::int64_t noteCallSite(std::uint32_t correlation)
{
    if (const std::optional<std::int64_t> key = notePythonSite(correlation))
        return *key;
    const void* const frame = __builtin_frame_address(0);
    std::optional<std::int64_t> known;
    Journal::get()->write([&](core::TraceBuilder& builder, std::uint32_t process) {
        for (auto [same, end] = sites().stacks.equal_range(frame); same != end && !known; ++same) {
            if (!same->second.isStillThere())
                continue;
            known = same->second.key;
            builder.trace().sites.push_back({process, correlation, *known});
        }
    });
    if (known)
        return *known;
    // Not under the journal's lock: a thread that loads a library may be waiting for that.
    CallStack stack = unwind();
    Journal::get()->write([&](core::TraceBuilder& builder, std::uint32_t process) {
        // In another process the same addresses can mean other lines.
        stack.key = process ^ keyOf({reinterpret_cast<const char*>(stack.returns.data()),
                                     sizeof stack.returns});
        builder.trace().sites.push_back({process, correlation, stack.key});
        if (sites().known.insert(stack.key).second)
            sites().unsent.push_back(stack);
        if (sites().stacks.size() < mostStacks && stack.isStillThere())
            sites().stacks.emplace(frame, stack);
    });
    return stack.key;
}

bool isLaunchWorthALine(const void* kernel)
{
    constexpr std::uint32_t firstLaunches = 4;
    // A prime, so that it does not keep step with a loop.
    constexpr std::uint32_t stride = 61;
    // Two kernels that fall on one place count together.
    static std::array<std::atomic<std::uint32_t>, 8191> counts{};
    const std::uint32_t count = ++counts[reinterpret_cast<std::uintptr_t>(kernel) % counts.size()];
    return count <= firstLaunches || count % stride == 0;
}

void flushStacks()
{
    std::vector<CallStack> stacks;
    bool hasPythonPlaces = false;
    Journal::get()->write([&](auto&, auto) {
        stacks = std::exchange(sites().unsent, {});
        hasPythonPlaces = std::exchange(sites().hasPythonPlaces, false);
    });
    std::string lines = hasPythonPlaces ? core::injection::placed : "";
    const auto code = stacks.empty() ? std::map<std::uintptr_t, CodeRange>() : loadedCode();
    for (const CallStack& stack : stacks) {
        for (const std::uintptr_t address : std::span(stack.returns).first(stack.depth)) {
            const auto& [base, path] = std::prev(code.upper_bound(address))->second;
            // A frame holds the address after its call.
            if (!path.empty())
                lines += fmt::format("\n{} {} {} {}", core::injection::frame, stack.key,
                                     address - base - 1, path);
        }
    }
    if (!lines.empty())
        Journal::get()->files().note(lines);
}

} // namespace kernels
