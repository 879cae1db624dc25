#pragma once
// A trace names the user's source files without their folders. This finds one on this computer.

#include "core/base/Progress.h"

#include <QStringList>

#include <vector>

namespace ui {

/// The lines of the nearest file of that name in or below the folders, or in or below the current
/// one. If there is none, one line that says so. It may block, so call it off the UI thread.
std::vector<std::string> linesOfSource(const QString& name, QStringList folders,
                                       const core::Progress& progress);

} // namespace ui
