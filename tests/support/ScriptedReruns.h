#pragma once
// Stands in for the shim and the program in a trial. Each rerun is the recorded run again, faster
// if it is altered, and then as a test changes it.

#include "core/trace/CallType.h"
#include "core/trial/Trial.h"

namespace test {

class ScriptedReruns {
public:
    using Plan = core::rerun::Plan;
    using Run = core::rerun::Run;

    explicit ScriptedReruns(core::Trace recorded) : m_recorded(std::move(recorded)) {}

    static bool isAltered(const Plan& plan)
    {
        return !plan.alterations.empty() || !plan.variables.empty();
    }
    /// A call is named by its index.
    static core::rerun::Name nameOf(core::Index call)
    {
        return core::rerun::inProcess(call + 1, 0);
    }
    static core::Index callOf(core::rerun::Name name)
    {
        return static_cast<core::Index>((name >> 8U) - 1);
    }

    core::Reruns tried(core::Causes causes = {})
    {
        result = tryCures(m_recorded, runOf({}), causes, 3,
                          [this](const Plan& plan, const std::string&) {
                              plans.push_back(plan);
                              Run run = runOf(plan);
                              change(plan, run);
                              return run;
                          });
        return *result.reruns;
    }

    std::function<void(const Plan&, Run&)> change = [](const Plan&, Run&) {};
    core::Nanos speedUp = 2;
    std::vector<Plan> plans;
    core::Trace result;

private:
    core::rerun::Log logOf(const Plan& plan) const
    {
        core::rerun::Log log;
        for (const core::Index index : indicesOf(m_recorded.calls).all()) {
            const core::HostCall& call = m_recorded.calls[index];
            log.calls.push_back(
                {.name = nameOf(index),
                 .process = m_recorded.threads[call.thread].process,
                 .correlation = call.correlation,
                 .canUnblock = true,
                 .canMove = true,
                 .wasAltered = std::ranges::count(plan.alterations, nameOf(index),
                                                  &core::rerun::Alteration::call) > 0});
        }
        std::uint64_t address = core::GiB;
        for (const core::Operation& op : m_recorded.operations) {
            core::rerun::NamedCall& call = log.calls.at(op.call);
            call.stream = nameOf(1'000'000 + op.stream);
            // The uploads lie end to end.
            if (op.kind == core::OperationKind::Upload) {
                call.hostAddress = address;
                address += call.bytes = static_cast<std::uint64_t>(op.bytes);
            }
            log.work.push_back({.name = call.name,
                                .process = call.process,
                                .correlation = call.correlation,
                                .issued = op.call,
                                .hadRival = true,
                                .hasResult = op.kind == core::OperationKind::Download});
        }
        return log;
    }

    Run runOf(const Plan& plan) const
    {
        core::Trace trace = m_recorded;
        for (core::Operation& op : trace.operations) {
            for (core::Nanos* time : {&op.start, &op.end})
                *time /= isAltered(plan) ? speedUp : 1;
        }
        return {logOf(plan), true, [trace] { return trace; }, 0, "right\n"};
    }

    const core::Trace m_recorded;
};

} // namespace test
