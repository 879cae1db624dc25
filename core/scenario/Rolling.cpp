#include "core/scenario/Rolling.h"

#include "core/scenario/Quantities.h"

#include <algorithm>
#include <fmt/format.h>
#include <map>
#include <numeric>

namespace core::scenario {
namespace {

constexpr std::size_t longestBody = 400;

/// How far apart two amounts of one kind of line may be, and still count as the same.
double toleranceOf(const FlatLine& line, Quantity amount)
{
    constexpr double brief = 50'000;
    if (amount.isSize())
        return 1.001;
    // The host's time between two calls varies far more than a kernel's does.
    return line.target == "host"  ? (amount.value < brief ? 4 : 1.5)
           : amount.value < brief ? 1.3
                                  : 1.08;
}

class Roller {
public:
    explicit Roller(const std::vector<FlatLine>& lines) : m_lines(lines), m_offsets(lines.size())
    {
        std::map<std::string, Index> kinds;
        m_texts.reserve(lines.size());
        m_kinds.reserve(lines.size());
        for (const FlatLine& line : lines) {
            m_texts.push_back(line.verb + (line.amount ? ' ' + roundedText(*line.amount) : "") +
                              line.options);
            m_kinds.push_back(kinds
                                  .try_emplace(line.target + ':' + m_texts.back(),
                                               static_cast<Index>(kinds.size()))
                                  .first->second);
        }
    }

    std::vector<std::string> finish() &&
    {
        write(0, m_lines.size(), 0);
        return std::move(m_written);
    }

private:
    struct Repeat {
        std::size_t length = 1;
        std::size_t turns = 1;

        std::size_t saved() const { return length * (turns - 1); }
    };

    /// How much a line's stream moves on from one turn to the next.
    std::int64_t strideOf(std::size_t line, std::size_t length) const
    {
        return std::int64_t{m_lines[line + length].number} - m_lines[line].number;
    }

    Repeat bestRepeat(std::size_t from, std::size_t to) const
    {
        Repeat best;
        for (std::size_t length = 1; length <= longestBody && from + 2 * length <= to &&
                                     from + best.length * best.turns < to;
             ++length) {
            std::size_t end = from;
            for (; end + length < to; ++end) {
                const std::int64_t stride = strideOf(end, length);
                if (m_kinds[end] != m_kinds[end + length] ||
                    m_offsets[end] != m_offsets[end + length] || stride < 0 || stride > 1 ||
                    stride != strideOf(from + (end - from) % length, length))
                    break;
            }
            if (const Repeat found{length, (end - from) / length + 1}; found.saved() > best.saved())
                best = found;
        }
        // A loop takes two lines itself.
        return best.saved() > 2 ? best : Repeat();
    }

    void write(std::size_t from, std::size_t to, std::size_t depth)
    {
        constexpr std::string_view counters = "ijk";
        const std::string indent(2 * depth, ' ');
        while (from < to) {
            const Repeat repeat = depth < counters.size() && !m_lines[from].verb.empty()
                                      ? bestRepeat(from, to)
                                      : Repeat();
            if (repeat.turns == 1) {
                m_written.push_back(indent + textOf(from, m_offsets[from]));
            } else {
                for (std::size_t line = from; line < from + repeat.length; ++line)
                    m_offsets[line] += strideOf(line, repeat.length) == 1
                                           ? fmt::format("{}+", counters[depth])
                                           : "";
                m_written.push_back(
                    fmt::format("{}for {} in {}", indent, counters[depth], repeat.turns));
                write(from, from + repeat.length, depth + 1);
                m_written.push_back(indent + "end");
            }
            from += repeat.length * repeat.turns;
        }
    }

    std::string textOf(std::size_t index, const std::string& offset) const
    {
        const FlatLine& line = m_lines[index];
        if (line.number == none)
            return line.verb.empty() ? line.target
                                     : fmt::format("{}: {}", line.target, m_texts[index]);
        const std::string number = line.number == 0 && !offset.empty()
                                       ? offset.substr(0, offset.size() - 1)
                                       : offset + std::to_string(line.number);
        // A sync is the host's, and names its stream last.
        return line.target.empty()
                   ? fmt::format("s[{}]: {}", number, m_texts[index])
                   : fmt::format("{}: {} s[{}]", line.target, m_texts[index], number);
    }

    const std::vector<FlatLine>& m_lines;
    std::vector<std::string> m_offsets; ///< what its loops add to a line's stream, as in "i+"
    std::vector<std::string> m_texts;
    std::vector<Index> m_kinds; ///< the same for lines that differ in their stream's number alone
    std::vector<std::string> m_written;
};

} // namespace

void evenOut(std::vector<FlatLine>& lines)
{
    std::map<std::string, std::vector<std::pair<double, FlatLine*>>> kinds;
    for (std::size_t i = 0; i < lines.size(); ++i) {
        FlatLine& line = lines[i];
        // The host's work is told apart by the call that it leads to.
        const std::string next =
            line.target == "host" && i + 1 < lines.size() ? lines[i + 1].verb : "";
        if (line.amount)
            kinds[line.verb + line.options + ':' + next].emplace_back(line.amount->value, &line);
    }
    for (auto& [kind, members] : kinds) {
        std::ranges::sort(members);
        for (auto first = members.begin(), last = first; first != members.end(); first = last) {
            Quantity mean = first->second->amount.value_or(Quantity());
            const double most = first->first * toleranceOf(*first->second, mean);
            last = std::find_if(first, members.end(),
                                [most](const auto& member) { return member.first > most; });
            mean.value =
                std::accumulate(first, last, 0.0,
                                [](double sum, const auto& member) { return sum + member.first; }) /
                static_cast<double>(last - first);
            std::for_each(first, last,
                          [mean](const auto& member) { member.second->amount = mean; });
        }
    }
}

std::vector<std::string> rolled(const std::vector<FlatLine>& lines)
{
    return Roller(lines).finish();
}

} // namespace core::scenario
