#pragma once
// Runs a program as often as a check for races or a trial of cures asks, so that no run harms its
// user: each gets the same input and has a time limit, and the last is undisturbed.

#include "app/Recording.h"

namespace app {

/// As `recordProgram` with a watch, and the trace then holds what the reruns found. The watch gets
/// the output of the first run, and a line as each further one starts. If it stops them, the
/// trace is still saved. With no `input`, the program gets none.
RecordingOutcome rerunProgram(const core::ProgramSpec& spec, const QString& path,
                              const ui::ProgramWatch& watch, const QString& tracer = {},
                              RepeatedInput* input = nullptr);

} // namespace app
