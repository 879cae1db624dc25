#pragma once

#include "core/workload/Workload.h"

namespace core {

/// Judges a run: the baseline's results against the CPU, and every value of each repetition's
/// against the baseline's. One wrong repetition makes the run wrong.
class ResultCheck {
public:
    void begin(const Workload& workload, const Settings& settings, const Results& baseline);
    void inspect(const Results& results);
    Verdict verdict() const;

    /// The memory that its copy of the baseline's results takes. The next run reuses it.
    std::int64_t heldBytes() const;

private:
    std::vector<std::vector<std::byte>> m_expected;
    std::string m_baselineName;
    float m_tolerance = 0;
    Verdict m_againstCpu;
    std::int64_t m_inspected = 0;
    std::int64_t m_differing = 0; ///< 4-byte words, in the worst repetition
};

} // namespace core
