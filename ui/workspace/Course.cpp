#include "ui/workspace/Course.h"

#include "ui/Text.h"

namespace ui {

Course::Course(LessonPlayer& player, Preferences& preferences, QString recordings)
    : m_player(player), m_preferences(preferences), m_recordings(std::move(recordings))
{
    connect(&player, &LessonPlayer::changed, this, &Course::noteProgress);
    reload();
}

void Course::reload()
{
    m_loading.start([this, own = ownFolder()](const core::Progress&) -> Job::Finish {
        return [this, library = loadLibrary(m_recordings, own)] {
            m_library = library;
            emit changed();
        };
    });
}

void Course::setOwnFolder(const QString& folder)
{
    m_preferences.lessonFolder = folder;
    if (m_player.lesson())
        m_player.leave();
    reload();
}

void Course::endWelcome()
{
    m_preferences.welcomed = true;
    emit changed();
}

std::size_t Course::stepReached(const core::Lesson& lesson) const
{
    return m_preferences.lessonSteps.value(qt(lesson.id)).toUInt();
}

bool Course::isFinished(const core::Lesson& lesson) const
{
    return m_preferences.finishedLessons.contains(qt(lesson.id));
}

void Course::noteProgress()
{
    if (!m_player.lesson())
        return;
    m_preferences.welcomed = true;
    m_preferences.lessonSteps[qt(m_player.lesson()->id)] = static_cast<int>(m_player.stepIndex());
    m_preferences.save();
}

void Course::finishLesson()
{
    const core::Lesson& lesson = *m_player.lesson();
    m_preferences.lessonSteps.remove(qt(lesson.id));
    if (!isFinished(lesson))
        m_preferences.finishedLessons << qt(lesson.id);
    m_preferences.save();
    m_player.leave();
}

} // namespace ui
