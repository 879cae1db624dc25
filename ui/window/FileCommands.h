#pragma once

#include "core/chart/model/Chart.h"

#include <QString>

namespace ui {

class StackView;
class TimelineView;
class Workspace;
struct KeptFigure;
struct PictureOptions;
struct PictureSubject;

/// The File menu's dialogs. Each asks its questions, and hands the work to the workspace. All but
/// `open` need a chart in view.
class FileCommands {
public:
    /// Pictures start from what `timeline` shows.
    FileCommands(Workspace& workspace, TimelineView& timeline, StackView& stack);

    void open();
    void openRanks();
    void openBaseline();
    void save();
    void exportPicture();
    void copyPicture();
    /// Adds its runs to the list, and opens the export dialog on it.
    void openFigure(const QString& path);
    /// `suffix` is "html", "json" or "csv".
    void exportData(const QString& suffix);

private:
    using SharedChart = std::shared_ptr<const core::Chart>;

    QString askForTrace(const QString& title);
    QString askForName(const core::Trace& trace, const QString& title, const QString& filter);
    void write(const SharedChart& chart, const PictureOptions& options, const QString& title,
               const QString& suffix);
    void copy(const SharedChart& chart, const PictureOptions& options);

    /// What is in view, as it is seen.
    PictureSubject subjectInView() const;
    void askAbout(const PictureSubject& subject);
    void keep(const SharedChart& chart, KeptFigure figure);

    Workspace& m_workspace;
    TimelineView& m_timeline;
    StackView& m_stack;
};

} // namespace ui
