#pragma once
// Where a plain fix would harm a recording's data, these change how the program uses that data, so
// that fewer waits are needed. Each edits a Program that has the plain fix, and is linear in it.

#include "core/diagnosis/Safety.h"
#include "core/engine/Races.h"

namespace core {

/// By default it is the plain fix with waits, and no more.
struct SafeForm {
    const char* advice =
        "Keep the order that the data needs, by events."; ///< before the plain fix's
    const char* words = "";                               ///< to follow "So this"
    const char* code = "";
    Doubt doubt{};
};

/// Each gives nothing where it does not apply. The Program may then be half edited.
using Reform = std::optional<SafeForm> (*)(const Harm& harm, Program& program);

/// Gives each turn another copy of the ranges that every turn fills anew.
std::optional<SafeForm> duplicateBuffers(const Harm& harm, Program& program);
/// Lets the host read only every tenth of the values that it does not seem to hand back.
std::optional<SafeForm> readSeldom(const Harm& harm, Program& program);

} // namespace core
