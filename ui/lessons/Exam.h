#pragma once

#include "core/lesson/Questions.h"

#include <QString>

namespace ui {

/// Writes the questions as one A4 PDF and their answers as another, both fit for a photocopier.
/// Any thread.
void exportExam(std::span<const core::Workload> sources, const core::Paper& paper,
                const QString& path, const QString& keyPath, const core::Progress& progress = {});

/// "exam-key.pdf" for "exam.pdf".
QString keyPathOf(const QString& path);

} // namespace ui
