#include "core/source/Script.h"

#include "core/base/Units.h"
#include "core/source/Formula.h"
#include "core/source/SharedBuffers.h"

#include <cmath>
#include <fmt/format.h>
#include <set>
#include <utility>

namespace core {
namespace {

/// Bytes of statements gone through. Loops that give no calls count too, and so do long formulas.
constexpr std::size_t mostEffort = 20'000'000;
/// Of buffers, by `reads` and `writes`. The search for races compares them with each other.
constexpr std::size_t mostUses = 4 * mostScenarioCalls;

/// Gives each new name the next index.
class Numbering {
public:
    Index of(const std::string& name, std::vector<std::string>& names)
    {
        const auto [found, isNew] = m_indices.try_emplace(name, static_cast<Index>(names.size()));
        if (isNew)
            names.push_back(name);
        return found->second;
    }

    Index find(const std::string& name) const
    {
        const auto found = m_indices.find(name);
        return found == m_indices.end() ? none : found->second;
    }

private:
    std::map<std::string, Index> m_indices;
};

class Unroller {
public:
    Unroller(const HostCode& code, const UnrollOptions& options)
        : m_code(code), m_options(options), m_values(code.lineCount)
    {
        m_script.streams = {
            {code.isText ? std::string(defaultStreamName) : "", StreamKind::Default}};
        m_script.threads = {"main"};
        m_script.memory = code.buffers;
        m_script.isText = code.isText;
        m_script.coldKernel = code.coldKernel;
        m_script.rates = options.rates;
        for (const Buffer& buffer : code.buffers)
            m_buffers.of(buffer.name, m_script.buffers);
    }

    Script finish() &&
    {
        run(m_code.statements);
        if (!m_usesGpu)
            m_code.fail({std::max<Index>(m_code.lineCount, 1) - 1},
                        "expected some work for the GPU, such as 'A: kernel 3ms'.");
        joinAll({.where = {none}});
        m_script.calls.push_back({.verb = Verb::Sync, .where = {none}});
        m_script.allocated += m_allocations.peak;
        if (m_code.isText) {
            addSharedBuffers(m_script);
            warnOfIdleStreams();
            warnOfIdleEvents();
        }
        return std::move(m_script);
    }

private:
    struct Cost {
        std::size_t calls = 1;
        double time = 0;
        std::size_t uses = 0;
    };

    struct Allocations {
        std::vector<std::int64_t> totals{0}; ///< with each one that is not freed yet
        std::int64_t peak = 0;
    };

    Quantity valueOf(const Formula& formula) const { return evaluate(formula, m_values, m_code); }

    std::int64_t countOf(const Formula& formula) const
    {
        const Quantity count = valueOf(formula);
        if (!count.isPlain())
            m_code.fail(formula.where, "expected a plain number, with no unit.");
        return wholeOf(count.value);
    }

    KernelLaunch<std::int64_t> valueOf(const KernelLaunch<Formula>& launch) const
    {
        const auto& [items, steps, rounds, linkBytes] = launch.work;
        std::vector<std::int64_t> numbers(launch.numbers.size());
        std::ranges::transform(launch.numbers, numbers.begin(),
                               [this](const Formula& number) { return countOf(number); });
        return {launch.kernel,
                countOf(launch.blocks),
                countOf(launch.threads),
                std::move(numbers),
                {countOf(items), countOf(steps), countOf(rounds), countOf(linkBytes)},
                launch.padding};
    }

    std::string textOf(const Name& name) const
    {
        return name.index ? fmt::format("{}[{}]", name.base, countOf(*name.index)) : name.base;
    }

    void spend(const Statement& statement)
    {
        m_effort += statement.where.to - statement.where.from;
        if (m_effort > mostEffort)
            m_code.fail(statement.where, "the loops turn too often to unroll. Lower their counts.");
    }

