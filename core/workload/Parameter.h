#pragma once

#include "core/trace/Settings.h"

#include <vector>

namespace core {

/// A Speed is held in MB/s, and written in GB/s. A Time is held in nanoseconds.
enum class ParameterType { Count, Bytes, Choice, Speed, Percent, Time, Decimal };
/// A Decimal is held times this.
inline constexpr double decimalScale = 1e6;

struct Choice {
    std::string id;
    std::string label;
};

/// One knob of a workload. The form, the command line and validation all derive from this.
struct Parameter {
    std::string key;
    std::string label;
    std::string help;
    ParameterType type = ParameterType::Count;
    Value initial{};
    std::int64_t minimum = 1;
    std::int64_t maximum = 1;
    std::int64_t multiple = 1;      ///< values are rounded down to this
    std::string unit{};             ///< a singular noun: "step"
    std::string automaticMeaning{}; ///< "one per stream"; empty if `auto` is not a value
    std::vector<Choice> choices{};
    std::vector<std::int64_t>
        suggested{}; ///< a slider's stops, where the range is too wide for one

    /// Reads a value as typed or as `format` wrote it. Throws an Error that lists what is valid.
    Value parse(std::string_view text) const;
    bool allows(const Value& value) const;
    /// "2,000 steps", "64 MiB", "Pinned".
    std::string format(const Value& value) const;
    /// A value that makes sense with no label beside it: "4 streams", "64 MiB".
    std::string phrase(const Value& value) const;
    /// "1 to 64", "pinned, pageable".
    std::string validValues() const;
    /// Round values for a slider, in rising order, after `auto` if that is a value. Of a choice,
    /// all its values.
    std::vector<Value> stops() const;
};

/// A choice whose first entry is the default.
Parameter choiceParameter(std::string key, std::string label, std::string help,
                          std::vector<Choice> choices);

} // namespace core
