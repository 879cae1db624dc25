#include "core/lift/Awaits.h"

#include <utility>

namespace core {

AwaitReader::AwaitReader(Schedule& schedule, Backlog& backlog)
    : m_schedule(schedule),
      m_trace(schedule.trace),
      m_backlog(backlog),
      m_polls(m_trace.threads.size()),
      m_launchesBlock(
          std::ranges::count(m_trace.environment, Attribute{"CUDA_LAUNCH_BLOCKING", "1"}) > 0)
{
}

void AwaitReader::read(Index index, const SyncUse* use)
{
    const HostCall& call = m_trace.calls[index];
    CallFacts& facts = m_schedule.calls[index];
    if (facts.type != CallType::Poll)
        m_polls[call.thread] = {};
    // These name a stream and an event of their own, and never hold the host.
    if (facts.type == CallType::EventRecord || facts.type == CallType::EventWait ||
        facts.type == CallType::ThreadJoin)
        return;
    if (facts.type == CallType::Sync || facts.type == CallType::DeviceSync)
        readSync(index, use);
    else if (facts.type == CallType::Poll)
        readPoll(index, use);
    else if (facts.submitted == none)
        readDrain(index);
    else if (facts.type == CallType::AsyncCopy || facts.type == CallType::BlockingCopy)
        readCopy(index);
    else if (facts.type == CallType::Launch)
        readLaunch(index);
    else if (facts.type == CallType::GraphLaunch)
        readGraphLaunch(index);

    if (facts.submitted == none || facts.awaits != Await::Nothing)
        return;
    const Operation& op = m_trace.operations[facts.submitted];
    const Nanos length = call.end - call.start;
    facts.isThrottled = length > slowCall && op.start >= call.end + longestHandOver;
    if (const Index oldest = length > 2 * usualCall ? m_backlog.madeRoom(op.stream, call) : none;
        oldest != none) {
        awaitOperation(index, oldest);
        facts.awaitsFirst = true;
        facts.isThrottled = true;
    }
}

void AwaitReader::note(Index call, Await what, Ending ending)
{
    CallFacts& facts = m_schedule.calls[call];
    facts.awaits = what;
    facts.waitKind = WaitKind::Guessed;
    facts.awaited = ending.op;
    if (ending.time > (ending.op == none ? 0 : m_trace.operations[ending.op].end))
        m_schedule.functionsAwaited[call] = ending.time;
}

/// Some tracers' clocks disagree by more than usual, so a wait that the trace names gets more
/// tolerance. Where the trace has a flow, no timing can contradict it.
Nanos AwaitReader::toleranceOfNamed() const
{
    return m_trace.flow ? std::numeric_limits<Nanos>::max() / 2 : m_schedule.skew(longestHandOver);
}

void AwaitReader::awaitEvent(Index call, Index record, Ending event)
{
    if (event.time > m_trace.calls[call].end + toleranceOfNamed())
        return;
    note(call, Await::Event, event);
    m_schedule.calls[call].waitsFor = record;
    m_schedule.calls[call].waitKind = WaitKind::Promised;
}

bool AwaitReader::awaitNamed(Index call, Index stream, Await what)
{
    if (!awaitStream(call, stream, what, toleranceOfNamed()))
        return false;
    m_schedule.calls[call].waitKind = WaitKind::Promised;
    return true;
}

/// False if some of that work ended after the call had returned, so the call cannot have waited.
bool AwaitReader::awaitStream(Index call, Index stream, Await what, Nanos tolerance)
{
    Ordering<Endings>& ordering = m_backlog.ordering();
    const Ending ending =
        what == Await::Device ? ordering.endOfContext(stream) : ordering.before(stream);
    if (ending.time > m_trace.calls[call].end + tolerance)
        return false;
    m_schedule.calls[call].stream = stream;
    note(call, what, ending);
    return true;
}

void AwaitReader::awaitOperation(Index call, Index op)
{
    CallFacts& facts = m_schedule.calls[call];
    facts.waitsFor = op == facts.submitted ? none : op;
    note(call, op == facts.submitted ? Await::OwnTask : Await::Task,
         {m_trace.operations[op].end, op});
}

void AwaitReader::readSync(Index call, const SyncUse* use)
{
    const CallFacts& facts = m_schedule.calls[call];
    if (facts.awaits == Await::Event)
        return;
    if (use != nullptr && use->kind == SyncKind::StreamSync && use->stream != none &&
        awaitNamed(call, use->stream, Await::Stream))
        return;
    const bool ofDevice = facts.type == CallType::DeviceSync;
    // A trace with a flow has one context.
    if (ofDevice && m_trace.flow && awaitNamed(call, m_trace.operations[0].stream, Await::Device))
        return;
    const Index op = m_backlog.lastEndedBy(call);
    if (op != none && awaitStream(call, m_trace.operations[op].stream,
                                  ofDevice ? Await::Device : Await::Stream, m_schedule.skew())) {
        m_schedule.calls[call].waitKind = ofDevice ? WaitKind::Promised : WaitKind::Guessed;
        return;
    }
    const Index last = m_backlog.endsLast(m_trace.calls[call].thread);
    if (ofDevice && last != none &&
        awaitNamed(call, m_trace.operations[last].stream, Await::Device))
        return;
    if (op != none)
        awaitOperation(call, op);
}

/// False unless the trace names what the query is about, and that had ended. The call then awaits
/// it.
bool AwaitReader::readAnswer(Index call, const SyncUse* use)
{
    const Nanos tolerance = m_schedule.skew(0);
    if (const auto queried = std::exchange(m_queried, {})) {
        if (queried->second.time <= m_trace.calls[call].end + tolerance)
            awaitEvent(call, queried->first, queried->second);
        return m_schedule.calls[call].awaits != Await::Nothing;
    }
    return use != nullptr && use->kind == SyncKind::StreamSync && use->stream != none &&
           awaitStream(call, use->stream, Await::Stream, tolerance);
}

/// Queries in a row are one wait, if the work ended between the last two of them. Where the trace
/// does not name that work, it is whatever ended then, and it takes a longer row to tell.
void AwaitReader::readPoll(Index call, const SyncUse* use)
{
    constexpr int fewestThatSpin = 8;
    constexpr int fewestThatSleep = 3;
    const HostCall& made = m_trace.calls[call];
    CallFacts& facts = m_schedule.calls[call];
    Polls& polls = m_polls[made.thread];
    const Index before = std::exchange(polls.last, call);
    polls.first = ++polls.count == 1 ? call : polls.first;
    const Nanos since = m_trace.calls[before == none ? call : before].start;
    const auto hasJustEnded = [&](Index op) {
        return op != none && m_trace.operations[op].end + m_schedule.skew(longestHandOver) > since;
    };

    if (!readAnswer(call, use)) {
        facts.isSpinning =
            polls.count >= (made.start - since > slowCall ? fewestThatSleep : fewestThatSpin);
        const Index op = facts.isSpinning ? m_backlog.lastEndedBy(call) : none;
        if (op != none && m_trace.operations[op].end > since)
            awaitOperation(call, op);
        return;
    }
    // A prediction names only the queries that wait, and has one call for a whole loop.
    const bool isPredicted = m_trace.origin == Origin::Predicted;
    if (isPredicted || (before != none && hasJustEnded(facts.awaited))) {
        facts.waitKind = isPredicted || polls.count > 2 ? WaitKind::Promised : WaitKind::Guessed;
        facts.isSpinning = true;
        for (Index poll = polls.first; poll < call; ++poll) {
            if (m_trace.calls[poll].thread != made.thread)
                continue;
            CallFacts& earlier = m_schedule.calls[poll];
            earlier.awaits = Await::Nothing;
            earlier.awaited = earlier.waitsFor = none;
            earlier.isSpinning = !earlier.isNested;
        }
    } else {
        facts.mayHaveWaited = true;
        facts.awaits = Await::Nothing;
        facts.awaited = none;
    }
    polls = {};
}

/// Whether the call lasted until the end of its own operation, and that was too long for chance.
bool AwaitReader::outlasts(Index call) const
{
    const Operation& op = m_trace.operations[m_schedule.calls[call].submitted];
    return op.end <= m_trace.calls[call].end + clockError && op.end - op.start > longestHandOver;
}

void AwaitReader::readCopy(Index index)
{
    // The driver takes a pageable upload up to this size into its own buffer, and returns.
    constexpr std::int64_t stagedWhole = MiB;
    const HostCall& call = m_trace.calls[index];
    CallFacts& facts = m_schedule.calls[index];
    const Operation& op = m_trace.operations[facts.submitted];
    if (op.start >= call.end + longestHandOver)
        return;
    const bool slow = call.end - call.start > slowCall;
    const bool blocks = facts.type == CallType::BlockingCopy &&
                        (op.kind != OperationKind::OtherCopy || isHostToHost(op));
    const bool staged = op.kind == OperationKind::Upload && isPageable(op);
    const bool endsWithCall = op.end <= call.end + longestHandOver;
    if (staged                       ? op.bytes > stagedWhole && op.start <= call.end
        : (blocks || isPageable(op)) ? endsWithCall
                                     : slow && outlasts(index))
        awaitOperation(index, facts.submitted);
    else if (blocks || (staged && slow))
        facts.awaitsFirst = awaitStream(index, op.stream, Await::Stream, m_schedule.skew());
    if (facts.awaits != Await::Nothing && (blocks || isPageable(op)))
        facts.waitKind =
            blocks && (!staged || facts.awaitsFirst) ? WaitKind::Promised : WaitKind::Usual;
}

void AwaitReader::readLaunch(Index call)
{
    const Index op = m_schedule.calls[call].submitted;
    const bool canHaveWaited =
        m_trace.operations[op].end <= m_trace.calls[call].end + longestHandOver;
    if (outlasts(call) || (m_launchesBlock && canHaveWaited))
        awaitOperation(call, op);
    else
        readDrain(call);
}

/// A download to pageable memory holds the host in a graph too.
void AwaitReader::readGraphLaunch(Index call)
{
    for (const Index index : m_schedule.submissions.at(call)) {
        const Operation& op = m_trace.operations[index];
        if (op.call == call && op.kind == OperationKind::Download && isPageable(op) &&
            op.end <= m_trace.calls[call].end + clockError) {
            awaitOperation(call, index);
            m_schedule.calls[call].waitKind = WaitKind::Usual;
        }
    }
}

/// Freeing memory waits for the whole GPU. Allocating and loading a kernel do so at times.
void AwaitReader::readDrain(Index index)
{
    const HostCall& call = m_trace.calls[index];
    CallFacts& facts = m_schedule.calls[index];
    const Nanos length = call.end - call.start;
    const Index last = m_backlog.endsLast(call.thread);
    // Freeing a null pointer, or a block of the driver's pool, returns at once.
    const bool isUsual = facts.type == CallType::Free && length > usualCall;
    if (last == none || (!isUsual && length <= longestHandOver))
        return;
    const Operation& op = m_trace.operations[last];
    // In a call of any other type, it is chance unless the call returned just afterwards.
    const bool mayDrain = facts.type == CallType::Allocation || facts.type == CallType::Load ||
                          facts.type == CallType::Launch || call.end - op.end < longestHandOver;
    if (isUsual || (mayDrain && op.end > call.start + longestHandOver))
        facts.awaitsFirst = awaitStream(index, op.stream, Await::Device, m_schedule.skew(0));
    if (isUsual && facts.awaitsFirst)
        facts.waitKind = WaitKind::Usual;
}

} // namespace core
