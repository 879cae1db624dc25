#include "ui/lessons/LessonPanel.h"

#include "core/lesson/Puzzle.h"
#include "ui/Elided.h"
#include "ui/Saving.h"
#include "ui/Widgets.h"
#include "ui/controls/SaveDialog.h"
#include "ui/lessons/Exam.h"
#include "ui/lessons/ExamDialog.h"
#include "ui/lessons/Handout.h"
#include "ui/lessons/Prose.h"
#include "ui/lessons/StepView.h"
#include "ui/panels/CodeView.h"
#include "ui/workspace/Workspace.h"

#include <QApplication>
#include <QBoxLayout>
#include <QDialogButtonBox>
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

LessonPanel::LessonPanel(Workspace& workspace)
    : m_workspace(workspace), m_player(workspace.player()), m_course(workspace.course())
{
    setObjectName("lessons");
    setWidgetResizable(true);
    setFocusPolicy(Qt::NoFocus);
    setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
    connect(&m_player, &LessonPlayer::changed, this, [this] {
        m_showsGlossary = false;
        refresh();
    });
    connect(&workspace.task(), &Job::busyChanged, this, [this](bool busy) {
        if (!busy && m_player.lesson() && !m_player.isReady())
            refresh();
    });
    connect(&m_course, &Course::changed, this, &LessonPanel::refresh);
}

void LessonPanel::askForFolder()
{
    const QString folder =
        QFileDialog::getExistingDirectory(this, "Choose a folder of lessons", m_course.ownFolder());
    if (folder.isEmpty())
        return;
    m_showsGlossary = false;
    m_course.setOwnFolder(folder);
}

void LessonPanel::askForHandout(bool withAnswers)
{
    const SharedLesson lesson = m_player.lesson();
    const QString path =
        askToSave(*this, m_workspace.messages(), "Export the lesson as a handout", {"PDF (*.pdf)"},
                  qt(lesson->id) + (withAnswers ? "" : "-questions"));
    if (path.isEmpty())
        return;
    m_workspace.documents().write(
        path, [lesson, path, withAnswers, glossary = m_course.library().glossary,
               runs = m_player.allRuns(), gpu = m_workspace.lab().usableGpu(),
               recordings = m_workspace.recordings()](const core::Progress& progress) {
            exportHandout(*lesson, glossary, runs, gpu, recordings, path, withAnswers, progress);
        });
}

void LessonPanel::askForExam()
{
    const ScenarioDocument& scenario = m_workspace.scenario();
    ExamDialog dialog(scenario.isOpen() ? scenario.text() : "", scenario.title(), this);
    const QString path =
        dialog.exec() == QDialog::Accepted
            ? askToSave(*this, m_workspace.messages(),
                        "Save the questions; the key goes beside them", {"PDF (*.pdf)"},
                        QString("exam-%1").arg(dialog.paper().seed))
            : "";
    if (!path.isEmpty())
        m_workspace.documents().write(
            path, [path, sources = dialog.sources(),
                   paper = dialog.paper()](const core::Progress& progress) {
                exportExam(sources, paper, path, keyPathOf(path), progress);
            });
}

void LessonPanel::saveText(const QString& title, const QString& filter, const std::string& text)
{
    const QString stem = m_player.lesson() ? qt(m_player.lesson()->id) : "lesson";
    const QString path = askToSave(*this, m_workspace.messages(), title, {filter}, stem);
    if (!path.isEmpty())
        m_workspace.documents().write(path, [path, text](const core::Progress& progress) {
            saveBytes(QByteArray::fromStdString(text), path, progress);
        });
}

void LessonPanel::showProgram(const std::string& text)
{
    QDialog dialog(this);
    dialog.setWindowTitle("The whole program");
    auto* code = new CodeView;
    code->setLines(core::splitLines(text), false);
    auto* buttons = new QDialogButtonBox(QDialogButtonBox::Save | QDialogButtonBox::Close);
    connect(buttons, &QDialogButtonBox::accepted, &dialog, &QDialog::accept);
    connect(buttons, &QDialogButtonBox::rejected, &dialog, &QDialog::reject);
    auto* column = new QVBoxLayout(&dialog);
    column->addWidget(code);
    column->addWidget(buttons);
    dialog.resize(900, 640);
    code->moveCursor(QTextCursor::End);
    if (dialog.exec() == QDialog::Accepted)
        saveText("Save the program", "CUDA (*.cu)", text);
}

