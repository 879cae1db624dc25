#include "core/trial/Altering.h"

#include "core/diagnosis/Dialect.h"

#include <fmt/format.h>

#include <set>

namespace core::rerun {
namespace {

class Translator {
public:
    Translator(const WhatIfBase& base, const Part& part, const NamedCalls& calls)
        : m_base(base), m_trace(*base.original()), m_part(part), m_calls(calls)
    {
    }

    void operator()(const edit::Pin& edit)
    {
        const std::vector<Index> tasks = pin(edit.tasks);
        if (tasks.empty())
            m_altering.refusal = "The buffers are too small to be pinned from outside.";
        m_altering.leftAlone += std::ssize(edit.tasks) - std::ssize(tasks);
        keep(edit::Pin{tasks, edit.rates}, "Pin the host buffers");
    }

    void operator()(const edit::Unblock& edit)
    {
        const std::set<Index> steps = withAllAllocations(edit.steps);
        const std::vector<Index> pinned = pinCopiesOf(steps);
        edit::Unblock done;
        std::array<Nanos, 2> times{}; // of the calls that are left, and of the others
        std::pair<Nanos, std::string> longest{-1, ""};
        for (const Index call : steps) {
            const Nanos time = m_trace.calls[call].end - m_trace.calls[call].start;
            const std::string title = unblock(call, pinned);
            times[title.empty() ? 0 : 1] += time + 1;
            m_altering.leftAlone += title.empty() ? 1 : 0;
            if (title.empty())
                continue;
            done.steps.push_back(call);
            longest = std::max(longest, {time, title});
        }
        if (times[0] > times[1])
            m_altering.refusal = m_obstacle;
        keep(std::move(done), longest.second);
    }

    void operator()(const edit::Move& edit)
    {
        edit::Move done;
        for (const auto& [task, stream] : edit.tasks) {
            if (move(m_trace.operations[task].call, nameOf(stream)))
                done.tasks.push_back({task, stream});
        }
        for (const auto& [step, stream] : edit.eventSteps) {
            if (move(step, nameOf(stream)))
                done.eventSteps.push_back({step, stream});
        }
        // A copy that was made asynchronous only needs a stream to go to.
        const bool isAllThereIs = std::ranges::none_of(done.tasks, [this](const auto& moved) {
            return alterationOf(m_trace.operations[moved.index].call).unblocks;
        });
        if (!done.tasks.empty() || !done.eventSteps.empty())
            keep(std::move(done), isAllThereIs ? "Move work off the default stream" : "");
    }

    void operator()(const edit::StreamPerThread& edit)
    {
        Program edited = m_base.lifted().program;
        edit::apply(edit, edited);
        for (const Index call : indicesOf(m_trace.calls).all()) {
            const Step& step = edited.steps[call];
            const bool namesStream = step.action != Action::Sync || step.awaits == Await::Stream;
            if (step.stream != m_base.lifted().program.steps[call].stream && namesStream &&
                !isAllocation(call))
                move(call, threadsStream);
        }
        keep(edit, "Give each thread a default stream of its own");
    }

    void operator()(const edit::Spread& edit)
    {
        const edit::Spread fitted{edit.tasks, mostLanes};
        const std::vector<edit::InLane> moved = lanesOf(fitted, m_base.lifted().program);
        for (const auto& [step, lane, isLast] : moved) {
            if (move(step, firstLane + lane))
                alterationOf(step).joinsLanes = isLast;
        }
        if (moved.empty())
            m_altering.refusal = "No two of these kernels are free to run side by side, and a "
                                 "kernel cannot be given more blocks from outside.";
        m_altering.advice = fmt::format("Launch the independent kernels in {} streams, and keep "
                                        "those that share data in one.",
                                        mostLanes);
        m_altering.code =
            fmt::format(fmt::runtime(dialectOf(m_trace) == Dialect::Cuda
                                         ? "kernel<<<grid, block, 0, streams[i % {}]>>>(data[i]);"
                                     : dialectOf(m_trace) == Dialect::PyTorch
                                         ? "with torch.cuda.stream(streams[i % {}]): ..."
                                         : "with streams[i % {}]: ..."),
                        mostLanes);
        keep(fitted, fmt::format("Spread the small kernels over {} streams", mostLanes));
    }

