#include "kernels/injection/CallSites.h"

#include "core/records/Injection.h"
#include "kernels/injection/Journal.h"
#include "kernels/injection/PythonPlace.h"

#include <dlfcn.h>
#include <execinfo.h>
#include <fmt/format.h>
#include <link.h>

#include <filesystem>
#include <span>
#include <unordered_set>

namespace kernels {
namespace {

/// Small enough for a double, which other readers of JSON will make of it.
std::int64_t keyOf(std::string_view bytes)
{
    return static_cast<std::int64_t>(std::hash<std::string_view>()(bytes) >> 12U);
}

/// Only under the journal's lock.
bool isNewPlace(std::int64_t key)
{
    static auto* const known = new std::unordered_set<std::int64_t>;
    return known->insert(key).second;
}

void noteStack(std::int64_t key, std::span<void* const> frames)
{
    std::error_code ignored;
    const std::string program = std::filesystem::read_symlink("/proc/self/exe", ignored);
    Dl_info tracer{};
    dladdr(reinterpret_cast<void*>(&noteStack), &tracer);
    std::string lines;
    for (void* const frame : frames) {
        Dl_info symbol{};
        link_map* object = nullptr;
        if (dladdr1(frame, &symbol, reinterpret_cast<void**>(&object), RTLD_DL_LINKMAP) == 0 ||
            symbol.dli_fbase == tracer.dli_fbase)
            continue;
        // A frame holds the address after its call.
        lines += fmt::format(
            "{}{} {} {}", lines.empty() ? "" : fmt::format("\n{} ", core::injection::frame), key,
            reinterpret_cast<std::uintptr_t>(frame) - object->l_addr - 1,
            *object->l_name == 0 ? program
                                 : std::filesystem::absolute(object->l_name, ignored).string());
    }
    Journal::get()->files().note(core::injection::frame, lines);
}

} // namespace

void noteCallSite(std::uint32_t correlation)
{
    Journal& journal = *Journal::get();
    if (const std::optional<core::Place> place = pythonPlace()) {
        if (place->file.empty())
            return;
        const std::int64_t key = keyOf(place->label() + place->function);
        journal.write([&](core::TraceBuilder& builder, std::uint32_t process) {
            builder.trace().sites.push_back({process, correlation, key});
            if (!isNewPlace(key))
                return;
            builder.trace().places[key] = {core::printable(place->file, 255), place->line,
                                           core::printable(place->function)};
            journal.files().note(core::injection::placed);
        });
        return;
    }
    std::array<void*, 48> stack{};
    const auto depth = static_cast<std::size_t>(backtrace(stack.data(), stack.size()));
    const std::int64_t ofStack =
        keyOf({reinterpret_cast<const char*>(stack.data()), depth * sizeof(void*)});
    std::int64_t key = 0;
    bool isNew = false;
    journal.write([&](core::TraceBuilder& builder, std::uint32_t process) {
        // In another process the same addresses can mean other lines.
        key = ofStack ^ process;
        builder.trace().sites.push_back({process, correlation, key});
        isNew = isNewPlace(key);
    });
    // Not under the journal's lock: a thread that loads a library may be waiting for that.
    if (isNew)
        noteStack(key, std::span(stack).first(depth));
}

} // namespace kernels
