#include "core/trace/TraceBuilder.h"

#include <algorithm>
#include <span>

namespace core {
namespace {

template <typename Map, typename Key, typename Item>
Index intern(Map& indices, const Key& key, std::vector<Item>& items)
{
    if (const auto found = indices.find(key); found != indices.end())
        return found->second;
    items.push_back(Item{typename Map::key_type(key)});
    return indices.emplace(key, static_cast<Index>(items.size() - 1)).first->second;
}

template <typename Record>
void sortByStart(std::vector<Record>& records, Nanos& earliest, bool keepsRoom = false)
{
    const auto outerFirst = [](const Record& one) { return std::pair(one.start, -one.end); };
    if (!std::ranges::is_sorted(records, {}, &Record::start))
        std::ranges::sort(records, {}, outerFirst);
    if (!keepsRoom && records.capacity() - records.size() > records.size() / 8)
        records.shrink_to_fit();
    if (!records.empty())
        earliest = std::min(earliest, records.front().start);
}

template <typename Record>
void shift(std::vector<Record>& records, Nanos by)
{
    for (Record& record : records) {
        record.start += by;
        record.end += by;
    }
}

/// A tracer tells of a green context in one of its streams. Its default stream fences no other.
/// While the parent is current, calls name a green stream as if it were the parent's.
void spreadGreenContexts(Trace& trace)
{
    std::map<std::pair<std::uint32_t, std::uint32_t>, Stream> contexts; // by process and id
    for (const Stream& stream : trace.streams) {
        if (stream.parent != 0)
            contexts[{stream.key.process, stream.key.context}] = stream;
    }
    std::map<StreamKey, Index> asParents;
    for (Index index = 0; !contexts.empty() && index < trace.streams.size(); ++index) {
        Stream& stream = trace.streams[index];
        if (const auto found = contexts.find({stream.key.process, stream.key.context});
            found != contexts.end()) {
            stream.kind = StreamKind::NonBlocking;
            stream.parent = found->second.parent;
            stream.multiprocessors = found->second.multiprocessors;
            asParents[{stream.key.process, stream.key.device, stream.parent, stream.key.id}] =
                index;
        }
    }
    for (Sync& sync : trace.syncs) {
        if (sync.stream != none && asParents.contains(trace.streams[sync.stream].key))
            sync.stream = asParents[trace.streams[sync.stream].key];
    }
    for (const Stream& stream : trace.streams) {
        if (const auto green = asParents.find(stream.key); green != asParents.end())
            trace.streams[green->second].priority = stream.priority;
    }
}

} // namespace

void TraceBuilder::expectAtMost(std::size_t records)
{
    m_trace.operations.reserve(records);
    m_trace.calls.reserve(records);
    m_keepsRoom = true;
}

Index TraceBuilder::name(std::string_view text)
{
    return intern(m_names, text, m_trace.names);
}

Index TraceBuilder::shape(const LaunchShape& shape)
{
    return intern(m_shapes, shape, m_trace.shapes);
}

Index TraceBuilder::thread(const Thread& thread)
{
    return intern(m_threads, thread, m_trace.threads);
}

Index TraceBuilder::stream(const StreamKey& key)
{
    return intern(m_streams, key, m_trace.streams);
}

Index TraceBuilder::describe(const Stream& stream)
{
    const Index index = this->stream(stream.key);
    m_trace.streams[index] = stream;
    return index;
}

void TraceBuilder::describe(Device device)
{
    if (device.name.find_first_not_of(' ') == std::string::npos)
        device.name = "GPU " + std::to_string(device.index);
    // Past any real number of GPUs, the reader refuses the trace; the search must not stall it
    // first.
    auto& all = m_trace.devices;
    const auto same =
        all.size() > 5000 ? all.end() : std::ranges::find(all, device.index, &Device::index);
    (same != all.end() ? *same : all.emplace_back()) = std::move(device);
}

void TraceBuilder::warn(const std::string& warning)
{
    constexpr std::size_t mostWarnings = 20;
    if (m_trace.warnings.size() < mostWarnings &&
        std::ranges::count(m_trace.warnings, warning) == 0)
        m_trace.warnings.push_back(warning);
}

bool TraceBuilder::isTimed(Nanos start, Nanos end)
{
    // Within these bounds no difference of two times can overflow.
    const bool possible = start >= -(Nanos{1} << 60) && end < Nanos{1} << 62;
    // CUPTI can also leave only the start at 0, while the end is a date.
    constexpr Nanos day = longestTrace / 100;
    const bool timed = possible && end >= start && (start != 0 || end < day) &&
                       (start != 0 || end != 0 || m_zero == Zero::IsATime);
    m_trace.loss.untimed += timed ? 0 : 1;
    return timed;
}

void TraceBuilder::add(const Operation& operation)
{
    if (isTimed(operation.start, operation.end))
        m_trace.operations.push_back(operation);
}

void TraceBuilder::add(const HostCall& call)
{
    if (isTimed(call.start, call.end))
        m_trace.calls.push_back(call);
}

void TraceBuilder::add(const Overhead& overhead)
{
    if (isTimed(overhead.start, overhead.end))
        m_trace.overheads.push_back(overhead);
}

void TraceBuilder::addRange(const HostCall& range)
{
    if (isTimed(range.start, range.end))
        m_trace.ranges.push_back(range);
}

void TraceBuilder::addOperator(const HostCall& frameworkCall)
{
    if (isTimed(frameworkCall.start, frameworkCall.end))
        m_trace.operators.push_back(frameworkCall);
}

void TraceBuilder::addSample(const HostCall& sample)
{
    if (sample.start >= 0 && sample.end > sample.start)
        m_trace.samples.push_back(sample);
}

void TraceBuilder::addResult(const HostCall& call, std::uint32_t code)
{
    // A query answers with this until the work has ended, and a loop may ask a million times.
    constexpr std::uint32_t notReady = 600;
    if (code != 0 && code != notReady)
        m_trace.failures.push_back({m_trace.threads[call.thread].process, call.correlation, code});
}

void TraceBuilder::add(const Sync& sync)
{
    m_trace.syncs.push_back(sync);
}

void TraceBuilder::absorb(const Trace& other)
{
    const auto indices = [](const auto& items, const auto& indexOf) {
        std::vector<Index> own(items.size());
        std::ranges::transform(items, own.begin(), indexOf);
        return [own = std::move(own)](Index& index) { index = index == none ? none : own[index]; };
    };
    const auto rename = indices(other.names, [&](const std::string& one) { return name(one); });
    const auto reshape = indices(other.shapes, [&](const LaunchShape& one) { return shape(one); });
    const auto rethread = indices(other.threads, [&](const Thread& one) { return thread(one); });
    const auto restream =
        indices(other.streams, [&](const Stream& one) { return stream(one.key); });
    const auto append = [&](auto list) {
        auto& own = m_trace.*list;
        own.insert(own.end(), (other.*list).begin(), (other.*list).end());
        return std::span(own).last((other.*list).size());
    };
    for (Operation& op : append(&Trace::operations)) {
        rename(op.name);
        reshape(op.shape);
        restream(op.stream);
    }
    for (const auto list : {&Trace::calls, &Trace::ranges, &Trace::operators, &Trace::samples}) {
        for (HostCall& call : append(list)) {
            rename(call.name);
            rethread(call.thread);
        }
    }
    for (Overhead& overhead : append(&Trace::overheads))
        rename(overhead.name);
    for (Sync& sync : append(&Trace::syncs))
        restream(sync.stream);
    append(&Trace::failures);
    append(&Trace::uses);
    append(&Trace::sites);
    m_trace.loss.untimed += other.loss.untimed;
}

void TraceBuilder::join()
{
    using Entry = std::pair<std::uint64_t, Index>;
    const auto keyOf = [](std::uint64_t process, std::uint32_t id) { return process << 32U | id; };
    std::vector<Entry> entries;
    entries.reserve(m_trace.calls.size());
    for (Index i = 0; i < m_trace.calls.size(); ++i) {
        const HostCall& call = m_trace.calls[i];
        if (call.correlation != 0)
            entries.emplace_back(keyOf(m_trace.threads[call.thread].process, call.correlation), i);
    }
    // A runtime call and the driver call inside it share an id; the earlier, outer one sorts first.
    if (!std::ranges::is_sorted(entries))
        std::ranges::sort(entries);
    // Work runs in nearly the order of its calls, so a search starts near the last answer.
    constexpr std::ptrdiff_t nearby = 64;
    auto last = entries.begin();
    const auto callOf = [&](std::uint32_t process, std::uint32_t correlation) {
        const std::uint64_t key = keyOf(process, correlation);
        const auto from = last - std::min(nearby, last - entries.begin());
        const auto to = last + std::min(nearby, entries.end() - last);
        const bool near = from != to && from->first < key && key <= (to - 1)->first;
        last = std::ranges::lower_bound(near ? from : entries.begin(), near ? to : entries.end(),
                                        key, {}, &Entry::first);
        return last != entries.end() && last->first == key ? last->second : none;
    };
    for (Operation& op : m_trace.operations)
        op.call = callOf(m_trace.streams[op.stream].key.process, op.correlation);
    for (Sync& sync : m_trace.syncs)
        sync.call = callOf(sync.process, sync.correlation);
    const auto attach = [&]<typename Note>(std::vector<Note>& notes) {
        for (Note& note : notes)
            note.call = callOf(note.process, note.correlation);
        std::erase_if(notes, [](const Note& note) { return note.call == none; });
        std::ranges::sort(notes, {}, &Note::call);
    };
    attach(m_trace.failures);
    attach(m_trace.sites);
    for (Allocation& allocation : m_trace.allocations)
        allocation.call = callOf(allocation.process, allocation.correlation);
    for (DataUse& use : m_trace.uses)
        use.call = use.node != 0 ? none : callOf(use.process, use.correlation);
    std::erase_if(m_trace.uses,
                  [](const DataUse& use) { return use.call == none && use.node == 0; });
    const auto placeOf = [](const DataUse& use) {
        return std::tuple(use.call, use.node, use.process, use.kind, use.buffer, use.offset,
                          use.argument);
    };
    std::ranges::sort(m_trace.uses, {}, placeOf);
}

Trace TraceBuilder::finish() &&
{
    constexpr Nanos latest = std::numeric_limits<Nanos>::max();
    Nanos earliest = latest;
    sortByStart(m_trace.operations, earliest, m_keepsRoom);
    sortByStart(m_trace.calls, earliest, m_keepsRoom);
    sortByStart(m_trace.ranges, earliest);
    sortByStart(m_trace.operators, earliest);
    sortByStart(m_trace.samples, earliest);
    sortByStart(m_trace.overheads, earliest);
    if (earliest != latest) {
        shift(m_trace.operations, -earliest);
        shift(m_trace.calls, -earliest);
        shift(m_trace.ranges, -earliest);
        shift(m_trace.operators, -earliest);
        shift(m_trace.samples, -earliest);
        shift(m_trace.overheads, -earliest);
        for (Marker& marker : m_trace.markers) {
            marker.time = std::max<Nanos>(0, marker.time - earliest);
            marker.end =
                marker.kind == MarkerKind::Instant ? 0 : std::max<Nanos>(0, marker.end - earliest);
        }
        m_trace.epoch += earliest;
    }
    std::ranges::sort(m_trace.markers, {}, &Marker::time);
    std::ranges::sort(m_trace.edges);
    spreadGreenContexts(m_trace);
    join();
    return std::move(m_trace);
}

void RangePairs::add(TraceBuilder& builder, std::uint64_t id, std::uint32_t flags, Nanos time,
                     std::string_view name, Thread thread)
{
    Half start{time, printable(name, longestName), thread};
    Nanos end = time;
    if ((flags & 1U) == 0) {
        const auto other = m_open.extract(id);
        if (!other) {
            m_open.emplace(id, std::move(start));
            return;
        }
        if ((flags & 2U) != 0)
            end = other.mapped().time;
        else
            start = other.mapped();
    }
    builder.addRange({start.time, end, builder.name(start.name), builder.thread(start.thread)});
}

Trace excerpt(const Trace& whole, Nanos from, Nanos to,
              const std::map<std::uint32_t, std::uint32_t>& numbers)
{
    TraceBuilder part(TraceBuilder::Zero::IsATime);
    part.trace() = {.origin = whole.origin,
                    .devices = whole.devices,
                    .environment = whole.environment,
                    .loss = whole.loss};
    const auto onSourceClock = [&](auto record) {
        record.start += whole.epoch;
        record.end += whole.epoch;
        if (record.name != none)
            record.name = part.name(whole.names[record.name]);
        return record;
    };
    const auto startsInside = [&](Nanos start) {
        return start + whole.epoch >= from && start + whole.epoch < to;
    };

    std::uint32_t first = none;
    std::uint32_t last = 0;
    for (HostCall call : whole.calls) {
        if (!startsInside(call.start))
            continue;
        if (call.correlation != 0) {
            first = std::min(first, call.correlation);
            last = std::max(last, call.correlation);
        }
        call.thread = part.thread(whole.threads[call.thread]);
        part.add(onSourceClock(call));
    }
    for (Operation op : whole.operations) {
        if (op.correlation < first || op.correlation > last)
            continue;
        op.stream = part.describe(whole.streams[op.stream]);
        op.node = 0;
        if (op.shape != none)
            op.shape = part.shape(whole.shapes[op.shape]);
        part.add(onSourceClock(op));
    }
    for (Sync sync : whole.syncs) {
        if (sync.correlation < first || sync.correlation > last)
            continue;
        if (sync.stream != none)
            sync.stream = part.describe(whole.streams[sync.stream]);
        part.add(sync);
    }
    for (const Overhead& overhead : whole.overheads) {
        if (startsInside(overhead.start))
            part.add(onSourceClock(overhead));
    }
    for (Stream stream : whole.streams) {
        if (const auto numbered = numbers.find(stream.key.id); numbered != numbers.end()) {
            stream.number = numbered->second;
            part.describe(stream);
        }
    }
    return std::move(part).finish();
}

} // namespace core
