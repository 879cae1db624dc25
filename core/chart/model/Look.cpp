#include "core/chart/model/Look.h"

#include "core/base/Error.h"

#include <fmt/ranges.h>

#include <algorithm>

namespace core {

void Look::setOpen(const Row& row, bool open)
{
    if (isOpen(row) != open && toggled.erase(row.key) == 0)
        toggled.insert(row.key);
}

void Look::hideIdleStreams(std::span<const Row> rows, Span time)
{
    const auto isBusy = [time](const Lane& lane) { return lane.spans.busyWithin(time) > 0; };
    for (const Row& row : rows) {
        if (row.kind == RowKind::Stream && std::ranges::none_of(row.lanes, isBusy))
            hidden.insert(row.key);
    }
}

std::vector<bool> Look::shownRows(std::span<const Row> rows) const
{
    std::vector<bool> shown(rows.size());
    for (std::size_t i = 0; i < rows.size(); ++i) {
        const Index parent = rows[i].parent;
        shown[i] = (parent == none || (shown[parent] && isOpen(rows[parent]))) &&
                   !hidden.contains(rows[i].key);
    }
    return shown;
}

std::vector<std::string> Look::shownKeys(std::span<const Row> rows) const
{
    const std::vector<bool> shown = shownRows(rows);
    std::vector<std::string> keys;
    for (std::size_t i = 0; i < rows.size(); ++i) {
        if (shown[i] && rows[i].kind != RowKind::Heading)
            keys.push_back(rows[i].key);
    }
    return keys;
}

void Look::showOnly(std::span<const Row> rows, const std::vector<std::string>& keys)
{
    std::vector<bool> chosen(rows.size());
    for (std::size_t i = 0; i < rows.size(); ++i) {
        chosen[i] = std::ranges::any_of(
                        keys, [&](const std::string& key) { return rows[i].answersTo(key); }) ||
                    (rows[i].parent != none && chosen[rows[i].parent]);
        if (!chosen[i])
            hidden.insert(rows[i].key);
    }
    for (const std::string& key : keys) {
        if (key == "none")
            continue;
        const auto found =
            std::ranges::find_if(rows, [&](const Row& row) { return row.answersTo(key); });
        if (found == rows.end()) {
            std::vector<std::string> known(rows.size());
            std::ranges::transform(rows, known.begin(), &Row::key);
            throw Error(Fault::BadInput,
                        fmt::format("This trace has no row '{}'. It has: {}.", printable(key, 40),
                                    printable(fmt::format("{}", fmt::join(known, ", ")), 800)));
        }
        for (Index above = found->parent; above != none; above = rows[above].parent) {
            hidden.erase(rows[above].key);
            setOpen(rows[above], true);
        }
    }
}

} // namespace core
