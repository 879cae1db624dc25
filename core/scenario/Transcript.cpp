#include "core/scenario/Transcript.h"

#include "core/engine/Simulator.h"
#include "core/lift/Slice.h"
#include "core/scenario/Rolling.h"
#include "core/source/Script.h"
#include "core/trace/Names.h"

#include <cmath>
#include <fmt/format.h>
#include <set>
#include <utility>

namespace core::scenario {
namespace {

/// The host's time is carried on until it adds up to this much, so that few lines are needed.
constexpr double leastWork = 3000;

constexpr const char* takeLess = "Choose a phase, one step or a shorter stretch of time.";

std::string labelOf(std::string_view kernel)
{
    std::string label = shortKernelName(kernel).substr(0, 48);
    std::ranges::replace_if(
        label, [](unsigned char c) { return c >= 0x80 || std::isalnum(c) == 0; }, '_');
    return label.empty() || std::isdigit(static_cast<unsigned char>(label[0])) != 0 ? '_' + label
                                                                                    : label;
}

/// Names events so that a loop's turns use the same names: each takes the first that is free.
class EventNames {
public:
    void expectWait(Index key) { ++m_waits[key]; }
    bool isAwaited(Index key) const { return m_waits.contains(key); }

    std::string record(Index key)
    {
        const Index slot = m_slots[key] =
            m_free.empty() ? m_count++ : m_free.extract(m_free.begin()).value();
        return fmt::format("e{}", slot + 1);
    }

    /// Empty if it has not been recorded.
    std::string wait(Index key)
    {
        const auto slot = m_slots.find(key);
        if (slot == m_slots.end())
            return {};
        if (--m_waits[key] == 0)
            m_free.insert(slot->second);
        return fmt::format("e{}", slot->second + 1);
    }

private:
    std::map<Index, Index> m_waits; ///< that are still to come
    std::map<Index, Index> m_slots;
    std::set<Index> m_free;
    Index m_count = 0;
};

class Transcriber {
public:
    Transcriber(const Program& program, const Profile& gpu, std::vector<bool> isOnGpu)
        : m_program(program),
          m_gpu(gpu),
          m_occupancy(gpu, program.grids),
          m_isOnGpu(std::move(isOnGpu)),
          m_numbers(program.streams.size(), none),
          m_threads(program.threads.size())
    {
        // Events are known by their steps, and the ends of tasks by indices that follow those.
        for (const Step& step : program.steps) {
            if (step.waitsFor != none)
                m_events.expectWait(step.awaits == Await::Task ? keyOf(step.waitsFor)
                                                               : step.waitsFor);
        }
        for (const Task& task : program.tasks) {
            for (const Edge& edge : program.edges[task.edges]) {
                if (program.tasks[edge.task].stream != task.stream)
                    m_events.expectWait(keyOf(edge.task));
            }
        }
    }

    /// With `asOne`, all threads' calls go in one, in their order.
    std::vector<std::string> finish(bool asOne) &&
    {
        for (const Step& step : m_program.steps)
            add(step, m_threads[asOne ? 0 : step.thread]);
        std::vector<std::string> lines = declarations();
        for (std::size_t graph = 0; graph < m_graphs.size(); ++graph)
            append(lines, fmt::format("graph g{}", graph + 1), std::move(m_graphs[graph]));
        std::erase_if(m_threads, [](const ThreadText& thread) { return thread.lines.empty(); });
        for (std::size_t thread = 0; thread < m_threads.size(); ++thread)
            append(lines, m_threads.size() > 1 ? fmt::format("thread t{}", thread + 1) : "",
                   std::move(m_threads[thread].lines));
        return lines;
    }

private:
    struct ThreadText {
        std::vector<FlatLine> lines{};
        double work = 0; ///< that is not written yet
    };

    static void append(std::vector<std::string>& text, const std::string& opening,
                       std::vector<FlatLine> lines)
    {
        evenOut(lines);
        if (!opening.empty())
            text.push_back(opening);
        for (const std::string& line : rolled(lines))
            text.push_back(opening.empty() ? line : "  " + line);
        if (!opening.empty())
            text.emplace_back("end");
    }

    Index keyOf(Index task) const { return static_cast<Index>(m_program.steps.size()) + task; }
    bool isKept(Index stream) const { return stream != none && m_isOnGpu[stream]; }

    FlatLine lineOn(Index stream, std::string verb)
    {
        if (m_program.streams[stream].kind == StreamKind::Default)
            return {.target = std::string(defaultStreamName), .verb = std::move(verb)};
        if (m_numbers[stream] == none) {
            m_numbers[stream] = static_cast<Index>(m_used.size());
            m_used.push_back(stream);
        }
        return {.number = m_numbers[stream], .verb = std::move(verb)};
    }

