#include "core/program/Program.h"

#include <algorithm>
#include <map>
#include <set>

namespace core {
namespace {

template <typename KeyOf>
std::vector<Index> numberGroups(const std::vector<Stream>& streams, const KeyOf& keyOf)
{
    std::map<StreamKey, Index> known;
    std::vector<Index> numbers(streams.size());
    std::ranges::transform(streams, numbers.begin(), [&](const Stream& stream) {
        return known.try_emplace(keyOf(stream), known.size()).first->second;
    });
    return numbers;
}

} // namespace

Index Program::name(std::string_view text)
{
    const auto index = static_cast<Index>(std::ranges::find(names, text) - names.begin());
    if (index == names.size())
        names.emplace_back(text);
    return index;
}

std::uint32_t freeStreamId(const std::vector<Stream>& streams)
{
    // Migrations have the largest id that there is, and a file may give any.
    constexpr std::uint32_t mostUsual = INT32_MAX;
    std::set<std::uint32_t> taken;
    for (const Stream& stream : streams)
        taken.insert(stream.key.id);
    const auto unusual = taken.upper_bound(mostUsual);
    std::uint32_t id = unusual == taken.begin() ? 1 : *std::prev(unusual);
    while (taken.contains(id))
        ++id;
    return id;
}

Index Program::addStream(Index like, StreamKind kind)
{
    Stream added = streams[like];
    added.kind = kind;
    added.name.clear();
    added.key.id = freeStreamId(streams);
    added.number = std::ranges::max(streams, {}, &Stream::number).number;
    added.number += added.number != 0 ? 1 : 0;
    streams.push_back(added);
    return static_cast<Index>(streams.size() - 1);
}

double busySms(const LaunchShape& shape)
{
    // Eight warps are about the fewest that keep an SM busy.
    constexpr double threadsThatBusyAnSm = 256;
    return shape.blocks() * std::min(1.0, shape.threads() / threadsThatBusyAnSm);
}

std::vector<Index> numberGpus(const std::vector<Stream>& streams)
{
    return numberGroups(streams,
                        [](const Stream& one) { return StreamKey{.device = one.key.device}; });
}

std::vector<Index> numberContexts(const std::vector<Stream>& streams)
{
    return numberGroups(streams, [](const Stream& one) {
        return StreamKey{one.key.process, one.key.device,
                         one.parent != 0 ? one.parent : one.key.context};
    });
}

} // namespace core
