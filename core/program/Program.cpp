#include "core/program/Program.h"

#include <algorithm>
#include <map>

namespace core {
namespace {

template <typename KeyOf>
std::vector<Index> numberGroups(const std::vector<Stream>& streams, const KeyOf& keyOf)
{
    std::map<StreamKey, Index> known;
    std::vector<Index> numbers(streams.size());
    std::ranges::transform(streams, numbers.begin(), [&](const Stream& stream) {
        return known.try_emplace(keyOf(stream.key), known.size()).first->second;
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

std::vector<Index> numberGpus(const std::vector<Stream>& streams)
{
    return numberGroups(streams, [](StreamKey key) { return StreamKey{.device = key.device}; });
}

std::vector<Index> numberContexts(const std::vector<Stream>& streams)
{
    return numberGroups(
        streams, [](StreamKey key) { return StreamKey{key.process, key.device, key.context}; });
}

} // namespace core
