#pragma once
// Small random scenarios with threads, graphs and the default stream, and their races by brute
// force. It shares no code with the product: it tries every interleaving of the threads' calls, and
// follows CUDA's rules in each with sets of bits.

#include <fmt/format.h>

#include <array>
#include <bitset>
#include <optional>
#include <random>
#include <set>
#include <vector>

namespace test {

class RacyScenario {
public:
    explicit RacyScenario(unsigned seed) : m_random(seed)
    {
        m_text = "stream s3 non-blocking\nstream s4 non-blocking\n";
        if (below(3) == 0)
            addGraph();
        add(0, {Kind::Async, 1});
        addCalls(0, below(3));
        const std::size_t threads = below(3);
        for (std::size_t thread = 1; thread <= threads; ++thread) {
            m_text += fmt::format("thread t{}\n", thread);
            m_threads[0].push_back({Kind::Start, 0, thread});
            addCalls(thread, 1 + below(threads == 1 ? 5 : 3));
            m_text += "end\n";
            addCalls(0, below(threads == 1 ? 5 : 2));
        }
        for (std::size_t thread = 1; thread <= threads; ++thread) {
            m_text += fmt::format("host: join t{}\n", thread);
            m_threads[0].push_back({Kind::Join, 0, thread});
            addCalls(0, below(3));
        }
        addCalls(0, threads == 0 ? 12 : 1);
    }

    const std::string& text() const { return m_text; }
    bool hasThreads() const { return !m_threads[1].empty(); }

    /// The buffers with two uses, one of them a write, of which neither always ends first.
    std::set<std::string> racyBuffers() const
    {
        std::vector<Bits> always(m_uses.size(), Bits().set());
        explore({}, always);
        std::set<std::string> racy;
        for (std::size_t a = 0; a < m_uses.size(); ++a) {
            for (std::size_t b = 0; b < a; ++b) {
                if (m_uses[a].buffer == m_uses[b].buffer &&
                    (m_uses[a].writes || m_uses[b].writes) && !always[a][b] && !always[b][a])
                    racy.insert(fmt::format("b{}", m_uses[a].buffer));
            }
        }
        return racy;
    }

private:
    using Bits = std::bitset<64>; ///< by use
    enum class Kind {
        Async,
        BlockingDownload,
        PageableUpload, ///< by cudaMemcpy
        Work,
        Launch,
        Record,
        Wait,
        HostWait,
        SyncStream,
        SyncDevice,
        Free,
        Start,
        Join,
    };
    struct Use {
        std::size_t buffer;
        bool writes;
    };
    struct Call {
        Kind kind;
        std::size_t stream = 0; ///< 0 is the default one, 1 and 2 block, 3 and 4 do not
        std::size_t other = 0;  ///< an event or a thread
        std::size_t use = 0;    ///< the first
    };
    struct State {
        std::array<std::size_t, 3> next{};
        std::array<bool, 3> isStarted{true};
        std::array<Bits, 3> hosts{};
        std::array<Bits, 5> streams{};
        std::array<std::optional<Bits>, 2> events{};
        Bits graph{};
    };

    std::size_t below(std::size_t count) { return m_random() % count; }

    Use randomUse() { return {below(5), below(3) != 0}; }
    static std::string textOf(Use use)
    {
        return fmt::format("{} b{}", use.writes ? "writes" : "reads", use.buffer);
    }
    static std::string nameOf(std::size_t stream)
    {
        return stream == 0 ? "default" : fmt::format("s{}", stream);
    }

    void addGraph()
    {
        m_text += "graph g\n";
        std::array<std::vector<std::size_t>, 3> branches;
        for (std::size_t node = 0; node < 4; ++node) {
            const std::size_t branch = below(3);
            for (std::size_t earlier = 0; earlier < node; ++earlier) {
                if (below(3) == 0) {
                    m_text += fmt::format("  n{}: wait n{}\n", branch, earlier);
                    branches[branch].push_back(earlier);
                }
            }
            m_nodes.emplace_back(Use{below(5), below(3) == 0}, branches[branch]);
            m_text += fmt::format("  n{0}: {1} {2}us {3}\n  n{0}: record n{4}\n", branch,
                                  node > 0 && below(4) == 0 ? "function" : "kernel",
                                  100 + below(900), textOf(m_nodes.back().first), node);
            branches[branch] = {node};
        }
        m_text += "end\n";
    }

    void addCalls(std::size_t thread, std::size_t count)
    {
        using enum Kind;
        constexpr std::array kinds{
            Async,          Async,      Async,      Record,   Record,     Record,
            Wait,           Wait,       Wait,       HostWait, Work,       Launch,
            PageableUpload, SyncStream, SyncStream, Free,     SyncDevice, BlockingDownload};
        for (; count > 0; --count) {
            const Kind kind = kinds[below(kinds.size())];
            const std::size_t stream =
                kind == PageableUpload || kind == BlockingDownload ? 0 : below(5);
            add(thread, {kind == Launch && (m_nodes.empty() || m_uses.size() > 30) ? Async : kind,
                         stream, below(2)});
        }
    }

