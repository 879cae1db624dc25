#include "core/trial/Sameness.h"

#include "core/rerun/Results.h"

#include <fmt/ranges.h>

#include <sstream>

namespace core::rerun {

void Endings::add(const Run& run)
{
    std::map<std::string, std::size_t> lines;
    std::istringstream output(run.output);
    std::size_t number = 0;
    for (std::string line; std::getline(output, line);)
        lines.try_emplace(line, ++number);
    if (m_codes.empty())
        m_lines = lines;
    std::erase_if(m_lines, [&](const auto& line) { return !lines.contains(line.first); });
    m_codes.insert(run.exitCode);
}

std::optional<int> Endings::otherCodeThan(const Endings& original) const
{
    const auto other =
        std::ranges::find_if(m_codes, [&](int own) { return own != original.code(); });
    return original.agrees() && other != m_codes.end() ? std::optional(*other) : std::nullopt;
}

std::size_t Endings::lineMissingFrom(const Endings& original) const
{
    std::size_t first = 0;
    for (const auto& [line, number] : original.m_lines) {
        if (!m_lines.contains(line) && (first == 0 || number < first))
            first = number;
    }
    return first;
}

Sameness judgeResult(const Version& altered, const Version& original, const RecordedWork& work)
{
    const Checked& own = altered.checked;
    const Checked& base = original.checked;
    if (!own.race.empty())
        return {false, "It makes a race: " + own.race};
    const Difference difference = compareResults(base.reference, own.reference, base.unstable);
    // A program that differs from itself in one result can do so in others by chance.
    if (!difference.changed.empty() && base.isThorough)
        return {false, fmt::format("In the order of issue, {} gave other data than the original's.",
                                   work.describe(difference.changed.front()))};
    if (const std::optional<int> code = altered.endings.otherCodeThan(original.endings))
        return {false, fmt::format("The program ended with exit code {}, and the original with {}.",
                                   *code, original.endings.code())};
    for (const Checked* checked : {&base, &own}) {
        if (!checked->isThorough)
            return {{}, fmt::format("{}", fmt::join(checked->reruns.unchecked, " "))};
    }
    if (!original.endings.agrees())
        return {{}, "The original's own exit code differs from run to run."};
    if (difference.leftPathAt != 0)
        return {{},
                fmt::format("The program took another path, and parted from the original's at {}.",
                            work.describe(difference.leftPathAt))};
    if (const std::size_t line = altered.endings.lineMissingFrom(original.endings))
        return {{},
                fmt::format("The GPU's data is the same, but line {} of the output is not, though "
                            "each run of the original printed it alike.",
                            line)};
    if (!altered.doubt.empty())
        return {{}, altered.doubt};
    return {true, fmt::format("The host got the same data in {}{}, and a check found no new race.",
                              formatCount(difference.compared, "result"),
                              std::ranges::any_of(own.reference.work, &Work::isSampled)
                                  ? " (past 256 MiB, by samples)"
                                  : "")};
}

} // namespace core::rerun
