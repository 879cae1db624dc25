#pragma once

#include "app/RepeatedInput.h"
#include "core/formats/ProgramSpec.h"
#include "ui/Services.h"

#include <QDeadlineTimer>

namespace app {

struct RecordingOutcome {
    int exitCode = 0;   ///< as a shell gives it: 128 plus the number of a fatal signal
    std::string ending; ///< "The program ended with exit code 0."
    bool saved = false;
    bool complete = false;
    std::vector<std::string> problems;
};

/// For a watched program that runs many times.
struct RunLimits {
    RepeatedInput* input = nullptr; ///< else it gets none
    QDeadlineTimer deadline{QDeadlineTimer::Forever};
    /// If it is set, the host's code is not sampled, and lines are looked up only if it says so.
    std::function<bool()> needsLines{};
};

/// Runs the program with the tracer in it, and leaves the trace at `path` if it used CUDA. It
/// grows there from the first records on, so that it outlasts us if we are killed.
///
/// With no `watch`, the program has our input, output and terminal, and gets the signals sent to
/// us. With one, its output goes there, and it is stopped, with its children, when that asks.
RecordingOutcome recordProgram(const core::ProgramSpec& spec, const QString& path,
                               const ui::ProgramWatch* watch = nullptr, const QString& tracer = {},
                               const RunLimits& limits = {});

} // namespace app
