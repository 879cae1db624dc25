#include "ui/lessons/LessonPanel.h"

#include "ui/Elided.h"
#include "ui/Widgets.h"
#include "ui/lessons/StepView.h"
#include "ui/workspace/Preferences.h"

#include <QApplication>
#include <QBoxLayout>
#include <QFileDialog>
#include <QPushButton>
#include <QTimer>
#include <QToolButton>

namespace ui {
namespace {

QVBoxLayout* makeColumn(QWidget* page)
{
    auto* column = new QVBoxLayout(page);
    column->setContentsMargins(16, 10, 16, 12);
    column->setSpacing(4);
    return column;
}

} // namespace

LessonPanel::LessonPanel(LessonPlayer& player, const Job& job, Preferences& preferences,
                         QString recordings)
    : m_player(player), m_job(job), m_preferences(preferences), m_recordings(std::move(recordings))
{
    setObjectName("lessons");
    setWidgetResizable(true);
    setFocusPolicy(Qt::NoFocus);
    setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
    connect(&player, &LessonPlayer::changed, this, [this] {
        m_showsGlossary = false;
        noteProgress();
        refresh();
    });
    connect(&job, &Job::busyChanged, this, [this](bool busy) {
        if (!busy && m_player.lesson() && !m_player.isReady())
            refresh();
    });
    reload();
}

void LessonPanel::reload()
{
    m_loading.start([this, own = m_preferences.lessonFolder](const core::Progress&) -> Job::Finish {
        return [this, library = loadLibrary(m_recordings, own)] {
            m_library = library;
            refresh();
        };
    });
}

void LessonPanel::askForFolder()
{
    const QString folder = QFileDialog::getExistingDirectory(this, "Choose a folder of lessons",
                                                             m_preferences.lessonFolder);
    if (folder.isEmpty())
        return;
    m_preferences.lessonFolder = folder;
    m_player.leave();
    reload();
}

void LessonPanel::showGlossary()
{
    m_showsGlossary = true;
    refresh();
}

void LessonPanel::noteProgress()
{
    if (!m_player.lesson())
        return;
    m_preferences.welcomed = true;
    m_preferences.lessonSteps[qt(m_player.lesson()->id)] = static_cast<int>(m_player.stepIndex());
    m_preferences.save();
}

void LessonPanel::finishLesson()
{
    const QString id = qt(m_player.lesson()->id);
    m_preferences.lessonSteps.remove(id);
    if (!m_preferences.finishedLessons.contains(id))
        m_preferences.finishedLessons << id;
    m_preferences.save();
    m_player.leave();
}

void LessonPanel::refresh()
{
    const bool hadFocus = isAncestorOf(QApplication::focusWidget());
    // A button of the old page may be the cause of this call.
    if (QWidget* old = takeWidget())
        old->deleteLater();
    if (m_showsGlossary || !m_player.lesson()) {
        setWidget(m_showsGlossary ? makeGlossary() : makeHome());
        return;
    }
    auto* view = new StepView(m_player, m_library.glossary, m_job.isBusy());
    connect(view, &StepView::flipAsked, this, &LessonPanel::flipAsked);
    connect(view, &StepView::handoutAsked, this, &LessonPanel::handoutAsked);
    connect(view, &StepView::finished, this, &LessonPanel::finishLesson);
    setWidget(view);
    QWidget* first = view->firstControl();
    if (hadFocus)
        (first != nullptr && first->isEnabled() ? first : view)->setFocus();
    // Once the page is laid out.
    QTimer::singleShot(0, view, [this, view, first] {
        for (QWidget* wanted : {first, view->news()}) {
            if (wanted != nullptr && view->news() != nullptr && widget() == view)
                ensureWidgetVisible(wanted, 0, 12);
        }
    });
}

void LessonPanel::addWelcome(QVBoxLayout& column)
{
    column.addWidget(makeLabel("Welcome", "title"));
    column.addWidget(makeLabel("The chart shows copies and kernels in four CUDA streams, and where "
                               "they overlap. Where would you like to begin?"));
    column.addSpacing(4);
    const auto offer = [&](const char* text, const char* name,
                           const std::function<void()>& action) {
        auto* button = new QPushButton(text);
        button->setObjectName(name);
        column.addWidget(button);
        connect(button, &QPushButton::clicked, this, [this, action] {
            m_preferences.welcomed = true;
            refresh();
            action();
        });
        return button;
    };
    if (!m_library.lessons.empty())
        offer("Take the first lesson", "welcome-lessons", [this] {
            emit lessonChosen(m_library.lessons[0], 0);
        })->setProperty("role", "primary");
    offer("Experiment freely", "welcome-experiment", [this] { emit experimentAsked(); });
    offer("Trace my own program…", "welcome-program", [this] { emit programAsked(); });
    column.addSpacing(10);
}

void LessonPanel::addLessons(QVBoxLayout& column, const char* heading,
                             bool (*belongs)(const core::Lesson&))
{
    int number = 0;
    for (const SharedLesson& lesson : m_library.lessons) {
        if (!belongs(*lesson))
            continue;
        if (number++ == 0)
            column.addWidget(makeLabel(heading, "heading"));
        const QString id = qt(lesson->id);
        const auto reached = static_cast<std::size_t>(m_preferences.lessonSteps.value(id).toUInt());
        auto* button = new ElidedButton(QString("%1. ").arg(number) + menuText(qt(lesson->title)));
        button->setObjectName("lesson-" + id);
        button->setProperty("role", "entry");
        button->setToolTip(plainTip(qt(lesson->summary)));
        button->setAutoDefault(true);
        connect(button, &QPushButton::clicked, this,
                [this, lesson, reached] { emit lessonChosen(lesson, reached); });
        const bool finished = m_preferences.finishedLessons.contains(id);
        QLabel* state = makeLabel(reached > 0 ? QString("at step %1").arg(reached + 1)
                                  : finished  ? "✓"
                                              : "",
                                  reached > 0 ? "small" : "right");
        state->setObjectName("progress-" + id);
        state->setWordWrap(false);
        auto* row = new QHBoxLayout;
        row->addWidget(button, 1);
        row->addWidget(state);
        column.addLayout(row);
    }
    if (number > 0)
        column.addSpacing(8);
}

QWidget* LessonPanel::makeHome()
{
    auto* page = new QWidget;
    QVBoxLayout* column = makeColumn(page);
    if (!m_preferences.welcomed)
        addWelcome(*column);
    for (const std::string& mistake : m_library.mistakes) {
        QLabel* label = makeLabel(qt(mistake), "error");
        label->setObjectName("lesson-mistake");
        label->setMargin(8);
        label->setMinimumWidth(1);
        label->setTextInteractionFlags(Qt::TextSelectableByMouse);
        column->addWidget(label);
    }
    addLessons(*column, "FROM YOUR FOLDER", isOwn);
    addLessons(*column, "LESSONS, FIVE MINUTES EACH",
               [](const core::Lesson& lesson) { return !isOwn(lesson) && !lesson.isExercise(); });
    addLessons(*column, "EXERCISES",
               [](const core::Lesson& lesson) { return !isOwn(lesson) && lesson.isExercise(); });

    const auto addLink = [&](const char* text, const char* name,
                             const std::function<void()>& action) {
        QToolButton* link = makeLink(text, name);
        column->addWidget(link);
        connect(link, &QToolButton::clicked, this, action);
    };
    addLink("Glossary", "glossary", [this] { showGlossary(); });
    addLink("Open a folder of your own lessons…", "lesson-folder", [this] { askForFolder(); });
    if (!m_preferences.lessonFolder.isEmpty()) {
        addLink("Read that folder again", "lesson-reload", [this] { reload(); });
        addLink("Forget that folder", "lesson-forget", [this] {
            m_preferences.lessonFolder.clear();
            reload();
        });
    }
    column->addStretch();
    return page;
}

QWidget* LessonPanel::makeGlossary()
{
    auto* page = new QWidget;
    QVBoxLayout* column = makeColumn(page);
    QToolButton* back = makeLink("Back", "glossary-back");
    column->addWidget(back);
    connect(back, &QToolButton::clicked, this, [this] {
        m_showsGlossary = false;
        refresh();
    });
    for (const core::Term& term : m_library.glossary) {
        column->addWidget(makeLabel(qt(term.spellings[0]), "strong"));
        column->addWidget(makeLabel(qt(term.meaning), "value"));
        column->addSpacing(4);
    }
    column->addStretch();
    return page;
}

} // namespace ui
