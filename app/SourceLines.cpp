#include "app/SourceLines.h"

#include "core/trace/Cupti.h"
#include "core/trace/Names.h"

#include <QFile>
#include <dwarf.h>
#include <elfutils/libdw.h>
#include <gelf.h>

#include <ranges>

namespace app {

/// One function of a frame, which has several where the compiler inlined them.
struct SourceLine {
    std::string path;
    int line = 0;
    std::string function;
};

namespace {

bool isLibrarysSource(std::string_view path)
{
    return std::ranges::any_of(std::array{"/usr/include/", "/usr/lib/", "/include/c++/",
                                          "/targets/", "/include/crt/", "/include/cuda", "/thrust/",
                                          "/cub/", "tmpxft_", ".cudafe1."},
                               [&](const char* mark) { return path.find(mark) != path.npos; });
}

Dwarf_Word numberOf(Dwarf_Die& entry, unsigned name)
{
    Dwarf_Attribute attribute{};
    Dwarf_Word value = 0;
    dwarf_formudata(dwarf_attr(&entry, name, &attribute), &value);
    return value;
}

std::string orEmpty(const char* text)
{
    return text != nullptr ? text : "";
}

/// The functions that hold the address, the outermost first. A lambda's code lies outside that of
/// the function in which it is written, so every entry has to be searched.
bool findFunctions(Dwarf_Die& parent, Dwarf_Addr address, std::vector<Dwarf_Die>& found)
{
    Dwarf_Die child{};
    for (int status = dwarf_child(&parent, &child); status == 0;
         status = dwarf_siblingof(&child, &child)) {
        const int tag = dwarf_tag(&child);
        const bool holds = (tag == DW_TAG_subprogram || tag == DW_TAG_inlined_subroutine) &&
                           dwarf_haspc(&child, address) == 1;
        if (holds)
            found.push_back(child);
        if (findFunctions(child, address, found) || holds)
            return true;
    }
    return false;
}

/// The innermost first.
std::vector<SourceLine> linesAt(Dwarf_Die& unit, Dwarf_Addr address)
{
    Dwarf_Line* const row = dwarf_getsrc_die(&unit, address);
    Dwarf_Files* files = nullptr;
    SourceLine next{orEmpty(dwarf_linesrc(row, nullptr, nullptr)), 0, {}};
    if (dwarf_lineno(row, &next.line) != 0 || dwarf_getsrcfiles(&unit, &files, nullptr) != 0)
        return {};
    std::vector<Dwarf_Die> functions;
    findFunctions(unit, address, functions);
    std::vector<SourceLine> lines;
    for (; !functions.empty(); functions.pop_back()) {
        Dwarf_Die& function = functions.back();
        next.function = orEmpty(dwarf_diename(&function));
        lines.push_back(next);
        next = {
            orEmpty(dwarf_filesrc(files, numberOf(function, DW_AT_call_file), nullptr, nullptr)),
            static_cast<int>(numberOf(function, DW_AT_call_line)),
            {}};
    }
    return lines.empty() ? std::vector{next} : lines;
}

/// nvcc turns a launch into a call of a host function that has the kernel's name and line. That
/// calls a stub with the same name, mangled, in its own.
bool isKernelOf(const SourceLine& caller, const std::string& stub)
{
    const std::string name = caller.function.substr(0, caller.function.find('<'));
    return stub.find("__device_stub_") != stub.npos && !name.empty() &&
           (stub.find(std::to_string(name.size()) + name) != stub.npos ||
            stub.ends_with("_stub_" + name) || stub.find("_stub_" + name + '<') != stub.npos);
}

/// By where each starts: its end, and its name.
using Symbols = std::map<Dwarf_Addr, std::pair<Dwarf_Addr, const char*>>;

Symbols functionsIn(Elf* file)
{
    Symbols symbols;
    for (Elf_Scn* section = nullptr; (section = elf_nextscn(file, section)) != nullptr;) {
        GElf_Shdr header{};
        if (gelf_getshdr(section, &header) == nullptr || header.sh_type != SHT_SYMTAB)
            continue;
        GElf_Sym symbol{};
        for (int i = 0; gelf_getsym(elf_getdata(section, nullptr), i, &symbol) != nullptr; ++i) {
            const char* name = elf_strptr(file, header.sh_link, symbol.st_name);
            if (GELF_ST_TYPE(symbol.st_info) == STT_FUNC && name != nullptr)
                symbols[symbol.st_value] = {symbol.st_value + symbol.st_size, name};
        }
    }
    return symbols;
}

/// The C library, C++'s and CUDA's, which are not always stripped.
bool isSystemsFile(std::string_view path)
{
    const std::string_view name = path.substr(path.rfind('/') + 1);
    return std::ranges::any_of(std::array{"libc.so", "libc-", "libm.so", "libm-", "libpthread",
                                          "ld-", "libstdc++", "libgcc", "libgomp", "libcu", "libnv",
                                          "libnccl"},
                               [&](const char* start) { return name.starts_with(start); });
}

/// By its mangled name. Templates and the static runtime put such functions into the program.
bool isLibrarysSymbol(std::string_view name)
{
    if (name.starts_with("_Z"))
        name.remove_prefix(std::min(name.size(), name.find_first_not_of("_ZNKL")));
    return std::ranges::any_of(std::array{"S", "9__gnu_cxx", "6thrust", "3cub", "4cuda", "_",
                                          "cuda", "libcudart_static"},
                               [&](const char* start) { return name.starts_with(start); }) ||
           name.find("__device_stub_") != name.npos;
}

} // namespace

class SourceLines::DebugFile {
public:
    explicit DebugFile(const std::string& path) : m_file(QFile::decodeName(path.c_str()))
    {
        elf_version(EV_CURRENT);
        if (m_file.open(QFile::ReadOnly))
            m_elf.reset(elf_begin(m_file.handle(), ELF_C_READ_MMAP, nullptr));
        if (m_elf)
            m_dwarf.reset(dwarf_begin_elf(m_elf.get(), DWARF_C_READ, nullptr));
    }

