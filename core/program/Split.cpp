#include "core/program/Edit.h"
#include "core/program/StepEdits.h"

#include <algorithm>
#include <numeric>

namespace core::edit {
namespace {

/// A host that works this long after a download is taken to be using its data.
constexpr double usesTheResult = 500'000;

/// The calls that submit one round of uploads, kernels and downloads to the stream.
struct Round {
    std::vector<Index> steps{};
    std::vector<Index> syncs{}; ///< between its steps
    double time = 0;            ///< of its tasks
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
          m_asyncCopy(program.name("cudaMemcpyAsync")),
          m_firstLane(static_cast<Index>(program.streams.size())),
          m_contexts(numberContexts(program.streams)),
          m_lastPiece(program.tasks.size())
    {
        std::iota(m_lastPiece.begin(), m_lastPiece.end(), 0);
    }

    void split()
    {
        findRounds();
        countPieces();
        std::erase_if(m_rounds, [](const Round& round) { return round.pieces == 0; });
        if (m_rounds.empty())
            return;
        for (const Round& round : m_rounds) {
            for (const Index sync : round.syncs)
                leaveOut(m_program.steps[sync]);
        }
        addLanes();
        rewriteSteps();
    }

private:
    bool submitsToStream(const Step& step) const
    {
        return step.task != none && m_program.tasks[step.task].stream == m_edit.stream;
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
        const Index stream = step.awaits == Await::Task    ? m_program.tasks[step.waitsFor].stream
                             : step.awaits == Await::Event ? m_program.steps[step.waitsFor].stream
                                                           : step.stream;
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
            round.canCut &= task.next == none;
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

    void addLanes()
    {
        Stream lane = m_program.streams[m_edit.stream];
        lane.kind = StreamKind::NonBlocking;
        for (const Stream& stream : m_program.streams) {
            lane.key.id = std::max(lane.key.id, stream.key.id);
            lane.number = std::max(lane.number, stream.number);
        }
        for (Index i = 0; i < m_edit.chunks; ++i) {
            ++lane.key.id;
            lane.number += lane.number != 0 ? 1 : 0;
            m_program.streams.push_back(lane);
        }
    }

    /// A round's first piece takes the places of its calls, and the other pieces follow the last.
    void rewriteSteps()
    {
        std::size_t added = 0;
        for (const Round& round : m_rounds)
            added += (round.pieces - 1) * round.steps.size();
        m_program.tasks.reserve(m_program.tasks.size() + added);
        m_steps.reserve(m_program.steps.size() + added + m_rounds.size());
        std::vector<Index> newIndex(m_program.steps.size());
        auto round = m_rounds.begin();
        std::size_t inRound = 0;
        for (Index index = 0; index < newIndex.size(); ++index) {
            Step& step = m_program.steps[index];
            newIndex[index] = static_cast<Index>(m_steps.size());
            redirect(step, newIndex);
            if (round == m_rounds.end() || round->steps[inRound] != index) {
                passOn(step);
                continue;
            }
            makePiece(step, round->pieces);
            addToChunk(step);
            if (++inRound == round->steps.size()) {
                finishRound(*round++);
                inRound = 0;
            }
        }
        m_program.steps = std::move(m_steps);
    }

    /// Makes the step wait for the same work as before, wherever that now is.
    void redirect(Step& step, const std::vector<Index>& newIndex) const
    {
        if (step.follows != none)
            step.follows = newIndex[step.follows];
        if (syncsWithStream(step)) {
            step.awaits = Await::Device;
            step.stream = m_edit.stream;
        } else if (step.awaits == Await::Task) {
            step.waitsFor = m_lastPiece[step.waitsFor];
        } else if (step.waitsFor != none) {
            step.waitsFor = newIndex[step.waitsFor];
        }
    }

    /// For a step of no round. The stream's events go with its work.
    void passOn(Step step)
    {
        const bool onStream = step.stream == m_edit.stream;
        if (submitsToStream(step))
            m_lastUsed = m_edit.stream;
        else if (onStream && step.action == Action::RecordEvent && m_lastUsed != none)
            step.stream = m_lastUsed;
        m_steps.push_back(step);
        if (onStream && step.action == Action::WaitEvent)
            m_steps.push_back({.cost = 0,
                               .thread = step.thread,
                               .stream = nextLane(),
                               .waitsFor = step.waitsFor,
                               .action = Action::WaitEvent});
    }

    Index nextLane() const { return m_firstLane + m_chunk % m_edit.chunks; }

    void makePiece(Step& step, Index pieces)
    {
        Task& task = m_program.tasks[step.task];
        if (step.action == Action::AsyncCopy || step.action == Action::BlockingCopy) {
            makeAsynchronous(step, m_program, m_asyncCopy);
            pin(task);
        }
        const double fixed = std::min(task.time, copyOverhead);
        task.time = fixed + (task.time - fixed) / pieces;
        task.bytes /= pieces;
        if (task.grid != none && pieces > 1) {
            const auto [known, isNew] =
                m_cutGrids.try_emplace({task.grid, pieces}, m_program.grids.size());
            Grid smaller{m_program.grids[task.grid].shape};
            std::uint32_t& blocks = *std::ranges::max_element(smaller.shape.grid);
            blocks = std::max(1U, blocks / pieces);
            task.grid = known->second;
            if (isNew)
                m_program.grids.push_back(smaller);
        }
    }

    void addToChunk(Step step)
    {
        step.stream = m_lastUsed = nextLane();
        for (Index index = step.task; index != none; index = m_program.tasks[index].next) {
            Task& task = m_program.tasks[index];
            if (task.stream == m_edit.stream || task.stream >= m_firstLane)
                moveTo(task, step.stream);
            if (stageOf(task) != Stage::Compute)
                continue;
            if (task.after == none && m_lastKernel != none &&
                m_program.tasks[m_lastKernel].stream != task.stream)
                task.after = m_lastKernel;
            m_lastKernel = index;
        }
        m_steps.push_back(step);
    }

    void finishRound(const Round& round)
    {
        for (Index piece = 1; piece < round.pieces; ++piece) {
            ++m_chunk;
            for (const Index index : round.steps) {
                Step step = m_program.steps[index];
                const Task task = m_program.tasks[step.task];
                step.task = m_lastPiece[step.task] = static_cast<Index>(m_program.tasks.size());
                step.work = 0;
                step.follows = none;
                m_program.tasks.push_back(task);
                m_program.tasks.back().after = none;
                makeAsynchronous(step, m_program, m_asyncCopy);
                addToChunk(step);
            }
        }
        ++m_chunk;
        // It stands in for a blocking download, and is harmless before a sync.
        if (round.isAwaited)
            m_steps.push_back({.cost = 0,
                               .thread = m_steps.back().thread,
                               .stream = m_edit.stream,
                               .action = Action::Sync,
                               .awaits = Await::Device});
    }

    const Split& m_edit;
    Program& m_program;
    Index m_asyncCopy;
    Index m_firstLane;              ///< the first of the new streams
    std::vector<Index> m_contexts;  ///< by stream
    std::vector<Index> m_lastPiece; ///< by task of the unedited Program
    std::vector<Round> m_rounds;
    std::map<std::pair<Index, Index>, Index> m_cutGrids; ///< by grid and number of pieces
    std::vector<Step> m_steps;                           ///< the new list
    Index m_chunk = 0;
    Index m_lastKernel = none;
    Index m_lastUsed = none; ///< the stream that the latest of the split stream's work went to
};

} // namespace

void apply(const Split& edit, Program& program)
{
    Splitter(edit, program).split();
}

} // namespace core::edit