void LessonPanel::showGlossary()
{
    m_showsGlossary = true;
    refresh();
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
    auto* view = new StepView(m_player, m_course.library().glossary, m_workspace.task().isBusy());
    connect(view, &StepView::flipAsked, &m_workspace, &Workspace::flipForLesson);
    connect(view, &StepView::handoutAsked, this, [this] { askForHandout(true); });
    connect(view, &StepView::programAsked, this, &LessonPanel::showProgram);
    connect(view, &StepView::handInAsked, this, [this] {
        saveText("Save your answer", "Scenario (*.streams)",
                 core::toHandIn(m_workspace.scenario().text(), *m_player.lesson(),
                                m_player.stepIndex()));
    });
    connect(view, &StepView::finished, &m_course, &Course::finishLesson);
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

void LessonPanel::addLessons(QVBoxLayout& column, const char* heading,
                             bool (*belongs)(const core::Lesson&))
{
    int number = 0;
    for (const SharedLesson& lesson : m_course.library().lessons) {
        if (!belongs(*lesson))
            continue;
        if (number++ == 0)
            column.addWidget(makeLabel(heading, "heading"));
        const QString id = qt(lesson->id);
        const std::size_t reached = m_course.stepReached(*lesson);
        auto* button = new ElidedButton(menuText(qt(lesson->heading())));
        button->setObjectName("lesson-" + id);
        button->setProperty("role", "entry");
        button->setToolTip(plainTip(plainProse(lesson->summary)));
        button->setAutoDefault(true);
        connect(button, &QPushButton::clicked, this,
                [this, lesson, reached] { m_workspace.startLesson(lesson, reached); });
        const bool finished = m_course.isFinished(*lesson);
        const auto [right, asked] = m_course.scoreOf(*lesson);
        QLabel* state = makeLabel(reached > 0 ? QString("at step %1").arg(reached + 1)
                                  : finished  ? "✓"
                                  : asked > 0 ? QString("%1 of %2 right").arg(right).arg(asked)
                                              : "",
                                  reached == 0 && finished ? "right" : "small");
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
    for (const std::string& mistake : m_course.library().mistakes) {
        QLabel* label = makeLabel(qt(mistake), "error");
        label->setObjectName("lesson-mistake");
        label->setMargin(8);
        label->setMinimumWidth(1);
        label->setTextInteractionFlags(Qt::TextSelectableByMouse);
        column->addWidget(label);
    }
    addLessons(*column, "FROM YOUR FOLDER", isOwn);
    addLessons(*column, "LESSONS, FIVE MINUTES EACH", [](const core::Lesson& lesson) {
        return !isOwn(lesson) && !lesson.isExercise() && !lesson.isPuzzle();
    });
    addLessons(*column, "EXERCISES",
               [](const core::Lesson& lesson) { return !isOwn(lesson) && lesson.isExercise(); });
    addLessons(*column, "PUZZLES",
               [](const core::Lesson& lesson) { return !isOwn(lesson) && lesson.isPuzzle(); });

    const auto addLink = [&](const char* text, const char* name,
                             const std::function<void()>& action) {
        QToolButton* link = makeLink(text, name);
        column->addWidget(link);
        connect(link, &QToolButton::clicked, this, action);
    };
    addLink("Glossary", "glossary", [this] { showGlossary(); });
    addLink("Open a folder of your own lessons…", "lesson-folder", [this] { askForFolder(); });
    if (!m_course.ownFolder().isEmpty()) {
        addLink("Read that folder again", "lesson-reload", [this] { m_course.reload(); });
        addLink("Forget that folder", "lesson-forget", [this] { m_course.setOwnFolder({}); });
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
    for (const core::Term& term : m_course.library().glossary) {
        column->addWidget(makeLabel(qt(term.spellings[0]), "strong"));
        column->addWidget(makeLabel(qt(term.meaning), "value"));
        column->addSpacing(4);
    }
    column->addStretch();
    return page;
}

} // namespace ui
