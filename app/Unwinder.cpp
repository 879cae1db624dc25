#include "app/Unwinder.h"

#include <elfutils/libdwfl.h>
#include <sys/uio.h>

namespace app {
namespace {

using core::injection::StackCopy;

constexpr std::size_t mostUnwoundFrames = 64;

/// The standard search for debug information may ask a server, and unwinding needs none.
constexpr Dwfl_Callbacks fileFinders{.find_elf = dwfl_linux_proc_find_elf,
                                     .find_debuginfo = [](Dwfl_Module*, void**, const char*,
                                                          Dwarf_Addr, const char*, const char*,
                                                          GElf_Word, char**) { return -1; },
                                     .section_address = nullptr,
                                     .debuginfo_path = nullptr};

/// Zero if it cannot be read.
template <typename Value>
Value readFrom(int pid, std::uint64_t address)
{
    Value value{};
    const iovec target{&value, sizeof value};
    // NOLINTNEXTLINE(performance-no-int-to-ptr)
    const iovec source{reinterpret_cast<void*>(address), sizeof value};
    process_vm_readv(pid, &target, 1, &source, 1, 0);
    return value;
}

/// What the instruction that ends at this address calls, through any table of imports; else 0.
std::uint64_t calledBefore(int pid, std::uint64_t end)
{
    constexpr std::uint8_t directCall = 0xE8;
    constexpr std::uint16_t callByTable = 0x15FF;
    constexpr std::uint16_t jumpByTable = 0x25FF;
    const auto operandBefore = [pid](std::uint64_t next) {
        return next + static_cast<std::uint64_t>(readFrom<std::int32_t>(pid, next - 4));
    };
    if (readFrom<std::uint16_t>(pid, end - 6) == callByTable)
        return readFrom<std::uint64_t>(pid, operandBefore(end));
    if (readFrom<std::uint8_t>(pid, end - 5) != directCall)
        return 0;
    const std::uint64_t target = operandBefore(end);
    // An import's jump may follow a landing pad and a prefix.
    for (const std::uint64_t jump : {target, target + 4, target + 5}) {
        if (readFrom<std::uint16_t>(pid, jump) == jumpByTable)
            return readFrom<std::uint64_t>(pid, operandBefore(jump + 6));
    }
    return target;
}

} // namespace

Unwinder::Unwinder(int pid) : m_pid(pid), m_session(dwfl_begin(&fileFinders), dwfl_end) {}

void Unwinder::readMaps()
{
    static constexpr Dwfl_Thread_Callbacks fromCopy{
        .next_thread = [](Dwfl*, void*, void**) { return 0; },
        .get_thread =
            [](Dwfl*, pid_t, void* self, void** forThread) {
                *forThread = self;
                return true;
            },
        .memory_read =
            [](Dwfl*, Dwarf_Addr address, Dwarf_Word* word, void* self) {
                const StackCopy& copy = *static_cast<Unwinder*>(self)->m_copy;
                const std::uint64_t index = (address - copy.registers[StackCopy::stackPointer]) / 8;
                *word = index < copy.bytes / 8 ? copy.stack[index] : 0;
                return index < copy.bytes / 8;
            },
        .set_initial_registers =
            [](Dwfl_Thread* thread, void* given) {
                const Unwinder& self = *static_cast<Unwinder*>(given);
                const auto& registers = self.m_copy->registers;
                for (std::size_t i = 0; i < registers.size(); ++i) {
                    if (self.m_copy->kind == StackCopy::Kind::Running ||
                        i == StackCopy::stackPointer || i == StackCopy::instructionPointer)
                        dwfl_thread_state_registers(thread, static_cast<int>(i), 1, &registers[i]);
                }
                return !self.m_framePointer ||
                       dwfl_thread_state_registers(thread, StackCopy::framePointer, 1,
                                                   &*self.m_framePointer);
            },
        .detach = nullptr,
        .thread_detach = nullptr};
    m_mapsReadAt = m_copy->time;
    dwfl_report_begin(m_session.get());
    dwfl_linux_proc_report(m_session.get(), m_pid);
    dwfl_report_end(m_session.get(), nullptr, nullptr);
    m_isAttached =
        m_isAttached || dwfl_attach_state(m_session.get(), nullptr, m_pid, &fromCopy, this);
}

void Unwinder::unwind()
{
    m_addresses.clear();
    const auto note = [](Dwfl_Frame* frame, void* self) -> int {
        std::vector<std::uint64_t>& addresses = static_cast<Unwinder*>(self)->m_addresses;
        Dwarf_Addr address = 0;
        bool isInterrupted = false;
        if (!dwfl_frame_pc(frame, &address, &isInterrupted))
            return DWARF_CB_ABORT;
        // A caller's frame holds the address after its call.
        addresses.push_back(address - (isInterrupted ? 0 : 1));
        return addresses.size() < mostUnwoundFrames ? DWARF_CB_OK : DWARF_CB_ABORT;
    };
    if (m_isAttached)
        dwfl_getthread_frames(m_session.get(), m_pid, note, this);
}

/// A blocked thread's frame pointer is not known, and libraries that keep one cannot be unwound
/// without it. Above it lies the return from a call of the very function where unwinding stopped.
std::optional<std::uint64_t> Unwinder::findFramePointer() const
{
    constexpr std::uint64_t longestFunction = 4096;
    constexpr std::size_t mostWords = 256;
    for (std::size_t i = 1; i < std::min<std::size_t>(m_copy->bytes / 8, mostWords); ++i) {
        if (dwfl_addrmodule(m_session.get(), m_copy->stack[i]) != nullptr &&
            m_addresses.back() - calledBefore(m_pid, m_copy->stack[i]) < longestFunction)
            return m_copy->registers[StackCopy::stackPointer] + 8 * (i - 1);
    }
    return std::nullopt;
}

std::vector<Frame> Unwinder::framesOf(const StackCopy& copy)
{
    constexpr core::Nanos shortestBetweenMaps = 100'000'000;
    m_copy = &copy;
    m_framePointer.reset();
    unwind();
    // A library may have been loaded since.
    if ((m_addresses.empty() || dwfl_addrmodule(m_session.get(), m_addresses.back()) == nullptr) &&
        copy.time - m_mapsReadAt > shortestBetweenMaps) {
        readMaps();
        unwind();
    }
    if (copy.kind == StackCopy::Kind::Blocked && !m_addresses.empty()) {
        m_framePointer = findFramePointer();
        if (m_framePointer)
            unwind();
    }
    std::vector<Frame> frames;
    for (const std::uint64_t address : m_addresses) {
        Dwfl_Module* const module = dwfl_addrmodule(m_session.get(), address);
        Dwarf_Addr shift = 0;
        if (module != nullptr && dwfl_module_getelf(module, &shift) != nullptr)
            frames.push_back({dwfl_module_info(module, nullptr, nullptr, nullptr, nullptr, nullptr,
                                               nullptr, nullptr),
                              address - shift});
    }
    return frames;
}

} // namespace app