    std::vector<std::string> declarations() const
    {
        int lowest = std::numeric_limits<int>::min();
        for (const Index stream : indicesOf(m_program.streams).all())
            lowest = isKept(stream) ? std::max(lowest, m_program.streams[stream].priority) : lowest;
        std::vector<std::string> lines;
        if (m_program.queues)
            lines.push_back(fmt::format("queues {}", *m_program.queues));
        for (const Index index : m_used) {
            const Stream& stream = m_program.streams[index];
            const std::string options =
                fmt::format("{}{}", stream.kind == StreamKind::Blocking ? "" : " non-blocking",
                            stream.priority < lowest ? " high-priority" : "");
            if (!options.empty())
                lines.push_back(fmt::format("stream s[{}]{}", m_numbers[index], options));
        }
        return lines;
    }

    FlatLine lineOf(const Task& task)
    {
        constexpr EnumNames<TaskKind, 6> verbs{
            {"kernel", "upload", "download", "copy", "memset", "function"}};
        FlatLine line = lineOn(task.stream, std::string(verbs[task.kind]));
        const bool crosses = task.kind == TaskKind::Upload || task.kind == TaskKind::Download;
        // A prediction adds a kernel's start again.
        const double start = m_gpu.hardware.isIdeal || crosses ? 0 : KernelRate().start;
        line.amount = (crosses || task.kind == TaskKind::Memset) && task.bytes > 0
                          ? Quantity{static_cast<double>(task.bytes), 1}
                          : Quantity{std::max({task.time - start, task.time / 2, 1.0}), 0, 1};
        if (task.isPageable() && crosses)
            line.options = " pageable";
        if (task.kind == TaskKind::Kernel) {
            if (const std::string label =
                    task.name == none ? "kernel" : labelOf(m_program.names[task.name]);
                label != "kernel")
                line.verb += ' ' + label;
            if (const double share =
                    std::max(1.0, std::floor(100 * m_occupancy.demandOf(task).share + 0.01));
                share < 100)
                line.options = fmt::format(" share={}%", share);
        }
        return line;
    }

    void addTasks(const Step& step, std::vector<FlatLine>& lines)
    {
        for (Index index = step.task; index != none; index = m_program.tasks[index].next) {
            const Task& task = m_program.tasks[index];
            if (!isKept(task.stream))
                continue;
            for (const Edge& edge : m_program.edges[task.edges]) {
                if (m_program.tasks[edge.task].stream == task.stream)
                    continue;
                if (const std::string event = m_events.wait(keyOf(edge.task)); !event.empty())
                    lines.push_back(lineOn(task.stream, "wait " + event));
            }
            FlatLine& line = lines.emplace_back(lineOf(task));
            if (step.action == Action::BlockingCopy &&
                (task.kind == TaskKind::Upload || task.kind == TaskKind::Download))
                line.options += " blocking";
            else if (step.awaits == Await::OwnTask && !task.isPageable())
                lines.push_back(syncOf(task.stream));
            if (m_events.isAwaited(keyOf(index)))
                lines.push_back(lineOn(task.stream, "record " + m_events.record(keyOf(index))));
        }
    }

    FlatLine syncOf(Index stream)
    {
        FlatLine line = lineOn(stream, "sync");
        line.verb += line.number == none ? " default" : "";
        line.target = "host";
        return line;
    }

    /// Launches whose nodes are alike are of one graph, which takes the times of the first.
    void addLaunch(const Step& step, std::vector<FlatLine>& lines)
    {
        std::vector<FlatLine> nodes;
        addTasks(step, nodes);
        std::string outline;
        for (FlatLine& node : nodes) {
            outline += fmt::format("{} {};", node.number, node.verb);
            node.options = node.options.starts_with(" share") ? node.options : "";
        }
        if (nodes.empty() || !isKept(step.stream))
            return;
        const std::size_t graph = m_outlines.try_emplace(outline, m_graphs.size()).first->second;
        if (graph == m_graphs.size())
            m_graphs.push_back(std::move(nodes));
        lines.push_back(lineOn(step.stream, fmt::format("launch g{}", graph + 1)));
    }

    void addAwait(const Step& step, std::vector<FlatLine>& lines)
    {
        if (step.awaits == Await::Device && (step.stream == none || isKept(step.stream))) {
            lines.push_back({.target = "host", .verb = "sync"});
        } else if (step.awaits == Await::Stream && isKept(step.stream)) {
            lines.push_back(syncOf(step.stream));
        } else if (step.waitsFor != none &&
                   (step.awaits == Await::Event || step.awaits == Await::Task)) {
            if (const std::string event = m_events.wait(
                    step.awaits == Await::Task ? keyOf(step.waitsFor) : step.waitsFor);
                !event.empty())
                lines.push_back({.target = "host", .verb = "wait " + event});
        }
    }