    void operator()(const edit::Prioritise& edit)
    {
        for (const Index stream : edit.streams) {
            if (const Name name = nameOf(stream); name > threadsStream)
                alterationNamed(name).isUrgent = true;
            else
                m_altering.refusal = "Only a stream that the program makes can get a priority.";
        }
        keep(edit, "Raise the small work's priority");
    }

    void operator()(const edit::SetQueues& edit)
    {
        set(fmt::format("CUDA_DEVICE_MAX_CONNECTIONS={}", edit.queues));
        keep(edit, fmt::format("Ask for {} hardware queues", edit.queues));
    }

    /// It follows from the others.
    void operator()(const edit::UsualCost& edit) { keep(edit, ""); }

    template <typename Other>
    void operator()(const Other& /*edit*/)
    {
        m_altering.refusal =
            std::is_same_v<Other, edit::Capture> ? "A graph cannot be built from outside."
            : std::is_same_v<Other, edit::Split> || std::is_same_v<Other, edit::Rechunk>
                ? "The work cannot be cut into chunks from outside."
                : "This cure changes the program's own code, which cannot be done from outside.";
    }

    Altering finish() &&
    {
        for (const auto& [name, alteration] : m_alterations)
            m_altering.alterations.push_back(alteration);
        if (m_altering.refusal.empty() && m_alterations.empty() && m_altering.variables.empty())
            m_altering.refusal = m_obstacle;
        return std::move(m_altering);
    }

private:
    void keep(Edit edit, const std::string& title)
    {
        m_altering.edits.push_back(std::move(edit));
        if (!title.empty() && std::ranges::count(m_altering.titles, title) == 0)
            m_altering.titles.push_back(title);
    }

    void set(const std::string& variable)
    {
        if (std::ranges::count(m_altering.variables, variable) == 0)
            m_altering.variables.push_back(variable);
    }

    Alteration& alterationNamed(Name call)
    {
        return m_alterations.try_emplace(call, Alteration{call}).first->second;
    }
    /// The shim must have named the call.
    Alteration& alterationOf(Index call) { return alterationNamed(m_calls.of(call)->name); }

    /// 0 if no work that the shim saw is in that stream.
    Name nameOf(Index stream)
    {
        const auto [known, isNew] = m_streams.try_emplace(stream, 0);
        for (const Operation& op : isNew ? m_trace.operations : std::span<const Operation>()) {
            if (op.stream == stream && op.node == 0 && m_calls.of(op.call) != nullptr)
                return known->second = m_calls.of(op.call)->stream;
        }
        return known->second;
    }

    bool move(Index call, Name stream)
    {
        const NamedCall* named = m_calls.of(call);
        const bool canMove = named != nullptr && named->canMove && stream != 0;
        if (canMove)
            alterationOf(call).stream = stream;
        m_altering.leftAlone += canMove ? 0 : 1;
        return canMove;
    }

    /// Returns the copies that it could pin. Chunks that lie end to end are pinned as one buffer.
    std::vector<Index> pin(const std::vector<Index>& copies)
    {
        using Bytes = std::pair<std::uint64_t, std::uint64_t>;
        const auto bytesOf = [this](Index copy) {
            const NamedCall* named = m_calls.of(m_trace.operations[copy].call);
            return named == nullptr ? Bytes()
                                    : Bytes(named->hostAddress, named->hostAddress + named->bytes);
        };
        std::map<Bytes, std::uint64_t> starts; // of each chunk's buffer
        for (const Index copy : copies)
            starts[bytesOf(copy)];
        std::map<std::uint64_t, std::uint64_t> endingAt; // the start of the buffer that ends there
        std::map<std::uint64_t, std::uint64_t> ends;     // by start
        for (auto& [chunk, start] : starts) {
            const auto before = endingAt.extract(chunk.first);
            start = endingAt[chunk.second] = before ? before.mapped() : chunk.first;
            ends[start] = before ? chunk.second : ends[start];
        }
        std::vector<Index> pinned;
        for (const Index copy : copies) {
            const auto [from, to] = bytesOf(copy);
            const std::uint64_t start = starts[{from, to}];
            const std::uint64_t bytes = std::max(ends[start], to) - start;
            if (bytes < leastPinned)
                continue;
            Alteration& alteration = alterationOf(m_trace.operations[copy].call);
            alteration.pins = bytes;
            alteration.pinsBefore = from - start;
            pinned.push_back(copy);
        }
        return pinned;
    }

