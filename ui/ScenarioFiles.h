#pragma once
// Scenarios as files. These run on any thread, and throw an Error that names the file.

#include "core/base/Progress.h"
#include "core/engine/Profile.h"
#include "core/phases/Focus.h"
#include "core/workload/Workload.h"

#include <QString>

namespace ui {

/// These two go by the name's ending. Any other file is taken for a trace, and told by its content.
bool isScenarioFile(const QString& path);
bool isWorkbookFile(const QString& path);
bool isFigureFile(const QString& path);

/// With one kind of line end. It need not be a valid scenario.
std::string readScenario(const QString& path);

/// The whole CUDA program. The rates turn a copy's time into its size.
std::string cudaProgram(const std::string& scenario, const core::Rates& rates);

/// A scenario's run gives its own text. Any other trace is written out, for this part of it.
std::string scenarioOf(const core::Trace& trace, const core::Focus& focus,
                       const core::Progress& progress = {});

/// The typical step of a phase that repeats.
core::Focus stepFocus(const core::Trace& trace, const core::Phase& phase);

} // namespace ui