    void run(const std::vector<Statement>& block)
    {
        for (const Statement& statement : block) {
            spend(statement);
            switch (statement.construct) {
            case Construct::Param:
            case Construct::Let: m_values[statement.where.line] = valueOf(statement.amount); break;
            case Construct::For: loop(statement); break;
            case Construct::If:
                run(valueOf(statement.amount).value != 0 ? statement.body : statement.otherwise);
                break;
            case Construct::Graph: makeGraph(statement); break;
            case Construct::Thread: startThread(statement); break;
            case Construct::Stream: declareStream(statement); break;
            case Construct::Queues: setQueues(statement); break;
            case Construct::FftPlan:
                m_script.fftPlans.push_back({countOf(statement.launch.numbers.at(0)),
                                             countOf(statement.launch.numbers.at(1)),
                                             streamOf(statement.stream)});
                break;
            case Construct::Call:
                statement.verb == Verb::Join ? join(statement) : add(statement);
                break;
            case Construct::Else:
            case Construct::End: break;
            }
        }
    }

    void loop(const Statement& statement)
    {
        const std::int64_t turns = countOf(statement.amount);
        if (turns < 0)
            m_code.fail(statement.amount.where, "expected a number of turns from 0 up.");
        for (m_turns.push_back(0); m_turns.back() < turns; ++m_turns.back()) {
            spend(statement);
            m_values[statement.where.line] = {static_cast<double>(m_turns.back())};
            run(statement.body);
            if (!m_code.isText && m_made > m_options.cutAfter)
                break;
        }
        m_turns.pop_back();
    }

    void makeGraph(const Statement& statement)
    {
        const std::string name = textOf(statement.name);
        if (!m_graphs.try_emplace(name, static_cast<Index>(m_script.graphs.size())).second)
            m_code.fail(statement.name.where,
                        fmt::format("there is a graph '{}' already.", printable(name, 40)));
        m_script.graphs.push_back({name});
        m_graphCosts.emplace_back();
        m_branches = {};
        m_recordedInGraph.clear();
        m_isInGraph = true;
        run(statement.body);
        m_isInGraph = false;
        if (std::ranges::none_of(m_script.graphs.back().nodes, givesWork, &Call::verb))
            m_code.fail(statement.where, "expected some work in this graph.");
    }

    void startThread(const Statement& statement)
    {
        const std::string name = textOf(statement.name);
        const auto thread = static_cast<Index>(m_script.threads.size());
        if (thread == mostThreads)
            m_code.fail(statement.where,
                        fmt::format("a scenario may have {} threads at most, since a run starts "
                                    "each of them. Give each one more work.",
                                    mostThreads));
        if (!m_running.try_emplace(name, thread).second)
            m_code.fail(
                statement.name.where,
                fmt::format(
                    "the thread '{}' is running already. Join it first, or give this one an index.",
                    printable(name, 40)));
        m_script.threads.push_back(name);
        m_script.calls.push_back(
            {.verb = Verb::Start, .where = statement.where, .turns = m_turns, .name = thread});
        m_thread = thread;
        Allocations outer = std::exchange(m_allocations, {});
        run(statement.body);
        m_script.allocated += std::exchange(m_allocations, std::move(outer)).peak;
        m_thread = 0;
    }

    void joinAll(Call call)
    {
        call.verb = Verb::Join;
        for (const auto& [name, thread] : std::exchange(m_running, {})) {
            call.name = thread;
            m_script.calls.push_back(call);
        }
    }

    void join(const Statement& statement)
    {
        if (statement.name.base.empty())
            joinAll({.where = statement.where});
        else if (const auto thread = m_running.extract(textOf(statement.name)))
            m_script.calls.push_back(
                {.verb = Verb::Join, .where = statement.where, .name = thread.mapped()});
        else
            m_code.fail(statement.name.where, "expected the name of a thread that is running.");
    }

    void setQueues(const Statement& statement)
    {
        const std::int64_t count = countOf(statement.amount);
        if (count < 1 || count > mostQueues || m_script.queues)
            m_code.fail(
                statement.where,
                fmt::format("expected one 'queues' line, with a number from 1 to {}.", mostQueues));
        m_script.queues = count;
    }

