#include "core/program/Pipelines.h"
#include "core/program/Rewriter.h"
#include "core/program/StepEdits.h"

#include <algorithm>
#include <utility>

namespace core::edit {
namespace {

/// A host that works this long after a download is taken to be using its data.
constexpr double usesTheResult = 500'000;

/// The calls that submit one round of uploads, kernels and downloads to the stream.
struct Round {
    std::vector<Index> steps{};
    std::vector<Index> syncs{}; ///< between its steps
    double time = 0;            ///< of its tasks
    std::int64_t largestCopy = 0;
    Index lastCompute = none; ///< a step
    bool hasCopy = false;
    bool canCut = true;
    bool isAwaited = false; ///< the host waits for it before it issues the next
    Index pieces = 1;       ///< 0 for one that has nothing to overlap with, and stays as it is
};

class Splitter {
public:
    Splitter(const Split& edit, Program& program)
        : m_edit(edit),
          m_program(program),
          m_firstLane(static_cast<Index>(program.streams.size())),
          m_contexts(numberContexts(program.streams)),
          m_rewriter(program, edit.multiprocessors)
    {
    }

    bool split(std::size_t mostAdded)
    {
        findRounds();
        countPieces();
        std::erase_if(m_rounds, [](const Round& round) { return round.pieces == 0; });
        if (m_rounds.empty() || m_program.streams[m_edit.stream].kind == StreamKind::Migrations)
            return true;
        std::size_t added = 0;
        for (const Round& round : m_rounds)
            added += round.steps.size() * (round.pieces - 1);
        if (added > mostAdded)
            return false;
        for (const Round& round : m_rounds) {
            for (const Index sync : round.syncs)
                leaveOut(m_program.steps[sync]);
        }
        for (Index i = 0; i < m_edit.streams; ++i)
            m_program.addStream(m_edit.stream, StreamKind::NonBlocking);
        rewriteSteps();
        return true;
    }

private:
    bool submitsToStream(const Step& step) const
    {
        return step.task != none && m_program.tasks[step.task].stream == m_edit.stream &&
               m_edit.within.has(step.task, m_program);
    }

    Stage stageOf(const Task& task) const
    {
        return task.time < m_edit.shortestTask ? Stage::Compute : core::stageOf(task.kind);
    }

    /// Whether the step is a sync that may wait for the stream's work.
    bool syncsWithStream(const Step& step) const
    {
        if (step.action != Action::Sync || step.task != none || step.awaits == Await::Nothing)
            return false;
        const Index stream = awaitedStream(step, m_program);
        return stream != none &&
               (stream >= m_firstLane || m_contexts[stream] == m_contexts[m_edit.stream]);
    }

    /// A round ends where the stages start over. Syncs within it go, since a stream keeps its order
    /// anyway. Those between rounds stay.
    void findRounds()
    {
        std::vector<Index> syncs;
        Stage reached = Stage::Download;
        bool afterBlockingDownload = false;
        bool awaited = false;
        for (Index index = 0; index < m_program.steps.size(); ++index) {
            const Step& step = m_program.steps[index];
            awaited |= afterBlockingDownload && step.work > usesTheResult;
            if (syncsWithStream(step))
                syncs.push_back(index);
            if (!submitsToStream(step))
                continue;
            const Task& task = m_program.tasks[step.task];
            const Stage stage = stageOf(task);
            awaited |= !syncs.empty();
            if (m_rounds.empty() || stage < reached ||
                (awaited && stage == Stage::Compute && reached == stage)) {
                if (!m_rounds.empty())
                    m_rounds.back().isAwaited = awaited;
                m_rounds.emplace_back();
            } else {
                m_rounds.back().syncs.insert(m_rounds.back().syncs.end(), syncs.begin(),
                                             syncs.end());
            }
            Round& round = m_rounds.back();
            round.steps.push_back(index);
            round.hasCopy |= stage != Stage::Compute;
            round.largestCopy = std::max(round.largestCopy, task.bytes);
            round.lastCompute = stage == Stage::Compute ? index : round.lastCompute;
            round.canCut &= task.next == none && task.meeting == none;
            round.time += task.time;
            reached = stage;
            syncs.clear();
            awaited = false;
            afterBlockingDownload =
                task.kind == TaskKind::Download && step.awaits != Await::Nothing;
        }
        if (!m_rounds.empty())
            m_rounds.back().isAwaited = true;
    }