    void add(const Step& step, ThreadText& thread)
    {
        const auto index = static_cast<Index>(&step - m_program.steps.data());
        std::vector<FlatLine> lines;
        if (step.awaitsFirst)
            addAwait(step, lines);
        if (step.action == Action::GraphLaunch)
            addLaunch(step, lines);
        else
            addTasks(step, lines);
        if (step.action == Action::RecordEvent && isKept(step.stream) && m_events.isAwaited(index))
            lines.push_back(lineOn(step.stream, "record " + m_events.record(index)));
        if (const std::string event = step.action == Action::WaitEvent && isKept(step.stream)
                                          ? m_events.wait(step.waitsFor)
                                          : "";
            !event.empty())
            lines.push_back(lineOn(step.stream, "wait " + event));
        if (!step.awaitsFirst)
            addAwait(step, lines);

        // The model gives each line's call its usual cost. What a call took beyond that is work.
        const double usual = lines.empty()                        ? 0
                             : step.action == Action::GraphLaunch ? never
                             : step.task != none                  ? m_gpu.traced.launchCall
                                                                  : m_gpu.traced.syncCall;
        thread.work += (m_hasBegun ? step.work : 0) + std::max(0.0, step.cost.value_or(0) - usual);
        if (lines.empty() || (!m_hasBegun && step.task == none)) {
            thread.work = m_hasBegun ? thread.work : 0;
            std::ranges::copy_if(lines, std::back_inserter(thread.lines),
                                 [](const FlatLine& line) { return line.target != "host"; });
            return;
        }
        if (std::exchange(m_hasBegun, true) && thread.work >= leastWork)
            thread.lines.push_back(
                {.target = "host", .verb = "work", .amount = Quantity{thread.work, 0, 1}});
        thread.work = 0;
        std::ranges::move(lines, std::back_inserter(thread.lines));
    }

    const Program& m_program;
    const Profile& m_gpu;
    Occupancy m_occupancy;
    std::vector<bool> m_isOnGpu;  ///< by stream
    std::vector<Index> m_numbers; ///< by stream
    std::vector<Index> m_used;    ///< streams, by number
    EventNames m_events;
    std::vector<ThreadText> m_threads;
    std::vector<std::vector<FlatLine>> m_graphs;
    std::map<std::string, std::size_t> m_outlines;
    bool m_hasBegun = false; ///< what comes before the first GPU work is left out
};

/// Whether one thread submits work while another is inside a call. Else they only take turns.
bool threadsRunAtOnce(const Trace& trace, const Schedule& schedule, Indices calls)
{
    const HostCall* latest = nullptr;
    for (const Index index : calls.all()) {
        const HostCall& call = trace.calls[index];
        if (latest != nullptr && latest->thread != call.thread && latest->end > call.end &&
            schedule.calls[index].submitted != none)
            return true;
        if (schedule.calls[index].awaits != Await::Nothing &&
            (latest == nullptr || call.end > latest->end))
            latest = &call;
    }
    return false;
}

} // namespace

std::string transcribe(const Trace& trace, const Part& part, const std::string& about,
                       const Progress& progress)
{
    if (part.operations.empty())
        refuse(
            "There is no GPU work there to write as a scenario. Choose another part of the trace.");
    if (part.operations.size() > mostScenarioCalls)
        refuse(fmt::format("A scenario can hold {}, and this has more. {}",
                           formatCount(mostScenarioCalls, "call"), takeLess));
    progress.report(0, "Writing the scenario");
    const Schedule schedule(trace, progress);
    const Lifted lifted = lift(schedule, progress);

    std::vector<Nanos> busy(lifted.gpus.size());
    for (const Operation& op : part.operations.of(trace.operations))
        busy[schedule.gpuOf[op.stream]] += op.end - op.start + 1;
    const auto gpu = static_cast<Index>(std::ranges::max_element(busy) - busy.begin());
    std::vector<bool> isOnGpu(lifted.program.streams.size());
    for (const Index stream : indicesOf(lifted.program.streams).all())
        isOnGpu[stream] = schedule.gpuOf[stream] == gpu &&
                          lifted.program.streams[stream].kind != StreamKind::Migrations;

    const Profile& profile = lifted.gpus[gpu];
    std::vector<std::string> lines{
        "# " + printable(about),
        fmt::format("# {} times of {}, rounded and evened out.",
                    trace.origin == Origin::Predicted ? "Predicted" : "Measured",
                    printable(profile.device.name, 60))};
    if (busy.size() > 1)
        lines.emplace_back("# The other GPUs' work is left out.");
    const Slice slice(trace, lifted.program, part);
    std::ranges::move(Transcriber(slice.program(), profile, std::move(isOnGpu))
                          .finish(!threadsRunAtOnce(trace, schedule, part.calls)),
                      std::back_inserter(lines));
    std::string text = joinLines(lines);
    try {
        unroll(parse(text));
    } catch (const TextError& error) {
        refuse(fmt::format("This part of the trace does not fit in a scenario: {} {}",
                           error.remark().text.substr(0, error.remark().text.find(". ") + 1),
                           takeLess));
    }
    return text;
}

} // namespace core::scenario
