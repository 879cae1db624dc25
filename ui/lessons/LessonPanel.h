#pragma once

#include "ui/workspace/course/Course.h"

#include <QScrollArea>

class QVBoxLayout;

namespace ui {

class Workspace;

/// The welcome and the list of lessons, the glossary, or the open lesson's step.
class LessonPanel : public QScrollArea {
    Q_OBJECT

public:
    explicit LessonPanel(Workspace& workspace);

    void askForFolder();
    /// A lesson must be open.
    void askForHandout(bool withAnswers);
    void askForExam();
    void showGlossary();
    /// Draws the page again, as after a change of theme.
    void refresh();

signals:

private:
    void saveText(const QString& title, const QString& filter, const std::string& text);
    void showProgram(const std::string& text);
    QWidget* makeHome();
    void addLessons(QVBoxLayout& column, const char* heading, bool (*belongs)(const core::Lesson&));
    QWidget* makeGlossary();

    Workspace& m_workspace;
    LessonPlayer& m_player;
    Course& m_course;
    bool m_showsGlossary = false;
};

} // namespace ui
