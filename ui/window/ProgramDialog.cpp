#include "ui/window/ProgramDialog.h"

#include "ui/Widgets.h"
#include "ui/workspace/Preferences.h"

#include <QDialogButtonBox>
#include <QFileDialog>
#include <QFormLayout>
#include <QLineEdit>
#include <QPlainTextEdit>
#include <QProcess>
#include <QPushButton>

namespace ui {
namespace {

/// A program can print faster than a window can show. The end of the output is what is kept.
constexpr qsizetype mostPendingBytes = 16'000;
constexpr int mostCharacters = 200'000;

std::vector<std::string> words(const QString& text)
{
    std::vector<std::string> all;
    for (const QString& word : QProcess::splitCommand(text))
        all.push_back(word.toStdString());
    return all;
}

} // namespace

ProgramDialog::ProgramDialog(const Services& services, Preferences& preferences, QWidget* parent)
    : QDialog(parent),
      m_services(services),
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
    connect(m_stop, &QPushButton::clicked, this, [this] { m_stopping.request_stop(); });
    connect(buttons, &QDialogButtonBox::rejected, this, &ProgramDialog::reject);
    connect(&m_refresh, &QTimer::timeout, this, &ProgramDialog::showOutput);
    connect(&m_job, &Job::progressed, this,
            [this](double, const QString& stage) { m_status->setText(stage + " the trace…"); });
    connect(&m_job, &Job::failed, this,
            [this](core::Fault, const QString& message) { end(message); });
}

ProgramDialog::~ProgramDialog()
{
    m_stopping.request_stop();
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
    m_stopping.request_stop();
    QDialog::reject();
}

void ProgramDialog::start()
{
    m_preferences.program = {m_program->text(), m_arguments->text(), m_folder->text()};
    core::ProgramSpec spec{words(m_arguments->text()), m_folder->text().trimmed().toStdString(),
                           words(m_environment->text())};
    spec.command.insert(spec.command.begin(), m_program->text().trimmed().toStdString());
    m_stopping = {};
    const ProgramWatch watch{[this](const QByteArray& bytes) {
                                 const std::lock_guard lock(m_mutex);
                                 m_pending = (m_pending + bytes).right(mostPendingBytes);
                             },
                             m_stopping.get_token()};
    m_output->clear();
    m_status->setText("Running…");
    m_start->setEnabled(false);
    m_stop->setEnabled(true);
    m_refresh.start(50);
    m_job.start([this, spec, watch](const core::Progress& progress) -> Job::Finish {
        const TracedProgram result = m_services.trace(spec, watch, progress);
        return [this, message = qt(result.message),
                chart = result.trace ? core::makeChart(result.trace, progress) : nullptr] {
            end(chart ? message.trimmed() + " Its timeline is in the window." : message);
            if (chart)
                emit traced(chart);
        };
    });
}

void ProgramDialog::showOutput()
{
    std::unique_lock lock(m_mutex);
    const QByteArray bytes = std::exchange(m_pending, {});
    lock.unlock();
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
