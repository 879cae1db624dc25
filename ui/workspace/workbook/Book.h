#pragma once
// All that a workbook holds, as a value. A copy is cheap, and any thread may use one.

#include "ui/workspace/lab/ScenarioDocument.h"
#include "ui/workspace/runs/Run.h"

#include <QJsonObject>

namespace ui {

/// A picture's choices with what it shows, as that was when it was kept.
struct Figure {
    struct Drawn {
        std::shared_ptr<const core::Trace> trace;
        std::vector<core::Marker> markers{};
    };

    QString name;
    QJsonObject choices{}; ///< as in a figure file
    std::vector<Drawn> drawn{};
};

struct Book {
    std::vector<Run> runs{};
    // Both are places in that list.
    std::optional<std::size_t> current{};
    std::optional<std::size_t> baseline{};
    bool showsAxis = false;
    core::Index phase = core::none;
    std::vector<Figure> figures{};

    std::string workload{}; ///< in the form; empty for the scenario
    core::Settings settings{};
    ScenarioDocument::Texts scenarios{};
    SharedProfile gpu{}; ///< if one was chosen to predict for
    core::Settings hardware{};
    QJsonObject views{}; ///< what the views keep, each under a key of its own

    /// Whether it has anything that opening a file or moving a slider would not bring back.
    bool hasWork() const
    {
        return !figures.empty() || scenarios.current.isModified() || !scenarios.earlier.empty() ||
               std::ranges::any_of(runs, &Run::isWork);
    }
};

} // namespace ui
