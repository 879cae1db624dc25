#include "kernels/injection/PythonStack.h"

#include "kernels/injection/OwnMemory.h"
#include "kernels/injection/PythonLines.h"
#include "kernels/tracer/ThreadId.h"

#include <dlfcn.h>

#include <cstring>
#include <utility>

namespace kernels {
namespace {

using Address = PythonStack::Address;

/// Offsets in bytes, from each version's headers.
struct PythonLayout {
    int minor;
    std::array<Address, 2> topFrame; ///< from the thread's state, in one or two steps
    // In a frame. The instruction comes last.
    Address previous;
    Address code;
    Address instruction;
    // In a code object.
    Address bytecode; ///< 0 where a frame counts its instruction, and does not point at it
    Address firstLine;
    Address file; ///< its name comes next
    Address lines;
    Address ascii; ///< in a string
    Address letters;
};

constexpr Address noStep = 1;
constexpr std::array<PythonLayout, 6> pythonLayouts{
    {{9, {24, noStep}, 24, 32, 104, 0, 40, 104, 120, 48, 72},
     {10, {24, noStep}, 24, 32, 96, 0, 40, 104, 120, 48, 72},
     {11, {56, 8}, 48, 32, 56, 184, 72, 112, 136, 48, 72},
     {12, {56, 0}, 8, 0, 56, 192, 68, 112, 136, 40, 56},
     {13, {72, noStep}, 8, 0, 56, 200, 68, 112, 136, 40, 56},
     {14, {72, noStep}, 8, 0, 56, 208, 68, 112, 136, 40, 56}}};
// The same in all: an object's type, the length of a string or of bytes, and what follows that.
constexpr Address typeOffset = 8;
constexpr Address lengthOffset = 16;
constexpr Address contentOffset = 32;

/// Enough for the start of a frame or of a code object.
using Fields = std::array<Address, 18>;

template <typename Function>
Function* pythonFunction(const char* name)
{
    return reinterpret_cast<Function*>(dlsym(RTLD_DEFAULT, name));
}

struct Python {
    Python()
    {
        auto* const version = pythonFunction<const char*()>("Py_GetVersion");
        const std::string_view text = version != nullptr ? version() : "";
        // Objects are laid out otherwise in builds for debugging and with free threading.
        const bool isUsual = text.find("free-thread") == text.npos &&
                             dlsym(RTLD_DEFAULT, "_Py_NegativeRefcount") == nullptr;
        for (const PythonLayout& known : pythonLayouts) {
            if (text.starts_with("3." + std::to_string(known.minor) + '.') && isUsual)
                layout = &known;
        }
    }

