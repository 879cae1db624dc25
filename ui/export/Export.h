#pragma once

// Writing files. Each is replaced only once the new one is whole, so a failure loses nothing.
// These run on any thread, and throw an Error that names the file and the way out.

#include "core/chart/Chart.h"
#include "ui/Theme.h"

#include <QImage>

namespace ui {

/// The chart with its title, GPU, settings, figures and warnings, at twice screen resolution.
QImage renderPicture(const core::Chart& chart, core::Span range, const Theme& theme);

void exportPicture(const core::Chart& chart, core::Span range, const Theme& theme,
                   const QString& path, const core::Progress& progress = {});

/// Gzipped if the name ends in .gz.
void saveTrace(const core::Trace& trace, const QString& path, const core::Progress& progress = {});

/// Throws now what saving would throw later for want of a folder or a permission.
void checkWritable(const QString& path);

} // namespace ui
