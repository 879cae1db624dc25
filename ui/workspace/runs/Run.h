#pragma once

#include "core/chart/model/Chart.h"
#include "core/chart/model/Look.h"
#include "ui/ProfileFiles.h"

#include <QStringList>

namespace core {
struct Example;
}

namespace ui {

/// Names a run for the life of its workspace. No id is used twice.
enum class RunId : int {};

enum class RunKind {
    Experiment, ///< a built-in workload, measured or predicted here
    Live,       ///< a prediction that follows the form; the next run takes its place
    Preview,    ///< the first repetition of an experiment; the whole of it takes its place
    Program,    ///< the user's own program, traced here
    OfTrial,    ///< a timeline that such a run holds
    Pasted,
    File,
    Recording, ///< a bundled one
};

/// One entry of the list of runs. A copy is cheap, and stays usable after the run is removed.
struct Run {
    RunKind kind = RunKind::Experiment;
    std::shared_ptr<const core::Chart> chart{};
    SharedProfile profile{};                  ///< that predicted it here; else null
    const core::Example* recording = nullptr; ///< which one, if it is a Recording
    QString name{};                           ///< "Run 3", a file's name
    QStringList folders{};                    ///< where its source files may be
    QString remark{};                         ///< how it bore out the last run's what-if
    QString path{};                           ///< of the file that holds it, if one does
    QString source{};                         ///< the file that it was opened from

    // `Runs` sets the rest, and the name of a run that gets a number.
    RunId id{};
    std::optional<int> number{}; ///< from 1, for runs that came from no file of the user's
    std::vector<core::Marker> markers{};
    std::vector<core::Change> changes{};
    QString givenName{};              ///< by the user
    bool isOnAxis = false;            ///< with the others that are
    bool ignoresBaseline = false;     ///< it came later, and is of another program
    std::optional<core::Look> rows{}; ///< those chosen for it there
    /// The simulation of `editedWith`; null if none of those applies.
    std::shared_ptr<const core::Chart> edited{};
    std::vector<core::Change> editedWith{};

    const std::shared_ptr<const core::Chart>& withEdits() const { return edited ? edited : chart; }
    /// The name, with where the run is from: "Bundled recording: 4 streams".
    QString title() const;
    /// For the list, where an experiment is told from the others by its settings.
    QString label() const;

    /// It is of the form's settings, as they were when it started.
    bool isOfExperiment() const { return kind <= RunKind::Preview; }
    core::Annotations annotations() const { return {markers, changes}; }
    /// A live prediction or a preview that the user has done nothing with.
    bool isFleeting() const;
    /// Opening a file or moving a slider would not bring it back.
    bool isWork() const;
};

} // namespace ui