    void declareStream(const Statement& statement)
    {
        const std::size_t known = m_script.streams.size();
        const bool isLate =
            statement.isPerThread ? m_usedDefault : streamOf(statement.stream) < known;
        if (isLate)
            m_code.fail(
                statement.where,
                "a stream must be declared once, and before it is used. Move this line up.");
        if (statement.isPerThread) {
            m_defaultIsPerThread = true;
            return;
        }
        NamedStream& made = m_script.streams.back();
        made.kind = statement.isNonBlocking ? StreamKind::NonBlocking : StreamKind::Blocking;
        made.isUrgent = statement.isUrgent;
    }

    Index streamOf(const Name& name)
    {
        const bool isDefault = name.base == defaultStreamName;
        m_usedDefault |= isDefault;
        if (isDefault && !m_defaultIsPerThread)
            return 0;
        const bool isPerThread = isDefault || name.base == perThreadStreamName;
        const auto [found, isNew] =
            m_streams.try_emplace(isPerThread ? fmt::format("#{}", m_thread) : textOf(name),
                                  static_cast<Index>(m_script.streams.size()));
        if (isNew) {
            countStream(name);
            m_firstMentions.push_back(name.where);
            m_script.streams.push_back({.name = isPerThread     ? "of " + m_script.threads[m_thread]
                                                : m_code.isText ? found->first
                                                                : "",
                                        .isPerThread = isPerThread});
        }
        return found->second;
    }

    Index branchOf(const Name& name)
    {
        const std::string text = textOf(name);
        if (m_branches.find(text) == none)
            countStream(name);
        return m_branches.of(text, m_script.graphs.back().branches);
    }

    void countStream(const Name& name)
    {
        if (++m_streamCount > mostNamedStreams)
            m_code.fail(
                name.where,
                fmt::format("a scenario may have {0} at most. A GPU has up to {1} hardware queues, "
                            "so more streams only share those. Reuse them, as in s[i % {1}].",
                            formatCount(mostNamedStreams, "stream"), mostQueues));
    }

    /// Naming a stream makes it, so a slip of the finger gives a second one that does nothing.
    void warnOfIdleStreams()
    {
        std::vector<std::set<Verb>> verbs(m_script.streams.size());
        for (const Call& call : m_script.calls) {
            if (call.stream != none)
                verbs[call.stream].insert(call.verb);
        }
        for (Index stream = 1; stream < verbs.size(); ++stream) {
            const std::set<Verb>& own = verbs[stream];
            // One that waits for events and passes that on joins other streams.
            const bool isUsed = std::ranges::any_of(own, givesWork) || own.contains(Verb::Launch) ||
                                (own.contains(Verb::Wait) && own.size() > 1);
            if (!isUsed && m_warned.insert(m_firstMentions[stream].line).second)
                m_script.warnings.push_back(m_code.remark(
                    m_firstMentions[stream],
                    fmt::format("the stream '{}' never gets any work, so this line orders "
                                "nothing. Check its spelling and its capitals.",
                                printable(m_script.streams[stream].name, 40))));
        }
    }

    /// By line, since the last turns of a loop often record what no later one waits for.
    void warnOfIdleEvents()
    {
        std::set<Index> awaited;
        std::set<Index> usedLines;
        m_script.forEachCall([&](const Call& call) {
            if (call.verb == Verb::Wait || call.verb == Verb::AwaitEvent)
                awaited.insert(call.name);
        });
        m_script.forEachCall([&](const Call& call) {
            if (call.verb == Verb::Record && awaited.contains(call.name))
                usedLines.insert(call.where.line);
        });
        m_script.forEachCall([&](const Call& call) {
            if (call.verb == Verb::Record && !usedLines.contains(call.where.line) &&
                m_warned.insert(call.where.line).second)
                m_script.warnings.push_back(m_code.remark(
                    call.where,
                    fmt::format("nothing waits for the event '{}', so it orders nothing.",
                                printable(m_script.events[call.name], 40))));
        });
    }

