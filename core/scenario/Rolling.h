#pragma once
// Writes a flat list of statements as short text: like amounts become equal, and what then repeats
// becomes a loop.

#include "core/scenario/Parser.h"

namespace core::scenario {

struct FlatLine {
    /// "host", "default", or empty for the stream with the `number`. A line with no verb is only
    /// this.
    std::string target{};
    Index number = none;
    std::string verb{}; ///< with any name: "kernel blur"
    std::optional<Quantity> amount{};
    std::string options{};
};

/// Amounts of one verb that are close get their mean, so each verb keeps its total.
void evenOut(std::vector<FlatLine>& lines);

/// Streams are written s[NUMBER]. Time is about linear in the lines.
std::vector<std::string> rolled(const std::vector<FlatLine>& lines);

} // namespace core::scenario
