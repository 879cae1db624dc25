#pragma once

#include "core/chart/model/Chart.h"

#include <unordered_map>

namespace core {

/// Tells which records hold a text in their names, ignoring the case of ASCII letters. An empty
/// text is in all. It refers to its arguments.
class Search {
public:
    Search(const Chart& chart, std::string_view sought) : m_chart(chart), m_sought(sought) {}

    bool isIn(std::string_view name) const
    {
        const auto lower = [](unsigned char c) { return std::tolower(c); };
        return m_sought.empty() || !std::ranges::search(name, m_sought, {}, lower, lower).empty();
    }

    bool names(Record record)
    {
        const std::string_view name = m_chart.nameOf(record);
        const auto [known, isNew] = m_known.try_emplace(name.data());
        if (isNew)
            known->second = isIn(name);
        return known->second;
    }

    /// A call or its work is also found by the operators that it was made in.
    bool finds(Record record)
    {
        // A damaged file could nest them without end.
        constexpr int deepest = 64;
        Index caller = m_chart.callers.of(m_chart.callOf(record));
        for (int depth = 0; caller != none && depth < deepest; ++depth) {
            if (names({Source::Operator, caller}))
                return true;
            caller = m_chart.callers.above(caller);
        }
        return names(record);
    }

private:
    const Chart& m_chart;
    std::string_view m_sought;
    std::unordered_map<const char*, bool> m_known; ///< by name, which records share
};

} // namespace core
