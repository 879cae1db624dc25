#pragma once

#include "core/calibration/HardwareEdits.h"
#include "core/engine/Ideal.h"
#include "core/workload/Experiment.h"
#include "core/workload/Prediction.h"
#include "core/workload/ScenarioWorkload.h"

#include <fmt/format.h>
#include <random>

namespace test {

inline core::Trace predicted(const std::string& text,
                             const core::Profile& profile = core::idealProfile())
{
    const core::Workload workload = core::scenarioWorkload(text, "test.streams");
    return predict(workload, workload.defaults(), profile);
}

inline core::Profile idealWith(const std::map<std::string, core::Value>& hardware)
{
    return withHardware(core::idealProfile(), {hardware});
}

/// Writes scenarios that use all of the language's calls. Work takes 0.1 to 3 ms on a fast link.
class RandomScenario {
public:
    explicit RandomScenario(unsigned seed) : m_random(seed) {}

    /// `isPlain` keeps to pinned copies, kernels, events and syncs of one thread.
    std::string text(bool isPlain = false)
    {
        m_isPlain = isPlain;
        m_streams = between(2, 6);
        std::string text;
        for (int stream = 0; stream < m_streams; ++stream) {
            const char* kind = oneIn(4) ? " non-blocking" : "";
            text += fmt::format("stream s[{}]{}{}\n", stream, kind,
                                !isPlain && oneIn(8) ? " high-priority" : "");
        }
        m_hasGraph = !isPlain && oneIn(5);
        if (m_hasGraph)
            text +=
                fmt::format("graph g\n  a: {}\n  a: record e\n  b: wait e\n  b: {}\n  a: {}\nend\n",
                            kernel(), kernel(), kernel());
        text += "s[0]: " + kernel() + '\n';
        if (!isPlain && oneIn(6))
            text += fmt::format(
                "thread helper\n  host: work {}us\n  per-thread: {}\n  per-thread: {}\nend\n",
                between(100, 900), copy(), kernel());
        for (int lines = between(5, 30); lines > 0; --lines)
            text += line() + '\n';
        return text;
    }

private:
    int between(int least, int most)
    {
        return least + static_cast<int>(m_random() % static_cast<unsigned>(most - least + 1));
    }
    bool oneIn(int count) { return between(1, count) == 1; }
    std::string stream()
    {
        return oneIn(14) ? "default" : fmt::format("s[{}]", between(0, m_streams - 1));
    }

    std::string buffers()
    {
        const char* use = oneIn(2) ? "reads" : "writes";
        return oneIn(2) ? "" : fmt::format(" {} b[{}]", use, between(0, 3));
    }

    std::string kernel()
    {
        const int time = between(100, 3000);
        const std::string share = oneIn(2) ? "" : fmt::format(" share={}%", 5 * between(1, 19));
        return fmt::format("kernel {}us{}{}", time, share, buffers());
    }

    std::string copy()
    {
        const char* verb = oneIn(2) ? "upload" : "download";
        const int size = between(4, 128);
        const char* option = m_isPlain   ? ""
                             : oneIn(16) ? " pageable"
                             : oneIn(16) ? " blocking"
                                         : "";
        return fmt::format("{} {}MB{}{}", verb, size, option, buffers());
    }

    std::string line()
    {
        const int choice = between(0, m_isPlain ? 35 : 41);
        const std::string target = stream();
        if (choice < 28)
            return fmt::format("{}: {}", target,
                               choice < 13   ? kernel()
                               : choice < 26 ? copy()
                                             : fmt::format("record e[{}]", between(0, 1)));
        if (choice < 34)
            return fmt::format("{}: {} e[{}]", choice == 33 ? "host" : target,
                               choice < 30 ? "record" : "wait", between(0, 1));
        switch (choice) {
        case 34: return oneIn(3) ? "host: sync" : "host: sync " + target;
        case 35:
        case 36: return fmt::format("host: work {}us", between(50, 1500));
        case 37: return fmt::format("{}: function {}us", target, between(100, 1000));
        case 38: return fmt::format("{}: memset {}MB", target, between(16, 256));
        case 39: return fmt::format("{}: copy {}MB", target, between(16, 256));
        case 40: return "host: allocate 8MB\nhost: free";
        default: return target + (m_hasGraph ? ": launch g" : ": " + kernel());
        }
    }

    std::mt19937 m_random;
    int m_streams = 1;
    bool m_isPlain = false;
    bool m_hasGraph = false;
};

} // namespace test
