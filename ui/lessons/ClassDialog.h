#pragma once

#include "ui/workspace/course/Grader.h"

#include <QDialog>

class QCheckBox;
class QDoubleSpinBox;
class QLabel;
class QLineEdit;
class QPushButton;
class QTableWidget;

namespace ui {

class Workspace;

/// The files of a whole class as one table. It keeps them while it is closed.
class ClassDialog : public QDialog {
    Q_OBJECT

public:
    ClassDialog(Workspace& workspace, QWidget* parent);

    bool isBusy() { return m_grader.job().isBusy(); }

protected:
    void dragEnterEvent(QDragEnterEvent* event) override;
    void dropEvent(QDropEvent* event) override;

private:
    QLayout* makeStandard();
    QLayout* makeButtons();
    void makeTable();
    /// A folder stands for the files in it and under it.
    void add(const QStringList& paths);
    void removeSelected();
    void grade();
    void showRows();
    void showState();
    void saveTable();

    Workspace& m_workspace;
    Grader m_grader;
    QStringList m_files;
    QString m_failure;
    QLineEdit* m_baseline;
    QLineEdit* m_part;
    QDoubleSpinBox* m_overlap;
    QDoubleSpinBox* m_speedUp;
    QCheckBox* m_measured;
    QCheckBox* m_checked;
    QTableWidget* m_table;
    QLabel* m_remarks;
    QLabel* m_status;
    QPushButton* m_cancel = nullptr;
    QPushButton* m_save = nullptr;
};

} // namespace ui
