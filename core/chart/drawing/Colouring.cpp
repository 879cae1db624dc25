#include "core/chart/drawing/Colouring.h"

#include <algorithm>

namespace core {
namespace {

Ink series(Index rank)
{
    return static_cast<Ink>(static_cast<Index>(Ink::Series) + rank % seriesCount);
}

} // namespace

Colouring::Colouring(const Chart& chart, const Look& look)
    : m_chart(chart), m_look(look), m_search(chart, look.search)
{
}

Ink Colouring::ink(OperationKind kind)
{
    constexpr std::array inks{Ink::Kernel, Ink::Upload, Ink::Download, Ink::OtherCopy, Ink::Memset};
    return inks[static_cast<std::size_t>(kind)];
}

bool Colouring::isUniform(const Row& row) const
{
    return !m_look.spotlight && m_look.search.empty() &&
           (row.kind == RowKind::Host || (row.only && m_look.colourBy == ColourBy::Kind));
}

Ink Colouring::ink(const Row& row, Index record)
{
    if ((m_look.spotlight && !m_look.spotlight->has({row.source, record})) ||
        (!m_look.search.empty() && !m_search.finds({row.source, record})))
        return Ink::Faded;
    if (row.kind == RowKind::Host)
        return row.source == Source::HostCall   ? Ink::Host
               : row.source == Source::Overhead ? Ink::Overhead
                                                : Ink::Range;
    const bool byKind = m_look.colourBy == ColourBy::Kind;
    if (row.source != Source::Operation)
        return byKind ? ink(m_chart.operationOf({row.source, record})->kind) : Ink::Host;
    if (byKind)
        return ink(row.only ? *row.only : m_chart.kinds[record]);

    const Operation& op = m_chart.trace->operations[record];
    if (m_look.colourBy == ColourBy::Stream)
        return series(m_chart.streamRanks[op.stream]);
    const Index rank = m_chart.totals.indexOf(op);
    return op.kind == OperationKind::Kernel && rank < seriesCount ? series(rank) : Ink::Host;
}

std::vector<std::pair<Ink, std::string>> Colouring::legend() const
{
    std::vector<std::pair<Ink, std::string>> entries;
    if (m_look.colourBy == ColourBy::Stream) {
        // Each stream's own row is its key.
        entries.emplace_back(Ink::Series, "Colours follow the streams");
    } else if (m_look.colourBy == ColourBy::Kernel) {
        for (const NameTotal& total : m_chart.totals.all()) {
            const Operation* op = m_chart.operationOf(total.longest);
            if (op == nullptr || op->kind != OperationKind::Kernel || entries.size() == seriesCount)
                break;
            entries.emplace_back(series(m_chart.totals.indexOf(*op)),
                                 printable(m_chart.shortNameOf(total.longest), 24));
        }
        entries.emplace_back(Ink::Host, "Other");
    } else {
        entries = {{Ink::Upload, "Upload"}, {Ink::Kernel, "Kernel"}, {Ink::Download, "Download"}};
        for (const auto& [kind, name] : {std::pair(OperationKind::OtherCopy, "Other copy"),
                                         {OperationKind::Memset, "Memset"}}) {
            if (std::ranges::any_of(m_chart.activities, [sought = kind](const Activity& one) {
                    return one.count(sought) > 0;
                }))
                entries.emplace_back(ink(kind), name);
        }
    }
    if (!m_chart.trace->races.empty())
        entries.emplace_back(Ink::Blocker, "Race");
    if (!m_chart.events.empty())
        entries.emplace_back(Ink::Text, "Event");
    entries.insert(entries.end(), {{Ink::Shade, "Copy beside kernel"},
                                   {Ink::TwoEngines, "Two engines"},
                                   {Ink::ThreeEngines, "Three engines"}});
    return entries;
}

} // namespace core
