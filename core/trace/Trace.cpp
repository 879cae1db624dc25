#include "core/trace/Trace.h"

namespace core {

Written ScenarioMap::of(Record record) const
{
    const std::vector<Written>* list = record.source == Source::Operation  ? &operations
                                       : record.source == Source::HostCall ? &calls
                                       : record.source == Source::Range    ? &ranges
                                                                           : nullptr;
    return list != nullptr && record.index < list->size() ? (*list)[record.index] : Written();
}

Device Trace::device(std::uint32_t index) const
{
    for (const Device& known : devices) {
        if (known.index == static_cast<int>(index))
            return known;
    }
    return {.index = static_cast<int>(index), .name = "GPU " + std::to_string(index)};
}

std::string Trace::streamName(Index stream) const
{
    const Stream& named = streams[stream];
    if (named.kind == StreamKind::Default)
        return "Default stream";
    if (named.kind == StreamKind::Migrations)
        return "Unified memory";
    if (!named.name.empty())
        return "Stream " + named.name;
    return "Stream " + std::to_string(named.number != 0 ? named.number : named.key.id);
}

std::span<const DataUse> Trace::usesOf(Index call) const
{
    const auto own = std::ranges::equal_range(uses, call, {}, &DataUse::call);
    return {own.begin(), call == none ? own.begin() : own.end()};
}

const Place* Trace::placeOf(Index call) const
{
    const auto site = std::ranges::lower_bound(sites, call, {}, &CallSite::call);
    const auto found =
        site != sites.end() && site->call == call ? places.find(site->place) : places.end();
    return found == places.end() ? nullptr : &found->second;
}

} // namespace core
