// The changes of the program's own code: which Edits each makes of its target.

#include "core/whatif/Apply.h"

#include "core/engine/RaceWords.h"
#include "core/program/Pipelines.h"
#include "core/program/StepEdits.h"
#include "core/trace/Names.h"
#include "core/trace/Samples.h"
#include "core/whatif/Chosen.h"

#include <fmt/format.h>

#include <set>

namespace core {
namespace {

/// Frameworks ask CUDA a few things just before a call, so the host's work for it precedes those.
std::vector<Index> withQuestionsBefore(const std::vector<Index>& steps, const Program& program)
{
    const std::vector<bool> isChosen = edit::marked(steps, program.steps.size());
    std::vector<bool> leadsToChosen(program.threads.size());
    std::vector<Index> all;
    for (auto index = static_cast<Index>(program.steps.size()); index-- > 0;) {
        const Step& step = program.steps[index];
        const bool onlyAsks =
            step.action == Action::Other && step.task == none && step.awaits == Await::Nothing;
        leadsToChosen[step.thread] = isChosen[index] || (onlyAsks && leadsToChosen[step.thread]);
        if (leadsToChosen[step.thread])
            all.push_back(index);
    }
    std::ranges::reverse(all);
    return all;
}

/// Makes one change of the program's own code.
class Changer {
public:
    Changer(const Change& change, const WhatIfBase& base, Lifted& model)
        : m_change(change),
          m_base(base),
          m_model(model),
          m_program(model.program),
          m_chosen(choose(change.target, change.scope, base, m_program))
    {
    }

    Applied apply()
    {
        if (m_change.kind == ChangeKind::HostTime) {
            if (const auto names = namesInFunction(*m_base.original(), m_change.target.name);
                !names.empty())
                return scaleFunction(names);
        }
        if (m_chosen.steps.empty())
            return lacking("such kernel, call or stream");
        switch (m_change.kind) {
        case ChangeKind::KernelTime: return scaleKernels();
        case ChangeKind::CopyTime: return scaleCopies();
        case ChangeKind::HostTime: return scaleHost();
        case ChangeKind::Pin: return pin();
        case ChangeKind::Asynchronous: return makeAsynchronous();
        case ChangeKind::DropSync: return drop(Action::Sync, "sync", dropsSync);
        case ChangeKind::DropWait: return drop(Action::WaitEvent, "wait for an event", dropsWait);
        case ChangeKind::Move: return move();
        case ChangeKind::Prioritise: return prioritise();
        case ChangeKind::Pipeline: return cut();
        case ChangeKind::Order: return reorder();
        case ChangeKind::Graph: return capture();
        case ChangeKind::LeaveOut: return leaveOut();
        case ChangeKind::Fix:
        case ChangeKind::Hardware:
        case ChangeKind::Profile: break;
        }
        throw std::logic_error("That is no change of the program's own code.");
    }

private:
    template <typename Fits>
    std::vector<Index> tasksThat(const Fits& fits) const
    {
        std::vector<Index> tasks = m_chosen.tasks;
        std::erase_if(tasks, [&](Index task) { return !std::invoke(fits, m_program.tasks[task]); });
        return tasks;
    }
    template <typename Fits>
    std::vector<Index> stepsThat(const Fits& fits) const
    {
        std::vector<Index> steps = m_chosen.steps;
        std::erase_if(steps, [&](Index step) { return !fits(m_program.steps[step]); });
        return steps;
    }
    std::vector<Index> tasksOf(TaskKind kind) const
    {
        return tasksThat([kind](const Task& task) { return task.kind == kind; });
    }

    /// The driver moves pages by itself, in no stream.
    bool isMigration(Index task) const
    {
        return m_program.streams[m_program.tasks[task].stream].kind == StreamKind::Migrations;
    }

