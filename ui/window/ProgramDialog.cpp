#include "ui/window/ProgramDialog.h"

#include "ui/Text.h"
#include "ui/Widgets.h"
#include "ui/workspace/files/Preferences.h"
#include "ui/workspace/runs/ProgramTracer.h"

#include <QCheckBox>
#include <QComboBox>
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
      m_via(new QLineEdit),
      m_lines(new QCheckBox("Note the &line of every call, which slows the calls a little")),
      m_profilerRange(
          new QCheckBox("Keep only what lies between cuda&ProfilerStart and cudaProfilerStop")),
      m_purpose(new QComboBox),
      m_output(new QPlainTextEdit),
      m_status(makeLabel()),
      m_start(new QPushButton("&Start")),
      m_stop(new QPushButton("S&top"))
{
    setWindowTitle("Trace a program");
    auto* layout = new QVBoxLayout(this);
    layout->addLayout(makeFields());
    m_output->setObjectName("output");
    m_output->setAccessibleName("The program's output");
    m_output->setPlaceholderText("The program's output shows here. It runs unmodified.");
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
            [this] { m_status->setText(m_tracer.job().stage() + "…"); });
    connect(&tracer, &ProgramTracer::started, this, &ProgramDialog::showRunning);
    connect(&tracer, &ProgramTracer::ended, this, &ProgramDialog::end);
}

QLayout* ProgramDialog::makeFields()
{
    auto* form = new QFormLayout;
    const std::initializer_list<std::tuple<QString, QLineEdit*, const char*>> fields{
        {"Program", m_program, "./my-cuda-program, or python3"},
        {"Arguments", m_arguments, R"(train.py --data "my files")"},
        {"Folder", m_folder, "The current one"},
        {"Environment", m_environment, "NAME=VALUE OTHER=VALUE"},
        {"Via", m_via, "Empty for this computer; else as in: ssh gpu-box"}};
    for (int i = 0; const auto& [name, field, hint] : fields) {
        field->setObjectName(name.toLower());
        field->setAccessibleName(name);
        field->setPlaceholderText(hint);
        field->setText(m_preferences.program.value(i++));
        form->addRow(name, field == m_program || field == m_folder
                               ? withBrowseButton(field, field == m_folder)
                               : field);
    }
    m_lines->setObjectName("lines");
    m_lines->setChecked(m_preferences.program.value(5) == "lines");
    m_profilerRange->setObjectName("profiler-range");
    form->addRow("", m_lines);
    form->addRow("", m_profilerRange);
    m_purpose->setObjectName("purpose");
    m_purpose->addItems({"Record one run", "Check for races; it runs several times", ""});
    form->insertRow(0, "&Do", m_purpose);
    connect(m_purpose, &QComboBox::currentIndexChanged, this, [this](int index) {
        m_lines->setEnabled(index == 0);
        m_profilerRange->setEnabled(index == 0);
    });
    return form;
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

void ProgramDialog::choose(core::Purpose purpose, const std::vector<std::string>& causes)
{
    m_causes = causes;
    m_purpose->setItemText(static_cast<int>(core::Purpose::Try),
                           (causes.empty() ? "Try the cures of all findings"
                                           : "Try the cure of " + qt(causes.front())) +
                               "; it runs many times");
    m_purpose->setCurrentIndex(static_cast<int>(purpose));
}

void ProgramDialog::reject()
{
    m_tracer.stop();
    QDialog::reject();
}

void ProgramDialog::start()
{
    m_preferences.program = {m_program->text(), m_arguments->text(),
                             m_folder->text(),  "",
                             m_via->text(),     m_lines->isChecked() ? "lines" : ""};
    core::ProgramSpec spec{words(m_arguments->text()), m_folder->text().trimmed().toStdString(),
                           words(m_environment->text())};
    spec.command.insert(spec.command.begin(), m_program->text().trimmed().toStdString());
    spec.withLines = m_lines->isChecked();
    spec.onlyProfilerRange = m_profilerRange->isChecked();
    spec.purpose = static_cast<core::Purpose>(m_purpose->currentIndex());
    spec.causes = m_causes;
    spec.remote.command = m_via->text().trimmed().toStdString();
    // The worker's path is known if this is also the machine that workloads run on.
    if (m_preferences.remote.value(0) == m_via->text().trimmed())
        spec.remote.worker = m_preferences.remote.value(1).toStdString();
    m_tracer.start(spec);
}

void ProgramDialog::showRunning()
{
    m_output->clear();
    m_status->setText("Running…");
    m_start->setEnabled(false);
    m_stop->setEnabled(true);
    m_refresh.start(50);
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
