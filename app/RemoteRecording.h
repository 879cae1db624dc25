#pragma once
// Recording a program on another machine. Its worker gives way to the `streamscope` beside it,
// which records as usual. That sends lines of a word and base64: the program's `output`, then the
// gzipped `trace`, then how it `ended`. Any input, or the end of it, stops the program.
// A launcher such as srun may start several tasks that share the output, so each word is followed
// by a colon and the task's name.

#include "app/Recording.h"

namespace app {

/// As `recordProgram`, behind the spec's command. The program there gets no input. Several tasks
/// give one trace, and the highest of their exit codes.
RecordingOutcome recordRemotely(const core::ProgramSpec& spec, const QString& path,
                                const ui::ProgramWatch& watch, const core::Progress& progress);

/// The other machine's side, for the request that `recordRemotely` sent.
void recordForClient(const std::string& request);

} // namespace app
