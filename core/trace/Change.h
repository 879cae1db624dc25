#pragma once
// What a user asks of a trace in a what-if, and what came of it, as plain data. core/whatif gives
// these their meaning. They lie here because a trace is saved with them.

#include "core/base/EnumNames.h"
#include "core/base/Units.h"
#include "core/trace/Index.h"

#include <memory>
#include <vector>

namespace core {

struct Profile;

/// The part of a trace that a change is for.
struct Target {
    enum class Kind : std::uint8_t { All, Name, Stream, DefaultStream, Operation, HostCall };

    Kind kind = Kind::All;
    /// Of a kernel or a call, or a kind of operation: "upload". For hardware, the setting's key.
    std::string name{};
    /// A stream's as the chart shows it. An operation's or a call's index in the original.
    std::uint32_t number = 0;
    bool everyTurn = false; ///< also its like in each other turn of the loop that it is in

    bool operator==(const Target&) const = default;
};

enum class ChangeKind : std::uint8_t {
    Fix,
    KernelTime,
    CopyTime,
    HostTime,
    Pin,
    Asynchronous,
    DropSync,
    DropWait,
    Move,
    Prioritise,
    Pipeline,
    Order,
    Graph,
    LeaveOut,
    Hardware,
    Profile,
};

/// The time that a change is confined to.
struct Scope {
    Indices operations{}; ///< of the original; empty for the whole trace
    std::string name{};   ///< "Serial part"

    bool isWhole() const { return operations.empty(); }
    bool operator==(const Scope&) const = default;
};

/// One entry in a user's list of edits.
struct Change {
    ChangeKind kind = ChangeKind::Fix;
    Target target{};
    /// Causes joined by "+"; "depth"; a stream's number or "new"; a hardware setting's value.
    std::string word{};
    double factor = 1;
    std::uint32_t chunks = 0; ///< 0 leaves it to follow from the streams
    std::uint32_t streams = 0;
    std::shared_ptr<const Profile> profile{};
    bool isOn = true;
    Scope scope{};

    bool operator==(const Change&) const = default;
};

/// Whether a change keeps the program's result.
enum class Safety : std::uint8_t {
    Safe,        ///< it loosens no order, or all accesses are exact and it makes no race
    Likely,      ///< the recorded pointers show no conflict
    NeedsChange, ///< the plain change would make a race, so this is a form of it that does not
    Unknown,     ///< the trace cannot tell
    Breaks,      ///< it makes a race; only an edit that the user asked for can
};
inline constexpr EnumNames<Safety, 5> safetyNames{
    {"safe", "likely", "needs-change", "unknown", "breaks"}};

struct SafetyCheck {
    Safety safety = Safety::Unknown;
    std::string reason{}; ///< whole sentences; where the trace cannot tell, a question

    bool operator==(const SafetyCheck&) const = default;
};

/// What came of one change, on top of those before it in the list.
struct ChangeOutcome {
    std::vector<std::string> arguments{}; ///< as `what-if --edit` takes them
    std::string title{};
    bool isApplied = false;
    std::string refusal{}; ///< why not, unless it was switched off
    Nanos gain = 0;
    Nanos span = 0;      ///< after it
    Nanos scopeSpan = 0; ///< in the original, of the part that it is confined to; else 0
    std::string assumes{};
    std::string code{};
    SafetyCheck check{};

    bool operator==(const ChangeOutcome&) const = default;
};

/// What a simulation of an edited trace knows beyond its timeline.
struct WhatIfInfo {
    std::vector<ChangeOutcome> outcomes{}; ///< by change
    std::vector<std::string> notes{};      ///< where the link's rates are from, and the like
    /// The span at the two ends of what is plausible, where rates or waits were guessed; else both
    /// are 0.
    Nanos leastSpan = 0;
    Nanos mostSpan = 0;
    bool guessesRates = false;
    bool guessesWaits = false;
    /// What some runs of the original's operations take when simulated with no edit. A speed-up is
    /// over that, so that the model's own error is no gain.
    std::vector<std::pair<Indices, Nanos>> replays{};
    /// For each phase of the original, the first operation of the simulation that stands for it.
    std::vector<Index> phaseStarts{};

    bool operator==(const WhatIfInfo&) const = default;
};

} // namespace core
