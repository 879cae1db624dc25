#pragma once
// Decides whether an altered program gives the original's result.

#include "core/rerun/Check.h"

#include <optional>

namespace core::rerun {

/// What a user sees of a program's runs.
class Endings {
public:
    void add(const Run& run);

    /// The exit code of a run that differs from all of the original's, if these agree.
    std::optional<int> otherCodeThan(const Endings& original) const;
    bool agrees() const { return m_codes.size() == 1; }
    int code() const { return *m_codes.begin(); }
    /// From 1: the first line that each run of the original printed, and that one of these did not.
    /// Else 0.
    std::size_t lineMissingFrom(const Endings& original) const;

private:
    std::set<int> m_codes;
    std::map<std::string, std::size_t> m_lines; ///< those of every run, with their first numbers
};

struct Sameness {
    std::optional<bool> isSame{}; ///< empty if it cannot be told
    std::string reason{};         ///< whole sentences
};

/// One version of a program, and all that its runs have shown.
struct Version {
    Checked checked{};
    Endings endings{};
    /// Why its runs may prove too little, from the recorded pointers; else empty.
    std::string doubt{};
};

Sameness judgeResult(const Version& altered, const Version& original, const RecordedWork& work);

} // namespace core::rerun
