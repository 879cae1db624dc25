#pragma once

#include "core/lesson/Lesson.h"

namespace core {

struct Attempted {
    bool isSolved = false;
    std::string verdict{};
};

/// Both are predictions of scenarios. The attempt must do the puzzle's work on the same GPU, within
/// the time, with no race. It may cut that work into pieces and put them in any streams.
Attempted judgeAttempt(const Trace& attempt, const Trace& puzzle, Nanos goal);

/// The text, under a comment that names its puzzle.
std::string toHandIn(const std::string& text, const Lesson& lesson, std::size_t step);

struct HandedIn {
    Trace trace; ///< on the puzzle's GPU
    Attempted attempted;
};

/// Marks a scenario against the puzzle that `id` names, or else its own comment; empty if neither
/// does. Throws an Error if there is no such puzzle.
std::optional<HandedIn> markHandIn(const Workload& scenario, std::string id,
                                   std::span<const std::shared_ptr<const Lesson>> lessons);

} // namespace core
