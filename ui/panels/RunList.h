#pragma once

#include "ui/workspace/runs/Runs.h"

#include <QWidget>

class QToolButton;
class QTreeWidget;
class QTreeWidgetItem;

namespace ui {

/// Shows the runs. From it the user goes to one, makes it the baseline or removes it.
class RunList : public QWidget {
public:
    explicit RunList(Runs& runs);

private:
    void addArranging();
    /// Null if the run is not listed.
    QTreeWidgetItem* itemOf(RunId id) const;
    void addItem(RunId id);
    void refresh();
    void removeCurrent();

    Runs& m_runs;
    QTreeWidget* m_list;
    QToolButton* m_pin;
    QToolButton* m_keep;
    QToolButton* m_axis;
    QAction* m_removal;
};

/// Empty if the user cancels.
std::optional<QString> askForRunName(QWidget& parent, const QString& title, const QString& name);
void askToRename(QWidget& parent, Runs& runs, RunId id);

} // namespace ui
