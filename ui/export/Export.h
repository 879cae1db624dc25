#pragma once
// Charts and sweeps as files for other programs. These run on any thread, and save as Saving.h
// does.

#include "ui/export/Picture.h"

namespace ui {

/// The name's ending, in lower case. JSON and CSV may have .gz after it.
QString formatOf(const QString& path);

/// The name's ending chooses the format: a picture as .png, .svg or .pdf; Chrome's trace as .json;
/// the operations as .csv. Of the options, the last two use only the markers.
void exportChart(const core::Chart& chart, const PictureOptions& options, const QString& path,
                 const core::Progress& progress = {});

/// As a picture, or as .csv.
void exportSweep(const core::Sweep& sweep, const PictureOptions& options, const QString& path);
/// Throws now what `exportSweep` would throw of the name.
void checkSweepName(const QString& path);

} // namespace ui
