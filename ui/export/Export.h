#pragma once
// Writing files. Each is replaced only once the new one is whole, so a failure loses nothing.
// These run on any thread, and throw an Error that names the file and the way out.

#include "ui/export/Picture.h"

namespace ui {

/// The name's ending chooses the format: a picture as .png, .svg or .pdf; Chrome's trace as .json;
/// the operations as .csv. Of the options, the last two use only the markers.
void exportChart(const core::Chart& chart, const PictureOptions& options, const QString& path,
                 const core::Progress& progress = {});

/// As a picture, or as .csv.
void exportSweep(const core::Sweep& sweep, const PictureOptions& options, const QString& path);
/// Throws now what `exportSweep` would throw of the name.
void checkSweepName(const QString& path);

void saveBytes(const QByteArray& bytes, const QString& path);

/// Gzipped if the name ends in .gz.
void saveTrace(const core::Trace& trace, const QString& path, const core::Progress& progress = {});
void saveTrace(const core::Trace& trace, const std::vector<core::Marker>& markers,
               const QString& path, const core::Progress& progress = {});

/// Gzips a file whose name ends in .gz already.
void packInPlace(const QString& path);

/// Throws now what saving would throw later for want of a folder or a permission.
void checkWritable(const QString& path);

} // namespace ui
