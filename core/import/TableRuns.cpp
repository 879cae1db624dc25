#include "core/import/TableRuns.h"

#include <algorithm>
#include <array>
#include <cctype>
#include <utility>

namespace core {

void TableRuns::passLine(std::string_view line)
{
    // nvprof's own lines have "==1234== ", perhaps after a launcher's label.
    const std::string_view before = line.substr(0, line.find("== "));
    const std::size_t marks = before.size() < line.size() ? before.rfind("==") : before.npos;
    const std::string id(marks == before.npos ? "" : before.substr(marks + 2));
    if (id.empty() || id.find_first_not_of("0123456789") != std::string::npos) {
        // nvprof ends a table with a legend.
        constexpr std::array legend{"Regs:", "SSMem:", "DSMem:", "SrcMemType:", "DstMemType:"};
        const auto has = [&](const char* word) { return line.find(word) != line.npos; };
        m_hasProse |= !m_isAtTop && std::ranges::none_of(legend, has) &&
                      std::ranges::any_of(line, [](unsigned char c) { return std::isalnum(c); });
        return;
    }
    m_process = id;
    if (m_tables == 0)
        m_started.insert(id);
    else
        m_hasNewStart |= line.find("is profiling process") != line.npos;
}

void TableRuns::passHeading(std::string_view line)
{
    m_isAtTop = true;
    // srun --label gives each task's number.
    line.remove_prefix(std::min(line.find_first_not_of(' '), line.size()));
    const std::size_t digits = line.find_first_not_of("0123456789");
    if (digits > 0 && digits < line.size() && line.substr(digits).starts_with(": "))
        m_started.insert(m_process = line.substr(0, digits + 1));
}

TableRuns::Next TableRuns::passRow(const std::function<bool()>& goesOn)
{
    const bool hasProse = std::exchange(m_hasProse, false);
    const bool hasNewStart = std::exchange(m_hasNewStart, false);
    const std::string process = std::exchange(m_process, {});
    if (!std::exchange(m_isAtTop, false))
        return Next::SameProcess;
    const bool isNew = !process.empty() && m_shown.insert(process).second;
    if (m_tables++ == 0)
        return Next::SameProcess;
    // A job's processes all start before any has its table, and their lines may mix. Where those
    // lines are left out, any words between the tables are someone's caption.
    if (isNew ? m_started.contains(process) || (!hasProse && !hasNewStart)
              : process.empty() && m_tables <= m_started.size())
        return Next::OtherProcess;
    return process.empty() && !hasProse && goesOn() ? Next::SameProcess : Next::OtherRun;
}

} // namespace core
