#include "ui/lessons/ExamDialog.h"

#include "core/workload/ScenarioWorkload.h"
#include "ui/Widgets.h"

#include <QCheckBox>
#include <QDialogButtonBox>
#include <QFormLayout>
#include <QLineEdit>
#include <QListWidget>
#include <QPlainTextEdit>
#include <QPushButton>
#include <QSpinBox>

namespace ui {
namespace {

constexpr core::EnumNames<core::Topic, 5> topicTitles{{"Draw the timeline", "Find the mistake",
                                                       "Find the race", "Add the fewest waits",
                                                       "Which sync can go?"}};

} // namespace

ExamDialog::ExamDialog(std::string scenario, const QString& title, QWidget* parent)
    : QDialog(parent),
      m_scenario(std::move(scenario)),
      m_name(title.toStdString()),
      m_list(new QListWidget),
      m_preview(new QPlainTextEdit),
      m_note(makeLabel()),
      m_replace(new QPushButton("&Replace this question")),
      m_save(new QPushButton("Sa&ve…"))
{
    setWindowTitle("Make an exam");
    m_list->setAccessibleName("Questions");
    m_preview->setAccessibleName("The question and its answer");
    m_preview->setObjectName("exam-preview");
    m_preview->setReadOnly(true);
    m_replace->setObjectName("exam-replace");
    m_save->setObjectName("exam-save");
    auto* buttons = new QDialogButtonBox(QDialogButtonBox::Cancel);
    buttons->addButton(m_replace, QDialogButtonBox::ActionRole);
    buttons->addButton(m_save, QDialogButtonBox::AcceptRole);
    auto* grid = new QGridLayout(this);
    grid->addLayout(makeForm(), 0, 0);
    grid->addWidget(m_list, 1, 0);
    grid->addWidget(m_preview, 0, 1, 2, 1);
    grid->addWidget(m_note, 2, 0, 1, 2);
    grid->addWidget(buttons, 3, 0, 1, 2);
    grid->setColumnStretch(1, 1);
    resize(1000, 620);

    connect(buttons, &QDialogButtonBox::accepted, this, &QDialog::accept);
    connect(buttons, &QDialogButtonBox::rejected, this, &QDialog::reject);
    connect(m_list, &QListWidget::currentRowChanged, this, &ExamDialog::showQuestion);
    connect(m_replace, &QPushButton::clicked, this, [this] {
        m_paper.replaced.push_back(m_list->currentRow() + 1);
        makeQuestions();
    });
    connect(&m_job, &Job::failed, this,
            [this](core::Fault, const QString& message) { m_note->setText(message); });
    makeQuestions();
}

QFormLayout* ExamDialog::makeForm()
{
    auto* form = new QFormLayout;
    auto* title = new QLineEdit;
    title->setPlaceholderText("CUDA streams");
    form->addRow("&Title", title);
    connect(title, &QLineEdit::textChanged, this,
            [this](const QString& text) { m_paper.title = text.toStdString(); });
    const auto addNumber = [&](const char* label, int value, int most,
                               const std::function<void(int)>& take) {
        auto* box = new QSpinBox;
        box->setRange(1, most);
        box->setValue(value);
        form->addRow(label, box);
        connect(box, &QSpinBox::valueChanged, this, [this, take](int given) {
            take(given);
            makeQuestions();
        });
    };
    addNumber("&Questions", m_paper.count, core::mostQuestions,
              [this](int count) { m_paper.count = count; });
    addNumber("&Marks for each", m_paper.marks, 100, [this](int marks) { m_paper.marks = marks; });
    addNumber("&Seed", 1, INT_MAX, [this](int seed) {
        m_paper.seed = static_cast<std::uint32_t>(seed);
        m_paper.replaced.clear();
    });
    const auto addSwitch = [&](const QString& label, bool isOn,
                               const std::function<void(bool)>& take) {
        auto* box = new QCheckBox(label);
        box->setChecked(isOn);
        form->addRow(box);
        connect(box, &QCheckBox::toggled, this, [this, take](bool given) {
            take(given);
            makeQuestions();
        });
        return box;
    };
    for (std::uint8_t number = 0; number <= static_cast<std::uint8_t>(core::Topic::SpareSync);
         ++number) {
        const auto topic = static_cast<core::Topic>(number);
        addSwitch(qt(topicTitles[topic]), std::ranges::count(m_paper.topics, topic) > 0,
                  [this, topic](bool isOn) {
                      std::erase(m_paper.topics, topic);
                      if (isOn)
                          m_paper.topics.insert(std::ranges::upper_bound(m_paper.topics, topic),
                                                topic);
                  });
    }
    addSwitch("Show the programs in &CUDA", false, [this](bool isOn) {
        m_paper.isInCuda = isOn;
    })->setObjectName("exam-cuda");
    return form;
}

void ExamDialog::makeQuestions()
{
    m_job.cancel();
    m_save->setEnabled(false);
    m_replace->setEnabled(false);
    m_note->setText(m_paper.topics.empty() ? "Tick at least one topic." : "Making the questions…");
    if (m_paper.topics.empty())
        return;
    m_job.start([this, paper = m_paper, text = m_scenario,
                 name = m_name](const core::Progress& progress) -> Job::Finish {
        const std::vector<core::Workload> sources =
            text.empty() ? std::vector<core::Workload>()
                         : std::vector{core::scenarioWorkload(text, name)};
        return [this, sources, questions = core::makeQuestions(sources, paper, progress)] {
            const int row = m_list->currentRow();
            m_sources = sources;
            m_questions = questions;
            m_list->clear();
            for (const core::Question& question : questions)
                m_list->addItem(QString("%1. ").arg(m_list->count() + 1) +
                                qt(topicTitles[question.topic]));
            m_list->setCurrentRow(std::min(std::max(row, 0), m_list->count() - 1));
            m_replace->setEnabled(!questions.empty());
            m_save->setEnabled(m_list->count() == m_paper.count);
            m_note->setText(!m_save->isEnabled() ? qt(core::describeShortfall(questions.size()))
                            : sources.empty()    ? "The programs are made up."
                                                 : "The programs vary the scenario in the editor.");
        };
    });
}

void ExamDialog::showQuestion()
{
    m_preview->clear();
    if (m_list->currentRow() < 0)
        return;
    const core::Question& question = m_questions.at(static_cast<std::size_t>(m_list->currentRow()));
    const auto numbered = [](const std::string& text) {
        QString lines = "\n";
        for (int number = 1; const std::string& line : core::splitLines(text))
            lines += QString("%1  ").arg(number++, 2) + qt(line) + '\n';
        return lines;
    };
    m_preview->setPlainText(qt(question.task) + '\n' + numbered(question.listing) +
                            "\nKey: " + qt(question.answer) + numbered(question.mendedListing) +
                            qt(core::joinLines(question.working)));
}

} // namespace ui