    void add(std::size_t thread, Call call)
    {
        constexpr std::array asynchronous{
            "kernel 700us share=40%", "upload 4MB",          "memset 9MB",
            "download 2MB pageable",  "upload 3MB pageable", "function 300us"};
        call.use = m_uses.size();
        const auto use = [this] { return textOf(m_uses.emplace_back(randomUse())); };
        const std::string stream = nameOf(call.stream);
        std::string line;
        switch (call.kind) {
        case Kind::Async:
            line =
                fmt::format("{}: {} ", stream, asynchronous[m_threads[0].empty() ? 0 : below(6)]);
            line += use();
            break;
        case Kind::BlockingDownload: line = "host: download 1MB " + use(); break;
        case Kind::PageableUpload:
            line = fmt::format("host: upload {} pageable ", below(2) == 0 ? "1kB" : "5MB");
            line += use();
            break;
        case Kind::Work: line = "host: work 400us " + use(); break;
        case Kind::Launch:
            line = stream + ": launch g";
            for (const auto& node : m_nodes)
                m_uses.push_back(node.first);
            break;
        case Kind::Record: line = fmt::format("{}: record e{}", stream, call.other); break;
        case Kind::Wait: line = fmt::format("{}: wait e{}", stream, call.other); break;
        case Kind::HostWait: line = fmt::format("host: wait e{}", call.other); break;
        case Kind::SyncStream: line = "host: sync " + stream; break;
        case Kind::SyncDevice: line = "host: sync"; break;
        case Kind::Free: line = "host: allocate 8MB\nhost: free"; break;
        case Kind::Start:
        case Kind::Join: break;
        }
        m_text += line + '\n';
        m_threads[thread].push_back(call);
    }

    /// What the stream's next work waits for. Work in the default stream waits for the blocking
    /// ones, and `put` makes them wait for it.
    static Bits tailOf(const State& state, std::size_t stream)
    {
        return stream == 0 ? state.streams[0] | state.streams[1] | state.streams[2]
                           : state.streams[stream];
    }
    static void put(State& state, std::size_t stream, const Bits& end)
    {
        for (std::size_t each = stream; each <= (stream == 0 ? 2 : stream); ++each)
            state.streams[each] |= end;
    }

    void make(const Call& call, std::size_t thread, State& state, std::vector<Bits>& always) const
    {
        Bits& host = state.hosts[thread];
        const auto run = [&](std::size_t use, Bits before) {
            always[use] &= before;
            return before.set(use);
        };
        const Bits ready = tailOf(state, call.stream) | host;
        std::optional<Bits>& event = state.events[call.other % 2];
        switch (call.kind) {
        case Kind::Async: put(state, call.stream, run(call.use, ready)); break;
        case Kind::BlockingDownload: put(state, 0, host = run(call.use, ready)); break;
        case Kind::PageableUpload:
            put(state, 0, run(call.use, ready));
            host = m_uses[call.use].writes ? ready : run(call.use, ready);
            break;
        case Kind::Work: host = run(call.use, host); break;
        case Kind::Launch: {
            const Bits start = ready | state.graph;
            std::vector<Bits> ends;
            for (const auto& [use, edges] : m_nodes) {
                Bits before = start;
                for (const std::size_t earlier : edges)
                    before |= ends[earlier];
                state.graph |= ends.emplace_back(run(call.use + ends.size(), before));
            }
            put(state, call.stream, state.graph);
            break;
        }
        case Kind::Record: put(state, call.stream, event.emplace(ready)); break;
        case Kind::Wait:
            if (event)
                put(state, call.stream, ready | *event);
            break;
        case Kind::HostWait: host |= event.value_or(Bits()); break;
        case Kind::SyncStream: host = ready; break;
        case Kind::SyncDevice:
            for (const Bits& stream : state.streams)
                host |= stream;
            break;
        case Kind::Free: break;
        case Kind::Start:
            state.isStarted[call.other] = true;
            state.hosts[call.other] = host;
            break;
        case Kind::Join: host |= state.hosts[call.other]; break;
        }
    }

    /// `always` keeps, for each use, those that have ended before it in every interleaving.
    void explore(const State& state, std::vector<Bits>& always) const
    {
        const auto hasEnded = [&](std::size_t thread) {
            return state.next[thread] == m_threads[thread].size();
        };
        for (std::size_t thread = 0; thread < m_threads.size(); ++thread) {
            if (!state.isStarted[thread] || hasEnded(thread))
                continue;
            const Call& call = m_threads[thread][state.next[thread]];
            if (call.kind == Kind::Join && !hasEnded(call.other))
                continue;
            State further = state;
            ++further.next[thread];
            make(call, thread, further, always);
            explore(further, always);
        }
    }

    std::mt19937 m_random;
    std::string m_text;
    std::array<std::vector<Call>, 3> m_threads;
    std::vector<Use> m_uses;
    std::vector<std::pair<Use, std::vector<std::size_t>>>
        m_nodes; ///< with the nodes that each awaits
};

} // namespace test
