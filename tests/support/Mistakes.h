#pragma once

#include "core/diagnosis/Diagnosis.h"
#include "core/workload/Workload.h"

#include <cstdio>
#include <map>

namespace test {

inline std::string mainProblem(const core::Diagnosis& diagnosis)
{
    return diagnosis.problemCount() == 0
               ? ""
               : std::string(core::causeName(diagnosis.findings[0].cause));
}

/// By the name of a bundled example, the fault that it was written to have; empty for none.
inline const std::map<std::string, std::string> faultsOfExamples{
    {"concurrent-kernels", ""},
    {"concurrent-kernels-many-queues", ""},
    {"concurrent-kernels-priority", ""},
    {"concurrent-kernels-small", ""},
    {"concurrent-kernels-two-queues", "queue-sharing"},
    {"copies", ""},
    {"copies-downloads", ""},
    {"copies-opposite", ""},
    {"copies-pageable", "pageable-memory"},
    {"copies-small", "launch-bound"},
    {"events", ""},
    {"events-device-sync", ""},
    {"events-race", "race"},
    {"fft", "default-stream"},
    {"fft-cured", ""},
    {"fft-sync", "host-sync"},
    {"launch-overhead", "launch-bound"},
    {"launch-overhead-graph", ""},
    {"launch-overhead-kernel-loop", "small-grid"},
    {"launch-overhead-sync-each", "host-sync"},
    {"matrix-add", "single-stream"},
    {"matrix-add-streams", "small-grid"}, // a thread for each row makes 16 blocks
    {"matrix-add-zero-copy", ""},
    {"matrix-add-zero-copy-strided", "small-grid"},
    {"pipeline", ""},
    {"pipeline-blocking-copy", "blocking-copy"},
    {"pipeline-breadth", ""},
    {"pipeline-cold-start-breadth", "lazy-loading"},
    {"pipeline-default-stream", "default-stream"},
    {"pipeline-device-sync", "host-sync"},
    {"pipeline-malloc-in-loop", "allocation"},
    {"pipeline-memset", "default-stream"},
    {"pipeline-non-blocking", ""},
    {"pipeline-pageable", "pageable-memory"},
    {"pipeline-small", "launch-bound"},
    {"pipeline-small-streams-2", ""},
    {"pipeline-streams-1", "single-stream"},
    {"pipeline-streams-16", ""},

    {"pipeline-streams-32", ""},
    {"pipeline-streams-8", ""},
    {"solver", "blocking-copy"},
    {"solver-graph", ""},
    {"solver-graph-streams", ""},
    {"solver-large", "launch-bound"},
    {"solver-resident", "launch-bound"},
    {"vector-add", ""},
    {"vector-add-breadth", ""},
    {"vector-add-small", ""},
    {"vector-add-small-grid", ""}};

/// These are all transfer, so streams gain only what the link gains from both directions at once.
/// On some hosts that is under the 5% that a finding needs, so only their recordings are tested.
inline const std::map<std::string, std::string> linkBoundFaultsOfExamples{
    {"matrix-add-coalesced", "single-stream"}, {"matrix-add-zero-copy-out", "single-stream"}};

/// Examples with a fault that the diagnosis does not name. The tests leave these out.
inline const std::map<std::string, std::string> missedFaultsOfExamples{
    // The first launch blocks during the first upload, which its kernel needs anyway. It holds up
    // the next upload by under 2% of the span, and a finding needs 5%.
    {"pipeline-cold-start", "lazy-loading"},
    // On the recording's host, more chunks would gain under the 15% that this finding needs.
    {"pipeline-streams-2", "few-chunks"}};

inline std::string nameOf(const core::Workload& workload, const core::Example& example)
{
    return workload.id + (example.name.empty() ? "" : '-' + example.name);
}

struct KnownFault {
    const core::Workload& workload;
    const core::Example& example;
    std::string name;
    std::string fault;
};

inline std::vector<KnownFault>
knownFaults(const std::map<std::string, std::string>& labels = faultsOfExamples)
{
    std::vector<KnownFault> known;
    for (const core::Workload& listed : core::workloads()) {
        for (const core::Example& example : listed.examples) {
            const std::string name = nameOf(listed, example);
            if (labels.contains(name))
                known.push_back({listed, example, name, labels.at(name)});
        }
    }
    return known;
}

/// How far estimates were from the times measured after their fixes.
class EstimateErrors {
public:
    void add(const std::string& name, const core::Diagnosis& before, core::Nanos measured)
    {
        const core::Nanos estimate = before.findings.at(0).spanAfter;
        m_errors.push_back(
            std::abs(static_cast<double>(estimate) / static_cast<double>(measured) - 1));
        std::printf("%-34s %-16s %9s, estimated %9s, measured %9s: off by %.0f%%\n", name.c_str(),
                    mainProblem(before).c_str(), core::formatDuration(before.span).c_str(),
                    core::formatDuration(estimate).c_str(), core::formatDuration(measured).c_str(),
                    m_errors.back() * 100);
    }

    double median()
    {
        std::ranges::sort(m_errors);
        std::printf("Median of %zu: %.1f%%\n", m_errors.size(),
                    m_errors.at(m_errors.size() / 2) * 100);
        return m_errors.at(m_errors.size() / 2);
    }

private:
    std::vector<double> m_errors;
};

} // namespace test
