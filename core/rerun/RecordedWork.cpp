#include "core/rerun/RecordedWork.h"

#include "core/trace/CallType.h"
#include "core/trace/Names.h"

#include <fmt/format.h>

namespace core::rerun {
namespace {

using Shared = std::pair<const Access*, const Access*>;

/// Of the accesses that can meet, those that most likely do. Both are null if none can.
Shared sharedBy(std::span<const Access> first, std::span<const Access> second)
{
    Shared best{};
    int most = 0;
    for (const Access& one : first) {
        for (const Access& other : second) {
            if (one.buffer != other.buffer || !(one.widest().writes || other.widest().writes))
                continue;
            // A kernel can reach past the next chunk's pointer, and that is a common fault.
            const bool isBounded = !one.isInferred && !other.isInferred;
            const int likelihood = one.overlaps(other) ? 4 + (one.writes || other.writes ? 1 : 0)
                                   : isBounded         ? 0
                                   : one.widest().overlaps(other.widest()) ? 2
                                                                           : 1;
            if (likelihood > most)
                best = {&one, &other};
            most = std::max(most, likelihood);
        }
    }
    return best;
}

std::string offsetText(std::int64_t bytes)
{
    return bytes > 0 && bytes % MiB == 0 ? formatCount(bytes / MiB) + " MiB" : formatCount(bytes);
}

const char* verbOf(const Access& access)
{
    return access.writes ? "writes" : access.mayWrite ? "uses" : "reads";
}

} // namespace

RecordedWork::RecordedWork(const Trace& trace, const Log& log) : m_trace(trace)
{
    constexpr Nanos longWork = 500'000;
    std::map<std::pair<std::uint32_t, std::uint32_t>, Index> calls;
    for (const Index call : indicesOf(trace.calls).all())
        calls.try_emplace(
            {trace.threads[trace.calls[call].thread].process, trace.calls[call].correlation}, call);
    std::multimap<Index, Index> submitted;
    for (const Index op : indicesOf(trace.operations).all())
        submitted.emplace(trace.operations[op].call, op);
    std::map<Index, const Work*> byCall;
    for (const Work& work : log.work) {
        const auto call = calls.find({work.process, work.correlation});
        if (call == calls.end())
            continue;
        Record bar{Source::HostCall, call->second};
        Nanos time = 0;
        for (auto [own, end] = submitted.equal_range(call->second); own != end; ++own) {
            const Operation& op = trace.operations[own->second];
            time += op.end - op.start;
            if (work.kind == WorkKind::Node ? static_cast<std::uint32_t>(op.node) == work.node
                                            : op.node == 0)
                bar = {Source::Operation, own->second};
        }
        m_bars.try_emplace(work.name, bar);
        if (time > longWork)
            m_times[work.label] = std::max(m_times[work.label], time);
        if (work.kind == WorkKind::Call)
            byCall[call->second] = &work;
    }
    findLoads(byCall);
}

void RecordedWork::findLoads(const std::map<Index, const Work*>& byCall)
{
    const std::vector<CallType> types = callTypes(m_trace);
    const Work* last = nullptr;
    bool hasLoaded = false;
    for (const Index call : indicesOf(m_trace.calls).all()) {
        const Index name = m_trace.calls[call].name;
        if (const auto work = byCall.find(call); work != byCall.end()) {
            if (last != nullptr && hasLoaded && last->stream != work->second->stream)
                m_beforeLoads.push_back(last->name);
            // The host may refill pageable memory as soon as the call has returned.
            const Record bar = barOf(work->second->name);
            const bool canWait =
                bar.source == Source::Operation && !isPageable(m_trace.operations[bar.index]);
            last = canWait ? work->second : nullptr;
            hasLoaded = false;
        } else if (types[name] == CallType::Load) {
            hasLoaded |= m_trace.names[name].find("Load") != std::string::npos;
        } else if (types[name] != CallType::Other && types[name] != CallType::Allocation &&
                   types[name] != CallType::Launch) {
            last = nullptr;
        }
    }
}

Record RecordedWork::barOf(Name name) const
{
    const auto found = m_bars.find(name);
    return found == m_bars.end() ? Record() : found->second;
}

Name RecordedWork::nameOf(Record bar) const
{
    const auto found =
        std::ranges::find_if(m_bars, [bar](const auto& one) { return one.second == bar; });
    return found == m_bars.end() ? 0 : found->first;
}

std::span<const Access> RecordedWork::accessesOf(Name name) const
{
    const Record bar = barOf(name);
    return m_trace.data && bar.source == Source::Operation && bar.index != none
               ? m_trace.data->of(bar.index)
               : std::span<const Access>();
}

bool RecordedWork::isSuspect(Name one, Name other) const
{
    const auto [first, second] = sharedBy(accessesOf(one), accessesOf(other));
    return first != nullptr && first->overlaps(*second);
}

bool RecordedWork::mayBothWrite(Name one, Name other) const
{
    const auto isKernel = [this](Record bar) {
        return bar.source == Source::Operation && bar.index != none &&
               m_trace.operations[bar.index].kind == OperationKind::Kernel;
    };
    const auto [first, second] = sharedBy(accessesOf(one), accessesOf(other));
    return isKernel(barOf(one)) && isKernel(barOf(other)) &&
           (first == nullptr || (first->mayWrite && second->mayWrite));
}

std::string RecordedWork::describe(Name name) const
{
    const Record bar = barOf(name);
    if (bar.index == none)
        return "work that the recorded run did not have";
    const Operation* op =
        bar.source == Source::Operation ? &m_trace.operations[bar.index] : nullptr;
    const Index call = op != nullptr ? op->call : bar.index;
    const Place* place = m_trace.placeOf(call);
    const std::string where = op == nullptr   ? ""
                              : op->node != 0 ? " in a graph"
                              : m_trace.streams[op->stream].kind == StreamKind::Default
                                  ? " in the default stream"
                                  : " in " + m_trace.streamName(op->stream);
    return fmt::format("the {}{}{}",
                       op != nullptr
                           ? (op->name != none ? operationName(m_trace, *op)
                                               : std::string(operationNames[op->kind]))
                           : "call of " + printable(m_trace.names[m_trace.calls[call].name], 80),
                       where, place == nullptr ? "" : " (" + place->label() + ')');
}

std::string RecordedWork::bytesOf(const Access& access) const
{
    const std::string& buffer = m_trace.data->buffers[access.buffer];
    return access.isInferred ? buffer
                             : fmt::format("bytes {} to {} of {}", offsetText(access.from),
                                           offsetText(access.to), buffer);
}

Race RecordedWork::raceOf(Name first, Name second, bool atOnce) const
{
    const auto [earlier, later] = sharedBy(accessesOf(first), accessesOf(second));
    Race race{barOf(first), barOf(second), "data that no argument shows", {}, true};
    if (earlier == nullptr) {
        const bool isFree = race.second.source == Source::HostCall;
        race.text = fmt::format("{} and {} use the same data{}.", describe(second), describe(first),
                                isFree ? "" : ", which no argument shows");
    } else {
        Access both = earlier->isInferred ? *later : *earlier;
        if (!earlier->isInferred && !later->isInferred)
            std::tie(both.from, both.to) =
                std::pair(std::max(earlier->from, later->from), std::min(earlier->to, later->to));
        race.buffer = printable(m_trace.data->buffers[both.buffer], 80);
        race.text = fmt::format("{} {} {}, which {} {}.", describe(second), verbOf(*later),
                                bytesOf(both), describe(first), verbOf(*earlier));
    }
    race.text += fmt::format(" Nothing orders them, and with {} the result changed.",
                             atOnce ? "both running at once" : "the earlier one held back");
    return race;
}

Race RecordedWork::raceOf(const Touch& touch, const Place* place) const
{
    const Record work = barOf(touch.work);
    const Record after = barOf(touch.after);
    const Operation* op = work.source == Source::Operation && work.index != none
                              ? &m_trace.operations[work.index]
                              : nullptr;
    const bool isUpload = op != nullptr && op->kind == OperationKind::Upload;
    const auto accesses = accessesOf(touch.work);
    const auto onHost = std::ranges::find_if(accesses, [&](const Access& access) {
        return access.isInferred ? m_trace.data->buffers[access.buffer].starts_with("pinned")
                                 : access.writes != isUpload;
    });
    const bool isKnown = onHost != accesses.end();
    return {
        work,
        {Source::HostCall, after.source == Source::Operation && after.index != none
                               ? m_trace.operations[after.index].call
                               : after.index},
        isKnown ? printable(m_trace.data->buffers[onHost->buffer], 80) : "pinned memory",
        fmt::format("the host{} {} {}, which {} {}. The host has not waited for that.",
                    place == nullptr ? "" : " (" + place->label() + ')',
                    touch.kind == TouchKind::Read || touch.kind == TouchKind::Poll ? "reads from"
                                                                                   : "writes into",
                    isKnown ? bytesOf(*onHost) : "pinned memory", describe(touch.work),
                    op == nullptr                                      ? "may still be using"
                    : isUpload || touch.kind == TouchKind::MappedWrite ? "may still be reading"
                                                                       : "may still be writing"),
        true};
}

} // namespace core::rerun
