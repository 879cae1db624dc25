#pragma once

#include "ui/workspace/course/Library.h"

namespace ui {

/// Writes the page for browsers with the scenario editor and all these lessons, as one file.
void exportSite(const Library& library, const QString& recordings, const QString& path,
                const core::Progress& progress = {});

} // namespace ui
