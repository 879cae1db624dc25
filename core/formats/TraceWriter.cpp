#include "core/formats/TraceWriter.h"

#include "core/formats/ProfileFile.h"

#include <nlohmann/json.hpp>

namespace core {
namespace {

void writeSection(const Trace& trace, const Sink& sink)
{
    for (const auto& [device, model] : trace.models)
        sink(recordLine("model", {{"device", device}, {"profile", toJson(*model)}}));
    writeRecords(trace, sink);
}

} // namespace

void writeTrace(const Trace& trace, const Sink& sink)
{
    writeTrace(trace, trace.markers, sink);
}

void writeTrace(const Trace& trace, const std::vector<Marker>& markers, const Sink& sink)
{
    sink(headerLine(trace));
    for (const Marker& marker : markers)
        sink(recordLine("marker", {{"time", marker.time}, {"note", marker.note}}));
    writeSection(trace, sink);
    if (trace.baseline) {
        sink(recordLine("baseline", {{"name", trace.baselineName},
                                     {"origin", originNames[trace.baseline->origin]},
                                     {"epoch_ns", trace.baseline->epoch}}));
        writeSection(*trace.baseline, sink);
    }
    sink(endLine());
}

} // namespace core
