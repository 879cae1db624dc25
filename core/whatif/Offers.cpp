#include "core/whatif/Offers.h"

#include "core/trace/CallType.h"
#include "core/trace/Names.h"
#include "core/trace/Samples.h"
#include "core/whatif/Chosen.h"

#include <fmt/format.h>

namespace core {
namespace {

using Offers = std::vector<OfferedChange>;

/// Another stream to move to is offered by name only while the menu stays short.
constexpr std::size_t mostStreamsOffered = 4;

void addSpeeds(ChangeKind kind, Offers& offers)
{
    offers.push_back({"Twice as fast", {kind, {}, {}, 0.5}});
    offers.push_back({"Twice as slow", {kind, {}, {}, 2}});
}

void addMoves(const Trace& trace, Index from, Offers& offers)
{
    offers.push_back({"Move to a new stream", {ChangeKind::Move, {}, "new"}});
    const StreamKey& own = trace.streams[from].key;
    std::vector<Index> others;
    constexpr std::size_t searched = 100'000;
    for (const Operation& op :
         std::span(trace.operations).first(std::min(searched, trace.operations.size()))) {
        const Stream& stream = trace.streams[op.stream];
        if (op.stream != from && others.size() < mostStreamsOffered &&
            stream.kind != StreamKind::Migrations && stream.key.process == own.process &&
            stream.key.context == own.context && std::ranges::count(others, op.stream) == 0)
            others.push_back(op.stream);
    }
    for (const Index other : others) {
        const Target to = targetOf(trace.streams[other]);
        const bool isDefault = to.kind == Target::Kind::DefaultStream;
        offers.push_back(
            {"Move to " + (isDefault ? "the default stream" : trace.streamName(other)),
             {ChangeKind::Move, {}, isDefault ? "default" : std::to_string(to.number)}});
    }
}

CallType typeOf(const Trace& trace, Index call)
{
    return call == none ? CallType::Other : callType(trace.names[trace.calls[call].name]);
}

Offers offersOfOperation(const Trace& trace, const Operation& op)
{
    Offers offers;
    addSpeeds(op.kind == OperationKind::Kernel ? ChangeKind::KernelTime : ChangeKind::CopyTime,
              offers);
    if (isPageable(op))
        offers.push_back({"Pin its memory", {ChangeKind::Pin}});
    if (typeOf(trace, op.call) == CallType::BlockingCopy)
        offers.push_back({"Make it asynchronous", {ChangeKind::Asynchronous}});
    addMoves(trace, op.stream, offers);
    offers.push_back({"Halve the host's work before it", {ChangeKind::HostTime, {}, {}, 0.5}});
    offers.push_back({"Leave it out", {ChangeKind::LeaveOut}});
    return offers;
}

Offers offersOfCall(const Trace& trace, Index call)
{
    const CallType type = typeOf(trace, call);
    const auto submitted = std::ranges::find(trace.operations, call, &Operation::call);
    if (submitted != trace.operations.end() && type != CallType::GraphLaunch)
        return offersOfOperation(trace, *submitted);
    Offers offers;
    if (type == CallType::Sync || type == CallType::DeviceSync)
        offers.push_back({"Drop this sync", {ChangeKind::DropSync}});
    else if (type == CallType::EventWait)
        offers.push_back({"Drop this wait", {ChangeKind::DropWait}});
    else
        offers.push_back({"Leave it out", {ChangeKind::LeaveOut}});
    offers.push_back({"Halve the host's work before it", {ChangeKind::HostTime, {}, {}, 0.5}});
    return offers;
}

Offers offersOf(const Trace& trace, Record record)
{
    return record.source == Source::HostCall
               ? offersOfCall(trace, record.index)
               : offersOfOperation(trace, trace.operations[record.index]);
}

OfferGroup aimed(std::string label, Offers offers, const Target& target)
{
    for (OfferedChange& offer : offers)
        offer.change.target = target;
    return {std::move(label), std::move(offers)};
}

/// "cudaFree", "blur", "upload".
std::string nameOf(const Trace& trace, Record record)
{
    if (record.source == Source::HostCall)
        return trace.names[trace.calls[record.index].name];
    const Operation& op = trace.operations[record.index];
    return op.kind == OperationKind::Kernel && op.name != none
               ? shortKernelName(trace.names[op.name])
               : std::string(operationNames[op.kind]);
}

} // namespace

std::vector<OfferGroup> offersFor(const Trace& shown, Record record, Index origin)
{
    const bool isCall = record.source == Source::HostCall;
    if (!isCall && record.source != Source::Operation)
        return {};
    std::vector<OfferGroup> groups;
    if (origin != none) {
        const Offers offers = offersOf(shown, record);
        const Target::Kind kind = isCall ? Target::Kind::HostCall : Target::Kind::Operation;
        const std::string own = fmt::format(
            "this {}", isCall ? "call" : operationNames[shown.operations[record.index].kind]);
        groups.push_back(aimed(own, offers, {kind, {}, origin}));
        groups.push_back(aimed(own + " in every turn", offers, {kind, {}, origin, true}));
    }
    groups.push_back(offersForName(shown, record));
    if (!isCall)
        groups.push_back(offersForStream(shown, shown.operations[record.index].stream));
    return groups;
}

OfferGroup offersForName(const Trace& shown, Record record)
{
    const std::string name = nameOf(shown, record);
    Offers offers = offersOf(shown, record);
    if (record.source == Source::HostCall
            ? typeOf(shown, record.index) == CallType::Launch
            : shown.operations[record.index].kind == OperationKind::Kernel)
        offers.push_back({"Put in a graph", {ChangeKind::Graph}});
    return aimed("every " + printable(name, 40), std::move(offers), {Target::Kind::Name, name});
}

OfferGroup offersForFunction(std::string_view sampleName)
{
    Offers offers;
    addSpeeds(ChangeKind::HostTime, offers);
    offers.push_back({"No time at all", {ChangeKind::HostTime, {}, {}, 0}});
    return aimed(printable(sampledFunction(sampleName), 40), std::move(offers),
                 {Target::Kind::Name, std::string(sampledFunctionAndFile(sampleName))});
}

OfferGroup offersForStream(const Trace& shown, Index stream)
{
    const bool isDefault = shown.streams[stream].kind == StreamKind::Default;
    Offers offers{{"Split into 8 chunks on 4 streams",
                   {.kind = ChangeKind::Pipeline, .chunks = 8, .streams = 4}}};
    if (!isDefault)
        offers.push_back({"Raise its priority", {ChangeKind::Prioritise}});
    offers.push_back({"Put in a graph", {ChangeKind::Graph}});
    offers.push_back({"Drop its syncs", {ChangeKind::DropSync}});
    offers.push_back({"Drop its waits for events", {ChangeKind::DropWait}});
    addMoves(shown, stream, offers);
    offers.push_back({"Leave it out", {ChangeKind::LeaveOut}});
    OfferGroup group = aimed(isDefault ? "the default stream" : shown.streamName(stream),
                             std::move(offers), targetOf(shown.streams[stream]));
    group.offers.push_back({"Issue all streams depth-first", {ChangeKind::Order, {}, "depth"}});
    group.offers.push_back({"Issue all streams breadth-first", {ChangeKind::Order, {}, "breadth"}});
    return group;
}

} // namespace core
