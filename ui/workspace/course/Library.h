#pragma once
// Lessons on disk, and the runs that they show. These run on any thread.

#include "core/chart/model/Chart.h"
#include "core/lesson/Lesson.h"
#include "ui/workspace/lab/GpuLink.h"

#include <QStringList>

namespace ui {

using SharedLesson = std::shared_ptr<const core::Lesson>;

struct Library {
    std::vector<SharedLesson> lessons{}; ///< by file name; the bundled ones first
    std::vector<core::Term> glossary{};
    std::vector<std::string> mistakes{}; ///< of the files that were left out, by file and line
};

/// The bundled lessons stand beside the recordings. `own` is a lecturer's folder, or empty.
Library loadLibrary(const QString& recordings, const QString& own);
inline bool isOwn(const core::Lesson& lesson)
{
    return lesson.id.starts_with("own-");
}

struct ShownRun {
    std::shared_ptr<const core::Chart> chart{}; ///< null until it is there
    SharedProfile profile{};                    ///< that predicted it
    const core::Example* recording = nullptr;   ///< if it is a bundled one
    bool isFromFile = false;                    ///< that lies beside the lesson

    /// "Measured just now on NVIDIA H100".
    QString origin() const;
};

/// Runs live if there is a GPU. Else it takes a recording of just those settings, or predicts.
ShownRun obtainRun(const core::LessonRun& run, const std::optional<GpuLink>& gpu,
                   const QString& recordings, const core::Progress& progress);

} // namespace ui