    void countPieces()
    {
        for (auto first = m_rounds.begin(); first != m_rounds.end();) {
            const auto last = std::ranges::find(first, m_rounds.end(), true, &Round::isAwaited) + 1;
            const auto together = static_cast<Index>(last - first);
            for (; first != last; ++first) {
                const auto calls = static_cast<double>(first->steps.size());
                if (first->hasCopy && first->canCut && calls > 1 &&
                    first->time / calls >= m_edit.shortestTask)
                    first->pieces = (m_edit.chunks + together - 1) / together;
                else if (together == 1)
                    first->pieces = 0;
            }
        }
    }

    /// A round's first piece takes the places of its calls, and the other pieces follow the last.
    void rewriteSteps()
    {
        auto round = m_rounds.begin();
        std::size_t inRound = 0;
        for (Index index = 0; index < m_program.steps.size(); ++index) {
            Step step = m_rewriter.enter(index);
            if (!m_edit.within.operations.empty() &&
                (round == m_rounds.end() || index < m_rounds.front().steps.front())) {
                returnToStream(step);
                m_rewriter.add(step, index);
                continue;
            }
            if (round == m_rounds.end() || round->steps[inRound] != index) {
                passOn(step, index);
                continue;
            }
            if (m_lastUsed == m_edit.stream)
                tie({m_edit.stream, m_edit.stream + 1}, lanes(), step.thread);
            makePiece(step, *round);
            if (round->pieces == 1)
                addInOrder(step, index, *round);
            else
                addToChunk(step, index);
            if (++inRound == round->steps.size()) {
                finishRound(*round++, step.thread);
                inRound = 0;
            }
        }
        m_rewriter.finish();
    }

    /// For a step of no round. The stream's events go with its work.
    void passOn(Step step, Index index)
    {
        const bool onStream = step.stream == m_edit.stream;
        if (syncsWithStream(m_program.steps[index]))
            awaitDevice(step, m_edit.stream, m_deviceSync);
        else if (onStream && step.action == Action::RecordEvent && m_lastUsed != none)
            step.stream = m_lastUsed;
        returnToStream(step);
        m_rewriter.add(step, index);
        if (onStream && step.action == Action::WaitEvent)
            addWait(step.thread, nextLane(), step.waitsFor, step.handle);
    }

    Indices lanes() const { return {m_firstLane, m_firstLane + m_edit.streams}; }

    /// Work that stays in the stream keeps its order with the work that leaves, by events. A sync
    /// would do that too, but a later edit may drop it.
    void tie(Indices earlier, Indices later, Index thread)
    {
        for (const Index from : earlier.all()) {
            const Index event = addRecord(thread, from);
            for (const Index to : later.all())
                addWait(thread, to, event);
        }
    }

    void returnToStream(const Step& step)
    {
        if (step.task == none || m_program.tasks[step.task].stream != m_edit.stream)
            return;
        if (lanes().has(std::exchange(m_lastUsed, m_edit.stream)))
            tie(lanes(), {m_edit.stream, m_edit.stream + 1}, step.thread);
    }

    Index addRecord(Index thread, Index stream)
    {
        return m_rewriter.add({.name = m_recordEvent,
                               .thread = thread,
                               .stream = stream,
                               .action = Action::RecordEvent});
    }

    Index nextLane() const { return m_firstLane + m_chunk % m_edit.streams; }

