#pragma once

#include "ui/workspace/LessonPlayer.h"

#include <QScrollArea>

class QVBoxLayout;

namespace ui {

struct Preferences;

/// The welcome and the list of lessons, the glossary, or the open lesson's step.
class LessonPanel : public QScrollArea {
    Q_OBJECT

public:
    LessonPanel(LessonPlayer& player, const Job& job, Preferences& preferences, QString recordings);

    const Library& library() const { return m_library; }
    /// Reads the lessons again, so that a lecturer sees their edits.
    void reload();
    void askForFolder();
    void showGlossary();
    /// Draws the page again, as after a change of theme.
    void refresh();
    bool isBusy() const { return m_loading.isBusy(); }

signals:
    void lessonChosen(const ui::SharedLesson& lesson, std::size_t step);
    void flipAsked();
    void handoutAsked();
    void experimentAsked();
    void programAsked();

private:
    QWidget* makeHome();
    void addWelcome(QVBoxLayout& column);
    void addLessons(QVBoxLayout& column, const char* heading, bool (*belongs)(const core::Lesson&));
    QWidget* makeGlossary();
    void noteProgress();
    void finishLesson();

    LessonPlayer& m_player;
    const Job& m_job;
    Preferences& m_preferences;
    QString m_recordings;
    Library m_library;
    bool m_showsGlossary = false;
    Job m_loading;
};

} // namespace ui
