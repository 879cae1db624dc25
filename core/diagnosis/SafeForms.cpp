#include "core/diagnosis/SafeForms.h"

namespace core {
namespace {

/// Passes `visit` each user, and its list of accesses to change, in the order of the steps.
template <typename Visit>
void forEachUser(Program& program, const Visit& visit)
{
    const auto change = [&](User user, Index& list) {
        std::vector<Access> accesses = program.accesses.copyOf(list);
        visit(user, accesses);
        if (!std::ranges::equal(accesses, program.accesses[list]))
            list = program.accesses.add(accesses);
    };
    for (const Step& step : program.steps) {
        for (Index work = step.hostWork; work != none; work = program.hostWork[work].next)
            change({.hostWork = work}, program.hostWork[work].accesses);
        for (Index task = step.task; task != none; task = program.tasks[task].next)
            change({task}, program.tasks[task].accesses);
    }
}

class Duplicator {
public:
    Duplicator(const Harm& harm, Program& program) : m_program(program)
    {
        for (const Conflict& conflict : harm.conflicts) {
            const Access& range =
                conflict.secondAccess.isInferred ? conflict.firstAccess : conflict.secondAccess;
            // No other buffer helps work that needs what the earlier work wrote.
            if (conflict.secondAccess.writes && !range.isInferred && slotOf(range) == nullptr)
                m_slots[{range.buffer, range.from}] = {range, conflict.second.task == none};
        }
    }

    std::optional<SafeForm> duplicate()
    {
        forEachUser(m_program, [this](User user, const std::vector<Access>& accesses) {
            for (const Access& access : accesses) {
                if (Slot* slot = slotOf(access);
                    slot != nullptr && user.task != none && slot->holds(access))
                    slot->streams.insert(m_program.tasks[user.task].stream);
            }
        });
        forEachUser(m_program, [this](User user, std::vector<Access>& accesses) {
            for (Access& access : accesses)
                rename(user, access);
        });
        if (m_copies.empty() || m_readsAcross)
            return std::nullopt;
        const bool isOnHost =
            std::ranges::all_of(m_slots, [](const auto& one) { return one.second.isRefilled; });
        const bool isOnGpu =
            std::ranges::none_of(m_slots, [](const auto& one) { return one.second.isRefilled; });
        const Doubt doubt{
            m_hasKernelOutput
                ? "Does each kernel write its output anew, without what the turn before left there?"
                : "",
            false};
        if (isOnHost)
            return SafeForm{
                "First give the host two staging buffers, and fill them in turn.",
                "uses two such buffers",
                "float* staging = pinned[c % 2];  // refill it only once its last upload is done",
                doubt};
        if (isOnGpu)
            return SafeForm{"First give each stream a buffer of its own, in place of each that the "
                            "turns share.",
                            "gives each stream its own", "float* scratch = buffers[c % streams];",
                            doubt};
        return SafeForm{"First give each stream buffers of its own, and the host two staging "
                        "buffers to fill in turn.",
                        "uses several of each",
                        "float* scratch = buffers[c % streams];\nfloat* staging = pinned[c % 2];",
                        doubt};
    }

private:
    struct Slot {
        Access range{};
        bool isRefilled = false; ///< by the host
        std::set<Index> streams{};
        std::size_t turn = 0;
        bool holdsResult = false; ///< the GPU wrote it last
        bool wasFetched = false;  ///< by a copy, since it was last written

        bool holds(const Access& access) const
        {
            return access.from >= range.from && access.to <= range.to;
        }
    };

    /// One that the access touches or starts in, or null.
    Slot* slotOf(const Access& access)
    {
        const auto next =
            m_slots.lower_bound({access.buffer, std::max(access.to, access.from + 1)});
        if (next == m_slots.begin())
            return nullptr;
        Slot& slot = std::prev(next)->second;
        return slot.range.buffer == access.buffer && slot.range.to > access.from ? &slot : nullptr;
    }

    void rename(User user, Access& access)
    {
        Slot* slot = slotOf(access);
        if (slot == nullptr)
            return;
        const bool isKernel = user.task != none && access.isInferred;
        if (!slot->holds(access)) {
            m_readsAcross |= slot->turn > 1;
            return;
        }
        // The host may pass on what was downloaded, so that starts no new turn.
        const bool fillsIt = !isKernel && (user.task != none || !slot->holdsResult) &&
                             access.from == slot->range.from && access.to == slot->range.to;
        if (access.writes && (fillsIt || (isKernel && slot->wasFetched))) {
            ++slot->turn;
            m_hasKernelOutput |= isKernel;
        }
        slot->holdsResult = access.writes ? user.task != none : slot->holdsResult;
        slot->wasFetched = !access.writes && (slot->wasFetched || !access.isInferred);
        const std::size_t copy =
            slot->turn % (slot->isRefilled ? 2 : std::max<std::size_t>(2, slot->streams.size()));
        if (copy == 0)
            return;
        const auto [known, isNew] =
            m_copies.try_emplace({access.buffer, copy}, m_program.buffers.size());
        if (isNew)
            m_program.buffers.push_back("a copy of " + m_program.buffers[access.buffer]);
        access.buffer = known->second;
    }

    Program& m_program;
    std::map<std::pair<Index, std::int64_t>, Slot> m_slots; ///< by buffer and offset
    std::map<std::pair<Index, std::size_t>, Index> m_copies;
    bool m_readsAcross = false;     ///< something uses a slot together with the bytes round it
    bool m_hasKernelOutput = false; ///< a turn starts with a kernel, which may read what it writes
};

} // namespace

std::optional<SafeForm> duplicateBuffers(const Harm& harm, Program& program)
{
    return Duplicator(harm, program).duplicate();
}

std::optional<SafeForm> readSeldom(const Harm& harm, Program& program)
{
    constexpr std::int64_t period = 10;
    if (std::ranges::none_of(harm.conflicts,
                             [](const Conflict& one) { return one.secondAccess.isReport; }))
        return std::nullopt;
    std::int64_t reads = 0;
    forEachUser(program, [&](User, std::vector<Access>& accesses) {
        if (std::ranges::any_of(accesses, &Access::isReport) && ++reads % period != 0)
            std::erase_if(accesses, [](const Access& access) { return access.isReport; });
    });
    return SafeForm{
        "Read the value only every tenth step, and wait only then.",
        "reads the value only every tenth time",
        "if (step % 10 == 0) { /* wait for the download, and read the value */ }",
        {"Does the host use that value only to report, or to decide when to stop?", false}};
}

} // namespace core