    /// Empty if the file has been stripped.
    std::string symbolAt(Dwarf_Addr address)
    {
        if (!m_symbols)
            m_symbols = functionsIn(m_elf.get());
        const auto next = m_symbols->upper_bound(address);
        return next != m_symbols->begin() && address < std::prev(next)->second.first
                   ? std::prev(next)->second.second
                   : "";
    }

    const std::vector<SourceLine>& at(Dwarf_Addr address)
    {
        const auto [known, isNew] = m_lines.try_emplace(address);
        Dwarf_Die unit{};
        // Not every compiler writes the index that would find the unit at once.
        for (Dwarf_CU* next = nullptr;
             isNew && m_dwarf &&
             dwarf_get_units(m_dwarf.get(), next, &next, nullptr, nullptr, &unit, nullptr) == 0;) {
            if (dwarf_haspc(&unit, address) == 1)
                return known->second = linesAt(unit, address);
        }
        return known->second;
    }

private:
    QFile m_file;
    std::unique_ptr<Elf, int (*)(Elf*)> m_elf{nullptr, elf_end};
    std::optional<Symbols> m_symbols;
    std::unique_ptr<Dwarf, int (*)(Dwarf*)> m_dwarf{nullptr, dwarf_end};
    std::map<Dwarf_Addr, std::vector<SourceLine>> m_lines;
};

SourceLines::SourceLines() = default;
SourceLines::~SourceLines() = default;

SourceLines::DebugFile& SourceLines::debugFile(const std::string& path)
{
    std::unique_ptr<DebugFile>& debug = m_files[path];
    if (!debug)
        debug = std::make_unique<DebugFile>(path);
    return *debug;
}

std::string SourceLines::nameOf(std::span<const Frame> stack)
{
    // The tracer's own frames, and any that it calls, come first.
    const auto tracers = std::ranges::find_if(stack | std::views::reverse, [](const Frame& frame) {
        return frame.file.find("libstreamscope-tracer") != std::string::npos;
    });
    const std::span<const Frame> callers(tracers.base(), stack.end());
    if (const std::optional<core::Place> place = placeOf(callers))
        return (place->function.empty() ? "a lambda" : place->function) + " at " + place->label();
    for (const auto& [file, address] : callers) {
        const std::string symbol = isSystemsFile(file) ? "" : debugFile(file).symbolAt(address);
        if (!symbol.empty() && !isLibrarysSymbol(symbol))
            return core::printable(core::shortKernelName(core::demangled(symbol)));
    }
    return {};
}

std::optional<core::Place> SourceLines::placeOf(std::span<const Frame> stack)
{
    std::string callee;
    for (const auto& [file, address] : stack) {
        for (const SourceLine& source : debugFile(file).at(address)) {
            const auto& [path, line, function] = source;
            if (line > 0 && !isLibrarysSource(path) && !isKernelOf(source, callee))
                return core::Place{core::printable(path.substr(path.rfind('/') + 1), 255),
                                   static_cast<std::uint32_t>(line),
                                   function == "operator()" ? "" : core::printable(function)};
            callee = function;
        }
    }
    return std::nullopt;
}

} // namespace app