    /// Sets the time, or else the size.
    void measure(const Statement& statement, Call& call) const
    {
        const Verb verb = statement.verb;
        const Quantity amount = valueOf(statement.amount);
        const bool takesSize = verb == Verb::Allocate || movesBytes(verb);
        const Where where = statement.amount.where;
        double bytes = 0;
        if (statement.amount.isInteger)
            bytes = amount.value *
                    static_cast<double>(call.pointers.empty()
                                            ? 1
                                            : m_code.buffers[call.pointers[0].buffer].type.bytes);
        else if (takesSize && amount.isSize())
            bytes = std::round(amount.value);
        else if (verb != Verb::Allocate && amount.isTime())
            call.time = amount.value;
        else
            m_code.fail(where, takesSize ? "expected a size with its unit, such as 100MB."
                                         : "expected a time with its unit, such as 3ms.");
        if (std::max(bytes, call.time) < 1 && (verb != Verb::Work || amount.value < 0))
            m_code.fail(where, amount.isSize() ? "expected a size of at least 1 byte."
                                               : "expected a time of at least 1ns.");
        if (m_code.isText && bytes > largestSize)
            m_code.fail(where, "a size may be 1TB at most.");
        if (takesSize && call.time > 0)
            bytes = std::clamp(call.time * speedOf(verb, m_options.rates), 1.0, 1e17);
        call.bytes = std::llround(bytes);
        if (!statement.share)
            return;
        const Quantity share = valueOf(*statement.share);
        if (!share.isPlain() || share.value < 1e-4 || share.value > 1 + 1e-9)
            m_code.fail(statement.share->where, "expected a share from 0.01% to 100%.");
        call.share = std::min(share.value, 1.0);
    }

    /// False for a wait that a graph leaves out.
    bool nameEvent(const Statement& statement, Call& call)
    {
        const std::string name = textOf(statement.name);
        // A graph's events are its own, as those of a capture are.
        call.name = m_events.of(m_isInGraph ? m_script.graphs.back().name + '.' + name : name,
                                m_script.events);
        if (!m_isInGraph || (call.verb == Verb::Wait && m_recordedInGraph.contains(call.name)))
            return true;
        if (call.verb == Verb::Record) {
            m_recordedInGraph.insert(call.name);
            return true;
        }
        if (m_warned.insert(call.where.line).second)
            m_script.warnings.push_back(m_code.remark(
                statement.name.where,
                fmt::format("this graph has not recorded '{}' yet, so it does not wait.",
                            printable(name, 40))));
        return false;
    }

    Cost launch(const Statement& statement, Call& call) const
    {
        const auto graph = m_graphs.find(textOf(statement.name));
        if (graph == m_graphs.end())
            m_code.fail(statement.name.where,
                        "expected the name of a graph that is made above this line.");
        call.name = graph->second;
        return m_graphCosts[call.name];
    }

    void add(const Statement& statement)
    {
        const Verb verb = statement.verb;
        Call call{.verb = verb,
                  .where = statement.where,
                  .turns = m_turns,
                  .thread = m_thread,
                  .isPageable = statement.isPageable,
                  .isBlocking = statement.isBlocking};
        if (!statement.stream.base.empty())
            call.stream = m_isInGraph ? branchOf(statement.stream) : streamOf(statement.stream);
        for (const auto& [buffer, offset] : statement.pointers)
            call.pointers.push_back({buffer, countOf(offset)});
        Cost cost;
        if (verb == Verb::Fft || !statement.launch.kernel.empty()) {
            call.launch = valueOf(statement.launch);
            call.name =
                statement.name.index ? static_cast<Index>(countOf(*statement.name.index)) : none;
        } else if (givesWork(verb) || verb == Verb::Work || verb == Verb::Allocate) {
            measure(statement, call);
            const char* unnamed = verb == Verb::Kernel ? "kernel"
                                  : verb == Verb::Work ? "work"
                                                       : "function";
            if (m_code.isText)
                call.name = m_labels.of(statement.name.base.empty() ? unnamed : statement.name.base,
                                        m_script.labels);
            const double speed =
                verb == Verb::Upload || verb == Verb::Download ? idealLinkSpeed : idealMemorySpeed;
            cost.time = call.time > 0 ? call.time : static_cast<double>(call.bytes) / speed;
        } else if (verb == Verb::Launch) {
            cost = launch(statement, call);
        } else if (verb != Verb::Sync && verb != Verb::Free && !nameEvent(statement, call)) {
            return;
        }
        noteAllocation(call);
        for (const BufferUse& use : statement.uses) {
            const std::int64_t first = countOf(use.first);
            call.uses.push_back({first, first + countOf(use.count),
                                 m_buffers.of(textOf(use.buffer), m_script.buffers), use.writes,
                                 use.isPiecewise || movesBytes(verb)});
        }
        cost.uses += call.uses.size();
        charge(cost, call);
        (m_isInGraph ? m_script.graphs.back().nodes : m_script.calls).push_back(std::move(call));
    }

