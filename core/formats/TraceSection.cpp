#include "core/formats/TraceSection.h"

#include "core/engine/TracedFlow.h"
#include "core/formats/ProfileFile.h"
#include "core/formats/ScenarioRecords.h"
#include "core/formats/WhatIfRecords.h"
#include "core/records/Json.h"
#include "core/trace/Reruns.h"
#include "core/whatif/ChangeText.h"

#include <fmt/format.h>

#include <algorithm>

namespace core {
namespace {

constexpr std::size_t mostCodeLines = 50'000;
constexpr std::int64_t mostBufferBytes = std::int64_t{1} << 56;

StreamKey streamKey(const Fields& fields)
{
    return {fields.id("process"), fields.id("device"), fields.id("context"), fields.id("stream")};
}

void addUses(const Fields& fields, std::vector<DataUse>& uses)
{
    DataUse use{fields.id("process"), fields.id("correlation"), fields.integer("node").value_or(0)};
    use.varied = fields.id("varied");
    const std::size_t before = uses.size();
    for (const UseKind kind : {UseKind::Read, UseKind::Write, UseKind::Address, UseKind::Free}) {
        const std::size_t width = kind == UseKind::Free ? 1 : kind == UseKind::Address ? 3 : 5;
        const std::vector<std::int64_t> all = fields.integers(useNames[kind], mostBufferBytes);
        for (std::size_t at = 0; at + width <= all.size(); at += width) {
            const auto numbers = std::span(all).subspan(at, width);
            DataUse& added = uses.emplace_back(use);
            added.kind = kind;
            added.buffer = static_cast<std::uint32_t>(numbers[0]);
            added.offset = width > 1 ? numbers[1] : 0;
            if (kind == UseKind::Address)
                added.argument = static_cast<std::uint32_t>(numbers[2]);
            else if (kind != UseKind::Free)
                std::tie(added.bytes, added.rows, added.pitch) =
                    std::tuple(numbers[2], numbers[3], numbers[4]);
            if (added.rows == 0 || added.pitch > mostBufferBytes / added.rows) {
                uses.resize(before);
                refuse("a range has no rows, or is longer than any buffer");
            }
        }
    }
}

} // namespace

TraceSection::TraceSection(const Fields& opening)
{
    const auto origin = originNames.find(opening.text("origin"));
    if (!origin)
        refuse("'origin' must be measured, predicted or imported");
    m_builder.trace().origin = *origin;
    m_builder.trace().epoch = opening.integer("epoch_ns", -Fields::largest).value_or(0);
    m_builder.trace().title = printable(opening.text("title"), 80);
    m_builder.trace().resolution = opening.integer("resolution_ns", 1).value_or(1);
    m_builder.trace().loadsEagerly = opening.flag("eager_loading").value_or(false);
}

bool TraceSection::addIfCommon(std::string_view type, const Fields& fields)
{
    if (const auto kind = operationNames.find(type)) {
        addOperation(*kind, fields);
    } else if (type == "call") {
        m_builder.add(onThread(fields));
    } else if (type == "range") {
        m_builder.addRange(onThread(fields));
    } else if (type == "operator") {
        m_builder.addOperator(onThread(fields));
    } else if (type == "sample") {
        m_builder.addSample(onThread(fields));
    } else if (type == "failure" || type == "data" || type == "buffers" || type == "site") {
        addNote(type, fields);
    } else if (type == "overhead") {
        m_builder.add(timed<Overhead>(fields));
    } else if (type == "sync") {
        m_builder.add(
            Sync{.kind = fields.named("kind", syncNames),
                 .process = fields.id("process"),
                 .correlation = fields.id("correlation"),
                 .stream = fields.has("stream") ? m_builder.stream(streamKey(fields)) : none,
                 .event = fields.integer("event").value_or(0)});
    } else {
        return false;
    }
    return true;
}

void TraceSection::add(std::string_view type, const Fields& fields)
{
    if (addIfCommon(type, fields) || m_flow.add(type, fields))
        return;
    Trace& trace = m_builder.trace();
    if (type == "place") {
        // A name with a folder in it could make the window show any file.
        const std::string_view file = fields.text("file");
        trace.places[fields.required("place")] = {printable(file.substr(file.rfind('/') + 1), 255),
                                                  fields.id("line"),
                                                  printable(fields.text("function"))};
    } else if (type == "edge") {
        trace.edges.push_back(
            {fields.id("process"), fields.required("to"), fields.required("from")});
    } else if (type == "allocation") {
        trace.allocations.push_back({fields.id("process"), fields.id("correlation"),
                                     fields.id("buffer"),
                                     fields.integer("bytes", 0, mostBufferBytes).value_or(0),
                                     fields.named("memory", memoryNames)});
    } else if (type == "rank") {
        trace.ranks[fields.id("process")] = fields.id("rank");
    } else if (type == "link") {
        addLink(fields);
    } else if (type == "marker") {
        trace.markers.push_back(
            {fields.required("time"), printable(fields.text("note"), longestName),
             fields.named("kind", markerKindNames), fields.integer("end").value_or(0),
             printable(fields.text("row")), printable(fields.text("end_row"))});
    } else if (type == "stream") {
        const auto priority = fields.integer("priority", INT32_MIN, INT32_MAX).value_or(0);
        m_builder.describe({streamKey(fields), fields.named("kind", streamKindNames),
                            static_cast<int>(priority), fields.id("number"),
                            printable(fields.text("name"), 80), fields.id("parent"),
                            fields.id("multiprocessors")});
    } else if (type == "device") {
        m_builder.describe(deviceFrom(fields));
    } else if (type == "model") {
        const auto device = static_cast<int>(fields.id("device"));
        trace.models[device] = std::make_shared<const Profile>(modelFrom(fields.object("profile")));
    } else if (type == "edit") {
        addChange(fields);
    } else if (type == "what-if") {
        trace.whatIf = whatIfFrom(fields);
    } else if (type == "race" && trace.races.size() < mostRaces) {
        trace.races.push_back(raceFrom(fields));
    } else if (type == "check") {
        trace.reruns = std::make_shared<const Reruns>(rerunsFrom(fields));
    } else if (type == "try") {
        Reruns reruns = trace.reruns ? *trace.reruns : Reruns();
        reruns.cures = curesFrom(fields);
        trace.reruns = std::make_shared<const Reruns>(std::move(reruns));
    } else if (type == "scenario") {
        trace.scenario = scenarioMapFrom(fields);
    } else if (type == "warning") {
        m_builder.warn(printable(fields.text("text"), 400));
    } else if (type == "environment") {
        const Attribute variable{printable(fields.text("name")), printable(fields.text("value"))};
        if (trace.environment.size() < 100 && std::ranges::count(trace.environment, variable) == 0)
            trace.environment.push_back(variable);
    } else if (type == "run") {
        trace.run = runFrom(fields);
    } else if (type == "code") {
        for (const std::string& line : fields.texts("lines"))
            trace.code.push_back(printable(line, longestName));
        if (trace.code.size() > mostCodeLines)
            refuse(fmt::format("it has over {} lines of code", formatCount(mostCodeLines)));
    } else if (type == "loss") {
        trace.loss.dropped += fields.id("dropped");
        trace.loss.untimed += fields.id("untimed");
        trace.loss.cutShort |= fields.flag("cut_short").value_or(false);
    }
}

Trace TraceSection::finish(bool cutShort) &&
{
    m_builder.trace().loss.cutShort |= cutShort;
    Trace trace = std::move(m_builder).finish();
    dropDangling(trace);
    std::move(m_flow).finish(trace);
    return trace;
}

template <typename Record>
Record TraceSection::timed(const Fields& fields)
{
    Record record{.start = fields.required("start"), .end = fields.required("end")};
    record.correlation = fields.id("correlation");
    if (!std::is_same_v<Record, Operation> || fields.has("name"))
        record.name = nameOf(fields.text("name"));
    return record;
}

HostCall TraceSection::onThread(const Fields& fields)
{
    auto call = timed<HostCall>(fields);
    call.thread = m_builder.thread({fields.id("process"), fields.id("thread")});
    call.line = fields.id("line", none);
    return call;
}

void TraceSection::addNote(std::string_view type, const Fields& fields)
{
    Trace& trace = m_builder.trace();
    const std::uint32_t process = fields.id("process");
    const std::uint32_t correlation = fields.id("correlation");
    if (type == "failure")
        trace.failures.push_back({process, correlation, fields.id("code")});
    else if (type == "site")
        trace.sites.push_back({process, correlation, fields.required("place")});
    else if (type == "data")
        addUses(fields, trace.uses);
    else // before 1.2, a copy had only a number for each address at which it started
        trace.uses.insert(trace.uses.end(),
                          {{process, correlation, 0, UseKind::Read, fields.id("from")},
                           {process, correlation, 0, UseKind::Write, fields.id("to")}});
}

/// `record` learns the rates after the devices are written, for all those of one name.
void TraceSection::addLink(const Fields& fields)
{
    const Device measured = deviceFrom(fields);
    for (Device& device : m_builder.trace().devices)
        device.rates = device.name == measured.name ? measured.rates : device.rates;
}

/// An edit of a later release is no reason to refuse the trace.
void TraceSection::addChange(const Fields& fields)
try {
    std::vector<Change>& changes = m_builder.trace().changes;
    if (changes.size() == mostChanges)
        refuse(fmt::format("A list holds at most {}.", mostChanges));
    changes.push_back(changeFrom(fields));
} catch (const Error& error) {
    m_builder.warn(printable(fmt::format("A saved edit was left out. {}", error.what()), 400));
}

Index TraceSection::nameOf(std::string_view text)
{
    auto known = m_names.find(text);
    if (known == m_names.end())
        known = m_names.emplace(text, m_builder.name(printable(text, longestName))).first;
    return known->second;
}

void TraceSection::addOperation(OperationKind kind, const Fields& fields)
{
    auto op = timed<Operation>(fields);
    op.kind = kind;
    op.stream = m_builder.stream(streamKey(fields));
    op.channel = fields.id("channel", none);
    op.bytes = fields.integer("bytes").value_or(0);
    op.node = fields.integer("node").value_or(0);
    op.source = fields.named("source", memoryNames);
    op.target = fields.named("target", memoryNames);
    op.isPrefetch = kind != OperationKind::Kernel && fields.flag("prefetch").value_or(false);
    if (kind == OperationKind::OtherCopy) {
        op.isFromPeer = fields.has("from_device");
        if (const auto peer =
                fields.integer(op.isFromPeer ? "from_device" : "to_device", 0, UINT8_MAX))
            op.peer = static_cast<std::uint8_t>(*peer);
    }
    if (fields.has("grid")) {
        op.shape = m_builder.shape({fields.dimensions("grid"), fields.dimensions("block"),
                                    fields.id("registers"), fields.id("shared_bytes")});
    }
    m_builder.add(op);
}

} // namespace core
