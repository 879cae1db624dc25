#pragma once

#include "ui/Services.h"

namespace app {

/// Like core::openTrace, and has nsys convert a Nsight Systems report where that is installed.
core::Trace openAnyTrace(const std::string& path, const core::Progress& progress = {});

/// The window's services, with `ask` for runs.
ui::Services windowServices(ui::Backend ask, const QString& tracer = {});

} // namespace app
