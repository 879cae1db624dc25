#pragma once

#include "ui/workspace/course/Library.h"

namespace ui {

/// Writes a lesson as an A4 PDF: its steps with their pictures, the answers and the terms that it
/// uses. `runs` are those at hand, by index; it gets the others as the lesson would. Any thread.
void exportHandout(const core::Lesson& lesson, const std::vector<core::Term>& glossary,
                   std::vector<ShownRun> runs, const std::optional<GpuLink>& gpu,
                   const QString& recordings, const QString& path, bool withAnswers = true,
                   const core::Progress& progress = {});

} // namespace ui
