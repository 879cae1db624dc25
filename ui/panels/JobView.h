#pragma once

#include <QWidget>

class QHBoxLayout;
class QLabel;
class QProgressBar;

namespace ui {

class Job;
class JobQueue;

/// A line of text over a progress bar, for work that goes on while the user does something else.
/// It shows only while there is such work.
class JobView : public QWidget {
public:
    explicit JobView(const Job& job);
    explicit JobView(const JobQueue& queue);

    /// Puts a button at the end of the line.
    void addButton(QWidget* button);

private:
    JobView();
    void present(bool isBusy, const QString& text, double fraction);

    QLabel* m_text;
    QProgressBar* m_progress;
    QHBoxLayout* m_line;
};

} // namespace ui
