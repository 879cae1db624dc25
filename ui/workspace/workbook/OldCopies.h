#pragma once
// The copies of unsaved runs and scenarios that release 1 left in the cache.

#include "ui/Services.h"
#include "ui/workspace/workbook/Book.h"

namespace ui {

/// Those that no window holds, the oldest first.
QStringList findOldCopies();
/// Adds them to the book, on any thread. One that cannot be read is moved aside, and `problems`
/// says where to.
void addOldCopies(const QStringList& paths, Book& book, const Services& services,
                  QStringList& problems, const core::Progress& progress);

} // namespace ui
