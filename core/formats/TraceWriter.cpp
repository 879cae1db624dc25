#include "core/formats/TraceWriter.h"

#include "core/formats/FlowRecords.h"
#include "core/formats/ProfileFile.h"
#include "core/formats/ScenarioRecords.h"
#include "core/formats/WhatIfRecords.h"

#include <nlohmann/json.hpp>

namespace core {
namespace {

void writeSection(const Trace& trace, const Sink& sink)
{
    for (const auto& [device, model] : trace.models)
        sink(recordLine("model", {{"device", device}, {"profile", toJson(*model)}}));
    if (trace.whatIf)
        sink(recordLine("what-if", toJson(*trace.whatIf)));
    for (const Race& race : trace.races)
        sink(recordLine("race", toJson(race)));
    if (trace.reruns)
        sink(recordLine("check", toJson(*trace.reruns)));
    if (const Reruns* reruns = trace.reruns.get(); reruns != nullptr && reruns->cures)
        sink(recordLine("try", {{"tried", toJson(*reruns->cures)}}));
    if (trace.scenario != ScenarioMap())
        sink(recordLine("scenario", toJson(trace.scenario)));
    writeFlow(trace, sink);
    writeRecords(trace, sink);
}

} // namespace

void writeTrace(const Trace& trace, const Sink& sink)
{
    writeTrace(trace, {trace.markers, trace.changes}, sink);
}

void writeTrace(const Trace& trace, const Annotations& annotations, const Sink& sink)
{
    sink(headerLine(trace));
    for (const Marker& marker : annotations.markers) {
        Json fields{{"time", marker.time}, {"note", marker.note}};
        if (marker.kind != MarkerKind::Instant)
            fields.update({{"kind", markerKindNames[marker.kind]},
                           {"end", marker.end},
                           {"row", marker.row},
                           {"end_row", marker.endRow}});
        sink(recordLine("marker", fields));
    }
    for (const Change& change : annotations.changes)
        sink(recordLine("edit", toJson(change)));
    writeSection(trace, sink);
    if (trace.baseline) {
        sink(recordLine("baseline", {{"name", trace.baselineName},
                                     {"origin", originNames[trace.baseline->origin]},
                                     {"epoch_ns", trace.baseline->epoch}}));
        writeSection(*trace.baseline, sink);
    }
    for (const auto& timeline : trace.reruns ? trace.reruns->timelines : Reruns().timelines) {
        // A release that knows no such sections refuses a second header, and so mixes none up.
        sink(recordLine("header", {{"of_try", true},
                                   {"origin", originNames[timeline->origin]},
                                   {"title", timeline->title}}));
        writeSection(*timeline, sink);
    }
    sink(endLine());
}

} // namespace core
