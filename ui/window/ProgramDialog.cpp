#include "ui/window/ProgramDialog.h"

#include "ui/Widgets.h"
#include "ui/workspace/Preferences.h"
#include "ui/workspace/ProgramTracer.h"

#include <QDialogButtonBox>
#include <QFileDialog>
#include <QFormLayout>
#include <QLineEdit>
#include <QPlainTextEdit>
#include <QProcess>
#include <QPushButton>

namespace ui {
namespace {

/// Of a longer output, the end is what is kept.
constexpr int mostCharacters = 200'000;

std::vector<std::string> words(const QString& text)
{
    std::vector<std::string> all;
    for (const QString& word : QProcess::splitCommand(text))
        all.push_back(word.toStdString());
    return all;
}

} // namespace

ProgramDialog::ProgramDialog(ProgramTracer& tracer, Preferences& preferences, QWidget* parent)
    : QDialog(parent),
      m_tracer(tracer),
      m_preferences(preferences),
      m_program(new QLineEdit),
      m_arguments(new QLineEdit),
      m_folder(new QLineEdit),
      m_environment(new QLineEdit),
      m_output(new QPlainTextEdit),
      m_status(makeLabel()),
      m_start(new QPushButton("&Start")),
      m_stop(new QPushButton("S&top"))
{
    setWindowTitle("Trace a program");
    auto* layout = new QVBoxLayout(this);
    auto* form = new QFormLayout;
    layout->addLayout(form);
    const std::initializer_list<std::tuple<QString, QLineEdit*, const char*>> fields{
        {"Program", m_program, "./my-cuda-program, or python3"},
        {"Arguments", m_arguments, R"(train.py --data "my files")"},
        {"Folder", m_folder, "The current one"},
        {"Environment", m_environment, "NAME=VALUE OTHER=VALUE"}};
    for (int i = 0; const auto& [name, field, hint] : fields) {
        field->setObjectName(name.toLower());
        field->setAccessibleName(name);
        field->setPlaceholderText(hint);
        field->setText(preferences.program.value(i++));
        form->addRow(name, field == m_program || field == m_folder
                               ? withBrowseButton(field, field == m_folder)
                               : field);
    }
    m_output->setObjectName("output");
    m_output->setAccessibleName("The program's output");
    m_output->setPlaceholderText(
        "The program's output shows here. It runs on this computer, unmodified.");
    m_output->setReadOnly(true);
    m_output->setUndoRedoEnabled(false);
    m_status->setObjectName("ending");
    m_start->setObjectName("start");
    m_stop->setObjectName("stop");
    m_stop->setEnabled(false);
    layout->addWidget(m_output, 1);
    layout->addWidget(m_status);
    auto* buttons = new QDialogButtonBox(QDialogButtonBox::Close);
    layout->addWidget(buttons);
    buttons->addButton(m_start, QDialogButtonBox::ActionRole);
    buttons->addButton(m_stop, QDialogButtonBox::ActionRole);
    m_start->setDefault(true);
    resize(720, 480);

    connect(m_start, &QPushButton::clicked, this, &ProgramDialog::start);
    connect(m_stop, &QPushButton::clicked, &tracer, &ProgramTracer::stop);
    connect(buttons, &QDialogButtonBox::rejected, this, &ProgramDialog::reject);
    connect(&m_refresh, &QTimer::timeout, this, &ProgramDialog::showOutput);
    connect(&tracer.job(), &Job::progressed, this,
            [this] { m_status->setText(m_tracer.job().stage() + " the trace…"); });
    connect(&tracer, &ProgramTracer::ended, this, &ProgramDialog::end);
}

QWidget* ProgramDialog::withBrowseButton(QLineEdit* field, bool folder)
{
    auto* both = new QWidget;
    auto* row = new QHBoxLayout(both);
    auto* browse = new QPushButton("Browse…");
    row->setContentsMargins({});
    row->addWidget(field);
    row->addWidget(browse);
    browse->setAutoDefault(false);
    browse->setAccessibleName("Browse for the " + field->objectName());
    connect(browse, &QPushButton::clicked, this, [this, field, folder] {
        const QString chosen = folder ? QFileDialog::getExistingDirectory(this, "Folder to run in")
                                      : QFileDialog::getOpenFileName(this, "Program to trace");
        if (!chosen.isEmpty())
            field->setText(chosen);
    });
    return both;
}

void ProgramDialog::reject()
{
    m_tracer.stop();
    QDialog::reject();
}

void ProgramDialog::start()
{
    m_preferences.program = {m_program->text(), m_arguments->text(), m_folder->text()};
    core::ProgramSpec spec{words(m_arguments->text()), m_folder->text().trimmed().toStdString(),
                           words(m_environment->text())};
    spec.command.insert(spec.command.begin(), m_program->text().trimmed().toStdString());
    m_output->clear();
    m_status->setText("Running…");
    m_start->setEnabled(false);
    m_stop->setEnabled(true);
    m_refresh.start(50);
    m_tracer.start(spec);
}

void ProgramDialog::showOutput()
{
    const QByteArray bytes = m_tracer.takeOutput();
    if (bytes.isEmpty())
        return;
    QTextCursor oldest(m_output->document());
    oldest.setPosition(std::max(0, m_output->document()->characterCount() - mostCharacters),
                       QTextCursor::KeepAnchor);
    oldest.removeSelectedText();
    m_output->moveCursor(QTextCursor::End);
    m_output->insertPlainText(m_decoder(bytes));
    m_output->ensureCursorVisible();
}

void ProgramDialog::end(const QString& message)
{
    m_refresh.stop();
    showOutput();
    m_status->setText(message);
    m_start->setEnabled(true);
    m_stop->setEnabled(false);
}

} // namespace ui