    Applied lacking(std::string_view what) const
    {
        const bool isForAll = m_change.target.kind == Target::Kind::All;
        return {fmt::format("{} no {}, so this changes nothing.",
                            !isForAll && !m_chosen.steps.empty() ? "That matches"
                            : m_change.scope.isWhole()           ? "The trace has"
                                                                 : "That part has",
                            what)};
    }

    Applied scaleKernels()
    {
        const edit::ScaleTasks scale{tasksOf(TaskKind::Kernel), m_change.factor};
        if (scale.tasks.empty())
            return lacking("kernel");
        edit::apply(scale, m_program);
        return {.assumes = "The kernels keep their blocks and threads."};
    }

    Applied scaleCopies()
    {
        const auto isCopy = [](const Task& task) {
            return task.kind != TaskKind::Kernel && task.kind != TaskKind::HostFunction;
        };
        const edit::ScaleTasks scale{tasksThat(isCopy), m_change.factor};
        if (scale.tasks.empty())
            return lacking("copy");
        edit::apply(scale, m_program);
        for (const Index index : scale.tasks) {
            std::int64_t& bytes = m_program.tasks[index].bytes;
            bytes = static_cast<std::int64_t>(
                std::min(static_cast<double>(bytes) * m_change.factor, 1e18));
        }
        return {.assumes = "The amount of data changes, and the speed stays."};
    }

    Applied scaleFunction(const std::vector<bool>& names)
    {
        const std::vector<double> shares = sharesOfPauses(*m_base.original(), names);
        for (const Index step : choose({}, m_change.scope, m_base, m_program).steps) {
            if (const Index call = m_program.origins.calls[step]; call != none)
                m_program.steps[step].work *= 1 + shares[call] * (m_change.factor - 1);
        }
        return {.assumes = "The function's share of each pause between CUDA calls is estimated "
                           "from samples. The calls themselves take as long as before."};
    }

    Applied scaleHost()
    {
        edit::ScaleWork scale{withQuestionsBefore(m_chosen.steps, m_program), m_change.factor};
        // The pause before a part is none of its work.
        const Index firstJudged = m_change.scope.isWhole() ? m_base.phases().judged().first
                                                           : m_change.scope.operations.first;
        const bool skipsStartUp = m_change.target.kind == Target::Kind::All && firstJudged > 0;
        if (skipsStartUp) {
            const auto isJudged = [&](Index step) {
                const Index task = m_program.steps[step].task;
                return task != none && m_program.origins.operations[task] >= firstJudged;
            };
            const auto first = std::ranges::find_if(scale.steps, isJudged);
            scale.steps.erase(scale.steps.begin(), first + (first == scale.steps.end() ? 0 : 1));
        }
        edit::apply(scale, m_program);
        edit::apply(edit::ScaleTasks{tasksOf(TaskKind::HostFunction), m_change.factor}, m_program);
        return {.assumes = fmt::format(
                    "It is the time between CUDA calls{}. The calls themselves "
                    "take as long as before.",
                    skipsStartUp && m_change.scope.isWhole() ? ", after set-up and warm-up" : "")};
    }

    /// False if none of the chosen copies is of pageable memory.
    bool pinPageable()
    {
        const std::vector<Index> gpuOf = numberGpus(m_program.streams);
        std::map<Index, edit::Pin> byGpu;
        for (const Index task : tasksThat(&Task::isPageable))
            byGpu[gpuOf[m_program.tasks[task].stream]].tasks.push_back(task);
        for (auto& [gpu, pin] : byGpu) {
            pin.rates = pinnedRates(m_model.gpus[gpu].link);
            edit::apply(pin, m_program);
        }
        return !byGpu.empty();
    }