    void addWait(Index thread, Index stream, Index event, Index handle = none)
    {
        m_rewriter.add({.name = m_waitEvent,
                        .thread = thread,
                        .stream = stream,
                        .waitsFor = event,
                        .handle = handle,
                        .action = Action::WaitEvent});
    }

    void makePiece(Step& step, const Round& round)
    {
        Task& task = m_program.tasks[step.task];
        if (step.action == Action::AsyncCopy || step.action == Action::BlockingCopy) {
            makeAsynchronous(step, m_program, m_asyncCopy);
            pin(task, m_edit.rates);
        }
        m_rewriter.resize(task, 1.0 / round.pieces, round.largestCopy);
    }

    void addToChunk(Step step, Index like)
    {
        step.stream = m_lastUsed = nextLane();
        for (Index index = step.task; index != none; index = m_program.tasks[index].next) {
            Task& task = m_program.tasks[index];
            if (task.stream == m_edit.stream || task.stream >= m_firstLane)
                moveTo(task, step.stream);
        }
        m_rewriter.add(step, like);
    }

    /// A whole round is a turn of a loop, whose kernels most likely build on the last turn's.
    void addInOrder(const Step& step, Index like, const Round& round)
    {
        if (stageOf(m_program.tasks[step.task]) == Stage::Compute && m_computed != none)
            addWait(step.thread, nextLane(), std::exchange(m_computed, none));
        addToChunk(step, like);
        if (like == round.lastCompute && m_edit.streams > 1)
            m_computed = addRecord(step.thread, nextLane());
    }

    void cutAccesses(Index task, Index piece, const Round& round)
    {
        const double pieces = round.pieces;
        Index& accesses = m_program.tasks[task].accesses;
        accesses = m_program.accesses.add(
            m_rewriter.partOf(accesses, piece / pieces, (piece + 1) / pieces));
    }

    void finishRound(const Round& round, Index thread)
    {
        for (Index piece = 1; piece < round.pieces; ++piece) {
            ++m_chunk;
            for (const Index index : round.steps) {
                Step step = m_program.steps[index];
                step.task = m_rewriter.repeatTask(step.task);
                cutAccesses(step.task, piece, round);
                step.work = 0;
                step.follows = step.waitsFor = step.hostWork = none;
                makeAsynchronous(step, m_program, m_asyncCopy);
                addToChunk(step, index);
            }
        }
        for (const Index index : round.steps)
            cutAccesses(m_program.steps[index].task, 0, round);
        ++m_chunk;
        // It stands in for a blocking download, and is harmless before a sync.
        if (round.isAwaited) {
            Step sync{.thread = thread};
            awaitDevice(sync, m_edit.stream, m_deviceSync);
            m_rewriter.add(sync);
        }
    }

    /// A trace with no host calls gets none from an edit.
    Index nameOf(std::string_view call)
    {
        const auto isNamed = [](const Step& step) { return step.name != none; };
        return std::ranges::any_of(m_program.steps, isNamed) ? m_program.name(call) : none;
    }

    const Split& m_edit;
    Program& m_program;
    Index m_asyncCopy = nameOf("cudaMemcpyAsync");
    Index m_deviceSync = nameOf("cudaDeviceSynchronize");
    Index m_recordEvent = nameOf("cudaEventRecord");
    Index m_waitEvent = nameOf("cudaStreamWaitEvent");
    Index m_firstLane;             ///< the first of the new streams
    std::vector<Index> m_contexts; ///< by stream
    Rewriter m_rewriter;
    std::vector<Round> m_rounds;
    Index m_chunk = 0;
    Index m_computed = none; ///< the new step that marks the end of the last round's kernels
    Index m_lastUsed = none; ///< the stream that the latest of the split stream's work went to
};

} // namespace

void apply(const Split& edit, Program& program)
{
    applyWithin(SIZE_MAX, edit, program);
}

bool applyWithin(std::size_t most, const Split& edit, Program& program)
{
    return Splitter(edit, program).split(most);
}

} // namespace core::edit
