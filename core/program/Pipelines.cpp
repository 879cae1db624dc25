#include "core/program/Pipelines.h"

#include "core/program/StepEdits.h"

#include <numeric>
#include <set>
#include <utility>

namespace core {
namespace {

using Chunk = std::vector<Index>;
using Likeness = std::pair<TaskKind, Index>;

class PipelineFinder {
public:
    explicit PipelineFinder(const Program& program)
        : m_program(program), m_runs(program.threads.size())
    {
    }

    std::vector<Pipeline> find(Indices steps) &&
    {
        for (const Index index : steps.all())
            visit(index);
        for (Run& run : m_runs)
            close(run);
        return std::move(m_found);
    }

private:
    /// What one thread has issued since it last waited for all of its work.
    struct Run {
        std::map<Index, std::vector<Index>> steps; ///< by stream
        std::set<Index> busyStreams;               ///< with work that the host has not waited for
        std::vector<Index> syncs;
    };

    const Task& taskOf(Index step) const { return m_program.tasks[m_program.steps[step].task]; }
    Likeness likenessOf(Index step) const { return {taskOf(step).kind, taskOf(step).name}; }

    void visit(Index index)
    {
        const Step& step = m_program.steps[index];
        Run& run = m_runs[step.thread];
        if (step.action == Action::WaitEvent ||
            (step.task != none && (taskOf(index).next != none || taskOf(index).meeting != none))) {
            close(run);
        } else if (step.task != none) {
            if (m_program.streams[taskOf(index).stream].kind == StreamKind::Migrations)
                return;
            run.steps[taskOf(index).stream].push_back(index);
            run.busyStreams.insert(taskOf(index).stream);
        } else if (step.action == Action::Sync && step.awaits != Await::Nothing) {
            run.syncs.push_back(index);
            noteSync(step, run);
            if (run.busyStreams.empty())
                close(run);
        }
    }

    void noteSync(const Step& sync, Run& run) const
    {
        const Index stream = edit::awaitedStream(sync, m_program);
        const auto issued = run.steps.find(stream);
        if (sync.awaits == Await::Device ||
            (stream != none && m_program.streams[stream].kind == StreamKind::Default))
            run.busyStreams.clear();
        else if (issued != run.steps.end() &&
                 (sync.awaits == Await::Stream ||
                  (sync.awaits == Await::Event
                       ? sync.waitsFor > issued->second.back()
                       : sync.waitsFor == m_program.steps[issued->second.back()].task)))
            run.busyStreams.erase(stream);
    }

    /// Issued stage by stage, a stream's chunks are mingled: up, up, run, run, down, down.
    void addUnmingled(const Chunk& steps, std::vector<Chunk>& chunks) const
    {
        std::vector<std::size_t> repeats;
        for (std::size_t i = 0; i < steps.size(); ++i) {
            if (i == 0 || likenessOf(steps[i]) != likenessOf(steps[i - 1]))
                repeats.push_back(0);
            ++repeats.back();
        }
        std::size_t count = repeats.size() > 1 ? 0 : 1;
        for (const std::size_t repeat : repeats)
            count = std::gcd(count, repeat);
        for (std::size_t own = 0; own < count; ++own) {
            Chunk& chunk = chunks.emplace_back();
            for (auto first = steps.begin(); const std::size_t repeat : repeats) {
                const auto each = static_cast<std::ptrdiff_t>(repeat / count);
                const auto from = first + static_cast<std::ptrdiff_t>(own) * each;
                chunk.insert(chunk.end(), from, from + each);
                first += static_cast<std::ptrdiff_t>(repeat);
            }
        }
    }

    /// A chunk ends where the stages start over.
    std::vector<Chunk> chunksOf(const Run& run) const
    {
        std::vector<Chunk> chunks;
        for (const auto& [stream, steps] : run.steps) {
            Chunk chunk;
            for (const Index step : steps) {
                if (!chunk.empty() &&
                    stageOf(taskOf(step).kind) < stageOf(taskOf(chunk.back()).kind))
                    addUnmingled(std::exchange(chunk, {}), chunks);
                chunk.push_back(step);
            }
            addUnmingled(chunk, chunks);
        }
        std::ranges::sort(chunks);
        return chunks;
    }

    /// Of the kinds of chunk in the run, the pipeline is the one that takes longest.
    void close(Run& ended)
    {
        const Run run = std::exchange(ended, {});
        if (run.steps.size() < 2)
            return;
        std::map<std::vector<Likeness>, Pipeline> kinds;
        for (const Chunk& chunk : chunksOf(run)) {
            std::vector<Likeness> kind(chunk.size());
            std::ranges::transform(chunk, kind.begin(), [&](Index at) { return likenessOf(at); });
            Pipeline& pipeline = kinds[kind];
            pipeline.chunks.push_back(chunk);
            if (const Index stream = taskOf(chunk.front()).stream; !pipeline.uses(stream))
                pipeline.streams.push_back(stream);
            for (const Index step : chunk)
                pipeline.time += taskOf(step).time;
        }
        std::erase_if(kinds, [](const auto& kind) { return kind.second.streams.size() < 2; });
        if (kinds.empty())
            return;
        const auto timeOf = [](const auto& kind) { return kind.second.time; };
        Pipeline& pipeline =
            m_found.emplace_back(std::move(std::ranges::max_element(kinds, {}, timeOf)->second));
        Index last = 0;
        for (const Chunk& chunk : pipeline.chunks)
            last = std::max(last, chunk.back());
        for (const Index sync : run.syncs) {
            if (sync > last && pipeline.closingSync == none)
                pipeline.closingSync = sync;
            else if (sync < last && sync > pipeline.chunks.front().front())
                pipeline.innerSyncs.push_back(sync);
        }
    }

    const Program& m_program;
    std::vector<Run> m_runs; ///< by thread
    std::vector<Pipeline> m_found;
};

} // namespace

std::vector<Pipeline> findPipelines(const Program& program)
{
    return findPipelines(program, indicesOf(program.steps));
}

std::vector<Pipeline> findPipelines(const Program& program, Indices steps)
{
    return PipelineFinder(program).find(steps);
}

} // namespace core
