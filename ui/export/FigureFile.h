#pragma once
// A figure's choices as JSON, and as the command that draws it. A figure file has that JSON with
// the names of its traces' files. These run on any thread.

#include "ui/export/PictureOptions.h"

#include <QJsonObject>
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

/// It names no files.
QJsonObject toJson(const KeptFigure& figure);
/// Takes only the size, the style and the texts.
void takeLayout(const QJsonObject& json, PictureOptions& options);
// Both throw an Error that names the figure. A file names its traces relative to itself.
KeptFigure figureFrom(const QJsonObject& json, const QString& path);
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
