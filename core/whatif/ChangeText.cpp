#include "core/whatif/ChangeText.h"

#include "core/base/Error.h"
#include "core/calibration/HardwareEdits.h"
#include "core/trace/Names.h"
#include "core/trace/Samples.h"

#include <fmt/ranges.h>

#include <charconv>
#include <ranges>

namespace core {
namespace {

struct Key {
    std::string_view name;
    ChangeKind kind;
    std::string_view onlyValue = {}; ///< where there is just one, it may be left out
};

constexpr auto keys = std::to_array<Key>({{"kernel-time", ChangeKind::KernelTime},
                                          {"copy-time", ChangeKind::CopyTime},
                                          {"host-time", ChangeKind::HostTime},
                                          {"memory", ChangeKind::Pin, "pinned"},
                                          {"copies", ChangeKind::Asynchronous, "async"},
                                          {"sync", ChangeKind::DropSync, "drop"},
                                          {"wait", ChangeKind::DropWait, "drop"},
                                          {"stream", ChangeKind::Move},
                                          {"priority", ChangeKind::Prioritise, "high"},
                                          {"chunks", ChangeKind::Pipeline},
                                          {"streams", ChangeKind::Pipeline},
                                          {"order", ChangeKind::Order},
                                          {"graph", ChangeKind::Graph, "yes"},
                                          {"leave-out", ChangeKind::LeaveOut, "yes"},
                                          {"fix", ChangeKind::Fix},
                                          {"hardware", ChangeKind::Hardware}});

struct Prefix {
    std::string_view text;
    Target::Kind kind;
    bool everyTurn;
    std::uint32_t firstNumber; ///< people count operations and calls from 1
};
constexpr auto prefixes = std::to_array<Prefix>({{"stream-", Target::Kind::Stream, false, 0},
                                                 {"op-", Target::Kind::Operation, false, 1},
                                                 {"call-", Target::Kind::HostCall, false, 1},
                                                 {"like-op-", Target::Kind::Operation, true, 1},
                                                 {"like-call-", Target::Kind::HostCall, true, 1}});
constexpr std::string_view defaultStream = "default-stream";

Target parseTarget(std::string_view text)
{
    if (text == defaultStream)
        return {Target::Kind::DefaultStream};
    for (const auto& [prefix, kind, everyTurn, first] : prefixes) {
        const auto number =
            text.starts_with(prefix) ? parseCount(text.substr(prefix.size())) : std::nullopt;
        if (number && *number >= first && *number <= UINT32_MAX)
            return {kind, {}, static_cast<std::uint32_t>(*number) - first, everyTurn};
    }
    return {text.empty() ? Target::Kind::All : Target::Kind::Name, std::string(text)};
}

std::string targetText(const Target& target)
{
    for (const auto& [prefix, kind, everyTurn, first] : prefixes) {
        if (kind == target.kind && everyTurn == target.everyTurn)
            return fmt::format(":{}{}", prefix, target.number + first);
    }
    return target.kind == Target::Kind::All    ? ""
           : target.kind == Target::Kind::Name ? ':' + target.name
                                               : fmt::format(":{}", defaultStream);
}

[[noreturn]] void refuseValue(std::string_view key, std::string_view value, std::string_view valid)
{
    refuse(fmt::format("'{}' is not a value for {}. Use {}.", printable(value, 40), key, valid));
}

double parseFactor(std::string_view key, std::string_view value)
{
    double factor = -1;
    const auto [end, error] = readReal(value, factor);
    const bool isInRange = factor >= 0 && factor <= largestFactor; // false for NaN
    if (end != value.data() + value.size() || !isInRange)
        refuseValue(key, value,
                    fmt::format("a factor from 0 to {}, as in {}=0.5 for half the time",
                                largestFactor, key));
    return factor;
}

std::uint32_t parseNumber(std::string_view key, std::string_view value, std::uint32_t most)
{
    const std::int64_t number = parseCount(value).value_or(0);
    if (number < 1 || number > most)
        refuseValue(key, value, fmt::format("1 to {}", formatCount(most)));
    return static_cast<std::uint32_t>(number);
}

void parseValue(const Key& key, std::string_view value, Change& change)
{
    switch (key.kind) {
    case ChangeKind::KernelTime:
    case ChangeKind::CopyTime:
    case ChangeKind::HostTime: change.factor = parseFactor(key.name, value); break;
    case ChangeKind::Pipeline:
        if (key.name == "chunks")
            change.chunks = parseNumber(key.name, value, mostChunks);
        else
            change.streams = parseNumber(key.name, value, mostNewStreams);
        break;
    case ChangeKind::Move:
        if (value != "new" && value != "default" && !parseCount(value))
            refuseValue(key.name, value, "a stream's number, new or default");
        change.word = value;
        break;
    case ChangeKind::Order:
        if (value != "depth" && value != "breadth")
            refuseValue(key.name, value, "depth or breadth");
        change.word = value;
        break;
    case ChangeKind::Fix: change.word = fixOf(causesIn(value)).word; break;
    case ChangeKind::Hardware:
        hardwareParameter(change.target.name).parse(value);
        change.word = value;
        break;
    case ChangeKind::Pin:
    case ChangeKind::Asynchronous:
    case ChangeKind::DropSync:
    case ChangeKind::DropWait:
    case ChangeKind::Prioritise:
    case ChangeKind::Graph:
    case ChangeKind::LeaveOut:
    case ChangeKind::Profile:
        if (!value.empty() && value != key.onlyValue)
            refuseValue(key.name, value, key.onlyValue);
    }
}

Change parseChange(std::string_view text)
{
    // A kernel's name can hold both of the signs.
    const std::size_t equals = text.rfind('=');
    const std::string_view left = text.substr(0, equals);
    const std::string_view name = left.substr(0, left.find(':'));
    const auto key = std::ranges::find(keys, name, &Key::name);
    if (key == keys.end())
        refuse(fmt::format("There is no edit '{}'. Write KEY=VALUE or KEY:TARGET=VALUE, as in "
                           "kernel-time=0.5, with one of these keys: {}.",
                           printable(name, 40),
                           fmt::join(keys | std::views::transform(&Key::name), ", ")));
    Change change{key->kind, parseTarget(left.substr(std::min(name.size() + 1, left.size())))};
    const bool isForAll = change.target.kind == Target::Kind::All;
    if (isForAll && (key->kind == ChangeKind::Move || key->kind == ChangeKind::Prioritise ||
                     key->kind == ChangeKind::LeaveOut))
        refuse(fmt::format("Say what {0} is for, as in {0}:NAME or {0}:stream-3.", name));
    if (!isForAll && (key->kind == ChangeKind::Order || key->kind == ChangeKind::Fix))
        refuse(fmt::format("{0} is for the whole trace. Write {0}=VALUE.", name));
    parseValue(*key, equals == std::string_view::npos ? "" : text.substr(equals + 1), change);
    return change;
}

std::string describeRecord(const Target& target, const Trace& trace)
{
    const bool isCall = target.kind == Target::Kind::HostCall;
    if (target.number >= (isCall ? trace.calls.size() : trace.operations.size()))
        return targetText(target).substr(1);
    const Index index = target.number;
    std::string name = isCall ? printable(trace.names[trace.calls[index].name], 80)
                              : operationName(trace, trace.operations[index]);
    if (target.everyTurn)
        return name + " in every turn";
    const Nanos start = isCall ? trace.calls[index].start : trace.operations[index].start;
    return fmt::format("{} at {}", name, formatDuration(start));
}

std::string describeFactor(double factor)
{
    return factor == 0   ? "no time"
           : factor < 2  ? fmt::format("{:.3g}% of the time", factor * 100)
           : factor == 2 ? "twice the time"
                         : fmt::format("{:.4g}× the time", factor);
}

std::string describeCauses(Causes causes)
{
    std::string text;
    for (const Cause cause : causes.list())
        text.append(text.empty() ? "" : " and ").append(causeLabel(cause));
    return text;
}

std::string describePipeline(const Change& change)
{
    const std::string streams = formatCount(change.streams, "stream");
    const std::string chunks = formatCount(change.chunks, "chunk");
    return change.chunks == 0 ? streams : change.streams == 0 ? chunks : chunks + " on " + streams;
}

} // namespace

std::vector<Change> parseChanges(std::span<const std::string> arguments)
{
    std::vector<Change> changes;
    for (const std::string& argument : arguments) {
        const Change change = parseChange(argument);
        const auto other = std::ranges::find_if(changes, [&](const Change& earlier) {
            return change.kind == ChangeKind::Pipeline && overrides(change, earlier);
        });
        if (other == changes.end())
            changes.push_back(change);
        else if (change.chunks != 0)
            other->chunks = change.chunks;
        else
            other->streams = change.streams;
    }
    return changes;
}

std::vector<std::string> argumentsOf(const Change& change)
{
    if (change.kind == ChangeKind::Profile)
        return {"profile=" + change.profile->label()};
    const std::string target = targetText(change.target);
    std::vector<std::string> arguments;
    if (change.chunks != 0)
        arguments.push_back(fmt::format("chunks{}={}", target, change.chunks));
    if (change.streams != 0)
        arguments.push_back(fmt::format("streams{}={}", target, change.streams));
    if (change.kind == ChangeKind::Pipeline)
        return arguments;
    const Key& key = *std::ranges::find(keys, change.kind, &Key::kind);
    return {fmt::format("{}{}={}", key.name, target,
                        !key.onlyValue.empty() ? std::string(key.onlyValue)
                        : change.word.empty()  ? fmt::format("{}", change.factor)
                                               : change.word)};
}

Change hardwareChange(const std::string& key, const Value& value)
{
    const auto* number = std::get_if<std::int64_t>(&value);
    const double unit = hardwareParameter(key).type == ParameterType::Speed ? 1000 : 1;
    return {ChangeKind::Hardware,
            {Target::Kind::Name, key},
            number != nullptr ? fmt::format("{}", static_cast<double>(*number) / unit)
                              : std::get<std::string>(value)};
}

Change fixOf(Causes causes)
{
    Change change{ChangeKind::Fix};
    for (const Cause cause : causes.list())
        change.word.append(change.word.empty() ? "" : "+").append(causeName(cause));
    return change;
}

Causes causesIn(std::string_view word)
{
    Causes causes;
    for (std::size_t from = 0; from <= word.size();) {
        const std::string_view name = word.substr(from, word.find('+', from) - from);
        const std::optional<Cause> cause = findCause(name);
        if (!cause) {
            std::vector<std::string_view> problems;
            for (const Cause known : allCauses()) {
                if (!isLimit(known))
                    problems.push_back(causeName(known));
            }
            refuse(fmt::format("There is no cause '{}'. Choose from: {}.", printable(name, 40),
                               fmt::join(problems, ", ")));
        }
        causes = causes.with(*cause);
        from += name.size() + 1;
    }
    return causes;
}

std::string describeTarget(const Target& target, const Trace& original, std::string_view all)
{
    switch (target.kind) {
    case Target::Kind::All: return std::string(all);
    case Target::Kind::Name:
        return "every " + (target.name == operationNames[OperationKind::OtherCopy]
                               ? "other copy"
                               : printable(shortKernelName(target.name), 80));
    case Target::Kind::Stream: return fmt::format("Stream {}", target.number);
    case Target::Kind::DefaultStream: return "the default stream";
    case Target::Kind::Operation:
    case Target::Kind::HostCall: break;
    }
    return describeRecord(target, original);
}

namespace {

std::string actionOf(const Change& change, const Trace& original)
{
    const auto of = [&](const char* all) { return describeTarget(change.target, original, all); };
    const bool isForStream = change.target.kind == Target::Kind::Stream ||
                             change.target.kind == Target::Kind::DefaultStream;
    const auto part = [&](const std::string& things) {
        return isForStream ? fmt::format("the {} of {}", things, of(""))
                           : of(("all " + things).c_str());
    };
    const std::string time = describeFactor(change.factor);
    const bool isForAll = change.target.kind == Target::Kind::All;
    switch (change.kind) {
    case ChangeKind::Fix: return "Fix " + describeCauses(causesIn(change.word));
    case ChangeKind::KernelTime: return fmt::format("Run {} in {}", part("kernels"), time);
    case ChangeKind::CopyTime: return fmt::format("Run {} in {}", part("copies"), time);
    case ChangeKind::HostTime:
        if (!namesInFunction(original, change.target.name).empty())
            return fmt::format("Run {} in {}", printable(change.target.name, 80), time);
        return fmt::format("Do the host's work{} in {}", isForAll ? "" : " before " + part("calls"),
                           time);
    case ChangeKind::Pin: return "Pin the memory of " + part("copies");
    case ChangeKind::Asynchronous: return fmt::format("Make {} asynchronous", part("copies"));
    case ChangeKind::DropSync: return "Drop " + part("syncs");
    case ChangeKind::DropWait: return "Drop " + part("waits for events");
    case ChangeKind::Move:
        return fmt::format("Move {} to {}", part("work"),
                           change.word == "new"       ? "a new stream"
                           : change.word == "default" ? "the default stream"
                                                      : "Stream " + change.word);
    case ChangeKind::Prioritise:
        return fmt::format("Raise the priority of {}{}", isForStream ? "" : "the stream of ",
                           of(""));
    case ChangeKind::Pipeline:
        return fmt::format("Split {} into {}", isForAll ? "the work" : part("work"),
                           describePipeline(change));
    case ChangeKind::Order:
        return change.word == "depth" ? "Issue depth-first" : "Issue breadth-first";
    case ChangeKind::Graph: return fmt::format("Put {} in graphs", part("launches"));
    case ChangeKind::LeaveOut: return "Leave out " + part("work");
    case ChangeKind::Hardware: {
        const Parameter& knob = hardwareParameter(change.target.name);
        return knob.label + ": " + knob.format(knob.parse(change.word));
    }
    case ChangeKind::Profile: break;
    }
    return "Run on the " + change.profile->label();
}

} // namespace

std::string titleOf(const Change& change, const Trace& original)
{
    return confined(actionOf(change, original), change.scope);
}

std::string confined(const std::string& title, const Scope& scope)
{
    return scope.isWhole() ? title : fmt::format("{} ({})", title, scope.name);
}

std::string describeOutcome(const ChangeOutcome& outcome)
{
    if (!outcome.isApplied)
        return outcome.refusal.empty() ? "Switched off." : outcome.refusal;
    if (outcome.check.safety == Safety::Breaks)
        return "No gain is given, since the result can be wrong.";
    if (outcome.scopeSpan > 0)
        return outcome.gain == 0
                   ? "No gain."
                   : fmt::format("{} {}. That part took {}.", outcome.gain > 0 ? "Gains" : "Loses",
                                 formatDuration(std::abs(outcome.gain)),
                                 formatDuration(outcome.scopeSpan));
    const std::string span = formatDuration(outcome.span);
    if (outcome.gain == 0)
        return fmt::format("No gain: it stays at {}.", span);
    const std::string before = formatDuration(outcome.span + outcome.gain);
    return fmt::format(
        "{} {}{}.", outcome.gain > 0 ? "Gains" : "Loses", formatDuration(std::abs(outcome.gain)),
        before == span ? " of " + span : fmt::format(", from {} to {}", before, span));
}

Change scoped(Change change, const Scope& scope)
{
    const bool isOfHardware =
        change.kind == ChangeKind::Hardware || change.kind == ChangeKind::Profile;
    const bool isOfRecord = change.target.kind == Target::Kind::Operation ||
                            change.target.kind == Target::Kind::HostCall;
    if (!isOfHardware && !isOfRecord && change.scope.isWhole())
        change.scope = scope;
    return change;
}

bool overrides(const Change& later, const Change& earlier)
{
    return later.kind == earlier.kind && later.target == earlier.target &&
           later.scope.operations == earlier.scope.operations &&
           (later.kind != ChangeKind::Fix || later.word == earlier.word);
}

} // namespace core
