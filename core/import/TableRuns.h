#pragma once

#include <functional>
#include <set>
#include <string>
#include <string_view>

namespace core {

/// Tells from the lines round a text's tables whether those are of one run. nvprof prints a table
/// for each process of a job, but people also keep the runs before and after a change in one note.
class TableRuns {
public:
    enum class Next {
        SameProcess, ///< the first table, or one that only repeats its heading
        OtherProcess,
        OtherRun,
    };

    /// For each line that is no row.
    void passLine(std::string_view line);
    void passHeading(std::string_view line);
    /// For each row. `goesOn` says whether it starts no sooner than the row before.
    Next passRow(const std::function<bool()>& goesOn);

private:
    std::set<std::string> m_started; ///< the processes that nvprof named before any row
    std::set<std::string> m_shown;
    std::string m_process; ///< that the next table is said to be of
    std::size_t m_tables = 0;
    bool m_isAtTop = false;
    // These are since the last row.
    bool m_hasProse = false;
    bool m_hasNewStart = false;
};

} // namespace core
