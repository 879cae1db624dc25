#include "core/program/Edit.h"
#include "core/program/Pipelines.h"
#include "core/program/Rewriter.h"
#include "core/program/StepEdits.h"

namespace core::edit {
namespace {

/// More of the host's own work before a call than this is taken to go with the chunk's size.
constexpr double mostWorkOfACall = 50'000;
/// Past this many, more streams only share hardware queues.
constexpr Index mostOwnStreams = 32;

/// One pipeline, and how far its new calls have been issued.
struct Recut {
    Pipeline old;
    std::size_t chunks = 0;
    std::vector<Index> streams{};
    std::size_t together = 1; ///< so many chunks are issued stage by stage; 1 for chunk by chunk
    std::vector<double> meanTimes{}; ///< by place in a chunk
    std::vector<double> meanBytes{};
    std::size_t oldCallsPassed = 0;
    std::size_t callsIssued = 0;

    std::size_t length() const { return old.chunks.front().size(); }
    bool keepsChunks() const { return chunks == old.chunks.size(); }
};

class Rechunker {
public:
    Rechunker(const Rechunk& edit, Program& program)
        : m_edit(edit),
          m_program(program),
          m_rewriter(program, edit.multiprocessors),
          m_recutOf(program.steps.size(), none)
    {
    }

    bool rechunk(std::size_t mostAdded)
    {
        std::vector<Pipeline> chosen;
        std::size_t added = 0;
        for (Pipeline& pipeline : findPipelines(m_program)) {
            const Index first = m_program.steps[pipeline.chunks.front().front()].task;
            if ((m_edit.stream != none && !pipeline.uses(m_edit.stream)) ||
                !m_edit.within.has(first, m_program))
                continue;
            added += pipeline.chunks.front().size() *
                     (chunksFor(pipeline) - std::min(chunksFor(pipeline), pipeline.chunks.size()));
            chosen.push_back(std::move(pipeline));
        }
        if (added > mostAdded)
            return false;
        for (Pipeline& pipeline : chosen)
            plan(m_recuts.emplace_back(std::move(pipeline)));
        for (Index index = 0; index < m_recutOf.size(); ++index) {
            Step step = m_rewriter.enter(index);
            if (m_recutOf[index] == none)
                m_rewriter.add(step, index);
            else
                replace(step, m_recuts[m_recutOf[index]]);
        }
        m_rewriter.finish();
        return true;
    }

private:
    std::size_t chunksFor(const Pipeline& old) const
    {
        return m_edit.chunks != 0 ? m_edit.chunks
                                  : std::max<std::size_t>(old.chunks.size(), m_edit.streams);
    }

    void plan(Recut& recut)
    {
        const Pipeline& old = recut.old;
        const std::size_t chunks = old.chunks.size();
        recut.chunks = chunksFor(old);
        std::size_t streams = old.streams.size();
        if (m_edit.streams != 0)
            streams = m_edit.streams;
        else if (streams == chunks)
            streams = std::max<std::size_t>(streams, mostOwnStreams);
        chooseStreams(recut, std::min(streams, recut.chunks));

        const auto begun = static_cast<std::size_t>(std::ranges::count_if(
            old.chunks, [&](const auto& chunk) { return chunk.front() <= old.chunks[0].back(); }));
        recut.together = begun == 1 ? 1 : begun == chunks ? recut.chunks : recut.streams.size();

        recut.meanTimes = recut.meanBytes = std::vector<double>(recut.length());
        for (const std::vector<Index>& chunk : old.chunks) {
            for (std::size_t place = 0; place < chunk.size(); ++place) {
                const Task& task = m_program.tasks[m_program.steps[chunk[place]].task];
                recut.meanTimes[place] += task.time / static_cast<double>(chunks);
                recut.meanBytes[place] +=
                    static_cast<double>(task.bytes) / static_cast<double>(chunks);
                m_recutOf[chunk[place]] = static_cast<Index>(m_recuts.size() - 1);
            }
        }
        for (const Index sync : old.innerSyncs)
            leaveOut(m_program.steps[sync]);
        if (old.closingSync != none) {
            Step& sync = m_program.steps[old.closingSync];
            awaitDevice(sync, old.streams.front(),
                        sync.name == none ? none : m_program.name("cudaDeviceSynchronize"));
        }
    }