    Applied pin()
    {
        const bool holdsHost = std::ranges::any_of(m_chosen.steps, [this](Index index) {
            const Step& step = m_program.steps[index];
            return step.action == Action::AsyncCopy && step.task != none &&
                   m_program.tasks[step.task].isPageable();
        });
        if (!pinPageable())
            return lacking("copy of memory that is known to be pageable");
        return {.assumes = "The buffers are pinned once, before the work.",
                .doubt = holdsHost || m_base.original()->calls.empty() ? copiesMeanwhile : Doubt(),
                .code = "cudaMallocHost(&host, bytes);  // not malloc or new",
                .idiom = Idiom::Pin};
    }

    Applied makeAsynchronous()
    {
        const edit::Unblock unblock{stepsThat([](const Step& step) {
            return step.task != none &&
                   (step.action == Action::BlockingCopy ||
                    (step.action == Action::AsyncCopy && step.awaits == Await::OwnTask));
        })};
        if (unblock.steps.empty())
            return lacking("copy that holds the host");
        const bool pinned = pinPageable();
        edit::apply(unblock, m_program);
        return {.assumes = pinned ? "The memory is pinned too, as it must be." : "",
                .doubt = copiesMeanwhile,
                .code = "cudaMemcpyAsync(target, source, bytes, kind, stream);",
                .idiom = Idiom::CopyAsynchronously};
    }

    Applied drop(Action action, std::string_view what, Doubt doubt)
    {
        const edit::Unblock unblock{
            stepsThat([action](const Step& step) { return step.action == action; })};
        if (unblock.steps.empty())
            return lacking(what);
        edit::apply(unblock, m_program);
        return {.doubt = doubt};
    }

    /// The stream that the change names, in the context of `from`; `none` if there is no such.
    Index destination(Index from)
    {
        if (m_change.word == "new")
            return m_program.addStream(from, StreamKind::NonBlocking);
        const std::vector<Index> contexts = numberContexts(m_program.streams);
        for (Index stream = 0; stream < contexts.size(); ++stream) {
            const Target named = targetOf(m_program.streams[stream]);
            if (contexts[stream] == contexts[from] &&
                m_program.streams[stream].kind != StreamKind::Migrations &&
                (named.kind == Target::Kind::DefaultStream
                     ? m_change.word == "default"
                     : parseCount(m_change.word) == named.number))
                return stream;
        }
        return none;
    }

    Applied move()
    {
        const std::vector<Index> contexts = numberContexts(m_program.streams);
        std::map<Index, Index> destinations; // by context
        edit::Move move;
        for (const Index task : m_chosen.tasks) {
            const Index from = m_program.tasks[task].stream;
            const auto [to, isNew] = destinations.try_emplace(contexts[from]);
            to->second = isNew ? destination(from) : to->second;
            if (to->second != none && to->second != from && !isMigration(task))
                move.tasks.push_back({task, to->second});
        }
        if (move.tasks.empty())
            return {"Nothing that it matches can move there, so this changes nothing. The stream "
                    "must be another one of the same GPU and context."};
        edit::apply(move, m_program);
        return {.doubt = changesStream,
                .code = m_change.word == "new"
                            ? "cudaStreamCreateWithFlags(&other, cudaStreamNonBlocking);"
                            : "",
                .idiom = Idiom::OnlyCuda};
    }

    Applied prioritise()
    {
        std::set<Index> streams;
        for (const Index task : m_chosen.tasks)
            streams.insert(m_program.tasks[task].stream);
        std::erase_if(streams, [&](Index stream) {
            return m_program.streams[stream].kind == StreamKind::Default;
        });
        if (streams.empty())
            return {"Only a stream that the program creates can have a priority, so this changes "
                    "nothing. Move the work to a new stream first."};
        edit::apply(edit::Prioritise{{streams.begin(), streams.end()}}, m_program);
        return {.assumes = "Other kernels' blocks are short, since a running block is not stopped.",
                .code = "cudaDeviceGetStreamPriorityRange(&low, &high);\n"
                        "cudaStreamCreateWithPriority(&stream, cudaStreamNonBlocking, high);",
                .idiom = Idiom::Priority};
    }