    void noteAllocation(const Call& call)
    {
        auto& [totals, peak] = m_allocations;
        if (call.verb == Verb::Allocate)
            peak = std::max(peak, totals.emplace_back(totals.back() + call.bytes));
        else if (call.verb == Verb::Free && totals.size() == 1)
            m_code.fail(call.where, "expected a 'host: allocate' in this thread before this line.");
        else if (call.verb == Verb::Free)
            totals.pop_back();
    }

    void charge(Cost cost, const Call& call)
    {
        ++m_made;
        m_total.calls += cost.calls;
        m_total.uses += cost.uses;
        if (m_isInGraph) {
            m_graphCosts.back().calls += cost.calls;
            m_graphCosts.back().uses += cost.uses;
            m_graphCosts.back().time += cost.time;
        } else {
            m_total.time += cost.time;
            m_usesGpu |=
                call.verb == Verb::Launch || (givesWork(call.verb) && call.verb != Verb::Function);
        }
        // Built code has other limits, and its refusal names the settings to change.
        if (!m_code.isText)
            return;
        if (m_total.calls > mostScenarioCalls)
            m_code.fail(
                call.where,
                fmt::format(
                    "here the scenario passes the limit of {}. Lower the counts of its loops.",
                    formatCount(mostScenarioCalls, "call")));
        if (m_total.uses > mostUses)
            m_code.fail(
                call.where,
                fmt::format("here the scenario passes the limit of {} of buffers. Name "
                            "fewer in 'reads' and 'writes', or lower the counts of its loops.",
                            formatCount(mostUses, "use")));
        if (m_total.time > m_options.longest)
            m_code.fail(
                call.where,
                fmt::format("here the work adds up to more than {}, the limit for {}. Use shorter "
                            "times or smaller sizes.",
                            formatDuration(std::llround(m_options.longest)),
                            m_options.longest < longestPrediction ? "a run on a GPU"
                                                                  : "a prediction"));
    }

    const HostCode& m_code;
    const UnrollOptions& m_options;
    Script m_script;
    std::vector<Quantity> m_values;
    std::size_t m_effort = 0;
    std::size_t m_made = 0; ///< calls and nodes
    Cost m_total{0};
    bool m_usesGpu = false;
    std::vector<Index> m_turns;

    Index m_thread = 0;
    std::map<std::string, Index> m_running; ///< the threads that are not joined yet
    Allocations m_allocations;              ///< of this thread

    std::map<std::string, Index> m_streams;
    std::vector<Where> m_firstMentions{Where()}; ///< by stream
    std::size_t m_streamCount = 0;               ///< with the branches of graphs
    bool m_usedDefault = false;
    bool m_defaultIsPerThread = false;
    Numbering m_labels;
    Numbering m_events;
    Numbering m_buffers;

    std::map<std::string, Index> m_graphs;
    std::vector<Cost> m_graphCosts; ///< of one launch
    bool m_isInGraph = false;
    Numbering m_branches;
    std::set<Index> m_recordedInGraph;
    std::set<Index> m_warned; ///< lines
};

} // namespace

Script unroll(const HostCode& code, const UnrollOptions& options)
{
    return Unroller(code, options).finish();
}

} // namespace core
