#pragma once

#include "core/lesson/Puzzle.h"
#include "core/report/ClassTable.h"
#include "core/report/Grading.h"
#include "ui/workspace/files/Documents.h"
#include "ui/workspace/lab/Lab.h"

namespace ui {

/// What a class handed in, and what is asked of it.
struct Assignment {
    QStringList files{};
    QString baseline{}; ///< a file; if empty, each trace has its own or none
    QString part{};     ///< a phase's number or a range's name; if empty, the main phase
    core::Standard standard{};
    SharedProfile profile{};                                    ///< for predicting a scenario
    std::vector<std::shared_ptr<const core::Lesson>> lessons{}; ///< whose puzzles may be handed in
};

/// Judges one file after another, off the UI thread.
class Grader : public QObject {
    Q_OBJECT

public:
    explicit Grader(const Documents& documents) : m_documents(documents) {}

    /// Drops the rows that there are. The job fails only if the baseline cannot be read.
    void start(const Assignment& assignment);
    /// In the order of the files; fewer than those until the job has ended, or if it was cancelled.
    const std::vector<core::ClassRow>& rows() const { return m_rows; }
    Job& job() { return m_job; }

signals:
    void rowsChanged();

private:
    const Documents& m_documents;
    std::vector<core::ClassRow> m_rows;
    Job m_job;
};

} // namespace ui