    /// Work that is cut into chunks already is cut anew. Else the busiest stream's is split.
    Applied cut()
    {
        constexpr Index mostOwnStreams = 32;
        // Each takes about 700 bytes until the report is made. A larger trace may grow fourfold.
        const std::size_t mostAdded = std::max<std::size_t>(500'000, 3 * m_program.tasks.size());
        std::vector<double> busy(m_program.streams.size());
        for (const Index task : m_chosen.tasks)
            busy[m_program.tasks[task].stream] +=
                isMigration(task) ? 0 : m_program.tasks[task].time;
        const auto stream = static_cast<Index>(std::ranges::max_element(busy) - busy.begin());
        const Index only = m_change.target.kind == Target::Kind::All ? none : stream;
        const Index chunks = m_change.chunks != 0 ? m_change.chunks : m_change.streams;
        const Index streams = m_change.streams != 0 ? m_change.streams : mostOwnStreams;
        edit::Split split = splitOf(stream, chunks, std::min(streams, chunks), m_model);
        split.within = {m_change.scope.operations};
        const std::string tooMany =
            fmt::format("That would add more than the limit of {}, so this changes nothing. Use "
                        "fewer chunks, or a shorter part of the trace.",
                        formatCount(static_cast<std::int64_t>(mostAdded), "operation"));

        double pipelined = 0;
        for (const Pipeline& pipeline : findPipelines(m_program)) {
            const Index first = m_program.steps[pipeline.chunks.front().front()].task;
            if ((only == none || pipeline.uses(only)) && split.within.has(first, m_program))
                pipelined += pipeline.time;
        }
        constexpr const char* code = "for (c = 0; c < chunks; ++c) {\n"
                                     "    s = stream[c % streams];\n"
                                     "    upload(c, s);  launch(c, s);  download(c, s);\n}";
        if (pipelined > busy[stream] / 4) {
            const edit::Rechunk anew{only, m_change.chunks, m_change.streams, split.multiprocessors,
                                     split.within};
            if (!applyWithin(mostAdded, anew, m_program))
                return {tooMany};
            return {.assumes = "The same data is cut evenly anew.",
                    .doubt = cutsData,
                    .code = code,
                    .idiom = Idiom::UseStreams};
        }
        const std::size_t before = m_program.streams.size();
        if (!applyWithin(mostAdded, split, m_program))
            return {tooMany};
        if (m_program.streams.size() == before)
            return {"No stream here has long copies and kernels that could be cut into chunks, so "
                    "this changes nothing."};
        return {.assumes = "The copies become asynchronous and from pinned memory.",
                .doubt = cutsData,
                .code = code,
                .idiom = Idiom::UseStreams};
    }

    Applied reorder()
    {
        const bool byChunk = m_change.word == "depth";
        const std::vector<Step> before = m_program.steps;
        edit::apply(
            edit::Reorder{byChunk ? edit::IssueOrder::ChunkByChunk : edit::IssueOrder::StageByStage,
                          {m_change.scope.operations}},
            m_program);
        if (before == m_program.steps)
            return {"The work is in that order already, or syncs and events hold each call in its "
                    "place, so this changes nothing."};
        return {.assumes = "No call passes a sync or a wait.",
                .doubt = issuesSooner,
                .code =
                    byChunk
                        ? "for (c...) { upload(c); launch(c); download(c); }"
                        : "for (c...) upload(c);  for (c...) launch(c);  for (c...) download(c);"};
    }

    Applied capture()
    {
        const auto graphs = [&] {
            return std::ranges::count(m_program.steps, Action::GraphLaunch, &Step::action);
        };
        // Calls that submit nothing would break a run of the chosen ones.
        for (Index index = 0; const Step& step : m_program.steps) {
            if (step.action == Action::Other && step.task == none)
                m_chosen.steps.push_back(index);
            ++index;
        }
        const edit::Capture capture{stepsThat([](const Step& step) {
            const bool fits = step.action == Action::Launch || step.action == Action::AsyncCopy ||
                              step.action == Action::Memset || step.action == Action::Other;
            const bool isThrottled = step.awaits == Await::Task && step.awaitsFirst;
            return fits && (step.awaits == Await::Nothing || isThrottled) &&
                   step.work < hostPause && step.cost.value_or(0) < hostPause;
        })};
        const Doubt doubt = doubtOfGraphs(capture.steps, m_program);
        const auto before = graphs();
        if (!m_base.original()->calls.empty())
            edit::apply(capture, m_program);
        if (graphs() == before)
            return lacking("run of launches that a graph could hold");
        return {.assumes = "The graphs are built before the work, and the host's work between the "
                           "launches goes too.",
                .doubt = doubt,
                .code = "cudaStreamBeginCapture(stream, mode);  /* launches */  "
                        "cudaStreamEndCapture(stream, &graph);\n"
                        "cudaGraphInstantiate(&exec, graph);  cudaGraphLaunch(exec, stream);",
                .idiom = Idiom::Graph};
    }

    Applied leaveOut()
    {
        // Each GPU's part of a collective spins until all the others' have started.
        const auto communicates = [&](Index task) {
            const Index name = m_program.tasks[task].name;
            return name != none && isCollective(m_program.names[name]);
        };
        const std::vector<Index> all = choose({}, {}, m_base, m_program).tasks;
        const auto gone = std::ranges::count_if(m_chosen.tasks, communicates);
        if (gone > 0 && gone < std::ranges::count_if(all, communicates) &&
            m_change.target.kind != Target::Kind::Name)
            return {"The other GPUs would wait for ever for this part of a collective, so this "
                    "changes nothing. Leave out all kernels of its name instead."};
        const auto isOnGpu = [&](Index task) {
            return m_program.tasks[task].kind != TaskKind::HostFunction;
        };
        if (std::ranges::count_if(m_chosen.tasks, isOnGpu) == std::ranges::count_if(all, isOnGpu))
            return {"That would leave the GPU no work at all, so this changes nothing."};
        const bool isOfCalls = m_chosen.tasks.empty();
        edit::apply(edit::Unblock{isOfCalls ? m_chosen.steps : std::vector<Index>()}, m_program);
        edit::apply(edit::Remove{m_chosen.tasks}, m_program);
        return {.doubt = {"Does nothing else need that work?", false}};
    }

    const Change& m_change;
    const WhatIfBase& m_base;
    Lifted& m_model;
    Program& m_program;
    Chosen m_chosen;
};

} // namespace

Applied applyEdit(const Change& change, const WhatIfBase& base, Edited& edited)
{
    Program& program = edited.model.program;
    const bool isScaling = change.kind == ChangeKind::KernelTime ||
                           change.kind == ChangeKind::CopyTime ||
                           change.kind == ChangeKind::HostTime;
    const Program before = isScaling || program.accesses.empty() ? Program() : program;
    Applied applied = Changer(change, base, edited.model).apply();
    if (isScaling || !applied.refusal.empty())
        return applied;
    const bool isChecked =
        !before.accesses.empty() && (before.knowsAllWaits || loosensOrder({&applied.doubt, 1}));
    const Harm harm = isChecked ? DataOrder(before).harmIn(program) : Harm();
    if (harm.isReversal) {
        program = before;
        return {fmt::format("That would change the result, since {} So this changes nothing.",
                            describeNeed(harm.conflicts.front(), before))};
    }
    const auto isInScope = [&](Index task) {
        return edit::Within{change.scope.operations}.has(task, program);
    };
    applied.check =
        harm.conflicts.empty()
            ? checkDoubts({&applied.doubt, 1}, before, program, isInScope)
            : SafetyCheck{Safety::Breaks,
                          "It makes a race: " + describeRace(harm.conflicts.front(), before)};
    return applied;
}

} // namespace core