    const PythonLayout* layout = nullptr;
    Address codeType = reinterpret_cast<Address>(dlsym(RTLD_DEFAULT, "PyCode_Type"));
    Address (*threadState)() = pythonFunction<Address()>("PyGILState_GetThisThreadState");
    int (*isRunning)() = pythonFunction<int()>("Py_IsInitialized");
};

const Python& python()
{
    static const Python found;
    return found;
}

void appendUtf8(std::uint32_t letter, std::string& text)
{
    const std::uint32_t more = letter < 0x80 ? 0 : letter < 0x800 ? 1 : letter < 0x10000 ? 2 : 3;
    text += static_cast<char>(more == 0 ? letter : (0xFF80U >> more) | (letter >> (6 * more)));
    for (std::uint32_t rest = more; rest-- > 0;)
        text += static_cast<char>(0x80U | ((letter >> (6 * rest)) & 0x3FU));
}

bool isUsersFile(std::string_view path)
{
    return std::ranges::none_of(
        std::array{"-packages/", "/lib/python3.", "/lib64/python3.", "<frozen ", "<shim>"},
        [&](const char* mark) { return path.find(mark) != path.npos; });
}

/// It has a frame of its own, but to the user it is part of the function that runs it.
bool isComprehension(std::string_view function)
{
    return function == "<genexpr>" || function.ends_with("comp>");
}

/// The byte of its code that a frame is at.
std::int64_t instructionOf(Address value, Address code, const PythonLayout& layout)
{
    if (layout.bytecode != 0)
        return static_cast<std::int64_t>(value - code - layout.bytecode);
    return std::int64_t{static_cast<std::int32_t>(value)} * (layout.minor == 10 ? 2 : 1);
}

} // namespace

bool PythonStack::isAvailable()
{
    return python().layout != nullptr;
}

Address PythonStack::ownThread()
{
    return isAvailable() ? python().threadState() : 0;
}

std::optional<PythonPlace> PythonStack::readOwn(Address thread)
{
    // As Python shuts down, the main thread frees the frames of all others, wherever they are.
    thread_local const bool isMain = std::cmp_equal(threadId(), getpid());
    m_standsStill = isMain && python().isRunning() != 0;
    return walk(thread, true);
}

std::optional<PythonPlace> PythonStack::readOther(Address thread)
{
    m_standsStill = false;
    return walk(thread, false);
}

bool PythonStack::copy(Address from, void* to, std::size_t bytes) const
{
    if (!m_standsStill || from == 0)
        return copySafely(from, to, bytes) == bytes;
    std::memcpy(to, reinterpret_cast<void*>(from), bytes); // NOLINT(performance-no-int-to-ptr)
    return true;
}

template <typename Value>
Value PythonStack::read(Address address) const
{
    Value value{};
    return copy(address, &value, sizeof value) ? value : Value();
}

std::string PythonStack::bytesAt(Address address, std::uint64_t count) const
{
    std::string bytes(count <= core::MiB ? count : 0, '\0');
    return copy(address, bytes.data(), bytes.size()) ? bytes : "";
}

std::string PythonStack::textOf(Address string) const
{
    const auto state = read<std::uint32_t>(string + contentOffset);
    const std::size_t width = state / 4 % 8;
    const bool isCompact = (state & 32U) != 0;
    const bool isAscii = (state & 64U) != 0;
    if (!isCompact || width == 0 || width > 4)
        return {};
    const std::string letters =
        bytesAt(string + (isAscii ? python().layout->ascii : python().layout->letters),
                read<std::uint64_t>(string + lengthOffset) * width);
    std::string text;
    for (std::size_t at = 0; at + width <= letters.size(); at += width) {
        std::uint32_t letter = 0;
        std::memcpy(&letter, &letters[at], width);
        appendUtf8(letter, text);
    }
    return text;
}

/// Null for what is no code object.
const PythonStack::Function* PythonStack::functionOf(Address code)
{
    const PythonLayout& layout = *python().layout;
    // Should another function have taken a library's address, its caller is named in its place.
    const auto known = m_functions.find(code);
    if (known != m_functions.end() && !known->second.isUsers)
        return &known->second;
    const auto words = read<Fields>(code);
    if (words[typeOffset / 8] != python().codeType)
        return nullptr;
    const std::array identity{words[layout.file / 8], words[layout.file / 8 + 1],
                              words[layout.lines / 8]};
    if (known != m_functions.end() && known->second.identity == identity)
        return &known->second;
    const auto [file, name, lines] = identity;
    const std::string path = textOf(file);
    if (path.empty())
        return nullptr;
    const std::string function = core::printable(textOf(name));
    return &(m_functions[code] = {
                 identity,
                 {core::printable(path.substr(path.rfind('/') + 1), 255),
                  read<std::uint32_t>(code + layout.firstLine), function},
                 bytesAt(lines + contentOffset, read<std::uint64_t>(lines + lengthOffset)),
                 isUsersFile(path) && !isComprehension(function)});
}

std::optional<PythonPlace> PythonStack::walk(Address thread, bool stopsAtUsers)
{
    // Frames that change meanwhile could form a ring.
    constexpr int mostFrames = 200;
    const PythonLayout& layout = *python().layout;
    Address frame = thread;
    for (const Address step : layout.topFrame)
        frame = step == noStep || frame == 0 ? frame : read<Address>(frame + step);
    std::optional<PythonPlace> found;
    Fields words{};
    for (int depth = 0;
         depth < mostFrames && frame != 0 && copy(frame, words.data(), layout.instruction + 8);
         ++depth, frame = words[layout.previous / 8]) {
        // Since 3.14, the lowest bit of a reference can be a flag.
        const Address code = words[layout.code / 8] & ~Address{1};
        const Function* function = functionOf(code);
        if (function == nullptr)
            continue;
        if (!found || (function->isUsers && !found->isUsers)) {
            found = {function->first, function->isUsers, found && found->isInLoader};
            found->place.line += static_cast<std::uint32_t>(
                linesBelowFirst(function->lines, layout.minor,
                                instructionOf(words[layout.instruction / 8], code, layout)));
        }
        found->isInLoader |= !function->isUsers && function->first.file == "dataloader.py";
        if (stopsAtUsers && found->isUsers)
            break;
    }
    return found;
}

} // namespace kernels
