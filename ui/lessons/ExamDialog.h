#pragma once

#include "core/lesson/Questions.h"
#include "ui/workspace/jobs/Job.h"

#include <QDialog>

class QFormLayout;
class QLabel;
class QListWidget;
class QPlainTextEdit;
class QPushButton;

namespace ui {

/// The choices of an exam, with its questions as they will be. It accepts only a whole paper.
class ExamDialog : public QDialog {
public:
    /// With no `scenario`, the questions are made up.
    ExamDialog(std::string scenario, const QString& title, QWidget* parent);

    const core::Paper& paper() const { return m_paper; }
    const std::vector<core::Workload>& sources() const { return m_sources; }

private:
    QFormLayout* makeForm();
    void makeQuestions();
    void showQuestion();

    std::string m_scenario;
    std::string m_name;
    std::vector<core::Workload> m_sources;
    core::Paper m_paper;
    std::vector<core::Question> m_questions;
    QListWidget* m_list;
    QPlainTextEdit* m_preview;
    QLabel* m_note;
    QPushButton* m_replace;
    QPushButton* m_save;
    Job m_job;
};

} // namespace ui
