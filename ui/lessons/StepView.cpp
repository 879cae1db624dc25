#include "ui/lessons/StepView.h"

#include "ui/Theme.h"
#include "ui/Widgets.h"
#include "ui/lessons/Prose.h"

#include <QBoxLayout>
#include <QPushButton>
#include <QRadioButton>
#include <QTextDocument>
#include <QToolButton>
#include <QToolTip>

namespace ui {
namespace {

/// A radio button whose text wraps.
class Option : public QRadioButton {
public:
    explicit Option(const QString& text)
    {
        setAccessibleName(text);
        QSizePolicy policy(QSizePolicy::Preferred, QSizePolicy::Minimum);
        policy.setHeightForWidth(true);
        setSizePolicy(policy);
        auto* row = new QHBoxLayout(this);
        row->setContentsMargins(qRound(26 * theme().scale), 4, 0, 4);
        row->addWidget(makeLabel(text));
    }

    QSize sizeHint() const override { return layout()->sizeHint(); }
    QSize minimumSizeHint() const override { return layout()->minimumSize(); }

protected:
    bool hitButton(const QPoint& point) const override { return rect().contains(point); }
};

} // namespace

StepView::StepView(LessonPlayer& player, const std::vector<core::Term>& glossary, bool isRunning)
    : m_player(player), m_glossary(glossary), m_column(new QVBoxLayout(this))
{
    const core::Lesson& lesson = *player.lesson();
    const core::LessonStep& step = player.step();
    m_column->setContentsMargins(16, 8, 16, 12);
    m_column->setSpacing(8);
    auto* top = new QHBoxLayout;
    QToolButton* leave = makeLink("All lessons", "lesson-leave");
    connect(leave, &QToolButton::clicked, &player, &LessonPlayer::leave);
    top->addWidget(
        makeLabel(qt(lesson.heading()) +
                      QString(" · %1 of %2").arg(player.stepIndex() + 1).arg(lesson.steps.size()),
                  "small"),
        1);
    top->addWidget(leave, 0, Qt::AlignTop);
    m_column->addLayout(top);
    QLabel* title = makeLabel(qt(step.title), "title");
    title->setObjectName("step-title");
    m_column->addWidget(title);

    addProse(step.text, step.ruleSince ? "rule" : "");
    addOptions();
    addPuzzle();
    if (player.isRevealed())
        addOutcome();
    addWayOn(isRunning);
    m_column->addStretch();
}

QWidget* StepView::addProse(const std::string& markdown, const char* role)
{
    QTextDocument document;
    document.setDefaultFont(ui::font(qRound(13 * theme().scale)));
    setProse(document, qt(withFigures(markdown, m_player.runs())));
    if (document.isEmpty())
        return nullptr;
    linkTerms(document, m_glossary, m_linked);
    QLabel* label = makeLabel({}, role);
    label->setObjectName("prose");
    label->setTextFormat(Qt::RichText);
    label->setText(
        document.toHtml().replace("<a href=", R"(<a style="text-decoration: none" href=)"));
    label->setAccessibleName(document.toPlainText());
    label->setMinimumWidth(1);
    label->setTextInteractionFlags(Qt::LinksAccessibleByMouse | Qt::LinksAccessibleByKeyboard);
    const auto explain = [this, label](const QString& link) {
        if (link.isEmpty())
            return;
        const core::Term& term = m_glossary.at(link.toULong());
        const QPoint at =
            label->underMouse() ? QCursor::pos() : label->mapToGlobal(label->rect().center());
        QToolTip::showText(at, plainTip(qt(term.spellings[0]) + ": " + qt(term.meaning)), label);
    };
    connect(label, &QLabel::linkHovered, this, explain);
    connect(label, &QLabel::linkActivated, this, explain);
    m_column->addWidget(label);
    return label;
}

void StepView::addOptions()
{
    const core::LessonStep& step = m_player.step();
    if (step.options.empty())
        return;
    if (!m_player.isAsking()) {
        m_column->addWidget(
            makeLabel("You said: " + qt(step.options[m_player.chosen().value_or(0)]), "muted"));
        return;
    }
    auto* list = new QVBoxLayout;
    list->setSpacing(0);
    m_column->addLayout(list);
    const bool runs = step.startsRun && m_player.hidesResult();
    QPushButton* commit = addMainButton(runs ? "Run and see" : "Answer", "lesson-answer");
    commit->setEnabled(m_player.chosen().has_value());
    connect(commit, &QPushButton::clicked, &m_player, &LessonPlayer::commit);
    QWidget* previous = nullptr;
    for (std::size_t i = 0; i < step.options.size(); ++i) {
        auto* option = new Option(qt(step.options[i]));
        option->setObjectName(QString("option-%1").arg(i));
        option->setChecked(m_player.chosen() == i);
        list->addWidget(option);
        connect(option, &QRadioButton::clicked, this, [this, i, commit] {
            m_player.choose(i);
            commit->setEnabled(true);
        });
        m_first = previous == nullptr ? option : m_first;
        previous = option;
    }
    setTabOrder(previous, commit);
}

void StepView::addPuzzle()
{
    const core::Nanos goal = m_player.step().goal;
    if (goal == 0)
        return;
    const auto& [isSolved, verdict] = m_player.attempted();
    QLabel* task = makeLabel("Edit the text on the left until it takes " +
                                 qt(core::formatDuration(goal)) + " or less, with no race.",
                             "strong");
    task->setObjectName("puzzle-goal");
    m_column->addWidget(task);
    QLabel* state = makeLabel((isSolved ? "✓ " : "") + qt(verdict), isSolved ? "right" : "warning");
    state->setObjectName("puzzle-verdict");
    state->setMargin(isSolved ? 0 : 8);
    m_column->addWidget(state);
    state->setHidden(verdict.empty());
    QToolButton* handIn = makeLink("Save it to hand in…", "puzzle-hand-in");
    connect(handIn, &QToolButton::clicked, this, &StepView::handInAsked);
    m_column->addWidget(handIn);
    if (!m_player.isPuzzling()) {
        if (m_player.mark() == false && !m_player.step().solution.empty())
            addProse("A solution:\n\n```\n" + m_player.step().solution + "```\n");
        return;
    }
    QToolButton* giveUp = makeLink(
        m_player.step().solution.empty() ? "Skip it" : "Show me a solution", "puzzle-give-up");
    connect(giveUp, &QToolButton::clicked, &m_player, &LessonPlayer::giveUp);
    m_column->addWidget(giveUp);
}

void StepView::addOutcome()
{
    const core::LessonStep& step = m_player.step();
    const QString note = differenceNote(step, failedClaims(step, m_player.runs()));
    if (!step.options.empty()) {
        const bool right = m_player.chosen() == step.answer;
        const QString answer = qt(step.options[step.answer]);
        QLabel* verdict = makeLabel(!note.isEmpty() ? "On most GPUs: " + answer + '.'
                                    : right         ? "✓ Right."
                                                    : "Not so. The answer is: " + answer + '.',
                                    right && note.isEmpty() ? "right" : "strong");
        verdict->setObjectName("lesson-verdict");
        m_column->addWidget(m_news = verdict);
    }
    if (!note.isEmpty()) {
        QLabel* differs = makeLabel(note, "warning");
        differs->setObjectName("lesson-differs");
        differs->setMargin(8);
        m_column->addWidget(differs);
    }
    if (QWidget* outcome = addProse(step.outcome); m_news == nullptr)
        m_news = outcome;
    if (step.ruleSince)
        addChangedCode();
}

void StepView::addChangedCode()
{
    m_column->addWidget(makeLabel("WHAT CHANGED IN THE CODE", "heading"));
    const core::Trace& before =
        *m_player.allRuns()[m_player.step().ruleSince.value_or(0)].chart->trace;
    auto* lines = new QVBoxLayout;
    lines->setSpacing(3);
    m_column->addLayout(lines);
    for (const std::string& line :
         codeChanges(m_player.step(), before,
                     *m_player.allRuns()[m_player.step().run.value_or(0)].chart->trace)) {
        QLabel* label = makeLabel(qt(line), line[0] == '+' ? "code-added" : "code-removed");
        label->setObjectName("changed-line");
        label->setMinimumWidth(1);
        lines->addWidget(label);
    }
}

QPushButton* StepView::addMainButton(const QString& text, const char* name)
{
    auto* button = new QPushButton(text);
    button->setObjectName(name);
    button->setProperty("role", "primary");
    button->setAutoDefault(true);
    m_column->addWidget(button);
    m_first = m_first != nullptr ? m_first : button;
    return button;
}

void StepView::addWayOn(bool isRunning)
{
    const std::size_t index = m_player.stepIndex();
    const bool isLast = index + 1 == m_player.lesson()->steps.size();
    if (!m_player.isReady()) {
        QPushButton* again =
            addMainButton(isRunning ? "Running…" : "Try the run again", "lesson-again");
        again->setEnabled(!isRunning);
        connect(again, &QPushButton::clicked, &m_player, &LessonPlayer::present);
    } else if (const core::LessonRun* flip = m_player.awaitedFlip()) {
        QLabel* instruction = makeLabel(flipInstruction(*flip) +
                                            (flip->scenario ? " with its slider on the left."
                                                            : " in the tinted field on the left."),
                                        "warning");
        instruction->setMargin(8);
        m_column->addWidget(instruction);
        auto* button = new QPushButton("Set it for me");
        button->setObjectName("lesson-flip");
        button->setAutoDefault(true);
        m_column->addWidget(m_first = button);
        connect(button, &QPushButton::clicked, this, &StepView::flipAsked);
    } else if (m_player.isRevealed()) {
        connect(addMainButton(isLast ? "Finish" : "Next", "lesson-next"), &QPushButton::clicked,
                this,
                [this, index, isLast] { isLast ? emit finished() : m_player.goTo(index + 1); });
    }

    auto* links = new QHBoxLayout;
    const auto addLink = [&](const char* text, const char* name, bool shown,
                             const std::function<void()>& action) {
        if (!shown)
            return;
        QToolButton* link = makeLink(text, name);
        links->addWidget(link);
        connect(link, &QToolButton::clicked, this, action);
    };
    const ShownRun* run = m_player.runInChart();
    addLink("Back", "lesson-back", index > 0, [this, index] { m_player.goTo(index - 1); });
    addLink(m_player.step().goal > 0 ? "Start over" : "Show this step's run", "lesson-show",
            run != nullptr && !m_player.isAsking(), [this] { m_player.present(); });
    links->addStretch();
    addLink("Handout…", "lesson-handout", !m_player.isAsking(), [this] { emit handoutAsked(); });
    m_column->addLayout(links);
    if (run != nullptr && !m_player.isAsking() &&
        !(m_player.lesson()->program.empty() && run->chart->trace->code.empty())) {
        QToolButton* program = makeLink("The whole program…", "lesson-program");
        m_column->addWidget(program);
        connect(program, &QToolButton::clicked, this, [this, chart = run->chart] {
            emit programAsked(programOf(*m_player.lesson(), chart.get()));
        });
    }
    if (run != nullptr) {
        QLabel* origin =
            makeLabel(run->origin() + ". The figures in this text are from that run.", "small");
        origin->setObjectName("lesson-origin");
        m_column->addWidget(origin);
    }
}

} // namespace ui