    /// A pipeline that runs again gets the same new streams again.
    void chooseStreams(Recut& recut, std::size_t count)
    {
        recut.streams = recut.old.streams;
        const Index like = recut.streams.back();
        const StreamKind kind = m_program.streams[like].kind;
        std::vector<Index>& added = m_added[std::ranges::min(recut.streams)];
        while (recut.streams.size() + added.size() < count)
            added.push_back(m_program.addStream(
                like, kind == StreamKind::Default ? StreamKind::Blocking : kind));
        recut.streams.insert(recut.streams.end(), added.begin(), added.end());
        recut.streams.resize(count);
    }

    /// The new calls are spread evenly over the places of the old ones.
    void replace(Step old, Recut& recut)
    {
        leaveOut(old);
        old.work = recut.oldCallsPassed++ == 0 || old.hostWork != none ? old.work : 0;
        m_rewriter.add(old);
        while (recut.callsIssued * recut.old.chunks.size() < recut.oldCallsPassed * recut.chunks)
            issueNext(recut);
    }

    /// A new chunk has the data of those parts of the old ones that lie at its place in the whole.
    Index accessesOf(const Recut& recut, std::size_t chunk, std::size_t place)
    {
        // In these units an old chunk is as long as the new count, and a new one as the old count.
        const std::size_t length = recut.chunks;
        const std::size_t from = chunk * recut.old.chunks.size();
        const std::size_t to = from + recut.old.chunks.size();
        std::vector<Access> accesses;
        for (std::size_t old = from / length; old * length < to; ++old) {
            const auto shareAt = [&](std::size_t at) {
                return static_cast<double>(std::clamp(at, old * length, (old + 1) * length) -
                                           old * length) /
                       static_cast<double>(length);
            };
            const Task& task = m_program.tasks[m_program.steps[recut.old.chunks[old][place]].task];
            for (Access part : m_rewriter.partOf(task.accesses, shareAt(from), shareAt(to))) {
                // Work that is joined runs at once, and no longer one chunk after another.
                part.isExact &= part.isPiecewise || recut.keepsChunks();
                accesses.push_back(part);
            }
        }
        return m_program.accesses.add(accesses);
    }

    void issueNext(Recut& recut)
    {
        const std::size_t call = recut.callsIssued++;
        const std::size_t first = call / (recut.together * recut.length()) * recut.together;
        const std::size_t width = std::min(recut.together, recut.chunks - first);
        const std::size_t chunk = first + (call - first * recut.length()) % width;
        const std::size_t place = (call - first * recut.length()) / width;

        // The first chunk's calls are slower than the rest, so only the first takes after them.
        const std::size_t oldChunks = recut.old.chunks.size();
        const std::size_t model =
            chunk == 0 ? 0 : std::max<std::size_t>(1, chunk * oldChunks / recut.chunks);
        const Index like = recut.old.chunks[model][place];
        const double factor = static_cast<double>(oldChunks) / static_cast<double>(recut.chunks);

        Step step = m_program.steps[like];
        step.work *= call == 0 || step.hostWork != none ? 0
                     : step.work > mostWorkOfACall      ? factor
                                                        : 1;
        step.follows = step.waitsFor = step.hostWork = none;
        step.stream = recut.streams[chunk % recut.streams.size()];
        step.task = m_rewriter.repeatTask(step.task);
        if (step.awaits == Await::Task)
            makeAsynchronous(step, m_program, step.name);
        Task& task = m_program.tasks[step.task];
        moveTo(task, step.stream);
        task.accesses = accessesOf(recut, chunk, place);
        if (!recut.keepsChunks()) {
            task.time = recut.meanTimes[place];
            task.bytes = static_cast<std::int64_t>(std::min(recut.meanBytes[place], 1e18));
            const double largest = std::min(std::ranges::max(recut.meanBytes), 1e18);
            m_rewriter.resize(task, factor, static_cast<std::int64_t>(largest));
        }
        m_rewriter.add(step, like);
    }

    const Rechunk& m_edit;
    Program& m_program;
    Rewriter m_rewriter;
    std::vector<Recut> m_recuts;
    std::vector<Index> m_recutOf;                ///< by old step, or `none`
    std::map<Index, std::vector<Index>> m_added; ///< by the lowest of a pipeline's old streams
};

} // namespace

void apply(const Rechunk& edit, Program& program)
{
    applyWithin(SIZE_MAX, edit, program);
}

bool applyWithin(std::size_t most, const Rechunk& edit, Program& program)
{
    return Rechunker(edit, program).rechunk(most);
}

} // namespace core::edit
