#pragma once

#include <QWidget>

class QCheckBox;
class QLabel;
class QProgressBar;
class QPushButton;
class QToolButton;

namespace ui {

class Job;

/// The left column: the form, the controls that start and follow a run, and the list of runs.
class Sidebar : public QWidget {
public:
    /// Takes `form` and `runs` as its children, and shows the progress of `job`.
    Sidebar(QWidget* form, QWidget* runs, const Job& job);

    QPushButton* const runButton;
    QCheckBox* const runOnChange;
    QToolButton* const offer; ///< to calibrate, or to see a recording in place of a prediction
    QProgressBar* const progress;
    QLabel* const status;
};

} // namespace ui
