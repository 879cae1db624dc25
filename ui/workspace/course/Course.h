#pragma once

#include "ui/workspace/course/LessonPlayer.h"
#include "ui/workspace/files/Preferences.h"

namespace ui {

/// The lessons on offer, and how far the student has come with each. It saves that at each step.
class Course : public QObject {
    Q_OBJECT

public:
    /// Starts to read the lessons.
    Course(LessonPlayer& player, Preferences& preferences, QString recordings);

    const Library& library() const { return m_library; }
    /// Reads the lessons again, so that a lecturer sees their edits.
    void reload();
    /// A lecturer's own lessons; empty for none.
    const QString& ownFolder() const { return m_preferences.lessonFolder; }
    void setOwnFolder(const QString& folder);
    bool isBusy() const { return m_loading.isBusy(); }

    bool isWelcomed() const { return m_preferences.welcomed; }
    void endWelcome();
    /// From 0.
    std::size_t stepReached(const core::Lesson& lesson) const;
    /// It was gone through to its end, with more answers right than wrong.
    bool isFinished(const core::Lesson& lesson) const;
    /// The right answers, and all that were given.
    std::pair<qsizetype, qsizetype> scoreOf(const core::Lesson& lesson) const;
    /// Ticks the open lesson, and leaves it.
    void finishLesson();

signals:
    /// The library was read, or the welcome ended.
    void changed();

private:
    void noteProgress();

    LessonPlayer& m_player;
    Preferences& m_preferences;
    QString m_recordings;
    Library m_library;
    Job m_loading;
};

} // namespace ui
