#pragma once
// A small program on a model of a GPU with gates, so that a check runs with no process.

#include "core/rerun/Check.h"
#include "core/rerun/Gatekeeper.h"
#include "core/trace/TraceBuilder.h"

#include <set>

namespace test {

struct ModelCall {
    enum Kind : std::uint8_t { Kernel, Download, Wait, Sync, Spin, Signal, Noise, Add, Count };
    Kind kind = Kernel;
    core::Index stream = 0;
    core::Index from = 0; ///< a buffer; for a wait, the stream whose work so far it waits for
    core::Index to = 0;
    core::Nanos arrival = 0; ///< before this time, its stream does not reach its gate

    bool isWork() const { return kind != Wait && kind != Sync; }
};
using ModelProgram = std::vector<ModelCall>;

/// By call: the earlier work that is sure to end before it starts.
inline std::vector<std::set<core::Index>> promisesOf(const ModelProgram& program)
{
    std::vector<std::set<core::Index>> before;
    std::map<core::Index, std::set<core::Index>> streams;
    std::set<core::Index> host;
    for (const ModelCall& call : program) {
        std::set<core::Index>& own = streams[call.stream];
        own.insert(host.begin(), host.end());
        before.push_back(own);
        if (call.kind == ModelCall::Wait)
            own.merge(std::set(streams[call.from]));
        else if (call.kind == ModelCall::Sync)
            host = own;
        else
            own.insert(static_cast<core::Index>(before.size() - 1));
    }
    return before;
}

inline bool isRace(const ModelProgram& program, core::Index one, core::Index other)
{
    const auto [first, second] = std::minmax(one, other);
    const auto writesInto = [](const ModelCall& writer, const ModelCall& user) {
        return writer.kind == ModelCall::Kernel && user.kind <= ModelCall::Download &&
               (writer.to == user.from || (user.kind == ModelCall::Kernel && writer.to == user.to));
    };
    return (writesInto(program[first], program[second]) ||
            writesInto(program[second], program[first])) &&
           !promisesOf(program)[second].contains(first);
}

class ModelGpu : core::rerun::Gates {
public:
    ModelGpu(const ModelProgram& program, const core::rerun::Plan& plan)
        : m_program(program), m_before(promisesOf(program)), m_keeper(plan, 0, *this), m_plan(plan)
    {
    }

    /// It is not whole if it hangs.
    core::rerun::Run run()
    {
        bool ends = true;
        for (const core::Index index : core::indicesOf(m_program).all()) {
            const ModelCall& call = m_program[index];
            if (call.isWork())
                issue(index);
            else if (call.kind == ModelCall::Sync)
                ends &= await(m_before[index],
                              m_before[index].empty() ? core::none - 1 : *m_before[index].rbegin());
        }
        ends &= await(m_issued, core::none);
        std::ranges::sort(m_log.work, {}, &core::rerun::Work::issued);
        return {m_log, ends, [] { return core::Trace(); }};
    }

    /// Its operations have the indices of the program's calls.
    static core::Trace traceOf(const ModelProgram& program)
    {
        core::TraceBuilder builder(core::TraceBuilder::Zero::IsATime);
        for (const core::Index index : core::indicesOf(program).all()) {
            builder.add(core::HostCall{index, index + 1, builder.name("call"), builder.thread({}),
                                       index + 1});
            builder.add(core::Operation{.start = index,
                                        .end = index + 1,
                                        .stream = builder.stream({}),
                                        .correlation = index + 1});
        }
        return std::move(builder).finish();
    }

private:
    void issue(core::Index index)
    {
        m_issued.insert(index);
        m_work[index] = {.name = core::rerun::inProcess(index + 1, 0),
                         .correlation = index + 1,
                         .stream = m_program[index].stream,
                         .issued = index};
        m_keeper.add(m_work[index], m_now);
        while (!holdsWork(m_plan.rules.order) && m_keeper.poll(m_now))
            m_now += tick;
    }

    bool await(const std::set<core::Index>& work, core::Index piece)
    {
        const core::Nanos limit = m_now + 10'000'000'000;
        m_keeper.beginWait(0, piece, m_now);
        for (; !std::ranges::includes(m_finished, work) && m_now < limit; m_now += tick)
            m_keeper.poll(m_now);
        m_keeper.endWait(0);
        return m_now < limit;
    }

    bool isReached(core::Index piece) const override
    {
        return m_now >= m_program[piece].arrival &&
               std::ranges::includes(m_finished, m_before[piece]);
    }
    bool hasEnded(core::Index piece) const override
    {
        return m_now > m_openedAt.at(piece) + tick && isReached(piece) &&
               (m_program[piece].kind != ModelCall::Spin || m_isSignalled);
    }
    void open(core::Index piece, bool hasRival, bool /*isForced*/) override
    {
        m_work[piece].ran = static_cast<core::Index>(m_openedAt.size());
        m_work[piece].hadRival = hasRival;
        m_openedAt[piece] = m_now;
        m_read[piece] = m_data[m_program[piece].to];
    }
    void finish(core::Index piece) override
    {
        static std::uint64_t noise = 0;
        const ModelCall& call = m_program[piece];
        core::rerun::Work& work = m_work[piece];
        m_isSignalled |= call.kind == ModelCall::Signal;
        if (call.kind == ModelCall::Kernel)
            m_data[call.to] = core::rerun::combined(core::rerun::combined(m_data[call.to], piece),
                                                    m_data[call.from]);
        else if (call.kind == ModelCall::Noise)
            m_data[call.to] = ++noise;
        else if (call.kind == ModelCall::Count) // with no atomics
            m_data[call.to] = m_read[piece] + 1;
        else if (call.kind == ModelCall::Add) // it rounds to a thousandth of the sum
            m_sums[call.to] = m_sums[call.to] * 1.001F + static_cast<float>(call.from);
        work.hasResult = call.kind == ModelCall::Download;
        work.result.hash = work.hasResult ? m_data[call.from] : 0;
        if (work.hasResult && m_sums.contains(call.from))
            work.result.add({reinterpret_cast<const char*>(&m_sums[call.from]), sizeof(float)});
        m_log.work.push_back(work);
        m_finished.insert(piece);
    }

    static constexpr core::Nanos tick = 50'000;
    const ModelProgram& m_program;
    std::vector<std::set<core::Index>> m_before;
    core::rerun::Gatekeeper m_keeper;
    const core::rerun::Plan& m_plan;
    std::map<core::Index, core::rerun::Work> m_work;
    std::map<core::Index, core::Nanos> m_openedAt;
    std::set<core::Index> m_issued;
    std::set<core::Index> m_finished;
    std::map<core::Index, std::uint64_t> m_data;
    std::map<core::Index, std::uint64_t> m_read; ///< by piece: its target, as it started
    std::map<core::Index, float> m_sums;
    core::rerun::Log m_log;
    core::Nanos m_now = 0;
    bool m_isSignalled = false;
};

inline core::Trace checked(const ModelProgram& program, int* runs = nullptr,
                           const std::vector<core::Race>& suspects = {})
{
    const core::rerun::Plan plain{{core::rerun::Order::AsIssued}};
    core::Trace trace = ModelGpu::traceOf(program);
    trace.possibleRaces = suspects;
    return checkForRaces(trace, ModelGpu(program, plain).run().log,
                         [&](const core::rerun::Plan& plan, const std::string&) {
                             if (runs != nullptr)
                                 ++*runs;
                             return ModelGpu(program, plan).run();
                         });
}

} // namespace test
