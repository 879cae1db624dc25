#pragma once
// A figure's choices as a file, and as the command that draws it. The file names its traces and
// does not hold them. These run on any thread.

#include "ui/export/PictureOptions.h"

#include <QStringList>

namespace ui {

/// What a picture is drawn from, beside its options.
struct FigureSource {
    QString file{};
    core::Index phase = core::none;
    bool withIdeal = false;
};

struct KeptFigure {
    std::vector<FigureSource> sources{}; ///< one, or one for each panel
    PictureOptions options{};            ///< its panels have no charts, and nothing has markers
};

/// Traces are named relative to it, so the folder can be moved.
void saveFigure(const KeptFigure& figure, const QString& path);
/// Throws an Error that names the file.
KeptFigure openFigure(const QString& path);
using TraceOpener = std::function<core::Trace(const QString& file)>;
/// Opens its traces, and gives the options their charts and markers. Returns the first chart.
std::shared_ptr<const core::Chart> loadCharts(KeptFigure& figure, const TraceOpener& open,
                                              const core::Progress& progress = {});

/// For a POSIX shell. `charts` are those of the sources.
QString figureCommand(const KeptFigure& figure,
                      const std::vector<std::shared_ptr<const core::Chart>>& charts,
                      const QString& output);

} // namespace ui
