#include "core/trace/Trace.h"

namespace core {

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
    return "Stream " + std::to_string(named.number != 0 ? named.number : named.key.id);
}

} // namespace core