    /// A copy returns at once only from pinned memory. Returns those that it pins, in order.
    std::vector<Index> pinCopiesOf(const std::set<Index>& calls)
    {
        std::vector<Index> pageable;
        for (const Index call : calls) {
            const Index op = m_base.schedule().calls[call].submitted;
            if (op != none && isPageable(m_trace.operations[op]))
                pageable.push_back(op);
        }
        std::vector<Index> pinned = pin(pageable);
        std::ranges::sort(pinned);
        if (!pinned.empty()) {
            const Index gpu = m_base.schedule().gpuOf[m_trace.operations[pinned.front()].stream];
            keep(edit::Pin{pinned, pinnedRates(m_base.lifted().gpus[gpu].link)}, "");
        }
        return pinned;
    }

    bool isAllocation(Index call) const
    {
        const CallFacts& facts = m_base.schedule().calls[call];
        return !facts.isNested &&
               (facts.type == CallType::Allocation || facts.type == CallType::Free);
    }

    /// A pool needs the quick allocations and frees as well as the slow ones.
    std::set<Index> withAllAllocations(const std::vector<Index>& calls) const
    {
        std::set<Index> all(calls.begin(), calls.end());
        const auto belongs = std::bind_front(&Translator::isAllocation, this);
        if (std::ranges::any_of(calls, belongs))
            std::ranges::copy_if(m_part.calls.all(), std::inserter(all, all.end()), belongs);
        return all;
    }

    /// Returns the title of what it did, or nothing if it cannot be done.
    std::string unblock(Index call, const std::vector<Index>& pinned)
    {
        const CallFacts& facts = m_base.schedule().calls[call];
        if (facts.type == CallType::Launch || facts.type == CallType::Load) {
            const bool blocks = facts.awaits == Await::OwnTask;
            set(blocks ? "CUDA_LAUNCH_BLOCKING=0" : "CUDA_MODULE_LOADING=EAGER");
            return blocks ? "Run without CUDA_LAUNCH_BLOCKING" : "Load all kernels at the start";
        }
        const NamedCall* named = m_calls.of(call);
        const Operation* copy =
            facts.submitted == none ? nullptr : &m_trace.operations[facts.submitted];
        if (copy != nullptr && copy->kind == OperationKind::Download && isPageable(*copy) &&
            !std::ranges::binary_search(pinned, facts.submitted)) {
            m_obstacle = "The host takes these few bytes as the call returns, so only a change to "
                         "the code can read them later.";
            return {};
        }
        if (named == nullptr || !named->canUnblock)
            return {};
        alterationOf(call).unblocks = true;
        if (isAllocation(call))
            return "Keep freed memory in a pool";
        const Place* place = m_trace.placeOf(call);
        return fmt::format(fmt::runtime(copy != nullptr ? "Make the copy{} asynchronous"
                                        : facts.type == CallType::EventWait
                                            ? "Drop the wait for an event{}"
                                            : "Drop the sync{}"),
                           place == nullptr ? "" : " at " + place->label());
    }

    const WhatIfBase& m_base;
    const Trace& m_trace;
    const Part& m_part;
    const NamedCalls& m_calls;
    Altering m_altering;
    std::map<Name, Alteration> m_alterations;
    std::map<Index, Name> m_streams;
    const char* m_obstacle = "Calls of this kind cannot be changed from outside.";
};

} // namespace

NamedCalls::NamedCalls(const Trace& trace, const Log& log) : m_trace(trace)
{
    for (const NamedCall& call : log.calls)
        m_calls[{call.process, call.correlation}] = &call;
}

const NamedCall* NamedCalls::of(Index call) const
{
    if (call >= m_trace.calls.size())
        return nullptr;
    const HostCall& own = m_trace.calls[call];
    const auto found = m_calls.find({m_trace.threads[own.thread].process, own.correlation});
    return found == m_calls.end() ? nullptr : found->second;
}

Altering alteringOf(std::span<const Edit> edits, const WhatIfBase& base, const Part& part,
                    const NamedCalls& calls)
{
    Translator translator(base, part, calls);
    for (const Edit& edit : edits)
        std::visit(translator, edit);
    return std::move(translator).finish();
}

} // namespace core::rerun
