#pragma once

#include "core/base/EnumNames.h"
#include "core/chart/model/Row.h"
#include "core/diagnosis/Spotlight.h"

#include <set>

namespace core {

enum class ColourBy { Kind, Stream, Kernel };
inline constexpr EnumNames<ColourBy, 3> colourByNames{{"kind", "stream", "kernel"}};

/// How a chart is shown. Rows are named by key, so the choices carry over to the next run.
struct Look {
    std::set<std::string> hidden{};
    std::set<std::string> toggled{}; ///< rows that are not open or closed as they start
    ColourBy colourBy = ColourBy::Kind;
    bool isTrueTime = false;                      ///< else long pauses between phases are folded
    std::string search{};                         ///< bars with other names fade
    std::shared_ptr<const Spotlight> spotlight{}; ///< other bars fade; for one chart only
    bool hasHeadings = true;
    bool showsRaces = true;
    bool isBlank = false; ///< only the rows and a grid, to draw on

    bool isOpen(const Row& row) const
    {
        return (row.kind == RowKind::Heading && !row.startsClosed) != toggled.contains(row.key);
    }
    void setOpen(const Row& row, bool open);
    /// Hides the streams that do nothing in this time.
    void hideIdleStreams(std::span<const Row> rows, Span time);
    /// For each row, whether it shows.
    std::vector<bool> shownRows(std::span<const Row> rows) const;
    /// The keys for `showOnly` that give the rows which show now.
    std::vector<std::string> shownKeys(std::span<const Row> rows) const;
    /// Shows these rows, with those under them and the headings over them, and hides the rest.
    /// Throws an Error that lists the keys if one is unknown.
    void showOnly(std::span<const Row> rows, const std::vector<std::string>& keys);
};

} // namespace core
