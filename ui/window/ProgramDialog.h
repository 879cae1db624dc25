#pragma once

#include "core/formats/ProgramSpec.h"

#include <QDialog>
#include <QStringDecoder>
#include <QTimer>

class QCheckBox;
class QComboBox;
class QLabel;
class QLineEdit;
class QPlainTextEdit;
class QPushButton;

namespace ui {

class ProgramTracer;
struct Preferences;

/// Runs a user's program under the tracer, with its output in view.
class ProgramDialog : public QDialog {
public:
    /// The fields start from the preferences, and go back there at each start.
    ProgramDialog(ProgramTracer& tracer, Preferences& preferences, QWidget* parent);

    /// With no `causes`, a trial is of all that are found.
    void choose(core::Purpose purpose, const std::vector<std::string>& causes);
    /// A running program is stopped, and what it recorded still arrives.
    void reject() override;

private:
    QWidget* withBrowseButton(QLineEdit* field, bool folder);
    QLayout* makeFields();
    void start();
    void showRunning();
    void showOutput();
    void end(const QString& message);

    ProgramTracer& m_tracer;
    Preferences& m_preferences;
    QLineEdit* m_program;
    QLineEdit* m_arguments;
    QLineEdit* m_folder;
    QLineEdit* m_environment;
    QLineEdit* m_via;
    QCheckBox* m_lines;
    QCheckBox* m_profilerRange;
    QComboBox* m_purpose;
    QPlainTextEdit* m_output;
    QLabel* m_status;
    QPushButton* m_start;
    QPushButton* m_stop;

    std::vector<std::string> m_causes;
    QStringDecoder m_decoder{QStringDecoder::Utf8};
    QTimer m_refresh;
};

} // namespace ui
