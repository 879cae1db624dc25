#pragma once
// Writing files. Each is replaced only once the new one is whole, so a failure loses nothing.
// These run on any thread, and throw an Error that names the file and the way out.

#include "core/Progress.h"
#include "core/formats/TraceWriter.h"

#include <QString>

class QSaveFile;

namespace ui {

[[noreturn]] void cannotSave(const QString& path, const std::string& reason);

void saveFile(const QString& path, const core::Progress& progress,
              const std::function<void(QSaveFile&)>& write);
/// `lines` is the number expected, for the progress.
void saveText(const QString& path, std::size_t lines, const core::Progress& progress,
              const std::function<void(const core::Sink&)>& write);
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
