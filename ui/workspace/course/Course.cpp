#include "ui/workspace/course/Course.h"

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

std::pair<qsizetype, qsizetype> Course::scoreOf(const core::Lesson& lesson) const
{
    const QString marks = m_preferences.lessonMarks.value(qt(lesson.id)).toString();
    return {marks.count('+'), marks.count('+') + marks.count('-')};
}

void Course::noteProgress()
{
    if (!m_player.lesson())
        return;
    m_preferences.welcomed = true;
    if (const std::optional<bool> isRight = m_player.mark()) {
        QVariant& kept = m_preferences.lessonMarks[qt(m_player.lesson()->id)];
        QString marks =
            kept.toString().leftJustified(std::ssize(m_player.lesson()->steps), ' ', true);
        marks[static_cast<qsizetype>(m_player.stepIndex())] = *isRight ? '+' : '-';
        kept = marks;
    }
    m_preferences.lessonSteps[qt(m_player.lesson()->id)] = static_cast<int>(m_player.stepIndex());
    m_preferences.save();
}

void Course::finishLesson()
{
    const core::Lesson& lesson = *m_player.lesson();
    m_preferences.lessonSteps.remove(qt(lesson.id));
    const auto [right, asked] = scoreOf(lesson);
    if (!isFinished(lesson) && (2 * right > asked || asked == 0))
        m_preferences.finishedLessons << qt(lesson.id);
    m_preferences.save();
    m_player.leave();
}

} // namespace ui
