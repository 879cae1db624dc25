#pragma once

#include "core/chart/model/Chart.h"

#include <QString>

class QMenu;

namespace ui {

class StackView;
class TimelineView;
class Workspace;
struct KeptFigure;
struct PictureOptions;
struct PictureSubject;

/// Pictures of what is in view, and the figures that the workbook keeps.
class FigureCommands {
public:
    FigureCommands(Workspace& workspace, TimelineView& timeline, StackView& stack);

    // These two need a chart in view.
    void exportPicture();
    void copyPicture();
    /// Adds a figure file's runs to the list, and opens the export dialog on it.
    void openFile(const QString& path);
    /// Fills it with the workbook's figures.
    void list(QMenu& menu);

private:
    using SharedChart = std::shared_ptr<const core::Chart>;

    /// What is in view, as it is seen.
    PictureSubject subjectInView() const;
    /// `index` is that of the workbook's figure which it is, if it is one.
    void askAbout(const PictureSubject& subject, std::size_t index = SIZE_MAX);
    void copy(const SharedChart& chart, const PictureOptions& options);
    void keep(const SharedChart& chart, const KeptFigure& figure, std::size_t index);
    void reopen(std::size_t index);
    void exportAll();

    Workspace& m_workspace;
    TimelineView& m_timeline;
    StackView& m_stack;
};

} // namespace ui
